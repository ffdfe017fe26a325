//! An ellipse on the ground, which says how far from its target a lander may come down.

use std::{fmt, str::FromStr};

use glam::{DMat2, DVec2};
use perilune_frames::{Code, Diagnostic};

/// Beyond this the ground is too curved for an ellipse on a plane to describe it.
const LONGEST_M: f64 = 100_000.0;

/// An ellipse about a site, written `100` for a circle's radius in metres, or `300,100,45` for two semi-axes
/// and the azimuth of the first, in degrees clockwise from the site's north. With no azimuth it is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ellipse {
    along_m: f64,
    across_m: f64,
    azimuth_deg: f64,
}

impl Ellipse {
    /// An ellipse with one semi-axis along an azimuth and the other across it. Each is from 0 to 100 km.
    pub fn new(along_m: f64, across_m: f64, azimuth_deg: f64) -> Result<Self, Diagnostic> {
        let problem = match [along_m, across_m].into_iter().find(|axis_m| !(0.0..=LONGEST_M).contains(axis_m))
        {
            Some(axis_m) => format!("a radius of {axis_m} is outside 0 to {LONGEST_M} metres"),
            None if (-360.0..=360.0).contains(&azimuth_deg) => {
                return Ok(Self { along_m, across_m, azimuth_deg });
            }
            None => format!("an azimuth of {azimuth_deg} is outside -360 to 360 degrees"),
        };
        Err(Diagnostic::new(Code::InvalidValue, problem))
    }

    /// A circle whose radius is from 0 to 100 km.
    pub fn circle(radius_m: f64) -> Result<Self, Diagnostic> {
        Self::new(radius_m, radius_m, 0.0)
    }

    /// The semi-axis along the azimuth, and the one across it.
    pub fn semi_axes_m(&self) -> [f64; 2] {
        [self.along_m, self.across_m]
    }

    /// The longer semi-axis.
    pub fn semi_major_m(&self) -> f64 {
        self.along_m.max(self.across_m)
    }

    /// The azimuth of the first semi-axis, clockwise from north.
    pub fn azimuth_deg(&self) -> f64 {
        self.azimuth_deg
    }

    /// The matrix that takes the unit circle to this ellipse, in metres east and north.
    pub fn matrix_m(&self) -> DMat2 {
        let (sin, cos) = self.azimuth_deg.to_radians().sin_cos();
        DMat2::from_cols(DVec2::new(cos, -sin) * self.across_m, DVec2::new(sin, cos) * self.along_m)
    }
}

impl FromStr for Ellipse {
    type Err = Diagnostic;

    fn from_str(text: &str) -> Result<Self, Diagnostic> {
        let numbers: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[radius_m]) => Self::circle(radius_m),
            Some(&[along_m, across_m]) => Self::new(along_m, across_m, 0.0),
            Some(&[along_m, across_m, azimuth_deg]) => Self::new(along_m, across_m, azimuth_deg),
            _ => Err(Diagnostic::new(
                Code::Malformed,
                "expected a radius in metres, such as 100, or two semi-axes and the first's azimuth, such as 300,100,45",
            )),
        }
    }
}

/// In words, as `100 m` or `300 m along azimuth 45° by 100 m`.
impl fmt::Display for Ellipse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { along_m, across_m, azimuth_deg } = self;
        match along_m == across_m {
            true => write!(f, "{along_m} m"),
            false => write!(f, "{along_m} m along azimuth {azimuth_deg}° by {across_m} m"),
        }
    }
}
