//! A camera's calibration in OpenCV's terms, from USD's apertures or from Isaac Sim's lens attributes.

use glam::{DVec2, DVec3, UVec2};
use perilune_frames::{Code, Diagnostic};
use serde::Serialize;

use crate::{Camera, Prim};

const MODEL: &str = "omni:lensdistortion:model";

/// How a lens bends rays, with OpenCV's coefficients in OpenCV's order.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "model", content = "coefficients", rename_all = "camelCase")]
#[non_exhaustive]
pub enum Distortion {
    /// Brown and Conrady's model: k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3 and s4.
    OpencvPinhole([f64; 12]),
    /// Kannala and Brandt's model: k1 to k4.
    OpencvFisheye([f64; 4]),
}

/// Where a perspective camera puts each ray in its picture, whose top left pixel spans 0 to 1 each way.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Intrinsics {
    /// The focal length, in pixels across.
    pub fx_px: f64,
    /// The focal length, in pixels down.
    pub fy_px: f64,
    /// The column of the camera's axis.
    pub cx_px: f64,
    /// The row of the camera's axis.
    pub cy_px: f64,
    /// None for an ideal pinhole.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distortion: Option<Distortion>,
}

impl Intrinsics {
    /// An ideal pinhole whose axis passes through the middle of a picture of this size.
    pub fn centred(focal_px: f64, size: UVec2) -> Self {
        let [cx_px, cy_px] = (size.as_dvec2() / 2.0).to_array();
        Self { fx_px: focal_px, fy_px: focal_px, cx_px, cy_px, distortion: None }
    }

    /// Those of a `Camera` prim, fitted to the width of a picture of this size.
    pub fn of(prim: &Prim, camera: &Camera, size: UVec2) -> Result<Self, Diagnostic> {
        let finite = |name: &str| match prim.number(name)? {
            Some(number) if !number.is_finite() => {
                Err(prim.diagnostic(Code::InvalidValue, format!("`{name}` must be finite")))
            }
            number => Ok(number),
        };
        let per_mm = f64::from(size.x) / camera.horizontal_aperture_mm;
        let mut plain = Self::centred(per_mm * camera.focal_length_mm, size);
        plain.cx_px -= per_mm * finite("horizontalApertureOffset")?.unwrap_or(0.0);
        plain.cy_px += per_mm * finite("verticalApertureOffset")?.unwrap_or(0.0);
        let Some(model) = prim.text(MODEL)?.filter(|model| !matches!(*model, "" | "pinhole")) else {
            return Ok(plain);
        };
        let own = |name: &str| finite(&format!("omni:lensdistortion:{model}:{name}"));
        let coefficient = |name| own(name).map(Option::unwrap_or_default);
        let names = ["k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6", "s1", "s2", "s3", "s4"];
        let distortion = match model {
            "opencvPinhole" => {
                let mut all = [0.0; 12];
                all.iter_mut()
                    .zip(names)
                    .try_for_each(|(slot, name)| coefficient(name).map(|it| *slot = it))?;
                Distortion::OpencvPinhole(all)
            }
            "opencvFisheye" => Distortion::OpencvFisheye([
                coefficient("k1")?,
                coefficient("k2")?,
                coefficient("k3")?,
                coefficient("k4")?,
            ]),
            _ => {
                let problem = format!(
                    "`{MODEL}` is \"{model}\", which is not supported; use opencvPinhole or opencvFisheye"
                );
                return Err(prim.diagnostic(Code::Unsupported, problem));
            }
        };
        // The calibration is for one size of picture, and is fitted to this one's width about its middle.
        let (Some(fx), Some(fy)) = (own("fx")?, own("fy")?) else {
            return Ok(Self { distortion: Some(distortion), ..plain });
        };
        let calibrated = prim.numbers(&format!("omni:lensdistortion:{model}:imageSize"))?;
        let calibrated = calibrated.and_then(|sides| <[f64; 2]>::try_from(sides).ok()).map(DVec2::from);
        let Some(calibrated) = calibrated.filter(|sides| sides.min_element() >= 1.0 && fx.min(fy) > 0.0)
        else {
            let problem = format!(
                "its {model} lens needs an imageSize, and an fx and fy above 0; give it those of its calibration"
            );
            return Err(prim.diagnostic(Code::InvalidValue, problem));
        };
        let (scale, middle) = (f64::from(size.x) / calibrated.x, calibrated / 2.0);
        let axis = DVec2::new(own("cx")?.unwrap_or(middle.x), own("cy")?.unwrap_or(middle.y));
        let [cx_px, cy_px] = ((axis - middle) * scale + size.as_dvec2() / 2.0).to_array();
        Ok(Self { fx_px: fx * scale, fy_px: fy * scale, cx_px, cy_px, distortion: Some(distortion) })
    }

    /// The unit ray that a point of the picture sees, in a camera that looks along -Z with +Y up. There is none
    /// where the lens's polynomial has folded back.
    pub fn ray(&self, pixel: DVec2) -> Option<DVec3> {
        let seen = (pixel - DVec2::new(self.cx_px, self.cy_px)) / DVec2::new(self.fx_px, self.fy_px);
        let ideal = self.distortion.map_or(Some(seen), |distortion| distortion.undo(seen))?;
        let ideal = DVec2::new(ideal.x, -ideal.y);
        match self.distortion {
            Some(Distortion::OpencvFisheye(_)) => {
                let angle = Some(ideal.length()).filter(|angle| *angle < std::f64::consts::PI)?;
                Some((ideal.normalize_or_zero() * angle.sin()).extend(-angle.cos()))
            }
            _ => Some(ideal.extend(-1.0).normalize()),
        }
    }
}

impl Distortion {
    /// Moves a point that counts from the axis: in focal lengths for a pinhole, and in radians for a fisheye.
    fn apply(self, point: DVec2) -> DVec2 {
        let (r2, DVec2 { x, y }) = (point.length_squared(), point);
        let series = |terms: &[f64]| 1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) * r2);
        match self {
            Self::OpencvFisheye(terms) => point * series(&terms),
            Self::OpencvPinhole([k1, k2, p1, p2, k3, k4, k5, k6, s1, s2, s3, s4]) => {
                let tangential = DVec2::new(
                    2.0 * p1 * x * y + p2 * (r2 + 2.0 * x * x),
                    p1 * (r2 + 2.0 * y * y) + 2.0 * p2 * x * y,
                );
                let prism = DVec2::new(s1 + s2 * r2, s3 + s4 * r2) * r2;
                point * series(&[k1, k2, k3]) / series(&[k4, k5, k6]) + tangential + prism
            }
        }
    }

    /// The point that [`Self::apply`] moves to `seen`, by Newton's method from the axis, in short steps so
    /// that it stays on the near side of any fold.
    fn undo(self, seen: DVec2) -> Option<DVec2> {
        const NUDGE: f64 = 1e-7;
        let mut point = DVec2::ZERO;
        for _ in 0..60 {
            let at = self.apply(point);
            if at.distance(seen) < 1e-10 {
                return Some(point);
            }
            let [across, down] = DVec2::AXES.map(|axis| (self.apply(point + axis * NUDGE) - at) / NUDGE);
            let slope =
                Some(glam::DMat2::from_cols(across, down)).filter(|slope| slope.determinant() > 1e-4)?;
            point += (slope.inverse() * (seen - at)).clamp_length_max(0.25 + 0.25 * point.length());
        }
        None
    }
}
