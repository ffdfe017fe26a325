//! Mends Avian's contacts before they are solved.
//!
//! Avian matches a contact to the last step's by its feature numbers, which every triangle of the
//! ground shares, and keeps friction along axes that turn with the slip. Either makes a resting body
//! creep. Here each impulse passes, as a vector, to the nearest new point of the same two shapes,
//! and the whole ground counts as one shape, so that nothing is lost at a seam.

use avian3d::{
    dynamics::{
        integrator::IntegrationSystems,
        solver::{
            constraint_graph::ConstraintGraph, contact::ContactConstraint, schedule::SubstepSolverSystems,
            solver_body::SolverBody,
        },
    },
    prelude::*,
};
use bevy::prelude::*;
use glam::{DVec2, DVec3};
use perilune_core::TICK_S;

use super::solid::Solid;

/// Stands for every tile of the ground.
const GROUND: Entity = Entity::PLACEHOLDER;
/// Of a pair's points, those beyond this many that are furthest from touching are dropped.
const POINTS_PER_PAIR: usize = 24;
/// Surfaces that slip more slowly than this have their static friction.
const STICKING_MPS: f64 = 0.005;

/// A point of a contact constraint, as its pair's first collider sees it.
#[derive(Clone, Copy)]
struct Touch {
    pair: [Entity; 2],
    colour: usize,
    constraint: usize,
    point: usize,
    /// 1 if the pair's first collider is the constraint's second, which the normal points to; or -1.
    sign: f64,
    lever: DVec3,
    normal: DVec3,
    /// The gap that is left after a step at the present speed, or now if that is less.
    gap_m: f64,
    /// The gap that Avian counts from, and whether each of the constraint's bodies rolls.
    rolling: (f64, [bool; 2]),
    impulse: DVec3,
}

impl Touch {
    /// As neighbouring triangles' points do, along their shared side.
    fn repeats(&self, other: &Self) -> bool {
        let near_m2 = 4e-4 * self.lever.length_squared().min(1.0);
        other.lever.distance_squared(self.lever) < near_m2 && other.normal.dot(self.normal) > 0.999
    }

    /// Whether it is on the line between two others, faces as they do, and is no deeper than that line.
    fn lies_between(&self, a: &Self, b: &Self) -> bool {
        let (from_a, to_b) = (self.lever - a.lever, b.lever - self.lever);
        let (along, span) = (from_a.dot(to_b), from_a + to_b);
        along > 0.0
            && from_a.cross(to_b).length_squared() < 1e-6 * along * along
            && self.normal.dot(a.normal).min(self.normal.dot(b.normal)) > 0.99999
            && self.gap_m + 1e-5 > a.gap_m + (b.gap_m - a.gap_m) * from_a.dot(span) / span.length_squared()
    }
}

/// The points of the last step, by pair.
#[derive(Resource, Default)]
pub(super) struct Carried {
    touches: Vec<Touch>,
    spare: Vec<Touch>,
}

impl Carried {
    /// Each pair of colliders that pressed together, and an impulse of the last substep on the first.
    pub fn impulses(&self) -> impl Iterator<Item = ([Entity; 2], DVec3)> {
        self.touches
            .iter()
            .filter(|touch| touch.impulse != DVec3::ZERO)
            .map(|touch| (touch.pair, touch.impulse))
    }
}

fn carry_over(
    carried: ResMut<Carried>,
    mut graph: ResMut<ConstraintGraph>,
    pairs: Res<ContactGraph>,
    colliders: Query<(&Solid, &Friction)>,
    bodies: Query<&SolverBody>,
) {
    let Carried { touches, spare: earlier } = carried.into_inner();
    std::mem::swap(touches, earlier);
    touches.clear();
    for (colour, constraints) in
        graph.colors.iter_mut().map(|colour| &mut colour.contact_constraints).enumerate()
    {
        for (index, constraint) in constraints.iter_mut().enumerate() {
            let Some((_, pair)) = pairs.get_by_id(constraint.contact_id) else { continue };
            let (Ok(first), Ok(second)) = (colliders.get(pair.collider1), colliders.get(pair.collider2))
            else {
                continue;
            };
            let holding = first.1.combine(*second.1).static_coefficient;
            if holding > constraint.friction && slip_mps(constraint, &bodies) < STICKING_MPS {
                constraint.friction = holding;
            }
            let [a, b] = [(first.0, pair.collider1), (second.0, pair.collider2)]
                .map(|(solid, id)| solid.prim.map_or(GROUND, |_| id));
            let swapped = a == GROUND || (b != GROUND && b < a);
            let (pair, sign) = if swapped { ([b, a], 1.0) } else { ([a, b], -1.0) };
            touches.extend(constraint.points.iter().enumerate().map(|(point, at)| Touch {
                pair,
                colour,
                constraint: index,
                point,
                sign,
                lever: if swapped { at.anchor2 } else { at.anchor1 },
                normal: constraint.normal * sign,
                gap_m: at.initial_separation
                    + (at.anchor2 - at.anchor1).dot(constraint.normal)
                    + at.normal_speed.min(0.0) * TICK_S,
                rolling: (at.initial_separation, [first.0.rolls, second.0.rolls]),
                impulse: DVec3::ZERO,
            }));
        }
    }
    thin_out(touches, &mut graph);
    inherit(touches, earlier);
    for touch in touches {
        let constraint = &mut graph.colors[touch.colour].contact_constraints[touch.constraint];
        let (impulse, [along, across]) = (touch.impulse * touch.sign, constraint.tangent_directions());
        let point = &mut constraint.points[touch.point];
        point.normal_part.impulse = impulse.dot(constraint.normal).max(0.0);
        if let Some(friction) = &mut point.tangent_part {
            friction.impulse = DVec2::new(impulse.dot(along), impulse.dot(across));
        }
    }
}

fn slip_mps(constraint: &ContactConstraint, bodies: &Query<&SolverBody>) -> f64 {
    let at = |body, lever| bodies.get(body).map_or(DVec3::ZERO, |body| body.velocity_at_point(lever));
    let slips = constraint
        .points
        .iter()
        .map(|point| at(constraint.body2, point.anchor2) - at(constraint.body1, point.anchor1));
    slips.map(|slip| slip.reject_from_normalized(constraint.normal).length()).fold(f64::INFINITY, f64::min)
}

/// Sorts the points by pair, and drops those that add nothing to the others.
fn thin_out(touches: &mut Vec<Touch>, graph: &mut ConstraintGraph) {
    touches.sort_by(|a, b| a.pair.cmp(&b.pair).then(a.gap_m.total_cmp(&b.gap_m)));
    let mut mark = |touch: &Touch| {
        graph.colors[touch.colour].contact_constraints[touch.constraint].points[touch.point].normal_speed =
            f64::NAN;
    };
    let (mut kept, mut of_pair) = (Vec::with_capacity(touches.len()), Vec::new());
    for candidates in touches.chunk_by(|a, b| a.pair == b.pair) {
        for touch in candidates {
            if of_pair.len() < POINTS_PER_PAIR && !of_pair.iter().any(|other| touch.repeats(other)) {
                of_pair.push(*touch);
            } else {
                mark(touch);
            }
        }
        // Where a box's side crosses a triangle's, the point between its corners only costs time.
        for index in (0..of_pair.len()).rev().filter(|_| candidates.len() > 4) {
            let mut ends = of_pair
                .iter()
                .enumerate()
                .flat_map(|(first, a)| of_pair[..first].iter().map(move |b| (a, b)));
            if ends.any(|(a, b)| of_pair[index].lies_between(a, b)) {
                mark(&of_pair.remove(index));
            }
        }
        kept.append(&mut of_pair);
    }
    *touches = kept;
    for touch in touches {
        let before = &graph.colors[touch.colour].contact_constraints[touch.constraint].points[..touch.point];
        touch.point = before.iter().filter(|point| !point.normal_speed.is_nan()).count();
    }
    for constraint in graph.colors.iter_mut().flat_map(|colour| &mut colour.contact_constraints) {
        constraint.points.retain(|point| !point.normal_speed.is_nan());
    }
}

fn inherit(touches: &mut [Touch], earlier: &[Touch]) {
    let mut earlier = earlier.iter().filter(|old| old.impulse != DVec3::ZERO).peekable();
    for heirs in touches.chunk_by_mut(|a, b| a.pair == b.pair) {
        let pair = heirs[0].pair;
        while let Some(old) = earlier.next_if(|old| old.pair <= pair) {
            let unlikeness = |heir: &Touch| heir.lever.distance(old.lever) + 20.0 * heir.gap_m.max(0.0);
            let alike = heirs.iter_mut().filter(|heir| old.pair == pair && heir.normal.dot(old.normal) > 0.7);
            if let Some(heir) = alike.min_by(|a, b| unlikeness(a).total_cmp(&unlikeness(b))) {
                heir.impulse += old.impulse;
            }
        }
    }
}

/// Avian follows a contact's material point through the step, which lifts it off the ground as a
/// wheel rolls, so that the wheel would hop on every tick. This takes that lift back.
fn keep_rolling(carried: Res<Carried>, mut graph: ResMut<ConstraintGraph>, bodies: Query<&SolverBody>) {
    for touch in carried.touches.iter().filter(|touch| touch.rolling.1 != [false; 2]) {
        let constraint = &mut graph.colors[touch.colour].contact_constraints[touch.constraint];
        let (point, (separation_m, rolls)) = (&mut constraint.points[touch.point], touch.rolling);
        let lift = |rolls: bool, body, lever: DVec3| {
            let half_turn = bodies
                .get(body)
                .ok()
                .filter(|_| rolls)
                .map_or(DVec3::ZERO, |body| body.delta_rotation.0.xyz());
            2.0 * half_turn.cross(half_turn.cross(lever))
        };
        let apart =
            lift(rolls[1], constraint.body2, point.anchor2) - lift(rolls[0], constraint.body1, point.anchor1);
        point.initial_separation = separation_m - apart.dot(constraint.normal);
    }
}

fn remember(mut carried: ResMut<Carried>, graph: Res<ConstraintGraph>) {
    for touch in &mut carried.touches {
        let constraint = &graph.colors[touch.colour].contact_constraints[touch.constraint];
        let (point, [along, across]) = (&constraint.points[touch.point], constraint.tangent_directions());
        let friction = point.tangent_part.as_ref().map_or(DVec2::ZERO, |part| part.impulse);
        touch.impulse =
            (constraint.normal * point.normal_part.impulse + along * friction.x + across * friction.y)
                * touch.sign;
    }
}

pub(super) fn plugin(app: &mut App) {
    let keep_rolling = keep_rolling.after(IntegrationSystems::Position).before(SubstepSolverSystems::Relax);
    let carry = (carry_over.in_set(SolverSystems::PreSubstep), remember.in_set(SolverSystems::PostSubstep));
    app.init_resource::<Carried>()
        .add_systems(PhysicsSchedule, carry.ambiguous_with_all())
        .add_systems(SubstepSchedule, keep_rolling.ambiguous_with_all());
}
