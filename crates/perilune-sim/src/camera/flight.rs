//! A camera that flies through keys: the `FlyThrough` command, and the rig that it starts.
//!
//! Places are interpolated about the point that the nearest key looks at, with distance from it on a scale that is
//! even nearby and logarithmic far away. A flight from orbit then slows as it nears the ground, as the eye expects.

use std::sync::Arc;

use bevy::prelude::World;
use glam::DVec3;
use perilune_core::{FramePose, PrimIndex, TICK_S, TypedCommand};
use perilune_frames::{Code, Diagnostic, LatLon, Pose};
use serde::{Deserialize, Serialize};

use super::{check_finite, check_range, rig::Rig, spline::Spline, surroundings::Surroundings, writer::steer};

const MOST_KEYS: usize = 10_000;
const LONGEST_S: f64 = 86_400.0;
/// Between these cosines from the vertical, the view's up passes from gravity's to the keys' own.
const STEEP: [f64; 2] = [0.9, 0.995];

/// Flies the camera through keys without stopping at them. It starts and ends at rest, and then stays at the last.
#[derive(Clone, Debug, Default, Deserialize)]
#[non_exhaustive]
pub struct FlyThrough {
    /// In order of time. If the first is later than 0, the flight begins from the present view.
    pub keys: Vec<CameraKey>,
    /// A prim to keep in sight, wherever it goes, from each key that has no `look_at_m`.
    pub target: Option<String>,
}

/// One view on the way of a [`FlyThrough`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct CameraKey {
    /// The seconds from the command to this key, paused ones included.
    pub at_s: f64,
    /// Where the camera is, in the site frame.
    pub position_m: Option<[f64; 3]>,
    /// In place of `position_m`: a latitude, a longitude, and metres above the ground there.
    pub above: Option<[f64; 3]>,
    /// What it looks at, in the site frame.
    pub look_at_m: Option<[f64; 3]>,
    /// Its vertical field of view, which by default is that of the key before, or else the user's.
    pub fov_deg: Option<f64>,
}

impl FlyThrough {
    /// A flight through these keys, with no target.
    pub fn new(keys: Vec<CameraKey>) -> Self {
        Self { keys, target: None }
    }
}

impl CameraKey {
    /// A key at a point of the site frame that looks at another.
    pub fn new(at_s: f64, position_m: [f64; 3], look_at_m: [f64; 3]) -> Self {
        Self { at_s, position_m: Some(position_m), look_at_m: Some(look_at_m), ..Self::default() }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Flight {
    path: Arc<Path>,
    pub target: Option<String>,
    pub ticks: u64,
}

#[derive(Debug)]
struct Path {
    scale: Scale,
    eye: Spline,
    look: Spline,
    up: Spline,
    /// The logarithm of the field of view, and how far the view follows the target.
    rest: Spline,
    /// Where the target was when the flight began.
    target_m: DVec3,
    end_s: f64,
}

/// The scale on which places are interpolated.
#[derive(Debug)]
struct Scale {
    focus_m: DVec3,
    even_m: f64,
}

impl Scale {
    fn shrink(&self, point_m: DVec3) -> DVec3 {
        let (toward, distance_m) = (point_m - self.focus_m).normalize_and_length();
        toward * (distance_m / self.even_m).asinh()
    }

    fn stretch(&self, point: DVec3) -> DVec3 {
        self.focus_m + point.normalize_or_zero() * point.length().sinh() * self.even_m
    }
}

/// A key with all its values.
#[derive(Clone, Copy)]
struct View {
    at_s: f64,
    eye_m: DVec3,
    look_m: DVec3,
    up: Option<DVec3>,
    fov_deg: f64,
    follows: bool,
}

fn vertical(around: &Surroundings, point_m: DVec3) -> DVec3 {
    let own =
        around.mission.site.map(|site| site.pose.rotation.conjugate() * site.pose.transform_point(point_m));
    own.map_or(DVec3::Y, |up| up.normalize_or(DVec3::Y))
}

fn view_of(
    around: &Surroundings,
    key: &CameraKey,
    target_m: Option<DVec3>,
    fov_deg: f64,
) -> Result<View, Diagnostic> {
    let invalid = |problem| Diagnostic::new(Code::InvalidValue, problem);
    for (field, values) in
        [("position_m", key.position_m), ("above", key.above), ("look_at_m", key.look_at_m)]
    {
        values.into_iter().flatten().try_for_each(|value| check_finite(field, value).map(drop))?;
    }
    let eye_m = match (key.position_m, key.above.zip(around.mission.site)) {
        (Some(position_m), None) if key.above.is_none() => position_m.into(),
        (None, Some(([latitude_deg, longitude_deg, clearance_m], site))) => {
            let place = LatLon::new(latitude_deg, longitude_deg)
                .map_err(|error| Diagnostic::new(Code::InvalidValue, error))?;
            let terrain = &around.mission.terrain;
            site.pose.inverse_transform_point(
                place.up() * (terrain.radius_m() + terrain.height(place).unwrap_or(0.0) + clearance_m),
            )
        }
        _ => return Err(invalid("give it either position_m or, in a scene with a site, above")),
    };
    let look_m = key
        .look_at_m
        .map(DVec3::from)
        .or(target_m)
        .ok_or_else(|| invalid("give it look_at_m, or give the flight a target"))?;
    let ahead = (look_m - eye_m)
        .try_normalize()
        .ok_or_else(|| invalid("it looks at its own position, which gives no direction"))?;
    let up = Some(vertical(around, eye_m))
        .filter(|up| up.dot(ahead).abs() < STEEP[1])
        .map(|up| up.reject_from_normalized(ahead).normalize());
    let (at_s, fov_deg) = (
        check_range("at_s", key.at_s, 0.0, LONGEST_S)?,
        check_range("fov_deg", key.fov_deg.unwrap_or(fov_deg), 0.01, 170.0)?,
    );
    Ok(View { at_s, eye_m, look_m, up, fov_deg, follows: key.look_at_m.is_none() })
}

impl Flight {
    fn plan(
        FlyThrough { keys, target }: FlyThrough,
        around: &Surroundings,
        now: Pose,
        now_fov_deg: f64,
    ) -> Result<Self, Diagnostic> {
        if !(1..=MOST_KEYS).contains(&keys.len()) || !keys.is_sorted_by(|a, b| a.at_s + 1e-3 <= b.at_s) {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("give from 1 to {MOST_KEYS} keys, each with a later at_s than the one before"),
            ));
        }
        target.iter().try_for_each(|path| around.world.resource::<PrimIndex>().require(path).map(drop))?;
        let target_m =
            target.as_deref().and_then(|path| around.followed(path)).map(|(pose, _)| pose.translation);
        let mut views = Vec::<View>::new();
        for (number, key) in (1..).zip(&keys) {
            let fov_deg = views.last().map_or(around.settings.field_of_view_deg, |before| before.fov_deg);
            views.push(
                view_of(around, key, target_m, fov_deg)
                    .map_err(|problem| problem.during(format_args!("key {number}")))?,
            );
        }
        if let Some(first) = views.first().filter(|first| first.at_s >= 1e-3) {
            let (eye_m, up) = (now.translation, Some(now.rotation * DVec3::Y));
            let look_m = eye_m + now.rotation * DVec3::NEG_Z * eye_m.distance(first.look_m).max(1.0);
            views.insert(0, View { at_s: 0.0, eye_m, look_m, up, fov_deg: now_fov_deg, follows: false });
        }
        let reach_m = |view: &View| view.eye_m.distance(view.look_m);
        let nearest = views
            .iter()
            .fold(views[0], |best, view| if reach_m(view) < reach_m(&best) { *view } else { best });
        let scale = Scale { focus_m: nearest.look_m, even_m: 2.0 * reach_m(&nearest) };
        // A key that looks straight down has no up of its own, and takes that of the nearest in time that has.
        let up_of = |view: &View| {
            let others = views.iter().filter_map(|other| Some(((other.at_s - view.at_s).abs(), other.up?)));
            view.up
                .or_else(|| others.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, up)| up))
                .unwrap_or(DVec3::NEG_Z)
        };
        let spline = |value: &dyn Fn(&View) -> DVec3| {
            Spline::through(views.iter().map(|view| (view.at_s, value(view))).collect())
        };
        let path = Path {
            eye: spline(&|view| scale.shrink(view.eye_m)),
            look: spline(&|view| scale.shrink(view.look_m)),
            up: spline(&up_of),
            rest: spline(&|view| DVec3::new(view.fov_deg.ln(), f64::from(view.follows), 0.0)),
            target_m: target_m.unwrap_or_default(),
            end_s: views[views.len() - 1].at_s,
            scale,
        };
        Ok(Self { path: Arc::new(path), target, ticks: 0 })
    }

    fn seconds(&self) -> f64 {
        self.ticks as f64 * TICK_S
    }

    pub fn is_over(&self) -> bool {
        self.seconds() >= self.path.end_s - 1e-9
    }

    pub fn fov_deg(&self) -> f64 {
        self.path.rest.at(self.seconds()).x.exp().min(170.0)
    }

    pub fn pose(&self, around: &Surroundings) -> FramePose {
        let (Path { scale, eye, look, up, rest, target_m, .. }, now_s) = (&*self.path, self.seconds());
        let eye_m = around
            .above_ground(around.home(), around.at_site(Pose::from_translation(scale.stretch(eye.at(now_s)))))
            .pose
            .translation;
        let moved_m = self
            .target
            .as_deref()
            .and_then(|path| around.followed(path))
            .map_or(DVec3::ZERO, |(pose, _)| pose.translation - *target_m);
        let ahead = (scale.stretch(look.at(now_s)) + moved_m * rest.at(now_s).y.clamp(0.0, 1.0) - eye_m)
            .normalize_or(DVec3::NEG_Z);
        let vertical = vertical(around, eye_m);
        let steepness = ((ahead.dot(vertical).abs() - STEEP[0]) / (STEEP[1] - STEEP[0])).clamp(0.0, 1.0);
        around.at_site(Pose::looking_to(
            eye_m,
            ahead,
            vertical.lerp(up.at(now_s), steepness * steepness * (3.0 - 2.0 * steepness)),
        ))
    }
}

impl TypedCommand for FlyThrough {
    const NAME: &'static str = "FlyThrough";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        steer(world, |state, around| {
            let (now, is_cut) = (
                around.express(state.seen, around.frames.site),
                self.keys.first().is_some_and(|key| key.at_s < 1e-3),
            );
            let fov_deg = super::writer::lens(around, &state.rig).camera.vertical_fov_rad().to_degrees();
            // The passage only lets any roll of the present view fade.
            state.leave_for(
                around,
                Rig::Flight(Flight::plan(self, around, now, fov_deg)?),
                if is_cut { 0.0 } else { 0.5 },
            );
            Ok(())
        })
    }
}
