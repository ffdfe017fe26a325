//! What the ground says of itself: where its heights come from, and where they should be doubted.

use perilune_frames::{Code, Diagnostic, LatLon};

use super::Terrain;
use crate::{Base, Dem, dem::Interpolation, global, uncertainty::ErrorLayer};

impl Terrain {
    /// The warnings that reading and layering the elevation models gave.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// The warnings about the elevation models as text, one for each of [`Terrain::diagnostics`].
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// A warning, if there are elevation models and none has a measured height at the site.
    pub fn coverage_warning(&self, site: LatLon) -> Option<String> {
        self.coverage_diagnostic(site).map(|warning| warning.to_string())
    }

    /// A typed warning, if there are elevation models and none has a measured height at the site.
    pub fn coverage_diagnostic(&self, site: LatLon) -> Option<Diagnostic> {
        if let Some(name) = self.coarsened_at(site) {
            let text = format!(
                "{site} is so far from the site that {name} was read only coarsely there; move the site nearer, or crop the DEM to the ground that is needed"
            );
            return Some(Diagnostic::new(Code::NotCovered, text));
        }
        let covers = |dem: &Dem| {
            dem.grid().pixel_at(site.up()).is_some_and(|pixel| {
                !dem.height_at(pixel, Interpolation::Bilinear).is_nan() && !dem.is_filled(pixel)
            })
        };
        if self.layers.is_empty() || self.dems().any(covers) {
            return None;
        }
        let names = self.dems().map(Dem::name).collect::<Vec<_>>().join(", ");
        let text = format!(
            "the site at {site} is not covered by {names}, so the ground there comes from the {} base; check the site and the georeferencing",
            self.base
        );
        Some(Diagnostic::new(Code::NotCovered, text))
    }

    /// A line for each thing that shapes the ground, finest first.
    pub fn sources(&self) -> Vec<String> {
        let detail =
            self.detail.iter().map(|detail| format!("synthetic craters and rocks, seed {}", detail.seed));
        let dems = self.layers.iter().rev().map(|layer| {
            let grid = layer.dem.grid();
            let size = format!("{} x {} pixels of {}", grid.width(), grid.height(), metres(grid.pixel_m()));
            if layer.largest_residual_m == 0.0 {
                return format!("{}: {size}", layer.dem.name());
            }
            let (residual, taper) = (metres(layer.largest_residual_m), metres(layer.taper_m));
            format!(
                "{}: {size}; up to {residual} from the coarser ground, which meets it over {taper}",
                layer.dem.name()
            )
        });
        let base = match self.base {
            Base::Global => Some(global::CREDIT.to_owned()),
            Base::Sphere => Some(format!("smooth sphere of radius {:.1} km", self.radius_m / 1e3)),
            Base::None => None,
        };
        self.errors.iter().map(ErrorLayer::source).chain(detail).chain(dems).chain(base).collect()
    }
}

fn metres(length_m: f64) -> String {
    match length_m {
        1000.0.. => format!("{:.1} km", length_m / 1e3),
        9.95.. => format!("{length_m:.0} m"),
        _ => format!("{length_m:.2} m"),
    }
}
