//! A map as a picture: its colours over a hillshade, with a graticule, a colour bar, a scale, a compass and
//! the best sites.

mod backdrop;
mod canvas;
mod compass;
mod film;
mod graticule;
mod labels;
mod legend;
mod temperature;

use std::{f64::consts::TAU, io};

use glam::{IVec2, Vec2, Vec3};
use perilune_frames::LatLon;
use perilune_sky::{Epoch, format_duration};

use super::{MapKind, Maps, Site, footprint::Outline, tile::coordinate};
use backdrop::Backdrop;
use canvas::{Canvas, cells};
use compass::Compass;
pub(super) use film::film;
use graticule::Graticule;
use labels::Labels;
use legend::{Legend, round_length};

const LONGER_SIDE: usize = 1024;
const CORNER: IVec2 = IVec2::new(24, 76);
const PAPER: Vec3 = Vec3::splat(255.0);
const INK: Vec3 = Vec3::new(24.0, 26.0, 32.0);
const FAINT_INK: Vec3 = Vec3::new(96.0, 100.0, 110.0);
/// From the centre of a site's ring, or of a pole's cross, to the outside of its edge.
const MARK_REACH: i32 = 9;
const LINE_HEIGHT: i32 = 18;

/// All that a set's pictures share: their layout, and what is drawn over and around the colours.
pub(super) struct Sheet<'a> {
    maps: &'a Maps,
    backdrop: Backdrop,
    /// The room for the map, which a narrow one does not fill.
    frame: IVec2,
    graticule: Graticule,
    compass: Compass,
    rings: Vec<IVec2>,
    /// The straight pieces of the edges of the sites' footprints.
    footprints: Vec<[Vec2; 2]>,
    labels: Labels,
}

impl<'a> Sheet<'a> {
    pub fn for_stills(maps: &'a Maps, sites: &[Site]) -> Self {
        Self::new(maps, sites, Backdrop::new(&maps.relief, LONGER_SIDE, maps.is_shaded))
    }

    fn new(maps: &'a Maps, sites: &[Site], backdrop: Backdrop) -> Self {
        let frame = backdrop.size.max(IVec2::new(760, 320));
        let (graticule, compass) =
            (Graticule::new(maps.grid(), &backdrop), Compass::new(maps.grid(), &backdrop));
        let rings: Vec<_> =
            sites.iter().map(|site| backdrop.place(coordinate(site.pixel.0, site.pixel.1))).collect();
        // What matters most chooses first: the pole, the sites by rank, and then the graticule.
        let ranks = rings.iter().zip(1..).map(|(at, rank): (_, usize)| (*at, rank.to_string()));
        let marks: Vec<_> =
            compass.pole.map(|(at, name)| (at, name.to_owned())).into_iter().chain(ranks).collect();
        let mut labels = Labels::within(CORNER, frame);
        marks.iter().for_each(|(at, _)| labels.keep_clear(*at, MARK_REACH));
        marks.iter().for_each(|(at, words)| labels.place_beside(*at, MARK_REACH, words));
        graticule.label(&mut labels);
        let outline =
            |site: &Site| Outline::new(maps.judged.as_ref()?.footprint.ellipse(), maps.grid(), site.pixel);
        let footprints =
            sites.iter().filter_map(outline).flat_map(|outline| edge(outline, &backdrop)).collect();
        Self { maps, backdrop, frame, graticule, compass, rings, footprints, labels }
    }

    /// A PNG file's bytes.
    pub fn draw(&self, kind: MapKind) -> io::Result<Vec<u8>> {
        let (maps, values) = (self.maps, self.maps.map(kind));
        let has_never_lit = maps.map(MapKind::PermanentShadow).contains(&1.0);
        let has_never_seen = values.contains(&((maps.request.duration_s / 3600.0) as f32));
        let legend = Legend::new(
            kind,
            values,
            if kind == MapKind::LongestDark { has_never_lit } else { has_never_seen },
        );
        let mut canvas = self.coloured(values, &legend);
        let is_doubtful = !maps.request.diagnostics().is_empty();
        let is_blank = kind == MapKind::ShadowDistance && !has_never_lit;
        let title = match kind {
            _ if is_blank => "Distance to permanent shadow: this map has none",
            MapKind::PermanentShadow if is_doubtful => "Never lit in this span, at this height",
            MapKind::ShadowDistance if is_doubtful => {
                "Distance to ground that is never lit in this span, at this height"
            }
            _ => legend.title,
        };
        self.annotate(
            &mut canvas,
            title,
            &self.caption(!matches!(kind, MapKind::Slope | MapKind::Roughness)),
        );
        if !is_blank {
            colour_bar(&mut canvas, self.key_corner(), self.frame.y.min(520), &legend);
        }
        canvas.png()
    }

    /// A sheet with a map's colours, and nothing else yet.
    fn coloured(&self, values: &[f32], legend: &Legend) -> Canvas {
        let mut canvas = self.blank();
        for (cell, shade) in cells(self.backdrop.size).zip(&self.backdrop.shade) {
            let value = self.backdrop.value(values, self.maps.grid().width(), cell);
            if !value.is_nan() {
                // Some of the shade is added, so that relief shows in the darkest colours too.
                let colour =
                    legend.colour(legend.share(value)) * (0.45 + 0.55 * shade) + 45.0 * (shade - 1.0);
                canvas.blend(CORNER + cell, colour, 1.0);
            }
        }
        canvas
    }

    fn size(&self) -> IVec2 {
        CORNER + self.frame + IVec2::new(140, 56)
    }

    fn blank(&self) -> Canvas {
        Canvas::new(self.size(), PAPER)
    }

    fn key_corner(&self) -> IVec2 {
        CORNER + IVec2::new(self.frame.x + 20, 0)
    }

    /// Draws all but the colours and their key.
    fn annotate(&self, canvas: &mut Canvas, title: &str, caption: &str) {
        self.graticule.draw(canvas);
        for (thickness, colour) in [(3.0, INK), (1.2, PAPER)] {
            self.footprints.iter().for_each(|ends| canvas.line(CORNER, *ends, thickness, colour));
        }
        self.labels.draw_leaders(canvas);
        self.compass.draw(canvas, IVec2::new(CORNER.x + self.frame.x + 31, 36));
        for at in self.rings.iter().rev() {
            canvas.ring(*at, 7.0, 4.0, INK);
            canvas.ring(*at, 7.0, 2.0, PAPER);
        }
        self.labels.draw(canvas);
        canvas.text(IVec2::new(CORNER.x, 26), title, INK);
        canvas.text(IVec2::new(CORNER.x + 1, 26), title, INK);
        canvas.text(IVec2::new(CORNER.x, 52), caption, FAINT_INK);

        let (below, grid) = (CORNER + IVec2::new(0, self.frame.y + 28), self.maps.grid());
        let length_m = round_length(self.backdrop.metres_per_pixel * 220.0);
        let length = (length_m / self.backdrop.metres_per_pixel).round() as i32;
        canvas.fill(below - 2 * IVec2::Y, IVec2::new(length, 5), INK);
        let words = if length_m >= 1000.0 {
            format!("{} km", length_m / 1e3)
        } else {
            format!("{} m", length_m as f32)
        };
        canvas.text(below + IVec2::new(length + 10, 0), &words, INK);
        if let Some(middle) = grid.up_at(coordinate(grid.width() - 1, grid.height() - 1) / 2.0) {
            let sites = if self.rings.is_empty() { "" } else { "; rings mark the best sites" };
            let words = compass::centre_words(LatLon::from_direction(middle)) + sites;
            canvas.text(below + IVec2::new(330, 0), &words, FAINT_INK);
        }
    }

    fn caption(&self, is_of_the_sky: bool) -> String {
        let request = &self.maps.request;
        let pixels = format!("{} m pixels", (self.maps.grid().pixel_m() * 10.0).round() / 10.0);
        if !is_of_the_sky {
            return pixels;
        }
        let (duration, every) = (format_duration(request.duration_s), format_duration(request.every_s));
        let (start, mast_m) = (to_the_minute(request.start), request.mast_m);
        format!("{duration} from {start}, every {every}; {mast_m} m above the ground; {pixels}")
    }
}

/// A footprint's edge in straight pieces, counted from the map's corner. One that its ring would hide has none.
fn edge(outline: Outline, backdrop: &Backdrop) -> Vec<[Vec2; 2]> {
    const PIECES: u32 = 64;
    let point =
        |step: u32| (outline.edge(TAU * f64::from(step) / f64::from(PIECES)) + 0.5) / backdrop.zoom - 0.5;
    let shows =
        (0..PIECES).any(|step| point(step).distance(point(step + PIECES / 2)) > f64::from(2 * MARK_REACH));
    let pieces = (0..PIECES).map(|step| [step, step + 1].map(|step| point(step).as_vec2()));
    pieces.filter(|[from, to]| shows && from != to).collect()
}

/// Steps of TDB drift from UTC's by milliseconds, which must not turn an hour into 59 minutes past.
fn to_the_minute(epoch: Epoch) -> String {
    epoch.plus_s(0.5).to_string().replace('T', " ").chars().take(16).chain(" UTC".chars()).collect()
}

fn colour_bar(canvas: &mut Canvas, corner: IVec2, height: i32, legend: &Legend) {
    const WIDTH: i32 = 22;
    for y in 0..height {
        canvas.fill(
            corner + y * IVec2::Y,
            IVec2::new(WIDTH, 1),
            legend.colour(1.0 - y as f32 / (height - 1) as f32),
        );
    }
    let mut free_y = i32::MIN;
    for (share, words) in legend.ticks.iter().rev() {
        let at = corner + IVec2::new(WIDTH, ((1.0 - share) * (height - 1) as f32) as i32);
        if at.y >= free_y {
            canvas.fill(at, IVec2::new(5, 1), INK);
            canvas.text(at + 9 * IVec2::X, words, INK);
            free_y = at.y + LINE_HEIGHT;
        }
    }
}
