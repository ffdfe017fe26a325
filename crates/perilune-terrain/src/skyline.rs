//! What a ray finds, and a ring of them.

use perilune_frames::{Code, Diagnostic, LatLon, Setting};

/// The data that a piece of ground comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GroundSource {
    /// Measured pixels of one of the user's models.
    Dem,
    /// Coarser ground, bent to meet a finer model's edge or fill its hole.
    Tapered,
    /// The built-in global grid alone.
    Global,
    /// The smooth reference sphere.
    Sphere,
    /// There is no ground.
    Nothing,
    /// The eye is beneath the ground.
    Overhead,
}

impl GroundSource {
    /// The source as one word, for tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Dem => "dem",
            Self::Tapered => "tapered",
            Self::Global => "global",
            Self::Sphere => "sphere",
            Self::Nothing => "none",
            Self::Overhead => "overhead",
        }
    }
}

/// The skyline at one azimuth.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Horizon {
    /// The skyline's elevation above the eye's horizontal.
    pub elevation_deg: f64,
    /// The distance along the reference sphere to the ground that sets the skyline.
    pub distance_m: f64,
    /// The data that the ground on the skyline comes from.
    pub source: GroundSource,
}

/// The skyline all round an eye.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skyline {
    /// The horizons at even steps of azimuth, clockwise from north.
    pub horizons: Vec<Horizon>,
}

impl Skyline {
    /// Each azimuth in degrees, with its horizon.
    pub fn points(&self) -> impl Iterator<Item = (f64, Horizon)> {
        let count = self.horizons.len() as f64;
        self.horizons.iter().enumerate().map(move |(index, horizon)| (index as f64 * 360.0 / count, *horizon))
    }

    /// Says how much of the skyline rests on something weaker than a measured DEM, if any does.
    pub fn warning(&self) -> Option<String> {
        self.diagnostic().map(|warning| warning.to_string())
    }

    /// The same as [`diagnostic`](Self::diagnostic). Where the global grid sets the whole skyline, its origin is
    /// the eye's place, so that a front end can say how to get finer ground there.
    #[doc(hidden)]
    pub fn diagnostic_at(&self, place: LatLon) -> Option<Diagnostic> {
        let is_global = self.horizons.iter().all(|horizon| horizon.source == GroundSource::Global);
        self.diagnostic().map(|warning| if is_global { warning.with_origin(place) } else { warning })
    }

    /// A typed warning of how much of the skyline rests on something weaker than a measured DEM, if any does.
    pub fn diagnostic(&self) -> Option<Diagnostic> {
        let percent = |source| {
            let count = self.horizons.iter().filter(|horizon| horizon.source == source).count();
            (count > 0).then(|| (100.0 * count as f64 / self.horizons.len() as f64).round().max(1.0))
        };
        if percent(GroundSource::Overhead).is_some() {
            let text = "it is beneath the ground and sees no sky; raise it, or set perilune:onGround";
            return Some(Diagnostic::new(Code::Doubtful, text));
        }
        let causes = [
            (GroundSource::Global, "the 3.8 km global grid alone sets"),
            (GroundSource::Tapered, "ground tapered between DEMs sets"),
            (GroundSource::Nothing, "there is no ground at all for"),
        ];
        let parts: Vec<String> = (causes.into_iter())
            .filter_map(|(source, cause)| Some(format!("{cause} {}% of the skyline", percent(source)?)))
            .collect();
        (!parts.is_empty()).then(|| {
            let (causes, dems) = (parts.join(", and "), Setting::Dems);
            Diagnostic::new(
                Code::Doubtful,
                format!("{causes}; a finer or wider DEM ({dems}) would be more reliable"),
            )
        })
    }
}
