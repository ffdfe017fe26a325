//! Ground as it might really be: the errors of the elevation models, as a layer over their heights.

mod clone;
mod noise;

use glam::DVec3;
use perilune_frames::{Code, Diagnostic, Setting};

pub use self::clone::DemClone;
use self::noise::Noise;
use crate::{Base, Terrain, global};

/// With errors of 0.4 m this gives errors in slope of 2.4 degrees, as Barker et al. (2021) find at the pole.
const USUAL_CORRELATION_M: f64 = 20.0;
const LARGEST_RMS_M: f64 = 1000.0;

/// How wrong the heights of a terrain may be. Each seed draws one field of such errors, with
/// [`Terrain::with_errors`].
///
/// The errors are nearly normal. Their correlation falls with distance as a Gaussian does, to 1/e at the
/// correlation length, so the RMS error in slope is about twice `rms_m` over that length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DemErrors {
    rms_m: f64,
    correlation_m: f64,
}

impl DemErrors {
    /// Errors of this RMS, from 0 to 1 km, and this correlation length, from 1 m to 1,000 km.
    pub fn new(rms_m: f64, correlation_m: f64) -> Result<Self, Diagnostic> {
        let limits = [
            (Setting::DemError, rms_m, 0.0, LARGEST_RMS_M),
            (Setting::DemCorrelation, correlation_m, 1.0, 1e6),
        ];
        match limits.into_iter().find(|(_, value, least, most)| !(least..=most).contains(&value)) {
            Some((setting, value, least, most)) => Err(Diagnostic::new(
                Code::InvalidValue,
                format!("{setting} is {value}; it must be from {least} to {most} metres"),
            )),
            None => Ok(Self { rms_m, correlation_m }),
        }
    }

    /// The correlation length to take where none is known: 20 m, or two pixels of the terrain's finest model
    /// if that is more.
    pub fn usual_correlation_m(terrain: &Terrain) -> f64 {
        let base_m = if terrain.base() == Base::Global { global::PIXEL_M } else { 0.0 };
        let finest_m = terrain.dems().next().map_or(base_m, |dem| dem.grid().pixel_m());
        (2.0 * finest_m).round().clamp(USUAL_CORRELATION_M, 1e6)
    }

    /// The root mean square of the errors in height.
    pub fn rms_m(&self) -> f64 {
        self.rms_m
    }

    /// The distance at which the errors' correlation has fallen to 1/e.
    pub fn correlation_m(&self) -> f64 {
        self.correlation_m
    }
}

impl Terrain {
    /// This ground with one random field of errors added everywhere, in place of any that it had. The error
    /// at a place depends only on `errors` and `seed`. The elevation models are shared, and not copied.
    #[must_use]
    pub fn with_errors(&self, errors: DemErrors, seed: u64) -> Self {
        let noise = (errors.rms_m > 0.0).then(|| Noise::new(errors, self.radius_m(), seed));
        self.with_error_layer(noise.map(ErrorLayer::Random))
    }
}

/// What is added to every height of a terrain.
#[derive(Debug)]
pub(crate) enum ErrorLayer {
    Random(Noise),
    /// A raster of errors alone, with nothing around it.
    Mapped(Box<Terrain>),
}

impl ErrorLayer {
    /// The error along a unit vector.
    pub fn height_m(&self, up: DVec3) -> f64 {
        match self {
            Self::Random(noise) => noise.height_m(up),
            Self::Mapped(raster) => raster.height_along(up).unwrap_or(0.0),
        }
    }

    /// No error is larger than this, up or down.
    pub fn bound_m(&self) -> f64 {
        match self {
            Self::Random(noise) => noise.bound_m(),
            Self::Mapped(raster) => raster.height_range_m().0.abs().max(raster.height_range_m().1.abs()),
        }
    }

    /// The pixel size of a raster that would show the errors' shape.
    pub fn resolution_m(&self) -> f64 {
        match self {
            Self::Random(noise) => noise.errors.correlation_m / 2.0,
            Self::Mapped(raster) => raster.first_dem().map_or(f64::INFINITY, |dem| dem.grid().pixel_m()),
        }
    }

    /// Its line among a terrain's sources.
    pub fn source(&self) -> String {
        match self {
            Self::Random(Noise { errors, .. }) => {
                format!("random errors of {} m RMS, correlated over {} m", errors.rms_m, errors.correlation_m)
            }
            Self::Mapped(raster) => format!("the errors in {}", raster.sources().join(", ")),
        }
    }
}
