//! The one answer to every question about the ground.

mod provenance;

use std::{ops::Range, sync::Arc};

use glam::DVec3;
use perilune_frames::{Diagnostic, LatLon, MOON_RADIUS_M};

use crate::{
    Base, Crater, Dem, Grid, Region, Rock, Surface, TerrainError, TerrainSpec,
    dem::Interpolation,
    departure,
    detail::{self, Detail},
    layer::{Layer, Sample, Stack},
    mosaic,
    open::{Focus, Opened, open},
    uncertainty::ErrorLayer,
    window::Window,
};

/// A body's ground. Heights are above its reference sphere, and directions are body-fixed.
#[derive(Debug)]
pub struct Terrain {
    radius_m: f64,
    base: Base,
    /// Coarsest first.
    layers: Arc<[Layer]>,
    /// The layer of the first file named.
    first: usize,
    /// The place that it was loaded about.
    place: Option<LatLon>,
    /// Each model that was read as a nest: its name, its grid, and the pixels that were read at their own size.
    nests: Vec<(String, Grid, Window)>,
    detail: Option<Detail>,
    errors: Option<ErrorLayer>,
    height_range_m: (f64, f64),
    diagnostics: Vec<Diagnostic>,
    /// The diagnostics as text.
    warnings: Vec<String>,
}

impl Terrain {
    /// Loads the Moon's ground, with each elevation model whole. The global grid is decoded once a process,
    /// when first needed.
    pub fn load(spec: &TerrainSpec) -> Result<Self, TerrainError> {
        Self::load_for(spec, Focus::Everywhere)
    }

    /// Loads the ground for work about a place. A model of over 2²⁶ pixels is read at its own resolution
    /// for at least 1,792 pixels around the place, and ever more coarsely beyond.
    pub fn load_about(spec: &TerrainSpec, place: LatLon) -> Result<Self, TerrainError> {
        Self::load_for(spec, Focus::Place(place))
    }

    /// Loads the ground with a region of the first model as its [`first_dem`](Self::first_dem), so that rasters
    /// cover only that. The rest of the model still shapes their skylines.
    pub fn load_region(spec: &TerrainSpec, region: Region) -> Result<Self, TerrainError> {
        Self::load_for(spec, Focus::Region(region))
    }

    /// Whether it is just what [`load_about`](Self::load_about) would give for this place.
    pub fn is_about(&self, place: LatLon) -> bool {
        self.nests.iter().all(|(_, grid, fine)| mosaic::fine_window(grid, place) == *fine)
    }

    /// Whether every model that holds a place was read there at its own resolution.
    pub fn is_fine_at(&self, place: LatLon) -> bool {
        self.coarsened_at(place).is_none()
    }

    fn coarsened_at(&self, place: LatLon) -> Option<&str> {
        let is_coarse = |(_, grid, fine): &&(String, Grid, Window)| {
            grid.pixel_at(place.up()).is_some_and(|pixel| grid.all().holds(pixel) && !fine.holds(pixel))
        };
        self.nests.iter().find(is_coarse).map(|(name, ..)| name.as_str())
    }

    /// The place that it was loaded about, if it was.
    pub(crate) fn focus(&self) -> Focus {
        self.place.map_or(Focus::Everywhere, Focus::Place)
    }

    pub(crate) fn load_for(spec: &TerrainSpec, focus: Focus) -> Result<Self, TerrainError> {
        if spec.base == Base::None && spec.dems.is_empty() {
            return Err(TerrainError::NoGround);
        }
        let mut terrain = Self {
            base: spec.base,
            place: match focus {
                Focus::Everywhere => None,
                Focus::Place(place) => Some(place),
                Focus::Region(region) => Some(region.centre()),
            },
            detail: spec.detail_seed.map(Detail::new),
            ..Self::sphere(MOON_RADIUS_M)
        };
        let mut dems: Vec<(usize, Dem)> = Vec::new();
        for (order, path) in spec.dems.iter().enumerate() {
            let Opened { dems: parts, fine, diagnostics } =
                open(path, if order == 0 { focus } else { terrain.focus() })?;
            terrain.diagnostics.extend(diagnostics);
            terrain.nests.extend(fine.map(|(grid, window)| (path.display().to_string(), grid, window)));
            dems.extend((dems.len()..).zip(parts));
        }
        dems.sort_by(|(_, a), (_, b)| b.grid().pixel_m().total_cmp(&a.grid().pixel_m()));
        // Pixels within 1% count as equal, and of equals the file named first wins.
        for equals in dems.chunk_by_mut(|(_, a), (_, b)| b.grid().pixel_m() >= 0.99 * a.grid().pixel_m()) {
            equals.sort_by_key(|(order, _)| std::cmp::Reverse(*order));
        }
        terrain.first = dems.iter().position(|(order, _)| *order == 0).unwrap_or(0);
        let (mut layers, interpolation) = (Vec::new(), terrain.stack().interpolation);
        for (_, dem) in dems {
            let below = Stack { base: spec.base, layers: &layers, interpolation };
            terrain.diagnostics.extend(departure::warning(&dem, below));
            layers.push(Layer::new(dem, below));
        }
        terrain.layers = layers.into();
        terrain.height_range_m = terrain.stack().height_range_m();
        terrain.warnings = terrain.diagnostics.iter().map(Diagnostic::to_string).collect();
        Ok(terrain)
    }

    /// The ground of a smooth sphere, for a body with no elevation data.
    pub fn sphere(radius_m: f64) -> Self {
        Self {
            radius_m,
            base: Base::Sphere,
            layers: Arc::default(),
            first: 0,
            place: None,
            nests: Vec::new(),
            detail: None,
            errors: None,
            height_range_m: (0.0, 0.0),
            diagnostics: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The reference sphere's radius.
    pub fn radius_m(&self) -> f64 {
        self.radius_m
    }

    /// What lies outside the elevation models.
    pub fn base(&self) -> Base {
        self.base
    }

    /// The elevation models, finest first.
    pub fn dems(&self) -> impl Iterator<Item = &Dem> {
        self.layers.iter().rev().map(|layer| &layer.dem)
    }

    /// The elevation model named first, on whose grid rasters are made.
    pub fn first_dem(&self) -> Option<&Dem> {
        self.layers.get(self.first).map(|layer| &layer.dem)
    }

    /// Whether the ground holds invented detail, which results should say.
    pub fn is_synthetic(&self) -> bool {
        self.detail.is_some()
    }

    /// Bounds on every height: no ground is lower than the first, or higher than the second.
    pub fn height_range_m(&self) -> (f64, f64) {
        self.height_range_m
    }

    /// A height that no ground within `radius_m` of a unit vector exceeds. It is quick and not tight.
    pub fn ceiling_m(&self, up: DVec3, radius_m: f64) -> f64 {
        if !(up.is_finite() && radius_m >= 0.0) {
            return self.height_range_m.1;
        }
        (self.stack().ceiling_m(up, radius_m / self.radius_m) + self.error_bound_m())
            .min(self.height_range_m.1)
    }

    /// The ground's height at a place, if there is ground.
    pub fn height(&self, place: LatLon) -> Option<f64> {
        self.height_along(place.up())
    }

    /// The ground's height along a unit vector, with all its detail and its rocks.
    #[inline]
    pub fn height_along(&self, up: DVec3) -> Option<f64> {
        let Sample { height_m, resolution_m, .. } = self.sample(up);
        (!height_m.is_nan()).then(|| {
            self.detail.as_ref().map_or(height_m, |detail| {
                height_m
                    + detail.soil(up, 0.0, resolution_m).height_m
                    + detail.rock_height_m(up, 0.0, resolution_m)
            })
        })
    }

    /// The soil's height for a mesh: without [`rocks`](Self::rocks), and without the synthetic detail
    /// that samples `spacing_m` apart cannot show.
    #[inline]
    pub fn height_filtered(&self, up: DVec3, spacing_m: f64) -> Option<f64> {
        self.surface(up, spacing_m).map(|surface| surface.height_m)
    }

    /// The soil's height for a mesh of samples `spacing_m` apart, without rocks, and a hint for shading it.
    pub fn surface(&self, up: DVec3, spacing_m: f64) -> Option<Surface> {
        let sample = self.sample(up);
        (!sample.height_m.is_nan()).then(|| {
            let mut surface = (self.detail.as_ref())
                .map_or_else(Surface::default, |detail| detail.soil(up, spacing_m, sample.resolution_m));
            surface.height_m += sample.height_m;
            surface
        })
    }

    /// The synthetic rocks of some sizes whose centres lie within `within_m` of a unit vector. They run
    /// from 4 cm to 3.2 m. The cost grows as the square of `within_m` over the smallest diameter.
    pub fn rocks(&self, centre_up: DVec3, within_m: f64, diameters_m: Range<f64>) -> Vec<Rock> {
        let resolution_m =
            |up| Some(self.stack().sample(up)).filter(|it| !it.height_m.is_nan()).map(|it| it.resolution_m);
        let detail = self.detail.as_ref().filter(|_| centre_up.is_finite() && within_m.is_finite());
        detail.map_or_else(Vec::new, |detail| detail.rocks(centre_up, within_m, diameters_m, resolution_m))
    }

    /// The synthetic craters whose rims hold the ground along a unit vector, largest first.
    #[doc(hidden)]
    pub fn craters_at(&self, up: DVec3) -> Vec<Crater> {
        self.detail
            .as_ref()
            .map_or_else(Vec::new, |detail| detail.craters_at(up, self.measured_resolution_m(up)))
    }

    /// The size of the finest feature along a unit vector.
    pub fn resolution_m(&self, up: DVec3) -> f64 {
        let measured_m = self.measured_resolution_m(up);
        let measured_m =
            self.errors.as_ref().map_or(measured_m, |errors| measured_m.min(errors.resolution_m()));
        if self.is_synthetic() { measured_m.min(detail::FINEST_M) } else { measured_m }
    }

    /// The pixel size of the data along a unit vector. It coarsens gradually outside a finer model.
    pub fn measured_resolution_m(&self, up: DVec3) -> f64 {
        self.stack().sample(up).resolution_m
    }

    pub(crate) fn stack(&self) -> Stack<'_> {
        let interpolation =
            if self.is_synthetic() { Interpolation::Bicubic } else { Interpolation::Bilinear };
        Stack { base: self.base, layers: &self.layers, interpolation }
    }

    pub(crate) fn detail(&self) -> Option<&Detail> {
        self.detail.as_ref()
    }

    /// The ground along a unit vector with its errors, and before synthetic detail.
    #[inline]
    pub(crate) fn sample(&self, up: DVec3) -> Sample {
        let mut sample = self.stack().sample(up);
        if let Some(errors) = &self.errors {
            sample.height_m += errors.height_m(up);
        }
        sample
    }

    pub(crate) fn errors(&self) -> Option<&ErrorLayer> {
        self.errors.as_ref()
    }

    pub(crate) fn error_bound_m(&self) -> f64 {
        self.errors.as_ref().map_or(0.0, ErrorLayer::bound_m)
    }

    /// The same models and detail, under other errors.
    pub(crate) fn with_error_layer(&self, errors: Option<ErrorLayer>) -> Self {
        let growth_m = errors.as_ref().map_or(0.0, ErrorLayer::bound_m) - self.error_bound_m();
        Self {
            layers: self.layers.clone(),
            detail: self.detail.as_ref().map(|detail| Detail::new(detail.seed)),
            errors,
            height_range_m: (self.height_range_m.0 - growth_m, self.height_range_m.1 + growth_m),
            diagnostics: self.diagnostics.clone(),
            warnings: self.warnings.clone(),
            nests: self.nests.clone(),
            ..*self
        }
    }
}
