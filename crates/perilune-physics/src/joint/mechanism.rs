//! One mechanism's bodies and constraints, through a substep.

use avian3d::{
    dynamics::solver::{
        constraint_graph::ConstraintGraph,
        solver_body::{SolverBody, SolverBodyInertia},
    },
    prelude::*,
};
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::{DMat3, DVec3};
use perilune_frames::Pose;

use super::{
    freedom::{Joint, Restraint},
    geometry::{Geometry, Screw},
    rows::{Pass, Row},
    supports::Support,
    system::System,
};
use crate::substeps::SUBSTEP_S;

/// How many more solves a pass may take in a mechanism with speed limits or joint friction. A solve
/// leaves out the rows that are at rest on a bound, and a stiff drive can break those in one substep.
const EXTRA_SOLVES: usize = 3;

struct Link {
    body: Entity,
    /// The joints of which this is the first link, each with its two links.
    joints: Vec<(usize, [usize; 2])>,
    supports: Vec<Support>,
}

/// A link as it stands in a substep.
#[derive(Clone, Copy, Default)]
struct LinkState {
    pose: Pose,
    centre: DVec3,
    inverse_mass: f64,
    /// None for a link that joints cannot move.
    inverse_inertia: Option<DMat3>,
}

impl LinkState {
    /// The change of velocity that an impulse makes.
    fn respond(&self, impulse: &Screw) -> Screw {
        let (linear, angular) = impulse.parts();
        Screw::new(
            linear * self.inverse_mass,
            self.inverse_inertia.map_or(DVec3::ZERO, |inverse| inverse * angular),
        )
    }
}

/// Where a row's impulse is kept between substeps.
#[derive(Clone, Copy)]
enum Source {
    Joint { joint: usize, freedom: usize, restraint: Restraint },
    Contact(Support),
}

pub(super) struct Mechanism {
    /// The dynamic bodies, leaves first so that the factors stay sparse; then what they are anchored to.
    links: Vec<Link>,
    dynamic: usize,
    has_transmission: bool,
    system: System,
    sources: Vec<Source>,
    states: Vec<LinkState>,
    /// One for each link, and a last one that stays zero for the ground.
    velocities: Vec<Screw>,
}

pub(super) type BodyData<'a> =
    (&'a Position, &'a Rotation, &'a ComputedCenterOfMass, Option<(&'a SolverBody, &'a SolverBodyInertia)>);

impl Mechanism {
    /// From its dynamic bodies, root first, each with the joints that it has.
    pub fn new(bodies: &[(Entity, Vec<usize>)], joints: &[Joint]) -> Self {
        let link = |body: Entity| Link { body, joints: Vec::new(), supports: Vec::new() };
        let mut links: Vec<_> = bodies.iter().rev().map(|(body, _)| link(*body)).collect();
        let mut places: EntityHashMap<usize> =
            links.iter().enumerate().map(|(place, link)| (link.body, place)).collect();
        for (place, (_, attached)) in bodies.iter().rev().enumerate() {
            for joint in attached {
                let ends = joints[*joint].bodies.map(|body| {
                    *places.entry(body).or_insert_with(|| {
                        links.push(link(body));
                        links.len() - 1
                    })
                });
                if ends[0].min(ends[1]) == place {
                    links[place].joints.push((*joint, ends));
                }
            }
        }
        let velocities = vec![Screw::default(); links.len() + 1];
        Self {
            links,
            dynamic: bodies.len(),
            has_transmission: bodies
                .iter()
                .flat_map(|(_, attached)| attached)
                .any(|joint| joints[*joint].has_transmission()),
            system: System::default(),
            sources: Vec::new(),
            states: Vec::new(),
            velocities,
        }
    }

    pub fn is_anchored(&self) -> bool {
        self.links.len() > self.dynamic
    }

    /// Each dynamic link, and its contacts to solve.
    pub fn supports(&mut self) -> impl Iterator<Item = (Entity, &mut Vec<Support>)> {
        self.links[..self.dynamic].iter_mut().map(|link| (link.body, &mut link.supports))
    }

    pub fn read(&mut self, bodies: &Query<BodyData>) {
        self.states.clear();
        for (link, velocity) in self.links.iter().zip(&mut self.velocities) {
            let mut state = LinkState::default();
            if let Ok((position, rotation, centre, solver)) = bodies.get(link.body) {
                let (solver, inertia) = solver.unwrap_or((&SolverBody::DUMMY, &SolverBodyInertia::DUMMY));
                let turned = solver.delta_rotation.0 * rotation.0;
                state.centre = position.0 + rotation.0 * centre.0 + solver.delta_position;
                state.pose = Pose::new(state.centre - turned * centre.0, turned);
                if self.states.len() < self.dynamic {
                    state.inverse_mass = inertia.effective_inv_mass().x;
                    state.inverse_inertia = Some(inertia.effective_inv_angular_inertia().to_mat3());
                }
                *velocity = Screw::new(solver.linear_velocity, solver.angular_velocity);
            }
            self.states.push(state);
        }
    }

    /// Sets up the substep's rows, and gives the joints the impulses that they had in the last.
    pub fn begin(&mut self, joints: &mut [Joint], graph: &ConstraintGraph) {
        self.system.clear();
        self.sources.clear();
        for (place, link) in self.links.iter().enumerate() {
            for support in &link.supports {
                let (constraint, ground) = (support.constraint(graph), self.links.len());
                let point = &constraint.points[support.point];
                let gradient = match support.second {
                    true => Screw::push(constraint.normal, point.anchor2),
                    false => Screw::push(-constraint.normal, point.anchor1),
                };
                let (none, softness) = (Screw::default(), point.normal_part.softness);
                self.system.rows.push(Row {
                    links: [place, ground],
                    gradient: [gradient, none],
                    response: [self.states[place].respond(&gradient), none],
                    compliance: softness.impulse_scale
                        / (softness.mass_scale * point.normal_part.effective_mass),
                    bounds: [0.0, f64::INFINITY],
                    ..Row::default()
                });
                self.sources.push(Source::Contact(*support));
            }
            for &(index, links) in &link.joints {
                let (joint, [a, b]) = (&mut joints[index], links.map(|link| &self.states[link]));
                let geometry =
                    Geometry::new([a.pose * joint.frames[0], b.pose * joint.frames[1]], [a.centre, b.centre]);
                let load = if self.has_transmission { joint.bearing_load() } else { [0.0; 2] };
                joint.is_measured = true;
                for (slot, freedom) in joint.freedoms.iter_mut().enumerate() {
                    let (position, gradient) = geometry.measure(freedom.coordinate, freedom.position);
                    let row = Row {
                        links,
                        gradient,
                        response: [a.respond(&gradient[0]), b.respond(&gradient[1])],
                        ..Row::default()
                    };
                    freedom.velocity =
                        (position - std::mem::replace(&mut freedom.position, position)) / SUBSTEP_S;
                    let mut add = |restraint: Restraint, row: Option<Row>| {
                        if let Some(row) = row {
                            row.apply(row.impulse, &mut self.velocities);
                            self.system.rows.push(row);
                            self.sources.push(Source::Joint { joint: index, freedom: slot, restraint });
                        }
                    };
                    let [held, driven, turned, rubbed, floor, ceiling] = freedom.impulses;
                    let armature =
                        freedom.transmission.as_ref().map_or(0.0, |transmission| transmission.armature);
                    let limit = freedom.limit.map(|limit| row.limited(position, limit, held));
                    let motor = freedom.motor.as_ref().filter(|_| !freedom.is_locked());
                    let drive = motor.and_then(|motor| row.driven(position, motor, armature, driven));
                    let Some(transmission) = &freedom.transmission else {
                        add(Restraint::Limit, limit);
                        add(Restraint::Drive, drive);
                        continue;
                    };
                    let speed = transmission.max_speed;
                    let yielding = |row: Row| speed.map_or(row, |speed| row.yielding_to(speed));
                    add(Restraint::Limit, limit.map(yielding));
                    add(Restraint::Drive, drive.map(yielding));
                    add(Restraint::Armature, row.with_armature(transmission, turned));
                    add(Restraint::Friction, row.with_friction(transmission, load, rubbed));
                    add(Restraint::SpeedFloor, speed.map(|speed| row.at_least(-speed, floor)));
                    add(Restraint::SpeedCeiling, speed.map(|speed| row.at_most(speed, ceiling)));
                    // Friction has no row once its load is gone.
                    freedom.impulses[Restraint::Friction as usize] = 0.0;
                }
            }
        }
    }

    pub fn solve(
        &mut self,
        pass: Pass,
        joints: &mut [Joint],
        graph: &mut ConstraintGraph,
        bodies: &Query<&mut SolverBody>,
    ) {
        for (link, velocity) in self.links.iter().zip(&mut self.velocities) {
            if let Ok(body) = bodies.get(link.body) {
                *velocity = Screw::new(body.linear_velocity, body.angular_velocity);
            }
        }
        for (row, source) in self.system.rows.iter_mut().zip(&self.sources) {
            if let (Source::Contact(support), Ok(body)) = (source, bodies.get(self.links[row.links[0]].body))
            {
                support.refresh(row, pass, graph, body);
            }
        }
        self.system.solve(pass, &mut self.velocities, self.dynamic);
        for _ in 0..EXTRA_SOLVES {
            if !(self.has_transmission && self.system.is_unmet(pass, &self.velocities)) {
                break;
            }
            self.system.solve(pass, &mut self.velocities, self.dynamic);
        }
        for (row, source) in self.system.rows.iter().zip(&self.sources) {
            match *source {
                Source::Joint { joint, freedom, restraint } => {
                    let freedom = &mut joints[joint].freedoms[freedom];
                    freedom.impulses[restraint as usize] = row.impulse;
                    if let Some(transmission) = &mut freedom.transmission {
                        transmission.rate = row.rate(&self.velocities);
                    }
                }
                Source::Contact(Support { colour, constraint, point, .. }) => {
                    graph.colors[colour].contact_constraints[constraint].points[point].normal_part.impulse =
                        row.impulse;
                }
            }
        }
    }

    pub fn write(&self, bodies: &mut Query<&mut SolverBody>) {
        for (link, velocity) in self.links[..self.dynamic].iter().zip(&self.velocities) {
            if let Ok(mut body) = bodies.get_mut(link.body) {
                (body.linear_velocity, body.angular_velocity) = velocity.parts();
            }
        }
    }
}
