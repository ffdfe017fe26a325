//! Solar panels, loads and batteries.
//!
//! Energy is integrated over celestial time between *nodes*: the points of a grid counted from the
//! run's start, and the moments at which something moves, is switched, comes or goes. A visit between
//! two nodes integrates from the last one and keeps nothing, so rows, scripts and the rate change
//! no result.

mod authoring;
mod battery;
mod cell;
mod load;
mod motor;
mod panel;
mod planning;
mod results;
mod sunlight;

use bevy::prelude::*;
use perilune_core::{
    Adopt, AdoptSet, AppExt, Clock, PrimPoses, PrimRef, SignalId, SimAppExt, SitePose, Tick, TickSet, Visit,
    VisitSet, Warnings, refuse, visit_change,
};
use perilune_frames::Code;
use perilune_physics::PlaceColliders;

pub use self::{
    battery::{Battery, BatteryEvent},
    cell::BatteryEventKind,
    load::{Load, SetLoad},
    panel::Panel,
};
#[doc(hidden)]
pub use self::{
    motor::Supplies,
    planning::{PowerSystem, power_system},
};

pub(crate) const JOULES_PER_WH: f64 = 3600.0;
/// Settling onto the ground moves a vehicle less than this.
const NOTABLE_TRAVEL_M: f64 = 0.25;

/// The battery that a panel feeds, or that a load or motors draw on.
#[derive(Component)]
#[relationship(relationship_target = Circuit, allow_self_referential)]
struct WiredTo(Entity);

/// A battery's panels, loads and motors.
#[derive(Component, Default)]
#[relationship_target(relationship = WiredTo)]
struct Circuit(Vec<Entity>);

/// How far a panel, load or battery has moved at rates other than 1.
#[derive(Component, Default)]
struct OffRateTravel {
    distance_m: f64,
}

/// One warning serves for all the parts of all the vehicles.
#[derive(Resource, Default)]
struct WarnedOfRate(bool);

/// The components of a load that a thermostat sets, with its columns of power and energy.
pub(crate) fn heater(signals: [SignalId; 2], elapsed_s: f64) -> impl Bundle {
    let demand = load::Demand::Regulated { power_w: 0.0 };
    (Load::new(demand, true, false, signals, elapsed_s), OffRateTravel::default())
}

fn warn_of_mixed_clocks(
    mut parts: Query<(Entity, &PrimRef, &SitePose, &mut OffRateTravel), Changed<SitePose>>,
    (clock, poses): (Res<Clock>, PrimPoses),
    (mut warned, mut warnings): (ResMut<WarnedOfRate>, ResMut<Warnings>),
) {
    let rate = clock.celestial.rate();
    if rate == 1.0 || warned.0 {
        return;
    }
    for (_, prim, pose, mut travel) in parts.iter_mut().filter(|(entity, ..)| !poses.is_aboard(*entity)) {
        travel.distance_m += pose.before.translation.distance(pose.now.pose.translation);
        if travel.distance_m > NOTABLE_TRAVEL_M {
            let problem = format!(
                "it is powered and moves while the clock rate is {rate}, so its energy per metre is not physical; \
                 drive at rate 1 and wait at any rate"
            );
            warnings.add(prim.diagnostic(Code::Doubtful, problem));
            warned.0 = true;
            return;
        }
    }
}

/// Makes the present a node if a tick or a command has changed what is being integrated.
fn visit_changes(world: &mut World) {
    let panels = world.run_system_cached(panel::note_movement);
    let loads = world.run_system_cached(load::note_changes);
    let motors = world.run_system_cached(motor::note_changes);
    if panels.is_ok_and(|moved| moved) || loads.is_ok_and(|changed| changed) || motors.is_ok_and(|due| due) {
        visit_change(world);
    }
}

pub(crate) fn plugin(app: &mut App) {
    let adopt = (
        authoring::adopt_batteries.pipe(refuse),
        authoring::adopt_panels_and_loads.pipe(refuse),
        authoring::wire.pipe(refuse),
    );
    let powered = any_with_component::<OffRateTravel>;
    app.declare_attributes(authoring::ATTRIBUTES)
        .declare_relationships(&[authoring::WIRE])
        .init_scene_resource::<WarnedOfRate>()
        .add_command::<SetLoad>()
        .add_results::<Panel>()
        .add_results::<Load>()
        .add_results::<Battery>()
        .add_function_with_history("battery", "events", battery::query)
        .add_systems(Adopt, adopt.chain().in_set(AdoptSet::Power))
        .add_systems(
            Tick,
            (
                (visit_changes, motor::switch).chain().in_set(TickSet::Plan).after(PlaceColliders),
                warn_of_mixed_clocks.in_set(TickSet::Instruments),
            )
                .run_if(powered),
        )
        .add_systems(
            Visit,
            (panel::integrate, load::integrate, battery::integrate).chain().in_set(VisitSet::Panels),
        )
        .add_systems(Visit, load::switch.in_set(VisitSet::ModelInputs));
}
