//! Pieces of vectorised kernels.

pub(super) use perilune_terrain::simd::{higher, lower, vectorised};

/// `N` values from `start`, as an array, whose known length lets a loop over it be vectorised.
#[inline(always)]
pub(super) fn lanes<const N: usize, T>(values: &[T], start: usize) -> &[T; N] {
    values[start..start + N].try_into().expect("the slice is N long")
}

/// The arctangent in degrees, within 0.0002.
#[inline(always)]
pub(super) fn atan_deg(tangent: f32) -> f32 {
    const ODD_POWERS: [f32; 6] =
        [0.999_977_26, -0.332_623_47, 0.193_543_46, -0.116_432_87, 0.052_653_32, -0.011_721_2];
    let size = tangent.abs();
    let small = lower(size, 1.0 / size);
    let squared = small * small;
    let [a, b, c, d, e, f] = ODD_POWERS;
    let angle = (small * (a + squared * (b + squared * (c + squared * (d + squared * (e + squared * f))))))
        .to_degrees();
    (if size > 1.0 { 90.0 - angle } else { angle }).copysign(tangent)
}
