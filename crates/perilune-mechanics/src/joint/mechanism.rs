//! One mechanism's bodies and constraints, through a substep.

use avian3d::dynamics::solver::{constraint_graph::ConstraintGraph, solver_body::SolverBody};
use bevy::{ecs::entity::EntityHashMap, prelude::*};
use glam::DVec3;

use super::{
    freedom::{Joint, Restraint},
    gears::Mesh,
    link::{BodyData, Link},
    restraints::{self, Coupling},
    rows::{Pass, Row, Span},
    supports::Support,
    system::System,
};
use crate::{footing::Footing, screw::Screw};

/// How many more solves a pass may take in a mechanism with speed limits or joint friction. A solve
/// leaves out the rows that are at rest on a bound, and a stiff drive can break those in one substep.
const EXTRA_SOLVES: usize = 3;

/// Where a row's impulse is kept between substeps.
#[derive(Clone, Copy)]
enum Source {
    Joint { joint: usize, freedom: usize, restraint: Restraint },
    Gear { joint: usize, gear: usize },
    Contact(Support),
    Soil { footing: usize, spring: usize },
}

/// All that a substep reads and writes outside the mechanism.
pub(super) struct Surroundings<'a, 'w, 's> {
    pub joints: &'a mut [Joint],
    pub footings: &'a mut [Footing],
    pub contacts: &'a mut ConstraintGraph,
    pub bodies: Query<'w, 's, &'static mut SolverBody>,
}

pub(super) struct Mechanism {
    /// The dynamic bodies, each after its parent; then what they are anchored to; and last the ground.
    links: Vec<Link>,
    dynamic: usize,
    /// What joins each dynamic link but the first to its parent, and then every other joint.
    edges: Vec<Coupling>,
    loops: Vec<Coupling>,
    meshes: Vec<Mesh>,
    has_transmission: bool,
    /// This tick's contacts with what does not yield, and its wheels and pads, each after its link's place.
    pub supports: Vec<(usize, Support)>,
    pub footings: Vec<(usize, usize)>,
    system: System,
    sources: Vec<Source>,
    /// One for each link.
    velocities: Vec<Screw>,
    impulses: Vec<Screw>,
}

impl Mechanism {
    /// From its dynamic bodies, each after one that it is joined to, and each with the joints that it has.
    pub fn new(bodies: &[(Entity, Vec<usize>)], joints: &[Joint]) -> Self {
        let mut links: Vec<_> = bodies.iter().map(|(body, _)| Link::new(*body)).collect();
        let mut places: EntityHashMap<usize> =
            links.iter().enumerate().map(|(place, link)| (link.body, place)).collect();
        let (mut edges, mut loops) = (Vec::new(), Vec::new());
        for (place, (_, attached)) in bodies.iter().enumerate() {
            let mut to_earlier = Vec::new();
            for &joint in attached {
                let ends = joints[joint].bodies.map(|body| {
                    *places.entry(body).or_insert_with(|| {
                        links.push(Link::new(body));
                        links.len() - 1
                    })
                });
                match ends[0].max(ends[1]) {
                    last if last == place => to_earlier.push(Coupling { joint, links: ends }),
                    last if last >= bodies.len() => loops.push(Coupling { joint, links: ends }),
                    _ => {}
                }
            }
            // The tightest joint goes in the tree, which leaves the fewest rows to close loops.
            to_earlier.sort_by_key(|coupling| {
                joints[coupling.joint].freedoms.iter().filter(|it| restraints::is_lock(it)).count()
            });
            edges.extend(to_earlier.pop());
            loops.append(&mut to_earlier);
        }
        links.push(Link::new(Entity::PLACEHOLDER));
        Self {
            dynamic: bodies.len(),
            has_transmission: edges
                .iter()
                .chain(&loops)
                .any(|coupling| joints[coupling.joint].has_transmission()),
            meshes: Mesh::all(edges.iter().chain(&loops), joints),
            edges,
            loops,
            supports: Vec::new(),
            footings: Vec::new(),
            system: System::default(),
            sources: Vec::new(),
            velocities: vec![Screw::default(); links.len()],
            impulses: vec![Screw::default(); links.len()],
            links,
        }
    }

    pub fn is_anchored(&self) -> bool {
        self.links.len() > self.dynamic + 1
    }

    /// Starts a tick, with no supports or footings yet.
    pub fn prepare(&mut self, bodies: &Query<BodyData>) {
        self.links
            .iter_mut()
            .enumerate()
            .for_each(|(place, link)| link.prepare(bodies, place < self.dynamic));
        self.supports.clear();
        self.footings.clear();
    }

    /// Sets up the substep's constraints, and gives them the impulses that they had in the last.
    pub fn begin(&mut self, around: &mut Surroundings) {
        let solver = |link: &Link| around.bodies.get(link.body).unwrap_or(&SolverBody::DUMMY);
        let (origin, ground) = (self.links[0].centre_now(solver(&self.links[0])), self.links.len() - 1);
        for (link, velocity) in self.links[..ground].iter_mut().zip(&mut self.velocities) {
            let solver = solver(link);
            link.place(solver, origin);
            *velocity = link.twist(solver);
        }
        self.system.clear(ground);
        self.sources.clear();
        for (couplings, span) in [(&self.edges, Span::Edge), (&self.loops, Span::Loop)] {
            for &Coupling { joint, links } in couplings {
                let note =
                    |freedom, restraint| self.sources.push(Source::Joint { joint, freedom, restraint });
                restraints::add(
                    (&mut around.joints[joint], links),
                    span,
                    (&self.links, &mut self.system),
                    note,
                );
            }
        }
        for &(link, support) in &self.supports {
            self.system.rows.push(support.row([ground, link], self.links[link].centre, around.contacts));
            self.sources.push(Source::Contact(support));
        }
        self.add_soil(around.footings, origin);
        for mesh in &self.meshes {
            let [row, mut leaders] = mesh.rows(around.joints, &self.links);
            leaders.impulse = row.impulse;
            self.system.rows.push(row);
            self.system.leaders.push(leaders);
            self.sources.push(Source::Gear { joint: mesh.couplings[0].joint, gear: mesh.gear });
        }
        self.warm_start();
        self.write(around);
    }

    fn add_soil(&mut self, footings: &mut [Footing], origin: DVec3) {
        for &(link, place) in &self.footings {
            let (footing, ends) = (&mut footings[place], [self.links.len() - 1, link]);
            footing.meet_soil(self.links[link].pose, origin, &self.velocities[link]);
            for (index, (spring, impulse)) in footing.springs.iter().zip(footing.impulses).enumerate() {
                self.system.rows.push(Row::new(Span::Ground, ends, spring.gradient).sprung(spring, impulse));
                self.sources.push(Source::Soil { footing: place, spring: index });
            }
        }
    }

    /// Avian has done this for the supports already, whose rows have no impulse until they are solved.
    fn warm_start(&mut self) {
        let (impulses, tree) = (&mut self.impulses, &self.system.tree);
        impulses.fill(Screw::default());
        for row in self.system.rows.iter().chain(&self.system.leaders) {
            impulses[row.links[0]].add_scaled(&row.gradient, -row.impulse);
            impulses[row.links[1]].add_scaled(&row.gradient, row.impulse);
        }
        for (link, edge) in tree.edges.iter().enumerate() {
            let mut held = Screw::default();
            tree.locks[edge.locks.clone()]
                .iter()
                .for_each(|lock| held.add_scaled(&lock.gradient, lock.impulse));
            impulses[link] += held;
            impulses[edge.parent] += -held;
        }
        for ((link, impulse), velocity) in
            self.links[..self.dynamic].iter().zip(&*impulses).zip(&mut self.velocities)
        {
            *velocity += link.respond(impulse);
        }
    }

    pub fn solve(&mut self, pass: Pass, around: &mut Surroundings) {
        for (link, velocity) in self.links[..self.dynamic].iter().zip(&mut self.velocities) {
            if let Ok(body) = around.bodies.get(link.body) {
                *velocity = link.twist(body);
            }
        }
        for (row, source) in self.system.rows.iter_mut().zip(&self.sources) {
            if let Source::Contact(support) = source
                && let Ok(body) = around.bodies.get(self.links[row.links[1]].body)
            {
                support.refresh(row, pass, around.contacts, body);
            }
        }
        self.system.solve(pass, &self.links, &mut self.velocities);
        for _ in 0..EXTRA_SOLVES {
            if !(self.has_transmission && self.system.is_unmet(pass, &self.velocities)) {
                break;
            }
            self.system.solve(pass, &self.links, &mut self.velocities);
        }
        for (row, source) in self.system.rows.iter().zip(&self.sources) {
            if let Source::Contact(Support { colour, constraint, point, .. }) = *source {
                around.contacts.colors[colour].contact_constraints[constraint].points[point]
                    .normal_part
                    .impulse = row.impulse;
            }
        }
        match pass {
            // These are the velocities that the bodies move at, so the soil is sheared by just as much.
            Pass::Correct => self
                .footings
                .iter()
                .for_each(|&(link, place)| around.footings[place].slide(&self.velocities[link])),
            Pass::Relax => self.keep_impulses(around),
        }
        self.write(around);
    }

    fn keep_impulses(&self, around: &mut Surroundings) {
        let mut locks = self.system.tree.locks.iter();
        for edge in &self.edges {
            let locked = around.joints[edge.joint].freedoms.iter_mut().filter(|it| restraints::is_lock(it));
            locked
                .zip(&mut locks)
                .for_each(|(freedom, lock)| freedom.impulses[Restraint::Limit as usize] = lock.impulse);
        }
        for (row, source) in self.system.rows.iter().zip(&self.sources) {
            match *source {
                Source::Joint { joint, freedom, restraint } => {
                    let (freedom, rate) =
                        (&mut around.joints[joint].freedoms[freedom], row.rate(&self.velocities));
                    freedom.impulses[restraint as usize] = row.impulse;
                    if let Some(transmission) = &mut freedom.transmission {
                        transmission.rate = rate;
                    }
                    if restraint == Restraint::Drive {
                        freedom.supply.work_j += (row.impulse * rate).max(0.0);
                        freedom.supply.is_saturated |=
                            row.impulse.abs() >= row.bounds[1] && (rate + row.bias[1]).abs() > 1e-6;
                    }
                }
                Source::Soil { footing, spring } => around.footings[footing].impulses[spring] = row.impulse,
                Source::Gear { joint, gear } => around.joints[joint].gears[gear].impulse = row.impulse,
                Source::Contact(_) => {}
            }
        }
    }

    fn write(&self, around: &mut Surroundings) {
        for (link, velocity) in self.links[..self.dynamic].iter().zip(&self.velocities) {
            if let Ok(mut body) = around.bodies.get_mut(link.body) {
                link.set_twist(&mut body, velocity);
            }
        }
    }
}
