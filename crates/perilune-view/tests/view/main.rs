//! Pictures of simulations, and the window. They need a Vulkan driver; Mesa's software one will do.

mod handedness;
mod lights;
mod lines;
mod live;
mod objects;
mod shadows;
mod tracks;
mod window;

use std::path::Path;

use bevy::app::App;
use glam::UVec2;
use perilune_scene::Asset;
use perilune_sim::{Mission, MissionOptions, Simulation};
use perilune_view::{Layer, Photograph, PhotographPlugin, Picture, Shot, photograph};

type TestResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

const SIDE: u32 = 64;

/// A Y-up stage in metres.
fn unsited(body: &str) -> String {
    format!("#usda 1.0\n(\nupAxis = \"Y\"\nmetersPerUnit = 1\n)\n{body}\n")
}

/// The same with `body` inside `/Site`, which stands on the smooth Moon.
fn sited(latitude: f64, longitude: f64, epoch: &str, body: &str) -> String {
    unsited(&format!(
        r#"def Xform "Site" {{
            double perilune:site:latitude = {latitude}
            double perilune:site:longitude = {longitude}
            string perilune:clock:epoch = "{epoch}"
            token perilune:terrain:base = "sphere"
            {body}
        }}"#
    ))
}

/// The ops that scale, turn by X, Y and Z degrees, and then move.
fn placed(position_m: [f64; 3], turn_deg: [f64; 3], scale: [f64; 3]) -> String {
    let [position_m, turn_deg, scale] =
        [position_m, turn_deg, scale].map(|[x, y, z]| format!("({x:?}, {y:?}, {z:?})"));
    format!(
        r#"double3 xformOp:translate = {position_m}
        double3 xformOp:rotateXYZ = {turn_deg}
        double3 xformOp:scale = {scale}
        uniform token[] xformOpOrder = ["xformOp:translate", "xformOp:rotateXYZ", "xformOp:scale"]"#
    )
}

fn at(x: f64, y: f64, z: f64) -> String {
    placed([x, y, z], [0.0; 3], [1.0; 3])
}

/// A camera that sees as far across as it is away.
fn camera(position_m: [f64; 3], turn_deg: [f64; 3]) -> String {
    let ops = placed(position_m, turn_deg, [1.0; 3]);
    format!("def Camera \"Eye\" {{\nfloat focalLength = 20\nfloat horizontalAperture = 20\n{ops}\n}}\n")
}

/// Looks along -Z at the origin, where each pixel spans an eighth of a metre.
fn front_camera() -> String {
    camera([0.0, 0.0, 8.0], [0.0; 3])
}

fn load(folder: &Path, usda: &str, extend: impl FnOnce(&mut App)) -> TestResult<Simulation> {
    let path = folder.join("scene.usda");
    std::fs::write(&path, usda)?;
    let mission = Mission::load(&Asset::File(path), &MissionOptions::default())?;
    Ok(Simulation::with(mission, |app| extend(app.add_plugins(PhotographPlugin)))?)
}

fn simulation(usda: &str) -> TestResult<Simulation> {
    load(tempfile::tempdir()?.path(), usda, |_| {})
}

fn small(layer: Layer) -> Shot {
    Shot { size: UVec2::splat(SIDE), layer, stars: false, ..Shot::default() }
}

fn take(simulation: &mut Simulation, layer: Layer) -> TestResult<Photograph> {
    Ok(photograph(simulation.world_mut(), &small(layer))?)
}

/// The path, or "sky" or "ground", that a pixel of the prim layer shows.
fn seen(prims: &Photograph, x: u32, y: u32) -> &str {
    let [red, green, blue] = prims.picture.subject(x, y).expect("a pixel of the prim layer").colour();
    &prims.caption.legend()[&format!("#{red:02x}{green:02x}{blue:02x}")]
}

fn colour(picture: &Picture, x: u32, y: u32) -> [u8; 3] {
    picture.colour(x, y).expect("a pixel of the colour layer")
}

/// "red", "green" or "blue" if that channel is well ahead of the others.
fn hue(picture: &Picture, x: u32, y: u32) -> &'static str {
    let channels = colour(picture, x, y).map(i32::from);
    let leads = |channel: usize| (1..3).all(|other| channels[channel] > channels[(channel + other) % 3] + 50);
    (0..3).find(|&channel| leads(channel)).map_or("grey", |channel| ["red", "green", "blue"][channel])
}

fn pixels() -> impl Iterator<Item = (u32, u32)> {
    (0..SIDE).flat_map(|y| (0..SIDE).map(move |x| (x, y)))
}

/// How many pixels differ by more than `steps` of 255 in some channel.
fn differing(a: &Picture, b: &Picture, steps: u8) -> usize {
    pixels()
        .filter(|&(x, y)| colour(a, x, y).iter().zip(colour(b, x, y)).any(|(a, b)| a.abs_diff(b) > steps))
        .count()
}
