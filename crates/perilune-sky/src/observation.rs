//! The Sun and the Earth as an observer sees them.

use std::f64::consts::PI;

use glam::DVec3;

/// In a vacuum.
pub const SPEED_OF_LIGHT_MPS: f64 = 299_792_458.0;
/// The IAU's 2012 definition.
pub const ASTRONOMICAL_UNIT_M: f64 = 149_597_870_700.0;
/// The IAU's 2015 nominal irradiance at 1 au.
pub const SOLAR_CONSTANT_W_M2: f64 = 1361.0;

/// The sky from one point. The ground of the observer's own body is not counted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Observation {
    /// The Sun.
    pub sun: SunState,
    /// The Earth.
    pub earth: Disc,
    /// The share of the Earth's disc that other bodies leave clear.
    pub earth_unocculted: f64,
    /// Of the bodies that can eclipse the Sun here, the one whose limb is nearest to doing so.
    /// From the Moon it is always the Earth.
    pub eclipser: Option<(perilune_frames::BodyId, Disc)>,
}

/// A sphere on the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disc {
    /// The apparent direction of its centre: a unit vector in the fixed axes of the observer's body.
    pub direction: DVec3,
    /// To where its centre was when the light left.
    pub distance_m: f64,
    /// From its centre to its limb.
    pub angular_radius_rad: f64,
}

/// The Sun on the sky.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SunState {
    /// The apparent direction of its centre: a unit vector in the fixed axes of the observer's body.
    pub direction: DVec3,
    /// To where its centre was when the light left.
    pub distance_m: f64,
    /// From its centre to its limb.
    pub angular_radius_rad: f64,
    /// On a surface that faces the whole disc. Multiply it by the share that is visible.
    pub irradiance_w_m2: f64,
    /// The share of the disc's area that other bodies leave clear.
    pub unocculted: f64,
}

impl SunState {
    /// Its place and size alone.
    pub fn disc(&self) -> Disc {
        Disc {
            direction: self.direction,
            distance_m: self.distance_m,
            angular_radius_rad: self.angular_radius_rad,
        }
    }
}

impl Disc {
    /// A sphere whose centre is at `offset_m` from the observer. From inside, it fills half the sky.
    pub fn of_sphere(offset_m: DVec3, radius_m: f64) -> Self {
        let distance_m = offset_m.length();
        Self {
            direction: offset_m.normalize_or(DVec3::Z),
            distance_m,
            angular_radius_rad: (radius_m / distance_m).min(1.0).asin(),
        }
    }

    /// The angle between two centres.
    pub fn separation_rad(&self, other: &Self) -> f64 {
        self.direction.cross(other.direction).length().atan2(self.direction.dot(other.direction))
    }

    /// The share of this disc's area that another leaves clear. One that is farther hides nothing.
    pub fn share_clear_of(&self, other: &Self) -> f64 {
        let (own, cover) = (self.angular_radius_rad, other.angular_radius_rad);
        // A chord is shorter than its arc, and spares the usual case an arctangent.
        if other.distance_m >= self.distance_m || self.direction.distance(other.direction) >= own + cover {
            return 1.0;
        }
        let apart = self.separation_rad(other);
        if apart >= own + cover {
            return 1.0;
        }
        if apart <= (own - cover).abs() {
            return (1.0 - (cover / own).powi(2)).max(0.0);
        }
        // The overlap is a lens: a circular segment of each disc.
        let segment = |radius: f64, across: f64| {
            let cosine = (apart * apart + radius * radius - across * across) / (2.0 * apart * radius);
            let angle = 2.0 * cosine.clamp(-1.0, 1.0).acos();
            radius * radius * (angle - angle.sin()) / 2.0
        };
        (1.0 - (segment(own, cover) + segment(cover, own)) / (PI * own * own)).clamp(0.0, 1.0)
    }
}
