//! Cuts a face into triangles.

use glam::DVec3;

/// Ear clipping takes cubic time at worst, so a larger concave face is cut as a fan.
const MOST_CLIPPED_CORNERS: usize = 1_000;

/// Newell's normal of a polygon, twice its area long.
pub(super) fn area_normal(corners: &[DVec3]) -> DVec3 {
    let Some((&origin, rest)) = corners.split_first() else { return DVec3::ZERO };
    rest.array_windows().map(|&[a, b]| (a - origin).cross(b - origin)).sum()
}

/// Calls `emit` with the corner numbers of triangles that cover the polygon and keep its winding.
pub(super) fn triangulate(corners: &[DVec3], normal: DVec3, mut emit: impl FnMut([usize; 3])) {
    let count = corners.len();
    let turn =
        |a: usize, b: usize, c: usize| (corners[b] - corners[a]).cross(corners[c] - corners[a]).dot(normal);
    let is_convex =
        || (0..count).all(|corner| turn(corner, (corner + 1) % count, (corner + 2) % count) >= 0.0);
    if count <= 3 || count > MOST_CLIPPED_CORNERS || is_convex() {
        return (2..count).for_each(|corner| emit([0, corner - 1, corner]));
    }

    let mut left: Vec<usize> = (0..count).collect();
    let mut at = 0;
    while left.len() >= 3 {
        let triangle_at = |at: usize| [at, at + 1, at + 2].map(|index| left[index % left.len()]);
        let is_ear = |&at: &usize| {
            let [a, b, c] = triangle_at(at);
            let is_inside = |&other: &usize| {
                [a, b, c].iter().all(|&own| corners[own] != corners[other])
                    && turn(a, b, other) >= 0.0
                    && turn(b, c, other) >= 0.0
                    && turn(c, a, other) >= 0.0
            };
            turn(a, b, c) > 0.0 && !left.iter().any(is_inside)
        };
        // A face that crosses itself may have no ear; any corner then has to do.
        at = (at..at + left.len()).find(is_ear).unwrap_or(at) % left.len();
        emit(triangle_at(at));
        left.remove((at + 1) % left.len());
    }
}
