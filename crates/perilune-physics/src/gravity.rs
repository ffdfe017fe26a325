//! What pulls on a body, in each kind of frame.

use glam::DVec3;
use perilune_core::Mission;
use perilune_frames::{Code, Diagnostic};

use super::usd::AuthoredGravity;

/// USD's default, for a scene that stands on no body.
const EARTH_GRAVITY_MPS2: f64 = 9.81;

/// Gravity, in the site's axes.
#[derive(Clone, Copy, Debug)]
pub struct Gravity {
    authored: AuthoredGravity,
    /// The centre of the site's body.
    pub centre_m: Option<DVec3>,
    gm_m3_s2: Option<f64>,
}

impl Gravity {
    /// The gravity of a mission's scene and site.
    pub fn new(mission: &Mission) -> Result<Self, Diagnostic> {
        let authored = AuthoredGravity::read(&mission.scene)?;
        let gm_m3_s2 = mission.site.and_then(|site| mission.ephemeris.body(site.body)?.gm_m3_s2);
        if let (Some(site), None, None) = (mission.site, gm_m3_s2, authored.magnitude_mps2) {
            let remedy = "add a PhysicsScene with physics:gravityMagnitude";
            let problem = format!("the kernels give no GM for {}; {remedy}", site.body);
            return Err(Diagnostic::new(Code::Missing, problem).in_file(&mission.scene.source));
        }
        let centre_m = mission.site.map(|site| DVec3::NEG_Y * site.pose.translation.length());
        Ok(Self { authored, centre_m, gm_m3_s2 })
    }

    /// Whether it is the body's own, so that what leaves the site can orbit.
    pub fn is_natural(&self) -> bool {
        self.gm_m3_s2.is_some() && self.authored.direction.is_none() && self.authored.magnitude_mps2.is_none()
    }

    /// At a point of the site frame.
    pub fn at(&self, point_m: DVec3) -> DVec3 {
        let natural =
            self.centre_m.zip(self.gm_m3_s2).map(|(centre_m, gm)| gm / centre_m.distance_squared(point_m));
        -self.up(point_m) * self.authored.magnitude_mps2.or(natural).unwrap_or(EARTH_GRAVITY_MPS2)
    }

    /// The vertical at a point of the site frame.
    pub fn up(&self, point_m: DVec3) -> DVec3 {
        let radial =
            || self.centre_m.map_or(DVec3::Y, |centre_m| (point_m - centre_m).normalize_or(DVec3::Y));
        self.authored.direction.map_or_else(radial, |down| -down)
    }

    /// At a point of any frame that is centred on the body.
    pub fn point_mass(&self, point_m: DVec3) -> DVec3 {
        -point_m * self.gm_m3_s2.unwrap_or(0.0) / point_m.length().powi(3)
    }
}
