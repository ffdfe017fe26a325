//! The sky readout: the Sun and the Earth against the skyline, and their figures.

use bevy::prelude::World;
use bevy_egui::egui::{self, Align2, Color32, FontId, Pos2, Rect, Sense, Stroke, Ui, pos2, vec2};
use perilune_sim::camera::{self, CameraMode};
use perilune_survey::SkyReading;

use super::{RIGHT_WIDTH, almanac::Almanac, theme, widgets};

const GROUND: Color32 = Color32::from_rgb(62, 68, 80);
const PANORAMA_HEIGHT: f32 = 78.0;
/// Elevations are drawn in proportion up to about this, and compressed beyond.
const LINEAR_DEG: f64 = 2.0;

struct Disc {
    name: &'static str,
    colour: Color32,
    azimuth_deg: f64,
    elevation_deg: f64,
    visible: f64,
}

fn discs(sky: &SkyReading) -> [Disc; 2] {
    let disc = |name, colour, azimuth_deg, elevation_deg, visible| Disc {
        name,
        colour,
        azimuth_deg,
        elevation_deg,
        visible,
    };
    [
        disc("Sun", theme::SUN, sky.sun_az_deg, sky.sun_el_deg, sky.sun_visible),
        disc("Earth", theme::EARTH, sky.earth_az_deg, sky.earth_el_deg, sky.earth_visible),
    ]
}

pub(super) fn show(world: &World, ui: &mut Ui) {
    let almanac = world.resource::<Almanac>();
    let Some(discs) = almanac.reading.as_ref().map(discs) else { return };
    let view = camera::view(world);
    widgets::card(ui, RIGHT_WIDTH, |ui| {
        widgets::title(ui, "Sky", &almanac.place);
        let skyline_deg = almanac.forecast.as_ref().map_or(&[][..], |forecast| &forecast.skyline_deg);
        panorama(ui, skyline_deg, &discs, (view.mode == CameraMode::Surface).then_some(view.yaw_deg));
        figures(ui, "", theme::MUTED, ["azimuth", "elevation", "in view"].map(String::from), true);
        for disc in &discs {
            let (azimuth, elevation) =
                (format!("{:.2}°", disc.azimuth_deg), format!("{:+.2}°", disc.elevation_deg));
            figures(ui, disc.name, disc.colour, [azimuth, elevation, widgets::percent(disc.visible)], false);
        }
    });
}

fn figures(ui: &mut Ui, name: &str, colour: Color32, cells: [String; 3], is_heading: bool) {
    let (line, _) = ui.allocate_exact_size(vec2(ui.available_width(), 13.0), Sense::hover());
    ui.painter().text(line.left_center(), Align2::LEFT_CENTER, name, FontId::proportional(13.0), colour);
    let (font, ink) = if is_heading {
        (FontId::proportional(11.0), colour)
    } else {
        (FontId::monospace(12.0), theme::TEXT)
    };
    for (cell, share) in cells.into_iter().zip([0.47, 0.77, 1.0]) {
        ui.painter().text(line.lerp_inside(vec2(share, 0.5)), Align2::RIGHT_CENTER, cell, font.clone(), ink);
    }
}

/// All round the horizon from north, with the camera's heading if it has one.
fn panorama(ui: &mut Ui, skyline_deg: &[f64], discs: &[Disc; 2], heading_deg: Option<f64>) {
    let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), PANORAMA_HEIGHT), Sense::hover());
    let painter = ui.painter_at(rect);
    painter.rect_filled(rect, 0.0, theme::WELL);
    let place = |azimuth_deg: f64, elevation_deg: f64| {
        let height = (elevation_deg / LINEAR_DEG).asinh() / (90.0 / LINEAR_DEG).asinh();
        rect.lerp_inside(vec2((azimuth_deg / 360.0) as f32, (0.5 - 0.46 * height) as f32))
    };
    let around = skyline_deg.iter().chain(skyline_deg.first()).enumerate();
    let ridge: Vec<Pos2> =
        around.map(|(step, deg)| place(360.0 * step as f64 / skyline_deg.len() as f64, *deg)).collect();
    painter.add(ground(&ridge, rect));
    painter.line(ridge, Stroke::new(1.0, theme::MUTED));
    painter.hline(rect.x_range(), rect.center().y, Stroke::new(1.0, Color32::from_white_alpha(14)));
    for (quarter, point) in ["N", "E", "S", "W"].into_iter().enumerate() {
        let at = pos2(place(90.0 * quarter as f64, 0.0).x, rect.bottom());
        painter.vline(at.x, rect.y_range(), Stroke::new(1.0, Color32::from_white_alpha(14)));
        painter.text(
            at + vec2(4.0, -2.0),
            Align2::LEFT_BOTTOM,
            point,
            FontId::proportional(10.0),
            theme::TEXT,
        );
    }
    if let Some(x) = heading_deg.map(|heading_deg| place(heading_deg.rem_euclid(360.0), 0.0).x) {
        let corners = vec![pos2(x - 4.0, rect.top()), pos2(x + 4.0, rect.top()), pos2(x, rect.top() + 6.0)];
        painter.add(egui::Shape::convex_polygon(corners, theme::TEXT, Stroke::NONE));
    }
    for disc in discs {
        let at = place(disc.azimuth_deg, disc.elevation_deg);
        painter.circle_filled(at, 8.0, disc.colour.gamma_multiply(0.18 * disc.visible as f32));
        painter.circle(
            at,
            3.5,
            disc.colour.gamma_multiply(disc.visible as f32),
            Stroke::new(1.0, disc.colour),
        );
    }
}

fn ground(ridge: &[Pos2], rect: Rect) -> egui::Mesh {
    let mut mesh = egui::Mesh::default();
    for (step, crest) in (0..).zip(ridge) {
        mesh.colored_vertex(*crest, GROUND);
        mesh.colored_vertex(pos2(crest.x, rect.bottom()), theme::RAISED);
        if step > 0 {
            mesh.add_triangle(2 * step - 2, 2 * step - 1, 2 * step);
            mesh.add_triangle(2 * step - 1, 2 * step, 2 * step + 1);
        }
    }
    mesh
}
