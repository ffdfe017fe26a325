//! A vehicle's power system, as the route planner models it.

use bevy::prelude::*;
use glam::{DQuat, DVec3};
use perilune_core::{PrimRef, SitePose};
use perilune_frames::{Code, Diagnostic};
use perilune_planner::{self as planner, Rover};

use super::{Battery, Circuit, JOULES_PER_WH, Load, Panel, WiredTo, sunlight::Facing};

/// What [`power_system`] found.
pub struct PowerSystem {
    /// The vehicle's panels, battery and loads. It has no mast and no wheels yet.
    pub rover: Rover,
    /// The prim of that battery.
    pub battery: Option<Entity>,
    /// The prims whose energy counts: all that are wired to it or, with no battery, all of the vehicle's.
    pub parts: Vec<Entity>,
    /// What the model leaves out.
    pub warnings: Vec<Diagnostic>,
}

/// Reads the power system among a vehicle's prims. `footprint` turns its own axes, in which it drives along -Z
/// with +Y up, into the site's. Of several batteries, it takes the one that its motors draw on, or else the first.
pub fn power_system(world: &World, prims: &[Entity], motors: &[Entity], footprint: DQuat) -> PowerSystem {
    let batteries: Vec<Entity> =
        prims.iter().copied().filter(|prim| world.get::<Battery>(*prim).is_some()).collect();
    let battery = motors
        .iter()
        .find_map(|motors| Some(world.get::<WiredTo>(*motors)?.0))
        .or(batteries.first().copied());
    let parts: Vec<Entity> = match battery {
        Some(battery) => {
            world.get::<Circuit>(battery).map_or_else(Vec::new, |circuit| circuit.iter().collect())
        }
        None => prims.to_vec(),
    };
    let doubt = |prim: Entity, text: &str| Some(world.get::<PrimRef>(prim)?.diagnostic(Code::Doubtful, text));
    let spare =
        "a route is planned for one battery, and this is another; check its charge in a run of the route";
    let mut warnings: Vec<_> = batteries
        .iter()
        .filter(|other| Some(**other) != battery)
        .filter_map(|other| doubt(*other, spare))
        .collect();

    let mut rover =
        Rover { battery: battery.and_then(|battery| world.get(battery)).map(modelled), ..Rover::default() };
    for &part in &parts {
        if let Some((panel, pose)) = world.get::<Panel>(part).zip(world.get::<SitePose>(part)) {
            let (cells, turned) = (panel.cells(), |own: DVec3| {
                (footprint.conjugate() * pose.now.pose.rotation * own).as_vec3()
            });
            let facing = match cells.facing {
                Facing::Fixed { normal } => planner::Facing::Fixed(turned(normal)),
                Facing::AboutAxis { axis } => planner::Facing::AboutAxis(turned(axis)),
                Facing::Sun => planner::Facing::Sun,
            };
            rover
                .panels
                .push(planner::Panel { aperture_m2: (cells.area_m2 * cells.efficiency) as f32, facing });
        }
        if let Some(load) = world.get::<Load>(part).filter(|load| load.is_on()) {
            let following = "its power follows a model, and the search takes it to stay as it is now; only the replay has it change";
            warnings.extend(load.steady_w().is_none().then(|| doubt(part, following)).flatten());
            let total_w = if load.is_for_moving() { &mut rover.moving_w } else { &mut rover.idle_w };
            *total_w += load.steady_w().unwrap_or(load.power_w()) as f32;
        }
    }
    PowerSystem { rover, battery, parts, warnings }
}

fn modelled(battery: &Battery) -> planner::Battery {
    let (rating, wh) = (battery.rating(), |joules: f64| (joules / JOULES_PER_WH) as f32);
    planner::Battery {
        capacity_wh: wh(rating.capacity_j),
        stored_wh: battery.stored_wh() as f32,
        floor_wh: wh(rating.floor_j),
        ceiling_wh: wh(rating.ceiling_j),
        charge_efficiency: rating.charge_efficiency as f32,
        discharge_efficiency: rating.discharge_efficiency as f32,
        most_charge_w: rating.most_charge_w as f32,
        most_discharge_w: rating.most_discharge_w as f32,
    }
}
