//! The graph that joints make of the bodies, and its connected parts.

use bevy::{
    ecs::entity::{EntityHashMap, EntityHashSet},
    platform::collections::HashSet,
    prelude::*,
};

use super::{freedom::Joint, mechanism::Mechanism};

/// Every joint, and the mechanisms that they make.
#[derive(Resource, Default)]
pub struct Joints {
    pub all: Vec<Joint>,
    by_prim: EntityHashMap<usize>,
    pub(super) mechanisms: Vec<Mechanism>,
    /// Each dynamic body's mechanism, and its place among that one's links.
    pub(super) links: EntityHashMap<(usize, usize)>,
    /// The places of the joints that have a transmission.
    transmitting: Vec<usize>,
    /// Pairs of bodies that a joint keeps from colliding, in both orders.
    apart: HashSet<[Entity; 2]>,
}

/// Dynamic bodies that joints hold together.
pub struct Assembly {
    /// The main body comes first, and each other after the one it hangs from.
    pub bodies: Vec<Entity>,
    /// Whether a joint holds it to something that is not dynamic.
    pub anchored: bool,
}

impl Joints {
    pub fn get(&self, prim: Entity) -> Option<&Joint> {
        self.all.get(*self.by_prim.get(&prim)?)
    }

    pub fn get_mut(&mut self, prim: Entity) -> Option<&mut Joint> {
        self.all.get_mut(*self.by_prim.get(&prim)?)
    }

    /// The places of the joints of these bodies that have a transmission.
    pub fn with_transmission(&self, bodies: &[Entity]) -> Vec<usize> {
        let holds = |place: &usize| self.all[*place].bodies.iter().any(|body| bodies.contains(body));
        self.transmitting.iter().copied().filter(holds).collect()
    }

    pub fn keeps_apart(&self, bodies: [Entity; 2]) -> bool {
        self.apart.contains(&bodies)
    }

    /// Sorts the dynamic bodies, given with their masses, into assemblies. Call it when `all` has changed.
    /// `on_soil` are the bodies that have a wheel or a pad, which are solved here even with no joint.
    pub fn assemble(&mut self, dynamic: &[(Entity, f64)], on_soil: &EntityHashSet) -> Vec<Assembly> {
        let masses_kg: EntityHashMap<f64> = dynamic.iter().copied().collect();
        let mut attached: EntityHashMap<Vec<usize>> =
            dynamic.iter().map(|(body, _)| (*body, Vec::new())).collect();
        (self.by_prim, self.mechanisms, self.links, self.transmitting, self.apart) = Default::default();
        for (index, joint) in self.all.iter().enumerate() {
            let [a, b] = joint.bodies;
            self.by_prim.insert(joint.prim, index);
            self.transmitting.extend(joint.has_transmission().then_some(index));
            self.apart.extend([[a, b], [b, a]].into_iter().filter(|_| !joint.collides));
            for body in [a, b] {
                attached.entry(body).and_modify(|joints| joints.push(index));
            }
        }
        let mut assemblies = Vec::new();
        for (any, _) in dynamic {
            let (mut links, mut stack) = (Vec::new(), vec![self.main_body(*any, &attached, &masses_kg)]);
            while let Some(body) = stack.pop() {
                if let Some(joints) = attached.remove(&body) {
                    stack.extend(joints.iter().flat_map(|joint| self.all[*joint].bodies));
                    links.push((body, joints));
                }
            }
            let Some((root, root_joints)) = links.first() else { continue };
            let mechanism = (!root_joints.is_empty() || on_soil.contains(root))
                .then(|| Mechanism::new(&links, &self.all));
            let places =
                links.iter().enumerate().map(|(place, (body, _))| (*body, (self.mechanisms.len(), place)));
            self.links.extend(places.filter(|_| mechanism.is_some()));
            let anchored = mechanism.as_ref().is_some_and(Mechanism::is_anchored);
            assemblies.push(Assembly { bodies: links.iter().map(|(body, _)| *body).collect(), anchored });
            self.mechanisms.extend(mechanism);
        }
        assemblies
    }

    /// The body of an assembly from which no branch weighs more than half. The heaviest would not do,
    /// as in many a robot's file that is a wheel.
    fn main_body(
        &self,
        start: Entity,
        attached: &EntityHashMap<Vec<usize>>,
        masses_kg: &EntityHashMap<f64>,
    ) -> Entity {
        // Each body with its parent's place and its branch's mass, nearest to the start first.
        let (mut tree, mut seen, mut next) =
            (vec![(start, 0, masses_kg[&start])], EntityHashSet::from([start]), 0);
        while let Some(&(body, ..)) = tree.get(next) {
            let neighbours =
                attached.get(&body).into_iter().flatten().flat_map(|joint| self.all[*joint].bodies);
            tree.extend(
                neighbours
                    .filter(|other| seen.insert(*other))
                    .filter_map(|other| Some((other, next, *masses_kg.get(&other)?))),
            );
            next += 1;
        }
        for place in (1..tree.len()).rev() {
            let (_, parent, branch_kg) = tree[place];
            tree[parent].2 += branch_kg;
        }
        tree.iter().rfind(|(.., branch_kg)| *branch_kg > tree[0].2 / 2.0).map_or(start, |(body, ..)| *body)
    }
}
