//! A square of values that tints the ground in the colour layer.

use perilune_frames::Pose;

/// Values on a square grid, which is seen from above in a frame whose +Y is up.
#[derive(Clone, Debug)]
pub struct Drape {
    /// The square's centre and axes, in the body's fixed frame.
    pub pose: Pose,
    /// Its width.
    pub side_m: f64,
    /// Its rows along X, in order of Z, with at most [`Self::MOST_CELLS`] to a side. Each value is a share of the
    /// colour scale, or NaN for none.
    pub shares: Vec<f32>,
}

impl Drape {
    /// As many as `frame.wgsl` holds along a side.
    pub const MOST_CELLS: usize = 64;
    /// The colour scale's start, middle and end in sRGB, which `shade.wgsl` has in linear light.
    pub const SCALE: [[u8; 3]; 3] = [[68, 1, 84], [33, 145, 140], [253, 231, 37]];

    /// A byte for each cell: 0 for no value, and then the scale.
    pub(crate) fn bytes(&self) -> impl Iterator<Item = u8> {
        self.shares
            .iter()
            .map(|share| if share.is_nan() { 0 } else { 1 + (254.0 * share.clamp(0.0, 1.0)).round() as u8 })
    }
}
