//! Finds what a command's path means.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{PrimChildren, PrimIndex, PrimParent, PrimRef};
use perilune_frames::{Code, Diagnostic};

use super::{
    removal::forget_lost,
    state::{Dynamics, Physics},
};

/// A prim that a command or a query names.
pub(super) struct Target<'a> {
    pub world: &'a World,
    pub dynamics: &'a mut Dynamics,
    pub prim: Entity,
    path: &'a str,
}

/// Runs `act` on the prim at `path`.
pub(super) fn with_target<T>(
    world: &mut World,
    path: &str,
    act: impl FnOnce(Target) -> Result<T, Diagnostic>,
) -> Result<T, Diagnostic> {
    let prim = world.resource::<PrimIndex>().require(path)?;
    forget_lost(world);
    world.resource_scope(|world, mut physics: Mut<Physics>| {
        let none = || {
            about(
                path,
                Code::WrongKind,
                "is not part of physics, as nothing in this scene is; add PhysicsRigidBodyAPI",
            )
        };
        act(Target { world, dynamics: physics.0.as_deref_mut().ok_or_else(none)?, prim, path })
    })
}

/// A problem whose sentence starts with the prim's path.
fn about(path: &str, code: Code, problem: &str) -> Diagnostic {
    let text = format!("{path} {problem}");
    Diagnostic::new(code, &text).at_prim(path).worded(text)
}

impl Target<'_> {
    /// The prim is not the kind of thing that was asked about.
    pub fn error(&self, problem: &str) -> Diagnostic {
        self.refusal(Code::WrongKind, problem)
    }

    pub fn refusal(&self, code: Code, problem: &str) -> Diagnostic {
        about(self.path, code, problem)
    }

    /// The place of the body that the prim is part of, or else of the main one of those that it holds.
    pub fn body(&self) -> Result<usize, Diagnostic> {
        let place = |prim: Entity| self.dynamics.places.get(&prim).copied();
        let mut lineage = std::iter::successors(Some(self.prim), |prim| {
            self.world.get::<PrimParent>(*prim).map(|parent| parent.0)
        });
        if let Some(place) = lineage.find_map(place) {
            return Ok(place);
        }
        let mut held = family(self.world, self.prim)
            .into_iter()
            .filter_map(place)
            .map(|place| &self.dynamics.bodies[place]);
        let first = held
            .next()
            .ok_or_else(|| self.error("is not a dynamic body, and holds none; add PhysicsRigidBodyAPI"))?;
        match held.find(|body| body.group != first.group) {
            Some(other) => Err(self.error(&format!(
                "holds separate bodies, such as {} and {}; name one",
                first.path, other.path
            ))),
            None => Ok(self.dynamics.groups[first.group].bodies[0]),
        }
    }

    /// Refuses to push or steer a body that a route carries.
    pub fn require_free(&self) -> Result<(), Diagnostic> {
        match self.dynamics.bodies[self.body()?].carried {
            true => Err(self.refusal(Code::Conflict, "is on a route; send LeaveRoute first")),
            false => Ok(()),
        }
    }

    /// The place among the vehicles of the one that the prim is part of, and that of its chassis.
    pub fn vehicle(&self) -> Result<(usize, usize), Diagnostic> {
        let (dynamics, group) = (&*self.dynamics, self.dynamics.bodies[self.body()?].group);
        let mut chassis = dynamics
            .vehicles
            .iter()
            .map(|vehicle| dynamics.places.get(&vehicle.layout.chassis).copied())
            .enumerate();
        let found = chassis.find_map(|(index, place)| {
            Some((index, place.filter(|place| dynamics.bodies[*place].group == group)?))
        });
        found.ok_or_else(|| {
            let survey = dynamics.find_wheels(group);
            let path_of =
                |prim| self.world.get::<PrimRef>(prim).map_or(String::new(), |prim| prim.path.to_string());
            let problem = match survey.layout {
                None => survey.problem(path_of),
                Some(_) => "it had none when it was loaded; author it upright, and free of the world".into(),
            };
            self.error(&format!("has no wheels to drive: {problem}"))
        })
    }

    /// The place among the walkers of the prim's.
    pub fn walker(&self) -> Result<usize, Diagnostic> {
        let found = self.dynamics.walkers.iter().position(|walker| walker.prim == self.prim);
        found.ok_or_else(|| self.error("is not an avatar; set perilune:avatar on it"))
    }

    /// The place among a joint's freedoms of the one on this axis, or of its only one that is free.
    pub fn freedom(&self, axis: Option<&str>) -> Result<Option<usize>, Diagnostic> {
        let joint = self
            .dynamics
            .engine
            .joints()
            .get(self.prim)
            .ok_or_else(|| self.error("is not a joint, or has broken"))?;
        let free: Vec<_> =
            joint.freedoms.iter().enumerate().filter(|(_, freedom)| !freedom.is_locked()).collect();
        match (axis, &free[..]) {
            (None, [(place, _)]) => Ok(Some(*place)),
            (None, _) => Ok(None),
            (Some(axis), _) => free
                .iter()
                .find(|(_, freedom)| freedom.name == axis)
                .map(|(place, _)| Some(*place))
                .ok_or_else(|| {
                    let names: Vec<_> = free.iter().map(|(_, freedom)| freedom.name).collect();
                    self.refusal(
                        Code::UnknownName,
                        &format!("has no free axis `{axis}`; it has [{}]", names.join(", ")),
                    )
                }),
        }
    }
}

/// A field's value, if it is a number no larger than `most`.
pub(super) fn bounded(name: &str, value: f64, most: f64) -> Result<f64, Diagnostic> {
    if value.abs() <= most {
        Ok(value)
    } else {
        Err(Diagnostic::new(Code::InvalidValue, format!("`{name}` is {value}; keep it within ±{most}")))
    }
}

/// A field's vector, if it is no longer than `most`.
pub(super) fn bounded_vector(name: &str, value: [f64; 3], most: f64) -> Result<DVec3, Diagnostic> {
    bounded(name, DVec3::from(value).length(), most).map(|_| value.into())
}

/// A prim and all beneath it, nearest first.
pub(super) fn family(world: &World, prim: Entity) -> Vec<Entity> {
    let (mut found, mut next) = (vec![prim], 0);
    while let Some(prim) = found.get(next) {
        found.extend(world.get::<PrimChildren>(*prim).into_iter().flat_map(|children| children.iter()));
        next += 1;
    }
    found
}
