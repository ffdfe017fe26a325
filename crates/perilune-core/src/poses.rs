//! Where each prim is in the site frame. This module alone writes [`SitePose`].

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use glam::{DAffine3, DMat3, DQuat, DVec3};
use perilune_frames::{Code, Diagnostic, Motion, Pose, split_affine};

use crate::{Adopt, Mission, PrimChildren, PrimParent, PrimRef, SimAppExt, Step, Tick, TickSet, refuse};

/// A prim's transform within its [`PrimParent`], scale and all, in Y-up metres.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
pub struct Placement(pub DAffine3);

/// A rigid motion in the site frame that physics or a trajectory dictates. It overrides the
/// [`Placement`], except for the stretch, and the prim's descendants follow.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct Driven(pub Motion);

/// Makes a prim's height count from the ground beneath it. Remove it to place the prim exactly.
#[derive(Component, Clone, Copy, Debug, Default)]
pub struct OnGround {
    /// The placement once lifted, which stays when a [`Driven`] ancestor carries the prim off.
    lifted: Option<DAffine3>,
}

/// A prim in the site frame. Velocities are per world second.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Mounting)]
pub struct SitePose {
    /// At the end of the last step.
    pub now: Motion,
    /// The pose at the last step's start.
    pub before: Pose,
    /// The scale, shear and mirror that apply before the rigid pose.
    pub stretch: DMat3,
    /// How far [`OnGround`] has raised it, through its ancestors too.
    lift_m: f64,
    carried: bool,
}

impl Default for SitePose {
    fn default() -> Self {
        Self {
            now: Motion::IDENTITY,
            before: Pose::IDENTITY,
            stretch: DMat3::IDENTITY,
            lift_m: 0.0,
            carried: false,
        }
    }
}

impl SitePose {
    /// A prim that stands still with this transform from its axes to the site's.
    #[doc(hidden)]
    pub fn at_rest(affine: DAffine3) -> Self {
        let (pose, stretch) = split_affine(affine);
        Self { now: Motion::at_rest(pose), before: pose, stretch, ..Self::default() }
    }

    /// The same prim, with its stretch, where something that drives it has put it.
    pub(crate) fn driven_to(&self, now: Motion) -> Self {
        Self { now, before: now.pose, carried: true, ..*self }
    }

    /// The pose a `share` of the way through the last step.
    pub fn at(&self, share: f64) -> Pose {
        self.before.interpolate(self.now.pose, share)
    }

    /// The whole transform from the prim's axes to the site's.
    pub fn affine(&self) -> DAffine3 {
        self.now.pose.to_affine() * DAffine3::from_mat3(self.stretch)
    }

    /// Whether the prim or one of its ancestors is [`Driven`].
    pub fn is_driven(&self) -> bool {
        self.carried
    }
}

/// A placement within a stretched parent, split into a rigid pose and a stretch. Splitting is most of what
/// carrying a prim costs, and its inputs seldom change, so the last answer is kept.
#[derive(Component, Clone, Copy)]
pub(crate) struct Mounting {
    of: (DMat3, DAffine3),
    split: (Pose, DMat3),
}

impl Default for Mounting {
    fn default() -> Self {
        Self { of: (DMat3::IDENTITY, DAffine3::IDENTITY), split: (Pose::IDENTITY, DMat3::IDENTITY) }
    }
}

impl Mounting {
    fn split(&mut self, parent_stretch: DMat3, placement: DAffine3) -> (Pose, DMat3) {
        if self.of != (parent_stretch, placement) {
            self.of = (parent_stretch, placement);
            self.split = split_affine(DAffine3::from_mat3(parent_stretch) * placement);
        }
        self.split
    }
}

/// Of a rotation's two quaternions, the one that `DQuat::from_mat3` gives, which snapshots hold.
fn canonical(rotation: DQuat) -> DQuat {
    let DQuat { x, y, z, w } = rotation;
    let (first, second) = if x * x + y * y >= 0.5 { (x, y) } else { (z, w) };
    if (if first * first >= second * second { first } else { second }) < 0.0 { -rotation } else { rotation }
}

/// Brings site poses up to date at once, as a jump: for a command that has moved a prim.
pub fn settle_poses(world: &mut World) {
    // It fails only with no mission loaded, and then there is nothing to place.
    let _ = world.run_system_cached_with(propagate, None);
}

fn step_poses(world: &mut World) {
    let _ = world.run_system_cached_with(propagate, Some(world.resource::<Step>().seconds()));
}

#[derive(Resource, Default)]
struct Moving {
    /// The topmost prims that moved in the last step, and need one more pass to come to rest.
    roots: Vec<Entity>,
    /// Those that a pass has placed. It is kept for its allocation.
    done: EntityHashSet,
}

type Moved = Or<(Changed<Placement>, Changed<Driven>, Changed<PrimParent>)>;
type Node<'a> =
    (Ref<'a, Placement>, Option<&'a Driven>, Option<&'a mut OnGround>, &'a mut SitePose, &'a mut Mounting);

/// Updates what has changed and all beneath it, over a step of so many seconds or as a jump.
fn propagate(
    In(step_s): In<Option<f64>>,
    mission: Res<Mission>,
    moved: Query<Entity, Moved>,
    mut nodes: Query<Node>,
    parents: Query<&PrimParent>,
    children: Query<&PrimChildren>,
    mut moving: ResMut<Moving>,
) {
    let mut roots: Vec<Entity> = moved.iter().collect();
    if step_s.is_some() {
        roots.append(&mut moving.roots);
    }
    roots.sort_by_cached_key(|entity| parents.iter_ancestors(*entity).count());
    let (Moving { roots: unsettled, done }, mut stack) = (&mut *moving, Vec::new());
    done.clear();
    for root in roots {
        if done.contains(&root) {
            continue;
        }
        let parent = parents.get(root).and_then(|parent| nodes.get(parent.0)).map(|node| *node.3);
        stack.push((root, parent.unwrap_or_default(), false));
        while let Some((entity, parent, beneath_unsettled)) = stack.pop() {
            let Ok((placement, driven, mut on_ground, mut pose, mut mounting)) = nodes.get_mut(entity) else {
                continue;
            };
            done.insert(entity);
            let slides = placement.is_changed() || (on_ground.is_some() && !parent.carried);
            let mut next =
                place(&mission, &parent, (placement.0, &mut mounting), driven, on_ground.as_deref_mut());
            next.before = if step_s.is_some() { pose.now.pose } else { next.now.pose };
            if let Some(step_s) = step_s.filter(|step_s| slides && driven.is_none() && *step_s > 0.0) {
                next.now = Motion::between(next.before, next.now.pose, step_s);
            }
            let has_moved = next.before != next.now.pose;
            if has_moved && !beneath_unsettled {
                unsettled.push(entity);
            }
            pose.set_if_neq(next);
            let below = children.get(entity).into_iter().flat_map(|below| below.iter());
            stack.extend(below.map(|child| (child, next, has_moved || beneath_unsettled)));
        }
    }
}

/// A prim's pose from its parent's, moving with the parent unless it is driven.
pub(crate) fn place(
    mission: &Mission,
    parent: &SitePose,
    (placement, mounting): (DAffine3, &mut Mounting),
    driven: Option<&Driven>,
    on_ground: Option<&mut OnGround>,
) -> SitePose {
    let (carried, mut lift_m) = (parent.carried || driven.is_some(), parent.lift_m);
    let (pose, stretch) = if carried {
        let lifted = on_ground.and_then(|on_ground| on_ground.lifted).filter(|_| parent.carried);
        let (mounted, stretch) = mounting.split(parent.stretch, lifted.unwrap_or(placement));
        let pose = parent.now.pose * mounted;
        (Pose::new(pose.translation, canonical(pose.rotation)), stretch)
    } else {
        let mut affine = parent.affine() * placement;
        if let Some(on_ground) = on_ground {
            let DVec3 { x, y, z } = affine.translation;
            let grounded = mission.on_ground(x, z, y - parent.lift_m);
            affine.translation = grounded.unwrap_or(affine.translation);
            lift_m += affine.translation.y - y;
            on_ground.lifted = grounded.map(|_| parent.affine().inverse() * affine);
        }
        split_affine(affine)
    };
    let swept = parent.now.angular_velocity.cross(pose.translation - parent.now.pose.translation);
    let with_parent = Motion { pose, velocity: parent.now.velocity + swept, ..parent.now };
    let now = driven.map_or(with_parent, |driven| driven.0);
    SitePose { now, before: now.pose, stretch, lift_m, carried }
}

fn require_ground(
    prims: Query<(&PrimRef, &OnGround), Added<PrimRef>>,
    mission: Res<Mission>,
) -> Result<(), Diagnostic> {
    match prims.iter().find(|(_, on_ground)| on_ground.lifted.is_none()) {
        Some((prim, _)) if mission.site.is_some() => Err(prim.diagnostic(
            Code::NotCovered,
            "perilune:onGround finds no ground here; move the prim, or use the global or sphere base",
        )),
        Some((prim, _)) => Err(prim.diagnostic(
            Code::Missing,
            "perilune:onGround needs a site; set perilune:site:latitude and :longitude",
        )),
        None => Ok(()),
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Moving>()
        .add_systems(Adopt, require_ground.pipe(refuse))
        .add_systems(Tick, step_poses.in_set(TickSet::Poses));
}
