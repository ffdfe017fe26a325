//! The cards of what the scene holds: its vehicle, its power and its links.

use std::time::{Duration, Instant};

use bevy::prelude::*;
use bevy_egui::egui::{RichText, Ui};
use glam::DVec3;
use perilune_sim::{
    Mission, PrimIndex, PrimRef, SitePose, glance,
    link::Antenna,
    power::{Battery, Load, Panel, SetLoad},
};

use super::{
    LEFT_WIDTH, RIGHT_WIDTH, theme,
    widgets::{self, leaf},
};
use crate::window::{input::piloting, send};

/// A glance casts shadow rays, and nobody reads figures faster than this.
const GLANCE_EVERY: Duration = Duration::from_millis(100);
const LOW_CHARGE: f64 = 0.2;
/// The most prims of one kind that get a line.
const MOST_LINES: usize = 8;

#[derive(Resource, Default)]
pub(super) struct LastGlance(Option<Instant>);

/// Something of each prim that has a `C`, in the order of their paths.
fn read<C: Component, T>(world: &mut World, figure: impl Fn(&C) -> T) -> Vec<(String, T)> {
    let mut prims = world.query::<(&PrimRef, &C)>();
    let mut found: Vec<_> =
        prims.iter(world).map(|(prim, part)| (prim.path.to_string(), figure(part))).collect();
    found.sort_by(|a, b| a.0.cmp(&b.0));
    found
}

pub(super) fn show_vehicle(world: &mut World, ui: &mut Ui) {
    let Some(path) = piloting::piloted(world) else { return };
    let pose = world.resource::<PrimIndex>().get(&path).and_then(|entity| world.get::<SitePose>(entity));
    let Some(motion) = pose.map(|pose| pose.now) else { return };
    let up = world.resource::<Mission>().site.map_or(DVec3::Y, |site| {
        site.pose.rotation.conjugate() * site.pose.transform_point(motion.pose.translation)
    });
    widgets::card(ui, LEFT_WIDTH, |ui| {
        widgets::title(ui, "Vehicle", path.splitn(3, '/').last().unwrap_or(&path));
        widgets::row(ui, "Speed", format!("{:.2} m/s", motion.velocity.length()));
        widgets::row(
            ui,
            "Tilt",
            format!("{:.1}°", up.angle_between(motion.pose.rotation * DVec3::Y).to_degrees()),
        );
        if widgets::buttons(ui, [("Follow; arrow keys steer", false)]).is_some() {
            piloting::take_next(world);
        }
    });
}

pub(super) fn show_power_and_link(world: &mut World, ui: &mut Ui) {
    let mut parts = world.query_filtered::<(), Or<(With<Battery>, With<Panel>, With<Load>, With<Antenna>)>>();
    if parts.iter(world).next().is_none() {
        return;
    }
    if world.resource::<LastGlance>().0.is_none_or(|last| last.elapsed() > GLANCE_EVERY) {
        glance(world);
        world.insert_resource(LastGlance(Some(Instant::now())));
    }
    power(world, ui);
    link(world, ui);
}

fn power(world: &mut World, ui: &mut Ui) {
    let batteries = read(world, |battery: &Battery| (battery.charge(), battery.stored_wh(), battery.net_w()));
    let (panels, loads) =
        (read(world, Panel::power_w), read(world, |load: &Load| (load.is_on(), load.power_w())));
    if batteries.is_empty() && panels.is_empty() && loads.is_empty() {
        return;
    }
    widgets::card(ui, RIGHT_WIDTH, |ui| {
        let made_w = panels.iter().fold(0.0, |sum, (_, power_w)| sum + power_w);
        let used_w = loads.iter().fold(0.0, |sum, (_, (_, power_w))| sum + power_w);
        widgets::title(ui, "Power", &format!("{made_w:.0} W in, {used_w:.0} W out"));
        for (path, (charge, stored_wh, net_w)) in batteries.into_iter().take(MOST_LINES) {
            let figures =
                format!("{net_w:+.0} W  {} Wh  {}", widgets::grouped(stored_wh), widgets::percent(charge));
            widgets::row(ui, leaf(&path), figures);
            widgets::gauge(ui, charge, if charge < LOW_CHARGE { theme::BAD } else { theme::GOOD });
        }
        for (path, power_w) in panels.into_iter().take(MOST_LINES) {
            let colour = if power_w > 0.0 { theme::SUN } else { theme::MUTED };
            widgets::row(ui, leaf(&path), RichText::new(format!("{power_w:.1} W")).color(colour));
        }
        for (path, (mut on, power_w)) in loads.into_iter().take(MOST_LINES) {
            let switch = |ui: &mut Ui| {
                if ui.checkbox(&mut on, RichText::new(leaf(&path)).weak()).changed() {
                    send(world, SetLoad { path: path.clone(), on: Some(on), power_w: None });
                }
            };
            widgets::split(ui, switch, |ui| ui.monospace(format!("{power_w:.1} W")));
        }
    });
}

fn link(world: &mut World, ui: &mut Ui) {
    let antennas = read(world, |antenna: &Antenna| {
        (antenna.in_contact(), antenna.target().to_owned(), antenna.range_m(), antenna.light_time_s())
    });
    if antennas.is_empty() {
        return;
    }
    widgets::card(ui, RIGHT_WIDTH, |ui| {
        widgets::title(ui, "Link", "");
        for (path, (in_contact, target, range_m, light_time_s)) in antennas.into_iter().take(MOST_LINES) {
            let (state, colour) =
                if in_contact { ("in contact", theme::GOOD) } else { ("no contact", theme::BAD) };
            widgets::split(ui, |ui| _ = ui.weak(leaf(&path)), |ui| widgets::badge(ui, state, colour));
            let figures = format!("{}  {light_time_s:.2} s", widgets::length(range_m));
            widgets::row(ui, &format!("to {}", leaf(&target)), figures);
        }
    });
}
