//! Authored cameras.

use glam::DQuat;

/// A pinhole or orthographic camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// In the prim's converted axes, the camera looks along `aim * -Z` with `aim * Y` up.
    pub aim: DQuat,
    /// Whether the camera is a pinhole or orthographic.
    pub projection: CameraProjection,
    /// The focal length. Only its ratio to the apertures matters.
    pub focal_length_mm: f64,
    /// The width of the film.
    pub horizontal_aperture_mm: f64,
    /// The height of the film.
    pub vertical_aperture_mm: f64,
    /// The distance of the near clipping plane.
    pub near_m: f64,
    /// The distance of the far clipping plane, which may be infinite.
    pub far_m: f64,
}

/// How a camera projects.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CameraProjection {
    /// Through a pinhole.
    Perspective,
    /// Along parallel rays.
    Orthographic {
        /// The width of the view.
        width_m: f64,
        /// The height of the view.
        height_m: f64,
    },
}

impl Camera {
    /// The angle from the left edge of the film to the right.
    pub fn horizontal_fov_rad(&self) -> f64 {
        2.0 * (0.5 * self.horizontal_aperture_mm / self.focal_length_mm).atan()
    }

    /// The angle from the top edge of the film to the bottom.
    pub fn vertical_fov_rad(&self) -> f64 {
        2.0 * (0.5 * self.vertical_aperture_mm / self.focal_length_mm).atan()
    }
}
