//! Classes and instances, from USD's semantic labels and the terrain's own rocks and craters.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use bevy::prelude::*;
use glam::DVec3;
use perilune_frames::{Diagnostic, random::Stream};
use perilune_render::{
    Subject,
    measure::{Measured, Optics, ROCK_INSTANCE},
};
use perilune_scene::Prim;
use perilune_sim::{Mission, PrimIndex, PrimParent, PrimRef};
use rayon::prelude::*;
use serde::Serialize;

use crate::{ViewPoint, drawn_prims::DrawnPrims};

const UNLABELLED: &str = "unlabelled";
/// A crater is an instance from this many pixels across.
const SMALLEST_CRATER_PX: f64 = 8.0;
/// One that is shallower than this share of its diameter is too worn to see.
const SHALLOWEST_CRATER: f64 = 0.05;

/// One thing in an instance layer.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Instance {
    /// The path of a labelled prim, or a name such as `rock 1f2e3d4c` that it has in every picture of this ground.
    pub name: String,
    /// Its label, or `rock`, `crater` or `unlabelled`.
    pub class: String,
    /// The left, top, width and height of what is seen of it.
    pub box_px: [u32; 4],
    /// How many pixels show it.
    pub area_px: u32,
    /// Its mask as COCO stores one: the lengths of runs outside and inside it in turn, down each column from the left.
    #[serde(skip)]
    pub runs: Vec<u32>,
}

/// What a pixel shows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Seen {
    Sky,
    Ground,
    Prim(Entity),
    Rock(u32),
    Crater(u32),
}

/// A class or an instance layer.
pub(super) struct Labelled {
    pub colours: Vec<[u8; 3]>,
    /// What each colour stands for.
    pub legend: BTreeMap<[u8; 3], String>,
    pub instances: Vec<Instance>,
}

/// A prim's first class in UsdSemantics, or in the older schema of Isaac Sim.
fn label(prim: &Prim) -> Result<Option<&str>, Diagnostic> {
    if let Some(label) = prim.texts("semantics:labels:class")?.and_then(<[_]>::first) {
        return Ok(Some(label));
    }
    let kinds = prim
        .attribute_names()
        .filter(|name| name.starts_with("semantic:") && prim.text(name) == Ok(Some("class")));
    let data = kinds
        .filter_map(|name| name.strip_suffix("semanticType"))
        .next()
        .map(|stem| format!("{stem}semanticData"));
    Ok(data.map(|name| prim.text(&name)).transpose()?.flatten())
}

/// Every class that a thing in the loaded scene can have, in order.
pub fn classes(world: &World) -> Result<Vec<String>, Diagnostic> {
    let (index, mut found) = (world.resource::<PrimIndex>(), BTreeSet::from(["crater", "rock"]));
    for prim in index.paths().into_iter().filter_map(|path| world.get::<PrimRef>(index.get(path)?)) {
        found.extend(label(prim)?);
    }
    Ok(found.into_iter().map(str::to_owned).collect())
}

/// The labelled prim that a drawn one is part of, or else itself.
fn whole_of(world: &World, id: u32) -> Option<Entity> {
    let own = world.resource::<PrimIndex>().get(world.resource::<DrawnPrims>().path(id)?)?;
    let mut lineage =
        std::iter::successors(Some(own), |prim| world.get::<PrimParent>(*prim).map(|parent| parent.0));
    Some(
        lineage
            .find(|it| world.get::<PrimRef>(*it).is_some_and(|prim| label(prim) != Ok(None)))
            .unwrap_or(own),
    )
}

/// The smallest crater that holds a point of the camera's space, of those that can be made out whole from there.
fn crater_at(mission: &Mission, view: &ViewPoint, point_m: DVec3) -> Option<Seen> {
    let (camera, (up, radius_m)) =
        (view.in_body?, view.in_body?.transform_point(point_m).normalize_and_length());
    let crater = mission.terrain.craters_at(up).into_iter().rfind(|crater| {
        let distance_m = (crater.up * radius_m).distance(camera.translation);
        let is_deep = crater.depth_m >= SHALLOWEST_CRATER * crater.diameter_m;
        is_deep
            && (SMALLEST_CRATER_PX * view.lens.pixel_m(distance_m)..2.0 * distance_m)
                .contains(&crater.diameter_m)
    });
    crater.map(|crater| Seen::Crater(crater.seed))
}

/// Labels a drawing of instances: by instance, or else by class, in which craters are ground.
pub(super) fn label_all(
    world: &World,
    view: &ViewPoint,
    optics: &Optics,
    drawing: &Measured,
    by_instance: bool,
) -> Result<Labelled, Diagnostic> {
    let (mission, ids) = (
        world.resource::<Mission>(),
        BTreeSet::from_iter(drawing.numbers.chunk_by(u32::eq).map(|run| run[0])),
    );
    let seen_as = |id: u32| match Subject::from_id(id) {
        _ if id >= ROCK_INSTANCE => Seen::Rock(id),
        Subject::Object(id) => whole_of(world, id).map_or(Seen::Sky, Seen::Prim),
        Subject::Sky => Seen::Sky,
        _ => Seen::Ground,
    };
    let meanings: BTreeMap<_, _> = ids.into_iter().map(|id| (id, seen_as(id))).collect();
    let pixels =
        drawing.numbers.par_iter().zip(&drawing.depths_m).enumerate().map(|(index, (id, depth_m))| {
            let on_ground = (by_instance && meanings[id] == Seen::Ground)
                .then(|| optics.point_m(index, *depth_m))
                .flatten();
            on_ground.and_then(|point_m| crater_at(mission, view, point_m)).unwrap_or(meanings[id])
        });
    let pixels: Vec<_> = pixels.collect();

    let (mut named, mut instances) = (BTreeMap::<String, Vec<Seen>>::new(), Vec::new());
    for (seen, mask) in masks(&pixels, drawing.size) {
        let (name, class) =
            match (seen, if let Seen::Prim(prim) = seen { world.get::<PrimRef>(prim) } else { None }) {
                (_, Some(prim)) => (prim.path.to_string(), label(prim)?.unwrap_or(UNLABELLED)),
                (Seen::Rock(id), _) => (format!("rock {:08x}", id - ROCK_INSTANCE), "rock"),
                (Seen::Crater(id), _) => (format!("crater {id:08x}"), "crater"),
                (Seen::Ground, _) => ("ground".to_owned(), "ground"),
                _ => ("sky".to_owned(), "sky"),
            };
        named.entry(if by_instance { name.clone() } else { class.to_owned() }).or_default().push(seen);
        if by_instance && !matches!(seen, Seen::Sky | Seen::Ground) {
            instances.push(Instance { name, class: class.to_owned(), ..mask });
        }
    }
    instances.sort_by(|a, b| a.name.cmp(&b.name));
    // A name has one colour in every picture, unless another in this one has taken it.
    let (mut taken, mut legend, mut colours) = (HashSet::from([[0; 3]]), BTreeMap::new(), BTreeMap::new());
    for (name, things) in named {
        let draw = |count: u64| {
            [0, 1, 2].map(|part| (256.0 * Stream::new(0, &name).uniform(3 * count + part)) as u8)
        };
        let colour = (0..)
            .map(draw)
            .find(|colour| name == "sky" || taken.insert(*colour))
            .filter(|_| name != "sky")
            .unwrap_or([0; 3]);
        colours.extend(things.into_iter().map(|seen| (seen, colour)));
        legend.insert(colour, name);
    }
    Ok(Labelled { colours: pixels.par_iter().map(|seen| colours[seen]).collect(), legend, instances })
}

/// The box, the area and the runs of each thing, which is yet to be named.
fn masks(pixels: &[Seen], size: UVec2) -> BTreeMap<Seen, Instance> {
    // Each with its corners, and the place where its last run ended.
    let mut found = BTreeMap::<Seen, (Vec<u32>, [UVec2; 2], u32)>::new();
    for x in 0..size.x {
        let (column, mut y): (Vec<_>, _) =
            (pixels[x as usize..].iter().step_by(size.x as usize).collect(), 0);
        for run in column.chunk_by(PartialEq::eq) {
            let (runs, [low, high], end) =
                found.entry(*run[0]).or_insert((Vec::new(), [size, UVec2::ZERO], 0));
            let (start, length) = (x * size.y + y, run.len() as u32);
            match runs.last_mut().filter(|_| start == *end) {
                Some(last) => *last += length,
                None => runs.extend([start - *end, length]),
            }
            (*low, *high, *end) =
                (low.min(UVec2::new(x, y)), high.max(UVec2::new(x + 1, y + length)), start + length);
            y += length;
        }
    }
    let finish = |(seen, (mut runs, [low, high], end)): (Seen, (Vec<u32>, [UVec2; 2], u32))| {
        runs.extend(Some(size.element_product() - end).filter(|rest| *rest > 0));
        let (box_px, area_px) =
            ([low.x, low.y, high.x - low.x, high.y - low.y], runs.iter().skip(1).step_by(2).sum());
        (seen, Instance { name: String::new(), class: String::new(), box_px, area_px, runs })
    };
    found.into_iter().map(finish).collect()
}
