//! Which way a map faces: a north arrow, or its pole and the prime meridian.

use glam::{DVec2, DVec3, IVec2, Vec2};
use perilune_frames::LatLon;
use perilune_terrain::Grid;

use super::{Backdrop, INK, PAPER, canvas::Canvas};
use crate::raster::tile::coordinate;

const POLES: [(DVec3, &str); 2] = [(DVec3::Z, "north pole"), (DVec3::NEG_Z, "south pole")];
/// A longitude and latitude grid stretches a pole along its first or last row, where no mark would be true.
const LEAST_INSET_PIXELS: f64 = 0.25;
const STEP_RAD: f64 = 1e-7;

/// An arrow to the north of the raster's middle. About a pole north is every way, so a raster that holds one
/// has a cross on it, and an arrow along the prime meridian.
pub(super) struct Compass {
    /// Where on the canvas the pole is, and its name.
    pub pole: Option<(IVec2, &'static str)>,
    arrow: Option<(Vec2, &'static str)>,
}

impl Compass {
    pub fn new(grid: &Grid, backdrop: &Backdrop) -> Self {
        let last = coordinate(grid.width() - 1, grid.height() - 1);
        let is_inside = |pixel: &DVec2| pixel.min(last - *pixel).min_element() > LEAST_INSET_PIXELS;
        let pole =
            POLES.into_iter().find_map(|(up, name)| Some((up, name, grid.pixel_at(up).filter(is_inside)?)));
        let way = match pole {
            Some((up, ..)) => Some((up, DVec3::X, "0°E")),
            None => {
                grid.up_at(last / 2.0).map(|up| (up, LatLon::from_direction(up).east_north_up()[1], "north"))
            }
        };
        let arrow = way.and_then(|(from, toward, words)| {
            let step = grid.pixel_at((from + toward * STEP_RAD).normalize())? - grid.pixel_at(from)?;
            Some(((step / backdrop.zoom).try_normalize()?.as_vec2(), words))
        });
        Self { pole: pole.map(|(_, name, pixel)| (backdrop.place(pixel), name)), arrow }
    }

    pub fn draw(&self, canvas: &mut Canvas, arrow_at: IVec2) {
        if let Some((at, _)) = self.pole {
            cross(canvas, at);
        }
        if let Some((direction, words)) = self.arrow {
            arrow(canvas, arrow_at, direction, words);
        }
    }
}

/// Names the place at a map's centre. A pole has no longitude.
pub(super) fn centre_words(place: LatLon) -> String {
    let pole = POLES[usize::from(place.latitude_deg < 0.0)].1;
    let rounds_to_pole = place.latitude_deg.abs() >= 89.9995;
    if rounds_to_pole { format!("Centred on the {pole}") } else { format!("Centre {place:.3}") }
}

fn cross(canvas: &mut Canvas, at: IVec2) {
    for (thickness, colour) in [(4.0, INK), (2.0, PAPER)] {
        for arm in [7.0 * Vec2::X, 7.0 * Vec2::Y] {
            canvas.line(at, [-arm, arm], thickness, colour);
        }
    }
}

fn arrow(canvas: &mut Canvas, at: IVec2, direction: Vec2, words: &str) {
    let (tip, barb) = (16.0 * direction, 6.0 * direction.perp());
    for end in [-tip, 0.3 * tip + barb, 0.3 * tip - barb] {
        canvas.line(at, [tip, end], 2.0, INK);
    }
    canvas.text(at + 24 * IVec2::X, words, INK);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pole_is_named_without_a_longitude() {
        let words = |latitude_deg| centre_words(LatLon { latitude_deg, longitude_deg: 16.334 });
        assert_eq!(words(-89.9999), "Centred on the south pole");
        assert_eq!(words(90.0), "Centred on the north pole");
        assert_eq!(words(-89.999), "Centre 89.999°S 16.334°E");
    }
}
