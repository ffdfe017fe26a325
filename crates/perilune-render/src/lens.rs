//! How camera space maps to pixels.

use glam::{DVec2, DVec3, UVec2};

/// A camera's projection and the size of its picture. Pixels are square, the axis passes through
/// the picture's centre, and camera space is +X right, +Y up, -Z ahead.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lens {
    /// Width and height in pixels.
    pub size: UVec2,
    /// How points in the camera's space map to pixels.
    pub projection: LensProjection,
    /// The distance of the near plane; nothing nearer is drawn.
    pub near_m: f64,
}

/// How a [`Lens`] maps points in the camera's space to pixels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LensProjection {
    /// Perspective through a pinhole, with no far limit.
    Pinhole {
        /// The focal length in pixels.
        focal_px: f64,
    },
    /// Projection along parallel rays.
    Orthographic {
        /// The side of one pixel.
        pixel_m: f64,
        /// Nothing farther is drawn.
        far_m: f64,
    },
}

impl Lens {
    /// The least near distance, which also serves cameras that author none.
    const NEAREST_M: f64 = 0.01;

    /// A pinhole that sees `fov_rad` from the top of the picture to the bottom.
    pub fn with_vertical_fov(size: UVec2, fov_rad: f64) -> Self {
        let focal_px = 0.5 * f64::from(size.y) / (0.5 * fov_rad).tan();
        Self { size, projection: LensProjection::Pinhole { focal_px }, near_m: Self::NEAREST_M }
    }

    /// An authored camera, its horizontal aperture fitted to the picture's width.
    pub fn of_camera(size: UVec2, camera: &perilune_scene::Camera) -> Self {
        let (width_px, near_m) = (f64::from(size.x), camera.near_m.max(Self::NEAREST_M));
        let projection = match camera.projection {
            perilune_scene::CameraProjection::Perspective => LensProjection::Pinhole {
                focal_px: width_px * camera.focal_length_mm / camera.horizontal_aperture_mm,
            },
            perilune_scene::CameraProjection::Orthographic { width_m, .. } => {
                // Depth is linear here, so a farther limit would coarsen it past a pixel's width.
                let far_m = camera.far_m.min(near_m + 4000.0 * width_m).max(2.0 * near_m);
                LensProjection::Orthographic { pixel_m: width_m / width_px, far_m }
            }
        };
        Self { size, projection, near_m }
    }

    /// A lens with this one's width of view, on another number of pixels.
    pub fn resized(&self, size: UVec2) -> Self {
        let scale = f64::from(size.x) / f64::from(self.size.x);
        let projection = match self.projection {
            LensProjection::Pinhole { focal_px } => LensProjection::Pinhole { focal_px: focal_px * scale },
            LensProjection::Orthographic { pixel_m, far_m } => {
                LensProjection::Orthographic { pixel_m: pixel_m / scale, far_m }
            }
        };
        Self { size, projection, ..*self }
    }

    /// The metres that one pixel spans at a distance.
    pub fn pixel_m(&self, distance_m: f64) -> f64 {
        match self.projection {
            LensProjection::Pinhole { focal_px } => distance_m / focal_px,
            LensProjection::Orthographic { pixel_m, .. } => pixel_m,
        }
    }

    /// Half the view's width and height at a depth.
    pub fn half_view_m(&self, depth_m: f64) -> DVec2 {
        0.5 * self.size.as_dvec2() * self.pixel_m(depth_m)
    }

    /// Where a point is seen, in pixels from the top left corner, unless it is behind the near plane.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let offset = DVec2::new(point.x, -point.y) / self.pixel_m(-point.z);
        (-point.z >= self.near_m).then(|| 0.5 * self.size.as_dvec2() + offset)
    }

    /// The origin and unit direction of what a pixel sees.
    pub fn ray(&self, pixel: DVec2) -> (DVec3, DVec3) {
        let across = (pixel - 0.5 * self.size.as_dvec2()) * DVec2::new(1.0, -1.0);
        let origin = (across * self.pixel_m(0.0)).extend(0.0);
        (origin, ((across * self.pixel_m(1.0)).extend(-1.0) - origin).normalize())
    }

    /// The planes around the view, as unit normals and offsets: `normal.dot(p) + offset` is positive inside.
    pub(crate) fn planes(&self) -> [(DVec3, f64); 5] {
        let (at_eye, widening) = (self.half_view_m(0.0), self.half_view_m(1.0) - self.half_view_m(0.0));
        let side = |outward: DVec3, half_m: f64, widening: f64| {
            ((-outward - DVec3::Z * widening).normalize(), half_m)
        };
        [
            (DVec3::NEG_Z, -self.near_m),
            side(DVec3::X, at_eye.x, widening.x),
            side(DVec3::NEG_X, at_eye.x, widening.x),
            side(DVec3::Y, at_eye.y, widening.y),
            side(DVec3::NEG_Y, at_eye.y, widening.y),
        ]
    }

    /// The part of a segment that is in view.
    pub(crate) fn clip(&self, mut from: DVec3, mut to: DVec3) -> Option<(DVec3, DVec3)> {
        for (normal, offset) in self.planes() {
            let (first, last) = (normal.dot(from) + offset, normal.dot(to) + offset);
            match (first >= 0.0, last >= 0.0) {
                (true, true) => {}
                (false, false) => return None,
                (false, true) => from = from.lerp(to, first / (first - last)),
                (true, false) => to = from.lerp(to, first / (first - last)),
            }
        }
        Some((from, to))
    }
}
