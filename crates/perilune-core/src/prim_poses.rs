//! A prim's pose at an epoch, whatever moves it.
//!
//! | source | known |
//! | --- | --- |
//! | a [`PoseSource`], such as a trajectory or a route | at any epoch that it covers |
//! | USD animation | at any epoch that the clock can reach at its present rate |
//! | physics | within the last step, by interpolation |
//!
//! A prim with none of these goes with its parent.

use bevy::{ecs::system::SystemParam, prelude::*};
use glam::{DQuat, DVec4};
use perilune_frames::{Code, Diagnostic, Motion, Pose};
use perilune_sky::{Epoch, SkySample};

use crate::{
    Animated, Clock, Driven, GroundMotion, Mission, OnGround, Placement, PoseSource, PrimIndex, PrimParent,
    PrimRef, SitePose, Stage, Step, animation::time_code, poses::place,
};

/// An epoch this near the last step counts as within it. Epochs resolve 0.1 µs.
const EPOCH_ROUNDING_S: f64 = 1e-6;
/// A mounting on a vehicle is rounded to about a micrometre and a nanoradian.
const MOUNTING_STEPS: [f64; 2] = [(1 << 20) as f64, (1 << 30) as f64];

/// Gives a system any prim's pose at an instant of the last step, so that an instrument need not know
/// what carries it. [`pose_at`] reaches other epochs.
///
/// What moves on world time is interpolated across the step. What moves on celestial time may cover a
/// quarter of an orbit in one tick, so it is placed at the epoch itself.
#[derive(SystemParam)]
pub struct PrimPoses<'w, 's> {
    poses: Query<'w, 's, &'static SitePose>,
    parents: Query<'w, 's, &'static PrimParent>,
    sources: Query<'w, 's, (&'static PoseSource, &'static SitePose)>,
    sourced: Query<'w, 's, Entity, With<PoseSource>>,
}

impl PrimPoses<'_, '_> {
    /// A prim's pose in the site frame at a sample's epoch, which lies `share` through the last step.
    pub fn pose(&self, entity: Entity, sky: &SkySample, share: f64) -> Pose {
        self.pose_aboard(entity, sky).unwrap_or_else(|| self.site_pose(entity).at(share))
    }

    /// Whether a prim moves on celestial time: it has a [`PoseSource`], or is carried by one that has.
    pub fn is_aboard(&self, entity: Entity) -> bool {
        self.carrier(entity).is_some()
    }

    /// Whether a prim moves on celestial time and off the ground, as a spacecraft does.
    #[doc(hidden)]
    pub fn is_flying(&self, entity: Entity) -> bool {
        self.carrier(entity).is_some_and(|(source, _)| source.0.on_ground().is_none())
    }

    /// The prim on a route that carries this one, which may be itself.
    #[doc(hidden)]
    pub fn vehicle(&self, entity: Entity) -> Option<Entity> {
        self.carrier(entity)?.0.vehicle()
    }

    /// Every prim that is on a route.
    #[doc(hidden)]
    pub fn vehicles(&self) -> impl Iterator<Item = Entity> {
        self.sourced.iter().filter(|entity| self.vehicle(*entity) == Some(*entity))
    }

    /// A prim's pose at any epoch, if a route carries it.
    #[doc(hidden)]
    pub fn pose_on_route(&self, entity: Entity, epoch: Epoch) -> Option<Pose> {
        let (motion, mounting) = self.on_route(entity)?;
        Some(motion.pose(epoch) * mounting)
    }

    /// The stage that a prim is carried along at an epoch, if it is on a route and moving.
    #[doc(hidden)]
    pub fn stage(&self, entity: Entity, epoch: Epoch) -> Option<Stage> {
        let (motion, mounting) = self.on_route(entity)?;
        motion.stage(epoch).map(|stage| Stage { ends: stage.ends.map(|end| end * mounting), ..stage })
    }

    /// The speed over the ground, per celestial second, of what carries a prim along a route.
    #[doc(hidden)]
    pub fn speed_on_route_mps(&self, entity: Entity, sky: &SkySample) -> Option<f64> {
        let (source, _) = self.carrier(entity)?;
        source.0.on_ground().map(|_| source.0.motion(sky).velocity.length())
    }

    fn on_route(&self, entity: Entity) -> Option<(&dyn GroundMotion, Pose)> {
        let (source, carrier) = self.carrier(entity)?;
        let motion = source.0.on_ground()?;
        // Its last digits depend on where the step ended. Without them, a parked eye keeps its skyline,
        // and every rate gives the same bytes.
        let Pose { translation, rotation } = self.site_pose(entity).now.pose.relative_to(carrier.now.pose);
        let [per_metre, per_unit] = MOUNTING_STEPS;
        let rotation = DQuat::from_vec4((DVec4::from(rotation) * per_unit).round()).normalize();
        Some((motion, Pose::new((translation * per_metre).round() / per_metre, rotation)))
    }

    /// False for a prim that has been removed, or whose source does not cover the epoch.
    #[doc(hidden)]
    pub fn is_known(&self, entity: Entity, epoch: Epoch) -> bool {
        self.poses.contains(entity) && self.carrier(entity).is_none_or(|(source, _)| source.0.covers(epoch))
    }

    /// The prim across the last step, or the site's origin if it has been removed.
    #[doc(hidden)]
    pub fn site_pose(&self, entity: Entity) -> SitePose {
        self.poses.get(entity).copied().unwrap_or_default()
    }

    pub(crate) fn pose_aboard(&self, entity: Entity, sky: &SkySample) -> Option<Pose> {
        let (source, carrier) = self.carrier(entity)?;
        if source.0.on_ground().is_some() {
            return self.pose_on_route(entity, sky.epoch());
        }
        let mounting = self.site_pose(entity).now.pose.relative_to(carrier.now.pose);
        Some(source.0.motion(sky).pose * mounting)
    }

    fn carrier(&self, entity: Entity) -> Option<(&PoseSource, &SitePose)> {
        if self.sources.is_empty() {
            return None;
        }
        std::iter::once(entity)
            .chain(self.parents.iter_ancestors(entity))
            .find_map(|link| self.sources.get(link).ok())
    }
}

/// The pose in the site frame that the prim at `path` has at `epoch`, in a world with a scene loaded.
///
/// It is an error if a trajectory that carries the prim does not cover the epoch, or if physics moves
/// the prim and the epoch lies outside the last step. Asking changes nothing.
pub fn pose_at(world: &World, path: &str, epoch: Epoch) -> Result<Pose, Diagnostic> {
    let entity = world.resource::<PrimIndex>().require(path)?;
    let mut lineage = Vec::new();
    for link in std::iter::successors(Some(entity), |link| Some(world.get::<PrimParent>(*link)?.0)) {
        lineage.push(world.entity(link));
        // What is above a driven prim has no say in where it is.
        if world.get::<Driven>(link).is_some() {
            break;
        }
    }
    let mut pose = SitePose::default();
    for link in lineage.into_iter().rev() {
        pose = pose_within(world, link, &pose, epoch)?;
    }
    Ok(pose.now.pose)
}

/// One prim's pose at an epoch, given its parent's.
fn pose_within(
    world: &World,
    link: EntityRef,
    parent: &SitePose,
    epoch: Epoch,
) -> Result<SitePose, Diagnostic> {
    let (Some(prim), Some(present), Some(placement)) =
        (link.get::<PrimRef>(), link.get::<SitePose>(), link.get::<Placement>())
    else {
        return Ok(*parent);
    };
    let (mission, clock) = (world.resource::<Mission>(), world.resource::<Clock>());
    let unknown =
        |why: &str| prim.diagnostic(Code::NotCovered, format!("its pose at {epoch} is not known, as {why}"));
    let (ahead_s, rate) = (epoch.since_s(clock.epoch()), clock.celestial.rate());
    let world_ahead_s = if ahead_s == 0.0 { 0.0 } else { ahead_s / rate };

    if let Some(source) = link.get::<PoseSource>() {
        if !source.0.covers(epoch) {
            return Err(unknown("its trajectory does not cover that epoch; ask about one that it covers"));
        }
        return Ok(present.driven_to(source.0.motion(&mission.ephemeris.sample(epoch)?)));
    }
    if link.contains::<Driven>() {
        let step_s = world.resource::<Step>().seconds();
        if !(-step_s * rate - EPOCH_ROUNDING_S..=EPOCH_ROUNDING_S).contains(&ahead_s) {
            return Err(unknown("physics moves it, and keeps only its last step; record it as the run goes"));
        }
        let share = if step_s > 0.0 { (1.0 + world_ahead_s / step_s).clamp(0.0, 1.0) } else { 1.0 };
        return Ok(present.driven_to(Motion::at_rest(present.at(share))));
    }
    let placement = match clock.world.seconds() + world_ahead_s {
        _ if !link.contains::<Animated>() => placement.0,
        world_s if world_s.is_finite() => {
            prim.scene.local_transform(prim.id, Some(time_code(&prim.scene, world_s)))
        }
        _ => return Err(unknown("it is animated and the clock's rate is 0; set a rate above 0")),
    };
    Ok(place(mission, parent, (placement, &mut default()), None, link.get::<OnGround>().copied().as_mut()))
}
