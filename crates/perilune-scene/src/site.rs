//! The site root: where and when a scene stands.

use std::path::PathBuf;

use perilune_frames::{BodyId, Code, Diagnostic, LatLon, text::is_misspelling};

use crate::attributes::{
    BASE, BODY, DEMS, DETAIL_SEED, DURATION, EPOCH, HEIGHT, LATITUDE, LONGITUDE, RATE, SCRIPT,
};
use crate::error::Warnings;
use crate::value::Value;
use crate::{Prim, PrimId, Scene, SceneError, SiteAnchor};

// LunCoSim's spellings. Ours win where a prim has both.
const LUNCO_LATITUDE: &str = "lunco:anchor:lat";
const LUNCO_LONGITUDE: &str = "lunco:anchor:lon";
const LUNCO_HEIGHT: &str = "lunco:anchor:height";
const LUNCO_BODY: &str = "lunco:anchor:body";
const LUNCO_EPOCH_JD_TDB: &str = "lunco:time:epochJd";

/// Finds the scene's one site and its script.
pub(crate) fn read(scene: &mut Scene, warnings: &mut Warnings) -> Result<(), Diagnostic> {
    let mut roots = scene.ids().filter(|&id| is_site_root(scene.prim(id)));
    let root = roots.next();
    if let (Some(first), Some(second)) = (root, roots.next()) {
        let first = &scene.prim(first).path;
        return Err(scene.prim(second).diagnostic(
            Code::Conflict,
            format!("this is a second site, after {first}; keep the latitude and longitude on just one prim"),
        ));
    }
    scene.site = root.map(|id| anchor(id, scene.prim(id))).transpose()?;

    // A plain world scene has no site root, so any prim may name its script.
    let script_holder = root.or_else(|| scene.ids().find(|&id| scene.prim(id).value(SCRIPT).is_some()));
    scene.script = script_holder.map(|id| scene.prim(id).asset(SCRIPT)).transpose()?.flatten();

    for id in scene.ids().filter(|&id| Some(id) != root) {
        let prim = scene.prim(id);
        for name in prim.attribute_names() {
            if name == LUNCO_LATITUDE {
                warnings.add(
                    Code::Ignored,
                    &prim.path,
                    "only a top-level `lunco:anchor` places the scene; place this prim with its transform",
                );
            } else if [BODY, HEIGHT, EPOCH, DURATION, RATE, DEMS, BASE, DETAIL_SEED].contains(&name)
                || name == SCRIPT && Some(id) != script_holder
            {
                warnings.add(
                    Code::Ignored,
                    &prim.path,
                    format!("`{name}` is ignored here; it belongs on the prim with `{LATITUDE}`"),
                );
            }
        }
    }
    Ok(())
}

fn is_site_root(prim: &Prim) -> bool {
    let has_any = |names: [&str; 2]| names.iter().any(|name| prim.value(name).is_some());
    has_any([LATITUDE, LONGITUDE]) || prim.parent.is_none() && has_any([LUNCO_LATITUDE, LUNCO_LONGITUDE])
}

fn anchor(id: PrimId, prim: &Prim) -> Result<SiteAnchor, Diagnostic> {
    let number = |ours, theirs| Ok::<_, SceneError>(prim.number(ours)?.or(prim.number(theirs)?));
    let required = |ours, theirs| number(ours, theirs)?.ok_or_else(|| missing_angle(prim, ours));
    let text = |name| Ok::<_, SceneError>(prim.text(name)?.map(str::to_owned));
    let place = LatLon::new(required(LATITUDE, LUNCO_LATITUDE)?, required(LONGITUDE, LUNCO_LONGITUDE)?);
    let julian_epoch = prim.number(LUNCO_EPOCH_JD_TDB)?.map(|day| format!("JD {day} TDB"));
    let detail_seed = prim.number(DETAIL_SEED)?;
    if detail_seed.is_some_and(|seed| seed.fract() != 0.0) {
        return Err(prim.error(format!("`{DETAIL_SEED}` must be a whole number")).into());
    }
    Ok(SiteAnchor {
        prim: id,
        body: body(prim)?,
        place: place.map_err(|error| prim.error(error))?,
        height_m: number(HEIGHT, LUNCO_HEIGHT)?,
        epoch: text(EPOCH)?.or(julian_epoch),
        duration: text(DURATION)?,
        rate: prim.number(RATE)?,
        dems: dems(prim)?,
        base: text(BASE)?,
        detail_seed: detail_seed.map(|seed| seed as i64),
    })
}

fn missing_angle(prim: &Prim, name: &str) -> Diagnostic {
    let misspelt = prim.attribute_names().find(|authored| is_misspelling(authored, name));
    let hint =
        misspelt.map(|authored| format!("; by `{authored}`, did you mean `{name}`?")).unwrap_or_default();
    prim.diagnostic(Code::Missing, format!("a site also needs `double {name}`, in degrees{hint}"))
}

fn body(prim: &Prim) -> Result<BodyId, SceneError> {
    let name = if prim.value(BODY).is_some() { BODY } else { LUNCO_BODY };
    let typed = match prim.value(name) {
        Some(Value::Number(id)) => Some(id.to_string()),
        _ => prim.text(name)?.map(str::to_owned),
    };
    typed.map_or(Ok(BodyId::MOON), |typed| {
        typed.parse().map_err(|error| prim.error(format!("`{name}`: {error}")))
    })
}

fn dems(prim: &Prim) -> Result<Vec<PathBuf>, Diagnostic> {
    let as_file = |dem: &crate::Asset| {
        let not_a_file = || {
            prim.diagnostic(
                Code::Unsupported,
                format!("the DEM {dem} must be a plain file; keep it beside the scene"),
            )
        };
        dem.path().map(PathBuf::from).ok_or_else(not_a_file)
    };
    prim.assets(DEMS)?.unwrap_or_default().iter().map(as_file).collect()
}
