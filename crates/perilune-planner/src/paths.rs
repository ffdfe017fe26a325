//! Paths that take no account of time: the shortest, and the gentlest.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{
    Rover,
    ground::{Ground, Pixel},
    lattice::MOVES,
    light::Station,
    model::stations,
};

/// The shortest path over open pixels that the wheels can take.
pub(super) fn shortest(ground: &Ground, rover: &Rover, [from, to]: [Pixel; 2]) -> Option<Vec<Pixel>> {
    let can_climb = |way: [Pixel; 2], length_m: f32| {
        let Some(traction) = &rover.traction else { return true };
        let height_m = |station: Station| station.blend(|pixel| ground.facets[pixel].height_m);
        let mut last = (Station::at(way[0]), 0.0);
        stations(ground, way, i32::MAX).all(|next| {
            let (before, share) = std::mem::replace(&mut last, next);
            traction.j_per_m(height_m(next.0) - height_m(before), length_m * (next.1 - share)).is_some()
        })
    };
    let extend = |so_far_m: f32, a: Pixel, b: Pixel| so_far_m + ground.distance_m(a, b);
    let allows = |a: Pixel, b: Pixel| {
        ground.open[b as usize] && ground.is_clear(a, b) && can_climb([a, b], ground.distance_m(a, b))
    };
    let left_m = |pixel| ground.distance_m(pixel, to);
    ground.open[from as usize].then(|| a_star(ground, [from, to], &MOVES, extend, allows, left_m))?
}

/// The steepest pixel of the path whose steepest pixel is gentlest, among those that `allows` lets it touch.
pub(super) fn bottleneck(
    ground: &Ground,
    [from, to]: [Pixel; 2],
    allows: impl Fn(Pixel) -> bool,
) -> Option<Pixel> {
    let slope_deg = |pixel: Pixel| ground.facets[pixel as usize].slope_deg;
    let allows = |pixel: Pixel| allows(pixel) && !slope_deg(pixel).is_nan();
    // A longer move touches pixels that are joined side by side, so a rook's steps reach all that it can.
    let extend = |steepest_deg: f32, _, next| steepest_deg.max(slope_deg(next));
    let path = allows(from)
        .then(|| a_star(ground, [from, to], &MOVES[..4], extend, |_, next| allows(next), |_| 0.0))??;
    path.into_iter().max_by(|a, b| slope_deg(*a).total_cmp(&slope_deg(*b)))
}

/// A* (Hart, Nilsson and Raphael 1968), for any cost that is never negative and never falls along a path.
fn a_star(
    ground: &Ground,
    [from, to]: [Pixel; 2],
    moves: &[[i32; 2]],
    extend: impl Fn(f32, Pixel, Pixel) -> f32,
    allows: impl Fn(Pixel, Pixel) -> bool,
    least_left: impl Fn(Pixel) -> f32,
) -> Option<Vec<Pixel>> {
    let mut reached = vec![(f32::INFINITY, from); ground.open.len()];
    reached[from as usize].0 = 0.0;
    // Floats that are not negative are in the order of their bits.
    let rank = |cost: f32, pixel: Pixel| Reverse(((cost + least_left(pixel)).to_bits(), pixel));
    let mut queue = BinaryHeap::from([rank(0.0, from)]);
    while let Some(entry @ Reverse((_, pixel))) = queue.pop() {
        let (cost, _) = reached[pixel as usize];
        if pixel == to {
            let back = |pixel: &Pixel| (*pixel != from).then(|| reached[*pixel as usize].1);
            let mut path: Vec<Pixel> = std::iter::successors(Some(to), back).collect();
            path.reverse();
            return Some(path);
        }
        if entry != rank(cost, pixel) {
            continue;
        }
        for next in moves.iter().filter_map(|step| ground.beside(pixel, *step)) {
            let cost = extend(cost, pixel, next);
            if cost < reached[next as usize].0 && allows(pixel, next) {
                reached[next as usize] = (cost, pixel);
                queue.push(rank(cost, next));
            }
        }
    }
    None
}
