//! Lines that explain a picture. Each is converted into one frame before it is built.

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;
use perilune_frames::{BodyId, Pose, ReferenceFrame};
use perilune_render::Line;
use perilune_sim::{
    Clock, FramePose, Frames, Mission, SimAppExt, SitePose, route::Traverse, spacecraft::Spacecraft,
};
use perilune_sky::Epoch;

use crate::ViewPoint;

const EARTH_LINE: [f32; 4] = [0.2, 0.55, 1.0, 0.9];
const PATH_FLOWN: [f32; 4] = [0.45, 0.2, 0.04, 0.8];
const PATH_AHEAD: [f32; 4] = [1.0, 0.55, 0.12, 0.9];
const MARKER: [f32; 4] = [1.0; 4];
const MARKER_PX: f64 = 5.0;
/// A route is drawn this far above the ground, and this share of its distance more, where the mesh is coarser.
const ROUTE_LIFT: (f64, f64) = (0.05, 0.005);
/// A route's straight pieces are about this share of their distance long.
const DRAPE_SHARE: f64 = 0.05;
/// A path is worked out again once the clock has moved this far.
const PATH_KEPT_S: f64 = 86_400.0;

/// Which lines are drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Guides {
    /// Each route on the ground, and each spacecraft's path in the frame that it names.
    pub paths: bool,
    /// The line from the site to the Earth's centre.
    pub earth_line: bool,
}

impl Default for Guides {
    fn default() -> Self {
        Self { paths: true, earth_line: false }
    }
}

impl Guides {
    pub(crate) fn lines(self, world: &mut World, view: &ViewPoint) -> Vec<Line> {
        let mut lines = Vec::new();
        if self.paths {
            lines = world.resource_scope(|world, mut paths: Mut<Paths>| paths.lines(world, view));
            lines.extend(route_lines(world, view));
        }
        lines.extend(self.earth_line.then(|| earth_line(world, view)).flatten());
        lines
    }
}

/// Each route, as the part that is driven and the part to come.
fn route_lines(world: &mut World, view: &ViewPoint) -> Vec<Line> {
    let (mut traverses, mut lines) = (world.query::<&Traverse>(), Vec::new());
    let (now, mission) = (world.resource::<Clock>().epoch(), world.resource::<Mission>());
    for traverse in traverses.iter(world) {
        let (mut points_m, behind) = traverse.drawn_path(now);
        let driven: Vec<_> = points_m.by_ref().take(behind).chain(traverse.ground_point_m(now)).collect();
        let ahead: Vec<_> = driven.last().copied().into_iter().chain(points_m).collect();
        let parts = [(driven, PATH_FLOWN), (ahead, PATH_AHEAD)]
            .into_iter()
            .filter(|(points_m, _)| points_m.len() > 1);
        lines.extend(
            parts.map(|(points_m, colour)| Line { points: draped(mission, view, &points_m), colour }),
        );
    }
    lines
}

/// A line on the ground, in the camera's space. Near the camera it gains points, so that no rise hides it.
fn draped(mission: &Mission, view: &ViewPoint, points_m: &[DVec3]) -> Vec<DVec3> {
    let away_m = |point_m: DVec3| point_m.distance(view.in_site.translation);
    let pieces = points_m.array_windows().flat_map(|&[from_m, to_m]| {
        let count = (from_m.distance(to_m) / (DRAPE_SHARE * away_m(from_m).min(away_m(to_m))))
            .clamp(1.0, 16.0) as u32;
        (1..=count).map(move |piece| match from_m.lerp(to_m, f64::from(piece) / f64::from(count)) {
            point_m if piece == count => point_m,
            point_m => point_m - DVec3::Y * mission.clearance_m(point_m).unwrap_or(0.0),
        })
    });
    let lifted = |point_m: DVec3| point_m + DVec3::Y * (ROUTE_LIFT.0 + ROUTE_LIFT.1 * away_m(point_m));
    points_m
        .first()
        .copied()
        .into_iter()
        .chain(pieces)
        .map(|point_m| view.in_site.inverse_transform_point(lifted(point_m)))
        .collect()
}

fn earth_line(world: &World, view: &ViewPoint) -> Option<Line> {
    let frames = world.resource::<Frames>();
    let origin_of = |frame| {
        let pose = frames.express(FramePose { frame, pose: Pose::IDENTITY }, view.placed.frame).ok()?;
        Some(view.placed.pose.inverse_transform_point(pose.translation))
    };
    Some(Line {
        points: vec![origin_of(frames.site)?, origin_of(frames.fixed(BodyId::EARTH).ok()?)?],
        colour: EARTH_LINE,
    })
}

/// One spacecraft's path, as of an epoch.
struct Path {
    frame: ReferenceFrame,
    epoch: Epoch,
    points_m: Vec<(Epoch, DVec3)>,
}

#[derive(Resource, Default)]
struct Paths(EntityHashMap<Path>);

impl Paths {
    fn lines(&mut self, world: &mut World, view: &ViewPoint) -> Vec<Line> {
        let (mut fleet, mut earlier) =
            (world.query::<(Entity, &Spacecraft, &SitePose)>(), std::mem::take(&mut self.0));
        let (frames, now) = (world.resource::<Frames>(), world.resource::<Clock>().epoch());
        let mut lines = Vec::new();
        for (entity, spacecraft, pose) in fleet.iter(world) {
            let frame = spacecraft.drawn_in;
            let Ok(camera) = frames.index.get(frame).and_then(|frame| frames.express(view.placed, frame))
            else {
                continue;
            };
            let kept = earlier
                .remove(&entity)
                .filter(|path| path.frame == frame && now.since_s(path.epoch).abs() < PATH_KEPT_S);
            let path =
                kept.unwrap_or_else(|| Path { frame, epoch: now, points_m: spacecraft.drawn_path(now) });
            // Both halves end on the spacecraft itself, which lies between two of the path's points.
            let here_m = view.in_site.inverse_transform_point(pose.now.pose.translation);
            let (flown, ahead) =
                path.points_m.split_at(path.points_m.partition_point(|&(epoch, _)| epoch <= now));
            let seen = |&(_, point_m): &(Epoch, DVec3)| camera.inverse_transform_point(point_m);
            lines.push(Line { points: flown.iter().map(seen).chain([here_m]).collect(), colour: PATH_FLOWN });
            lines.push(Line {
                points: [here_m].into_iter().chain(ahead.iter().map(seen)).collect(),
                colour: PATH_AHEAD,
            });
            lines.push(marker(view, here_m));
            self.0.insert(entity, path);
        }
        lines
    }
}

/// A diamond a few pixels wide, for what is too far away to see.
fn marker(view: &ViewPoint, point_m: DVec3) -> Line {
    let reach_m = MARKER_PX * view.lens.pixel_m(-point_m.z);
    let corners = [DVec3::X, DVec3::Y, DVec3::NEG_X, DVec3::NEG_Y, DVec3::X];
    Line { points: corners.map(|corner| point_m + corner * reach_m).into(), colour: MARKER }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Paths>();
}
