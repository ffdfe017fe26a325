//! Lines over the scene for what cannot be seen in it. Nothing hides them, as a collider lies inside its mesh.

use bevy::prelude::*;
use bevy_egui::egui::{self, Align2, Color32, FontId, Pos2, Ui, pos2};
use glam::DVec3;
use perilune_sim::{physics::Outlines, sensors::fields_m};

use crate::{ViewPoint, window::hud::theme};

const NAMES: [&str; 4] = ["Colliders", "Joints", "Contact forces", "Sensor fields"];
/// The length of a joint's axis, and of the greatest force.
const AXIS_PX: f64 = 28.0;
const FORCE_PX: f64 = 90.0;

/// Which are on, in the order of their names.
#[derive(Resource, Default)]
pub(super) struct Overlays([bool; 4]);

pub(super) fn choose(world: &mut World, ui: &mut Ui) {
    let mut overlays = world.resource_mut::<Overlays>();
    ui.horizontal_wrapped(|ui| {
        overlays.0.iter_mut().zip(NAMES).for_each(|(is_on, name)| _ = ui.checkbox(is_on, name))
    });
}

pub(super) fn paint(world: &mut World, ctx: &egui::Context) {
    let chosen @ [colliders, joints, forces, fields] = world.resource::<Overlays>().0;
    let Some(view) = world.get_resource::<ViewPoint>().copied().filter(|_| chosen.contains(&true)) else {
        return;
    };
    let (painter, outlines) =
        (ctx.layer_painter(egui::LayerId::background()), Outlines::of(world, colliders));
    let place = |point_m| {
        view.project(point_m).map(|pixel| pos2(pixel.x as f32, pixel.y as f32) / ctx.pixels_per_point())
    };
    let line = |[from_m, to_m]: [DVec3; 2], width: f32, colour: Color32| -> Option<Pos2> {
        let ends = [place(from_m)?, place(to_m)?];
        painter.line_segment(ends, (width, colour));
        Some(ends[1])
    };
    let pixel_m = |point_m: DVec3| view.lens.pixel_m(point_m.distance(view.in_site.translation));
    outlines.edges_m.into_iter().for_each(|edge_m| _ = line(edge_m, 1.0, theme::GOOD));
    for joint in outlines.joints.iter().filter(|_| joints) {
        let half_m = joint.rotation * DVec3::X * AXIS_PX / 2.0 * pixel_m(joint.translation);
        line([joint.translation - half_m, joint.translation + half_m], 2.0, theme::SUN);
        place(joint.translation).map(|centre| painter.circle_filled(centre, 3.0, theme::SUN));
    }
    let greatest_n = outlines.forces_n.iter().map(|(_, force_n)| force_n.length()).fold(0.0, f64::max);
    for &(centre_m, force_n) in outlines.forces_n.iter().filter(|_| forces) {
        if let Some(tip) =
            line([centre_m, centre_m + force_n / greatest_n * FORCE_PX * pixel_m(centre_m)], 2.0, theme::BAD)
        {
            painter.text(
                tip,
                Align2::CENTER_BOTTOM,
                format!("{:.1} N", force_n.length()),
                FontId::monospace(11.0),
                theme::TEXT,
            );
        }
    }
    if fields {
        fields_m(world).into_iter().for_each(|edge_m| _ = line(edge_m, 1.0, theme::EARTH));
    }
}
