//! What physics knows of a scene. There is none of it until a prim needs it.

use std::sync::Arc;

use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;
use perilune_core::{Frames, Mission};
use perilune_frames::{Diagnostic, FrameId, Motion};

use super::{
    avatar::Walker,
    engine::Engine,
    ground::{self, Ground},
    joint::{Freedom, Joint},
    parts::MassSpec,
    rest::Rest,
    spaces::{Spaces, convert},
    vehicle::Wheeled,
    wheels::{Layout, Survey},
};

/// Marks a prim that is a dynamic body.
#[derive(Component, Debug)]
pub struct RigidBody;

/// Marks a prim that physics refers to.
#[derive(Component)]
pub(super) struct Member;

/// On a prim that one of the engine's static or kinematic bodies goes with.
#[derive(Component)]
pub(super) struct Follower(pub Entity);

#[derive(Resource, Default)]
pub struct Physics(pub(super) Option<Box<Dynamics>>);

pub(super) struct Body {
    pub prim: Entity,
    pub path: Arc<str>,
    /// In the engine.
    pub id: Entity,
    /// With its propellant, and without.
    pub mass: MassSpec,
    pub dry_mass: MassSpec,
    /// How far its colliders reach from its origin.
    pub reach_m: f64,
    pub weightless: bool,
    /// The axis of its own that its tilt counts from.
    pub up: DVec3,
    /// The way that it drives in its own axes, if the scene says.
    pub forward: Option<DVec3>,
    pub frame: FrameId,
    /// In that frame, as the engine last had it.
    pub motion: Motion,
    /// The force and the torque that it has been told to exert, in its own axes.
    pub thrust: [DVec3; 2],
    /// Its thrusters' force in the coming step, and their moment about its origin, in its own axes.
    pub exhaust: [DVec3; 2],
    /// Whether it waits on the ground while another frame is active.
    pub waiting: bool,
    /// Whether a route moves it, and physics only follows.
    pub carried: bool,
    /// Its place among the groups.
    pub group: usize,
}

impl Body {
    /// Whether a command or a thruster pushes it.
    pub fn is_pushed(&self) -> bool {
        self.thrust != [DVec3::ZERO; 2] || self.exhaust != [DVec3::ZERO; 2]
    }
}

/// Bodies that joints hold together. They change frame, and are moved, as one.
pub(super) struct Group {
    /// The first is the main one.
    pub bodies: Vec<usize>,
    pub anchored: bool,
}

/// The bodies, joints, vehicles and avatars of a scene, with the engine that moves them.
pub(super) struct Dynamics {
    pub engine: Engine,
    pub ground: Ground,
    pub spaces: Spaces,
    pub rest: Rest,
    pub bodies: Vec<Body>,
    pub groups: Vec<Group>,
    /// Each dynamic prim's place among the bodies.
    pub places: EntityHashMap<usize>,
    /// The engine's bodies that go where a prim goes. The site frame's own has no prim.
    pub followers: Vec<(Option<Entity>, Entity)>,
    pub vehicles: Vec<Wheeled>,
    pub walkers: Vec<Walker>,
    /// Whether a prim of physics has been despawned since this was last checked.
    pub lost_prims: bool,
    /// Whether the bodies were moved in the last step.
    pub has_stepped: bool,
}

impl Dynamics {
    pub fn new(mission: &Mission, frames: &Frames) -> Result<Self, Diagnostic> {
        Ok(Self {
            spaces: Spaces::new(mission, frames)?,
            engine: Engine::new(ground::plugin),
            ground: Ground::new(mission),
            rest: Rest::default(),
            bodies: Vec::new(),
            groups: Vec::new(),
            places: EntityHashMap::default(),
            followers: Vec::new(),
            vehicles: Vec::new(),
            walkers: Vec::new(),
            lost_prims: false,
            has_stepped: false,
        })
    }

    /// Sorts the bodies into groups afresh, after bodies or joints have come or gone.
    pub fn regroup(&mut self) {
        self.places = self.bodies.iter().enumerate().map(|(place, body)| (body.prim, place)).collect();
        let by_id: EntityHashMap<usize> =
            self.bodies.iter().enumerate().map(|(place, body)| (body.id, place)).collect();
        let masses_kg: Vec<_> = self.bodies.iter().map(|body| (body.id, body.mass.mass_kg)).collect();
        let on_soil = self.engine.footings().iter().map(|footing| footing.body).collect();
        let assemblies = self.engine.joints_mut().assemble(&masses_kg, &on_soil);
        self.groups.clear();
        for assembly in assemblies {
            let bodies: Vec<usize> = assembly.bodies.iter().filter_map(|id| by_id.get(id).copied()).collect();
            bodies.iter().for_each(|place| self.bodies[*place].group = self.groups.len());
            self.groups.push(Group { bodies, anchored: assembly.anchored });
        }
        self.weigh_footings();
        self.rest.wake();
    }

    /// The main body of a group.
    pub fn root(&self, group: usize) -> &Body {
        &self.bodies[self.groups[group].bodies[0]]
    }

    /// The dynamic body that a prim is.
    pub fn body_of(&self, prim: Entity) -> Option<&Body> {
        self.places.get(&prim).map(|place| &self.bodies[*place])
    }

    /// The position, the velocity and the drive's effort of a joint's freedom, with angles in degrees.
    pub fn read_freedom(&self, joint: &Joint, freedom: &Freedom) -> [f64; 3] {
        let unit = if freedom.coordinate.is_angular() { 1f64.to_degrees() } else { 1.0 };
        let (position, velocity) = if joint.is_measured {
            (freedom.position, freedom.velocity)
        } else {
            let start = joint.read(freedom, joint.bodies.map(|body| self.engine.motion(body)));
            (start.position, start.rate)
        };
        [position * unit, velocity * unit, freedom.effort()]
    }

    /// The engine's ids of a group's bodies, the main one first.
    pub fn ids(&self, group: usize) -> Vec<Entity> {
        self.groups[group].bodies.iter().map(|place| self.bodies[*place].id).collect()
    }

    /// Makes a vehicle of a group that has wheels, or gives its vehicle the wheels that it has regained.
    /// Returns the chassis of a new one.
    pub fn fit_wheels(&mut self, group: usize) -> Option<Entity> {
        // The search reads every joint, which a thousand loose boxes should not each pay for.
        if self.groups[group].bodies.len() < 3 {
            return None;
        }
        let layout = self.find_wheels(group).layout?;
        let is_here = |vehicle: &&mut Wheeled| {
            self.places.get(&vehicle.layout.chassis).is_some_and(|place| self.bodies[*place].group == group)
        };
        if let Some(vehicle) = self.vehicles.iter_mut().find(is_here) {
            let Layout { chassis, wheels, .. } = &mut vehicle.layout;
            let pivots = wheels.iter().flat_map(|wheel| wheel.steering.into_iter().chain([wheel.axle]));
            let has_lost_one =
                pivots.map(|pivot| self.engine.joints().get(pivot.joint)).any(|joint| joint.is_none());
            if has_lost_one && *chassis == layout.chassis && layout.wheels.len() >= wheels.len() {
                *wheels = layout.wheels;
            }
            return None;
        }
        let (chassis, vehicle) = (layout.chassis, Wheeled::new(layout));
        self.bodies[self.groups[group].bodies[0]].up = vehicle.layout.up;
        vehicle.park(&mut self.engine);
        self.vehicles.push(vehicle);
        Some(chassis)
    }

    /// Looks for wheels among a group's bodies, as they stand.
    pub fn find_wheels(&self, group: usize) -> Survey {
        let (root, members) = (self.root(group), self.groups[group].bodies.iter());
        let members: Vec<_> =
            members.map(|place| &self.bodies[*place]).map(|body| (body.prim, body.id)).collect();
        let vertical = self.spaces.gravity.up(root.motion.pose.translation);
        Survey::new(&self.engine, &members, vertical, root.forward)
    }

    pub fn site_motion(&self, frames: &Frames, body: &Body) -> Motion {
        convert(frames, body.motion, body.frame, self.spaces.site)
    }

    /// Gives each body of a group a new motion, from its old one. Both are in the frame `seen_from`.
    pub fn change_motion(
        &mut self,
        frames: &Frames,
        group: usize,
        seen_from: FrameId,
        change: impl Fn(Motion) -> Motion,
    ) {
        for place in &self.groups[group].bodies {
            let body = &mut self.bodies[*place];
            let from_m = body.motion.pose.translation;
            body.motion = convert(
                frames,
                change(convert(frames, body.motion, body.frame, seen_from)),
                seen_from,
                body.frame,
            );
            self.engine.set_motion(body.id, body.motion);
            self.engine.sweep_bounds(body.id);
            if body.motion.pose.translation.distance(from_m) > 1e-6 {
                self.engine
                    .footings_mut()
                    .iter_mut()
                    .filter(|it| it.body == body.id)
                    .for_each(|it| it.lift());
            }
        }
        self.engine.reset_armatures(&self.ids(group));
        self.rest.wake();
    }

    /// Moves a group into another frame, or readies it for a change of the active one.
    pub fn enter(&mut self, frames: &Frames, group: usize, frame: FrameId) {
        for place in &self.groups[group].bodies {
            let body = &mut self.bodies[*place];
            (body.motion, body.frame, body.waiting) =
                (convert(frames, body.motion, body.frame, frame), frame, body.carried);
            self.engine.set_solid(body.id, false);
            self.engine.set_motion(body.id, body.motion);
            self.engine.set_solid(body.id, frame == self.spaces.active);
        }
        self.rest.wake();
    }

    /// Why the celestial rate must be 1, if it must.
    pub fn rate_lock(&self) -> Option<String> {
        let spaces = &self.spaces;
        let away = self.bodies.iter().find(|body| body.frame != spaces.site);
        let body = away.map(|body| {
            format!("{} is in the {} frame, outside the site's", body.path, spaces.name(body.frame))
        });
        body.or_else(|| {
            (spaces.active != spaces.site)
                .then(|| format!("physics is in the frame of {}", spaces.name(spaces.active)))
        })
    }
}
