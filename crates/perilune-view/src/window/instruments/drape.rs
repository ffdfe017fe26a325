//! Slope, light or temperature, worked out on a thread and draped on the ground that the camera looks at.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError, Weak},
    thread,
    time::Duration,
};

use bevy::prelude::*;
use bevy_egui::egui::{Color32, Mesh, Sense, Ui, vec2};
use glam::DVec3;
use perilune_frames::{Geodetic, LatLon, Pose};
use perilune_render::Drape;
use perilune_sim::{Clock, Mission, physics::ray_on_ground};
use perilune_sky::Epoch;
use perilune_survey::{GroundTemperature, HIGHLAND_ALBEDO, Lookout};

use crate::{ViewPoint, streaming::Draped, window::hud::widgets};

/// Light is the mean over a lunar day, at this many epochs, from this height.
const LIGHT_SAMPLES: u32 = 60;
const LIGHT_MAST_M: f64 = 2.0;
const LUNAR_DAY_S: f64 = 29.530_589 * 86_400.0;
/// Temperatures are worked out again once the clock has moved this far.
const KEPT_S: f64 = 3600.0;
const SIDE_RANGE_M: [f64; 2] = [20.0, 400e3];

#[derive(Clone, Copy, PartialEq)]
enum Quantity {
    Slope,
    Light,
    Temperature,
}

impl Quantity {
    /// Its title, the ends of its scale, and its cells to a side, which are fewer where each costs more.
    fn traits(self) -> (&'static str, [&'static str; 2], usize) {
        match self {
            Self::Slope => ("Slope", ["0°", "30°"], Drape::MOST_CELLS),
            Self::Light => ("Sunlight over 29.5 days", ["0%", "100%"], 32),
            Self::Temperature => ("Ground temperature", ["40 K", "390 K"], 24),
        }
    }
}

/// What the window and the thread share. The thread ends when the window lets go of it.
struct Shared {
    drape: Drape,
    now: Epoch,
    done: usize,
}

#[derive(Resource, Default)]
pub(super) struct Study(Option<(Quantity, Arc<Mutex<Shared>>)>);

fn lock(shared: &Mutex<Shared>) -> MutexGuard<'_, Shared> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn choose(world: &mut World, ui: &mut Ui) {
    let (all, chosen) = (
        [Quantity::Slope, Quantity::Light, Quantity::Temperature],
        world.resource::<Study>().0.as_ref().map(|it| it.0),
    );
    let labels = [
        ("None", chosen.is_none()),
        ("Slope", chosen == Some(all[0])),
        ("Light", chosen == Some(all[1])),
        ("Temperature", chosen == Some(all[2])),
    ];
    if let Some(index) = widgets::buttons(ui, labels) {
        world.insert_resource(Study(
            index.checked_sub(1).and_then(|index| Some((all[index], begin(world, all[index])?))),
        ));
    }
    ui.weak(if world.resource::<Mission>().site.is_some() {
        "It covers what the camera looks at when you choose."
    } else {
        "The scene has no site."
    });
}

fn begin(world: &World, quantity: Quantity) -> Option<Arc<Mutex<Shared>>> {
    let (mission, eye) = (world.resource::<Mission>().clone(), world.get_resource::<ViewPoint>()?.in_site);
    let (ahead, clearance_m) = (eye.rotation * DVec3::NEG_Z, mission.clearance_m(eye.translation)?);
    let distance_m =
        ray_on_ground(&mission, eye.translation, ahead, 20.0 * clearance_m).map(|hit| hit.distance_m);
    let centre =
        Geodetic { height_m: 0.0, ..mission.geodetic(eye.translation + ahead * distance_m.unwrap_or(0.0))? };
    let side_m = (2.0 * distance_m.unwrap_or(20.0 * clearance_m)).clamp(SIDE_RANGE_M[0], SIDE_RANGE_M[1]);
    let pose = centre.site_pose(mission.terrain.radius_m() + mission.terrain.height(centre.place)?);
    let (drape, now) = (
        Drape { pose, side_m, shares: vec![f32::NAN; quantity.traits().2.pow(2)] },
        world.resource::<Clock>().epoch(),
    );
    let shared = Arc::new(Mutex::new(Shared { drape, now, done: 0 }));
    let weak = Arc::downgrade(&shared);
    thread::spawn(move || work(&weak, &mission, quantity, (pose, side_m), now));
    Some(shared)
}

/// Fills in the cells, and keeps temperatures up with the clock.
fn work(
    shared: &Weak<Mutex<Shared>>,
    mission: &Mission,
    quantity: Quantity,
    (pose, side_m): (Pose, f64),
    mut epoch: Epoch,
) -> Option<()> {
    let (terrain, cells, body) = (&mission.terrain, quantity.traits().2, mission.site?.body);
    let (step_m, mut grounds) = (side_m / cells as f64, Vec::from_iter((0..cells * cells).map(|_| None)));
    let epochs = (0..LIGHT_SAMPLES)
        .map(|count| epoch.plus_s(LUNAR_DAY_S * f64::from(count) / f64::from(LIGHT_SAMPLES)));
    let skies: Vec<_> = epochs.filter_map(|epoch| mission.ephemeris.sample(epoch).ok()).collect();
    loop {
        for (cell, ground) in grounds.iter_mut().enumerate() {
            let along = |index: usize| (index as f64 + 0.5) * step_m - side_m / 2.0;
            let up = |offset_m: DVec3| {
                pose.transform_point(DVec3::new(along(cell % cells), 0.0, along(cell / cells)) + offset_m)
                    .normalize()
            };
            let mut share = || match quantity {
                Quantity::Slope => {
                    let rise_m = |axis: DVec3| {
                        Some(
                            terrain.height_filtered(up(axis * step_m), step_m)?
                                - terrain.height_filtered(up(-axis * step_m), step_m)?,
                        )
                    };
                    Some(
                        (rise_m(DVec3::X)?.hypot(rise_m(DVec3::Z)?) / (2.0 * step_m)).atan().to_degrees()
                            / 30.0,
                    )
                }
                Quantity::Light => {
                    let eye_m = up(DVec3::ZERO)
                        * (terrain.radius_m() + terrain.height_along(up(DVec3::ZERO))? + LIGHT_MAST_M);
                    let lookout = Lookout::new(terrain.clone(), body, eye_m);
                    Some(
                        skies.iter().filter_map(|sky| Some(lookout.sunlight(sky)?.1)).sum::<f64>()
                            / skies.len() as f64,
                    )
                }
                Quantity::Temperature => {
                    let spin_up = || {
                        GroundTemperature::new(
                            terrain.clone(),
                            &mission.ephemeris,
                            LatLon::from_direction(up(DVec3::ZERO)),
                            HIGHLAND_ALBEDO,
                            epoch,
                        )
                        .ok()
                    };
                    *ground = ground.take().or_else(spin_up);
                    Some((ground.as_mut()?.at(epoch).ok()?.ground_k - 40.0) / 350.0)
                }
            };
            let (share, shared) = (share().map_or(f32::NAN, |share| share as f32), shared.upgrade()?);
            let mut shared = lock(&shared);
            (shared.drape.shares[cell], shared.done) = (share, cell + 1);
        }
        let drawn = Some(epoch).filter(|_| quantity == Quantity::Temperature)?;
        while epoch.since_s(drawn).abs() < KEPT_S {
            thread::sleep(Duration::from_millis(200));
            epoch = lock(&*shared.upgrade()?).now;
        }
    }
}

pub(super) fn update(world: &mut World) {
    let drape = world.resource::<Study>().0.as_ref().map(|(_, shared)| {
        let mut shared = lock(shared);
        shared.now = world.resource::<Clock>().epoch();
        Arc::new(shared.drape.clone())
    });
    world.insert_resource(Draped(drape));
}

pub(super) fn show_card(world: &mut World, ui: &mut Ui, width: f32) {
    let Some((quantity, shared)) = &world.resource::<Study>().0 else { return };
    let ((title, [least, most], cells), shared) = (quantity.traits(), lock(shared));
    widgets::card(ui, width, |ui| {
        ui.weak(title);
        let (bar, mut mesh) =
            (ui.allocate_exact_size(vec2(ui.available_width(), 8.0), Sense::hover()).0, Mesh::default());
        for (stop, [red, green, blue]) in (0..).zip(Drape::SCALE) {
            [0.0, 1.0].into_iter().for_each(|down| {
                mesh.colored_vertex(
                    bar.lerp_inside(vec2(0.5 * stop as f32, down)),
                    Color32::from_rgb(red, green, blue),
                )
            });
        }
        (0..4).for_each(|first| mesh.add_triangle(first, first + 1, first + 2));
        ui.painter().add(mesh);
        widgets::split(ui, |ui| _ = ui.label(least), |ui| ui.label(most));
        widgets::row(ui, "Cells of", widgets::length(shared.drape.side_m / cells as f64));
        if shared.done < cells * cells {
            widgets::row(ui, "Worked out", widgets::percent(shared.done as f64 / (cells * cells) as f64));
        }
    });
}
