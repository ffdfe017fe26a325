//! Dragging, clicking and scrolling on the scene.

use bevy::prelude::*;
use bevy_egui::egui::{self, Event, MouseWheelUnit, PointerButton, Pos2};
use glam::DVec2;
use perilune_sim::{
    Mission,
    camera::{self, CameraInputSettings, Look, RigKind, ZoomBy},
};

use crate::window::{editor, send};

/// A press that strays further than this is a drag, and not a click.
const CLICK_POINTS: f32 = 4.0;
/// What a touchpad scrolls for one notch of a wheel.
const POINTS_PER_NOTCH: f32 = 40.0;
const MOST_NOTCHES: f64 = 60.0;
const SHIFT_NOTCHES: f32 = 4.0;

#[derive(Clone, Copy, Default)]
enum Grip {
    #[default]
    None,
    Pressed(Pos2),
    Looking(Pos2),
    Gizmo,
}

#[derive(Resource, Default)]
pub(super) struct Gesture {
    grip: Grip,
    /// This frame's, in points.
    dragged: egui::Vec2,
    notches: f32,
}

fn is_on_scene(ctx: &egui::Context, at: Pos2) -> bool {
    ctx.layer_id_at(at).is_none_or(|layer| layer.order == egui::Order::Background)
}

pub(super) fn hear(world: &mut World, ctx: &egui::Context, event: &Event) {
    let pixel = |at: Pos2| DVec2::new(at.x.into(), at.y.into()) * f64::from(ctx.pixels_per_point());
    let snaps = ctx.input(|input| input.modifiers.command);
    let grip = match (event, world.resource::<Gesture>().grip) {
        (&Event::PointerButton { pos, button, pressed: true, .. }, Grip::None) if is_on_scene(ctx, pos) => {
            let grabs =
                button == PointerButton::Primary && editor::grab(world, pixel(pos), ctx.pixels_per_point());
            if grabs { Grip::Gizmo } else { Grip::Pressed(pos) }
        }
        (&Event::PointerMoved(to), Grip::Gizmo) => return editor::drag(world, pixel(to), snaps),
        (&Event::PointerMoved(to), Grip::Pressed(from)) if from.distance(to) <= CLICK_POINTS => return,
        (&Event::PointerMoved(to), Grip::Pressed(from) | Grip::Looking(from)) => {
            world.resource_mut::<Gesture>().dragged += to - from;
            Grip::Looking(to)
        }
        (&Event::PointerButton { pos, button, pressed: false, modifiers }, grip) => {
            match (grip, button) {
                (Grip::Gizmo, _) => editor::release(world, pixel(pos), modifiers.command),
                (Grip::Pressed(_), PointerButton::Primary) => editor::click(world, pixel(pos)),
                _ => {}
            }
            Grip::None
        }
        (&Event::MouseWheel { unit, delta, modifiers, .. }, _) => {
            if ctx.pointer_latest_pos().is_none_or(|at| is_on_scene(ctx, at)) {
                let notches =
                    if unit == MouseWheelUnit::Point { delta.y / POINTS_PER_NOTCH } else { delta.y };
                world.resource_mut::<Gesture>().notches +=
                    notches * if modifiers.shift { SHIFT_NOTCHES } else { 1.0 };
            }
            return;
        }
        _ => return,
    };
    world.resource_mut::<Gesture>().grip = grip;
}

/// Sends the frame's drag and scroll, each as one command.
pub(super) fn flush(world: &mut World) {
    let gesture = world.resource_mut::<Gesture>().into_inner();
    let (dragged, notches) = (std::mem::take(&mut gesture.dragged), std::mem::take(&mut gesture.notches));
    if dragged != egui::Vec2::ZERO {
        let turn_deg = DVec2::new(dragged.x.into(), dragged.y.into()) * degrees_per_point(world);
        send(world, Look { yaw_deg: turn_deg.x, pitch_deg: turn_deg.y });
    }
    if notches != 0.0 {
        zoom(world, notches.into());
    }
}

/// Positive notches go nearer.
pub(super) fn zoom(world: &mut World, notches: f64) {
    let step = world.resource::<CameraInputSettings>().zoom_step;
    let factor = step.powf(-notches.clamp(-MOST_NOTCHES, MOST_NOTCHES)).clamp(1e-6, 1e6);
    send(world, ZoomBy { factor });
}

/// On the ground the view turns with the pointer. In orbit the globe does, more slowly when it is near.
fn degrees_per_point(world: &World) -> DVec2 {
    let (settings, view) = (world.resource::<CameraInputSettings>(), camera::view(world));
    let scale = if view.rig == RigKind::Orbit {
        let radius_m =
            (view.radius_m - view.clearance_m).max(world.resource::<Mission>().terrain.radius_m() / 1e3);
        DVec2::new(-1.0, 1.0) * (view.clearance_m / radius_m / 2.0).min(1.5)
    } else {
        DVec2::new(1.0, -1.0) * (settings.field_of_view_deg / 45.0).min(1.0)
    };
    scale * DVec2::new(1.0, if settings.invert_look { -1.0 } else { 1.0 }) * settings.look_deg_per_pixel
}
