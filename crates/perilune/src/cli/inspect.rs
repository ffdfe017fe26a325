//! `perilune inspect`: the composed scene, as a tree or as JSON.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DMat4};
use perilune_scene::{Content, Prim, PrimId, Scene, Shape, SpawnPoint};
use perilune_sim::{read_scene, review};
use serde::Serialize;

use super::options::{SceneArgs, scene_source};
use super::{Outcome, terminal};

const EXAMPLES: &str = "Examples:
  perilune inspect builtin:malapert
  perilune inspect mission.usda --time 48 --json
  perilune inspect rover.glb";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A usda, usdc, usdz, glTF or GLB file, or builtin:NAME
    #[arg(value_name = "SCENE")]
    file: PathBuf,
    /// The time code to look at [default: USD's default time]
    #[arg(long, value_name = "CODE", allow_negative_numbers = true, value_parser = time_code)]
    time: Option<f64>,
    /// Print JSON, with each prim's world matrix in the stage's own axes and units
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    scene: SceneArgs,
}

fn time_code(text: &str) -> Result<f64, &'static str> {
    text.trim()
        .parse()
        .ok()
        .filter(|code: &f64| code.is_finite())
        .ok_or("expected a time code, such as 24 or 3.5")
}

pub fn run(args: Args) -> Outcome {
    let scene = Arc::new(read_scene(&scene_source(&args.file)?, &args.scene.load_options())?);
    let matrices = scene.stage_matrices(args.time);
    if let Some((prim, _)) = scene.prims.iter().zip(&matrices).find(|(_, matrix)| !matrix.is_finite()) {
        return Err(prim.error("its transform is not finite at this time; correct its ops").into());
    }
    let warnings = review(&scene);
    terminal::warn(&warnings);
    let mut out = BufWriter::new(io::stdout().lock());
    if args.json {
        serde_json::to_writer(&mut out, &Report::of(&scene, &warnings, &matrices, args.time))
            .map_err(io::Error::from)?;
        writeln!(out)?;
    } else {
        write_heading(&mut out, &scene)?;
        write_tree(&mut out, &scene, args.time)?;
    }
    Ok(out.flush()?)
}

#[derive(Serialize)]
struct Report<'a> {
    up_axis: String,
    meters_per_unit: f64,
    warnings: &'a [String],
    prims: Vec<PrimReport<'a>>,
    spawn_points: Vec<SpawnReport<'a>>,
}

#[derive(Serialize)]
struct PrimReport<'a> {
    path: &'a str,
    #[serde(rename = "type")]
    type_name: &'a str,
    world: &'a [f64; 16],
    #[serde(skip_serializing_if = "Option::is_none")]
    entity: Option<&'a str>,
}

#[derive(Serialize)]
struct SpawnReport<'a> {
    name: &'a str,
    path: &'a str,
    position_m: [f64; 3],
    rotation: [f64; 4],
}

impl<'a> Report<'a> {
    fn of(scene: &'a Scene, warnings: &'a [String], matrices: &'a [DMat4], time_code: Option<f64>) -> Self {
        let prim = |(prim, matrix): (&'a Prim, &'a DMat4)| PrimReport {
            path: &prim.path,
            type_name: &prim.type_name,
            world: matrix.as_ref(),
            entity: prim.entity.as_deref(),
        };
        let spawn_point = |point: &'a SpawnPoint| {
            let pose = SpawnPoint::canonical_pose(scene.site_transform(point.prim, time_code));
            let path = &scene.prim(point.prim).path;
            SpawnReport {
                name: &point.name,
                path,
                position_m: pose.translation.into(),
                rotation: pose.rotation.into(),
            }
        };
        Self {
            up_axis: scene.up_axis.to_string(),
            meters_per_unit: scene.meters_per_unit,
            warnings,
            prims: scene.prims.iter().zip(matrices).map(prim).collect(),
            spawn_points: scene.spawn_points.iter().map(spawn_point).collect(),
        }
    }
}

fn write_heading(out: &mut impl Write, scene: &Scene) -> io::Result<()> {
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

fn write_tree(out: &mut impl Write, scene: &Scene, time_code: Option<f64>) -> io::Result<()> {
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
