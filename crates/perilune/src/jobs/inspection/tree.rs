//! A composed scene as a tree of text.

use std::fmt::{self, Write};

use glam::DAffine3;
use perilune_scene::{Content, PrimId, Scene, Shape};

pub(super) fn write_heading(out: &mut impl Write, scene: &Scene) -> fmt::Result {
    let (prims, up, unit_m) = (scene.prims.len(), scene.up_axis, scene.meters_per_unit);
    writeln!(out, "Stage   {prims} prims, {up} up, {unit_m} m to a unit")?;
    if let (Some(start), Some(end)) = (scene.start_time_code, scene.end_time_code) {
        writeln!(out, "Time    codes {start} to {end}, {} to a second", scene.time_codes_per_second)?;
    }
    if let Some(site) = &scene.site {
        let epoch =
            site.epoch.as_ref().map_or_else(String::new, |epoch| format!(", from {}", epoch.escape_debug()));
        writeln!(
            out,
            "Site    {}, {} on {}{epoch}",
            site.place.latitude_deg, site.place.longitude_deg, site.body
        )?;
    }
    if let Some(script) = &scene.script {
        writeln!(out, "Script  {}", script.to_string().escape_debug())?;
    }
    Ok(())
}

pub(super) fn write_tree(out: &mut impl Write, scene: &Scene, time_code: Option<f64>) -> fmt::Result {
    let mut rows = Vec::with_capacity(scene.prims.len());
    let mut pending: Vec<_> =
        scene.ids().rev().filter(|&id| scene.prim(id).parent.is_none()).map(|id| (id, 0)).collect();
    while let Some((id, depth)) = pending.pop() {
        rows.push((id, format!("{}{}", "  ".repeat(depth), scene.prim(id).name().escape_debug())));
        pending.extend(scene.children(id).iter().rev().map(|&child| (child, depth + 1)));
    }
    let name_width = rows.iter().map(|(_, name)| name.chars().count()).fold(4, usize::max).min(60);
    let type_width = scene.prims.iter().map(|prim| prim.type_name.len()).fold(4, usize::max).min(30);

    writeln!(
        out,
        "\n{:name_width$}  {:type_width$}  {:>10} {:>10} {:>10}",
        "prim", "type", "east m", "north m", "up m"
    )?;
    for (id, name) in rows {
        let prim = scene.prim(id);
        let position = if prim.is_xformable() {
            east_north_up(scene.site_transform(id, time_code))
        } else {
            String::new()
        };
        let type_name = prim.type_name.escape_debug().to_string();
        let row = format!(
            "{name:name_width$}  {type_name:type_width$}  {position:32}  {}",
            notes(scene, id).join(", ")
        );
        writeln!(out, "{}", row.trim_end())?;
    }
    for prim in &scene.prims {
        if let Ok(Some(sentences)) = prim.texts("perilune:inferred") {
            writeln!(out, "\nInferred for {}", prim.path)?;
            sentences
                .iter()
                .try_for_each(|sentence| writeln!(out, "  {}", sentence.replace(char::is_control, " ")))?;
        }
    }
    Ok(())
}

fn east_north_up(transform: DAffine3) -> String {
    let position = transform.translation;
    // Adding zero keeps a minus sign off a value that rounds to nothing.
    [position.x, -position.z, position.y]
        .map(|metres| format!("{:10.3}", (metres * 1e3).round() / 1e3 + 0.0))
        .join(" ")
}

fn notes(scene: &Scene, id: PrimId) -> Vec<String> {
    let prim = scene.prim(id);
    let content = match &prim.content {
        Content::Geometry(geometry) if let Shape::Mesh(mesh) = &geometry.shape => {
            Some(format!("{} triangles", mesh.indices.len() / 3))
        }
        Content::Instancer(instancer) => Some(format!(
            "{} copies",
            instancer.batches.iter().map(|batch| batch.transforms.len()).sum::<usize>()
        )),
        _ => None,
    };
    let is_set = |name| prim.flag(name) == Ok(Some(true));
    let flags = [
        (scene.site.as_ref().is_some_and(|site| site.prim == id), "site"),
        (is_set("perilune:onGround"), "height above the ground"),
        (is_set("perilune:probe"), "probe"),
        (prim.has_api("PhysicsRigidBodyAPI"), "rigid body"),
        (scene.is_animated(id), "animated"),
        (!prim.visible, "hidden"),
    ];
    let marks =
        [("spawn point", prim.text("perilune:spawn").ok().flatten()), ("entity", prim.entity.as_deref())];
    let marks = marks.into_iter().filter_map(|(mark, name)| Some(format!("{mark} {:?}", name?)));
    content
        .into_iter()
        .chain(flags.into_iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()))
        .chain(marks)
        .collect()
}
