//! Antennas and ground stations from their USD attributes.

use bevy::prelude::*;
use perilune_core::{
    Agenda, Clock, Mission, MovementTracker, PrimIndex, PrimPoses, PrimRef, Signals, TimeBase, Tolerance,
    number_within,
};
use perilune_frames::{BodyId, Code, Diagnostic, LatLon};

use super::{
    Antenna,
    contact::Link,
    sight::{Ends, Sightline, Target},
    station::Station,
};

const ANTENNA: &str = "perilune:antenna";
pub(super) const TARGETS: &str = "perilune:antenna:targets";
const MASK: &str = "perilune:antenna:mask";
const MAX_RANGE: &str = "perilune:antenna:maxRange";
const LATITUDE: &str = "perilune:station:latitude";
const LONGITUDE: &str = "perilune:station:longitude";
const HEIGHT: &str = "perilune:station:height";
const STATION_MASK: &str = "perilune:station:mask";
pub(super) const ATTRIBUTES: &[&str] = &[ANTENNA, MASK, MAX_RANGE, LATITUDE, LONGITUDE, HEIGHT, STATION_MASK];

/// Between nodes the ends must move along nearly straight lines, for the bounds on their margins to hold.
const NODE_S: f64 = 300.0;
const NODE_WITH_SPACECRAFT_S: f64 = 30.0;

pub(super) fn adopt_antennas(
    mut commands: Commands,
    new: Query<(Entity, &PrimRef), Added<PrimRef>>,
    prims: Query<&PrimRef>,
    (mission, clock, index, poses): (Res<Mission>, Res<Clock>, Res<PrimIndex>, PrimPoses),
    (mut agenda, mut signals): (ResMut<Agenda>, ResMut<Signals>),
) -> Result<(), Diagnostic> {
    for (entity, prim) in &new {
        if !prim.flag(ANTENNA)?.unwrap_or(!prim.targets(TARGETS).is_empty()) {
            continue;
        }
        let site = mission.site.ok_or_else(|| {
            prim.diagnostic(
                Code::Missing,
                "an antenna needs a site; set perilune:site:latitude and :longitude",
            )
        })?;
        let mut targets = Vec::new();
        for path in prim.targets(TARGETS).iter().map(|path| prim.resolve(path)) {
            let other = index.require(&path).map_err(|error| {
                prim.attribute_diagnostic(error.code(), TARGETS, format!("{TARGETS}: {error}"))
            })?;
            let station = prims.get(other).ok().map(station).transpose()?.flatten();
            targets.push((
                path,
                station.map_or(
                    Target::Prim(MovementTracker::new(other, &poses, Tolerance::Aimed, 0)),
                    Target::Station,
                ),
            ));
        }
        if targets.is_empty() && site.body == BodyId::EARTH {
            return Err(prim.diagnostic(
                Code::Missing,
                format!("the site is on the Earth, so name what it sees in `rel {TARGETS}`"),
            ));
        } else if targets.is_empty() {
            targets.push((BodyId::EARTH.to_string(), Target::Earth));
        }

        let mask_deg = number_within(prim, MASK, -90.0..=90.0)?.unwrap_or(f64::MIN);
        let max_range_m = number_within(prim, MAX_RANGE, 0.0..=1e15)?.unwrap_or(f64::MAX);
        let (antenna, now_s, mut step_s) =
            (MovementTracker::new(entity, &poses, Tolerance::Aimed, 0), clock.elapsed_s(), NODE_S);
        let mut links = Vec::new();
        for (name, target) in targets {
            let ends = Ends { antenna, target };
            if ends.mounts().any(|mount| poses.is_flying(mount.entity())) {
                step_s = NODE_WITH_SPACECRAFT_S;
            }
            links.push(Link::new(name, Sightline::new(site, mask_deg, max_range_m), ends, now_s));
        }
        commands.entity(entity).insert(Antenna {
            links,
            grid: agenda.every(&clock, TimeBase::Celestial, step_s),
            signals: Antenna::QUANTITIES.map(|quantity| signals.add(&prim.path, quantity)),
            span_s: (now_s, now_s),
            wants_node: true,
            at_node: None,
        });
    }
    Ok(())
}

fn station(prim: &PrimRef) -> Result<Option<Station>, Diagnostic> {
    if !prim.attribute_names().any(|name| name.starts_with("perilune:station:")) {
        return Ok(None);
    }
    let Some((latitude_deg, longitude_deg)) = prim.number(LATITUDE)?.zip(prim.number(LONGITUDE)?) else {
        return Err(
            prim.diagnostic(Code::Missing, format!("a ground station needs both {LATITUDE} and {LONGITUDE}"))
        );
    };
    let place = LatLon::new(latitude_deg, longitude_deg)
        .map_err(|error| prim.diagnostic(Code::InvalidValue, error))?;
    let height_m = number_within(prim, HEIGHT, -1e3..=1e5)?.unwrap_or(0.0);
    Ok(Some(Station::new(place, height_m, number_within(prim, STATION_MASK, -5.0..=90.0)?.unwrap_or(0.0))))
}
