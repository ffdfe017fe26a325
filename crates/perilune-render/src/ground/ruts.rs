//! The wheel tracks near a viewpoint, as pieces for the GPU to draw into nested maps of their depth.

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, DVec3, Vec4};
use perilune_frames::Pose;
use perilune_terrain::soil::{Imprint, Rut, Tracks};

use super::Ground;

/// How many maps there are, and how many times wider each is than the one before. The shaders have the same.
pub(crate) const RUT_MAPS: usize = 5;
const RATIO: f64 = 3.0;
const FINEST_TEXEL_M: f64 = 0.004;
/// Coarser than this, no wheel's track would show.
const COARSEST_TEXEL_M: f64 = 2.0;

/// A straight piece of a rut. Places are in metres from the maps' centre.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Piece {
    /// For each end: its place, and the unit vector across it.
    ends: [Vec4; 2],
    /// The depth at each end, and the count of grousers that had passed there.
    depths_and_treads: Vec4,
    /// Half the width, and the grousers' height.
    wheel: Vec4,
}

/// Square maps on the site's level plane, about one centre.
pub(crate) struct Ruts {
    /// The maps' centre and their axes, in the body's fixed frame. They lie along its X and Z.
    pub pose: Pose,
    /// Of the finest map.
    pub texel_m: f64,
    pub texels: u32,
    pub pieces: Vec<Piece>,
}

impl Ruts {
    /// The ruts that a ground's viewpoint could make out, if there are any. `site` is the frame of the tracks.
    pub fn near(ground: &Ground, tracks: &Tracks, site: Pose) -> Option<Self> {
        tracks.ruts().next()?;
        let (request, texels) = (&ground.request, 2 * ground.request.detail.texels.min(512) as u32);
        let steps = (request.lens.pixel_m(ground.nearest_m) / FINEST_TEXEL_M).log(RATIO).round().max(0.0);
        let texel_m =
            Some(FINEST_TEXEL_M * RATIO.powf(steps)).filter(|texel_m| *texel_m < COARSEST_TEXEL_M)?;
        // The finest map lies ahead of the nearest ground in view, on whole texels of the middle one.
        let ahead = (site.rotation.conjugate() * request.camera.rotation * DVec3::NEG_Z).with_y(0.0);
        let centre_m =
            site.inverse_transform_point(ground.focus_m) + ahead * (0.4 * f64::from(texels) * texel_m);
        let snap_m = texel_m * RATIO.powi(3);
        let centre_m = (centre_m / snap_m).round() * snap_m;

        let reach_m = f64::from(texels) * texel_m * RATIO.powi(RUT_MAPS as i32 - 1) / 2.0;
        let mut pieces = Vec::new();
        for rut in tracks.ruts() {
            let away_m =
                (rut.imprints[0].position_m - centre_m).with_y(0.0).abs().max_element() - rut.reach_m;
            if away_m < reach_m {
                // Far off, a piece may span as many imprints as fit in a few texels.
                let stride =
                    (1.0 + 8.0 * away_m / f64::from(texels) / rut.wheel.radius_m).clamp(1.0, 8.0) as usize;
                let last = rut.imprints.len() - 1;
                let ends = (0..last)
                    .step_by(stride)
                    .map(|from| [from, last.min(from + stride)].map(|end| &rut.imprints[end]));
                pieces.extend(ends.map(|ends| Piece::new(rut, ends, centre_m)));
            }
        }
        (!pieces.is_empty()).then(|| Self {
            pose: site * Pose::from_translation(centre_m),
            texel_m,
            texels,
            pieces,
        })
    }
}

impl Piece {
    fn new(rut: &Rut, ends: [&Imprint; 2], centre_m: DVec3) -> Self {
        let level = |vector: DVec3| DVec2::new(vector.x, vector.z).as_vec2();
        let per_m = f64::from(rut.wheel.grousers) / (std::f64::consts::TAU * rut.wheel.radius_m);
        let whole = (ends[0].rolled_m * per_m).floor();
        let ([near, far], [first, last]) =
            (ends.map(|end| end.depth_m), ends.map(|end| end.rolled_m * per_m - whole));
        Self {
            ends: ends.map(|end| (level(end.position_m - centre_m), level(end.across)).into()),
            depths_and_treads: glam::dvec4(near, far, first, last).as_vec4(),
            wheel: glam::dvec4(rut.wheel.width_m / 2.0, rut.wheel.grouser_height_m, 0.0, 0.0).as_vec4(),
        }
    }
}
