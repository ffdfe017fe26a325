//! The card of the vehicle or avatar that the keys steer.

use bevy::prelude::*;
use bevy_egui::egui::Ui;
use glam::DVec3;
use perilune_core::{Assemblies, query_named};
use perilune_sim::{Mission, PrimIndex, SitePose, physics::SiteSoil};

use super::{LEFT_WIDTH, widgets};
use crate::window::input::piloting;

pub(super) fn show(world: &mut World, ui: &mut Ui) {
    let Some(path) = piloting::piloted(world) else { return };
    let Some(prim) = world.resource::<PrimIndex>().get(&path) else { return };
    let Some(motion) = world.get::<SitePose>(prim).map(|pose| pose.now) else { return };
    let vertical = world.resource::<Mission>().site.map_or(DVec3::Y, |site| {
        site.pose.rotation.conjugate() * site.pose.transform_point(motion.pose.translation)
    });
    let up = world.resource::<Assemblies>().0.get(&prim).map_or(DVec3::Y, |assembly| assembly.up);
    let is_on_soil = world.resource::<SiteSoil>().0.is_some();
    let state = is_on_soil.then(|| query_named(world, "vehicle", vec![path.clone().into()]).ok()).flatten();
    widgets::card(ui, LEFT_WIDTH, |ui| {
        widgets::title(ui, "Vehicle", path.splitn(3, '/').last().unwrap_or(&path));
        widgets::row(ui, "Speed", format!("{:.2} m/s", motion.velocity.length()));
        widgets::row(
            ui,
            "Tilt",
            format!("{:.1}°", vertical.angle_between(motion.pose.rotation * up).to_degrees()),
        );
        if let Some(state) = &state {
            let slip = widgets::percent(state["slip"].as_f64().unwrap_or(0.0));
            widgets::row(ui, "Slip", if state["stuck"] == true { format!("{slip}, stuck") } else { slip });
        }
        if widgets::buttons(ui, [("Follow; arrow keys steer", false)]).is_some() {
            piloting::take_next(world);
        }
    });
}
