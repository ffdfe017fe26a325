//! Antennas, and when they have a line of sight to the Earth, a ground station or another prim.
//!
//! Each target is sampled at nodes, as a panel is. Between two nodes, every change is isolated by the
//! bounds in `margin` and then found by bisection.

mod antenna;
mod authoring;
mod contact;
mod limb;
mod margin;
mod sight;
mod station;

use bevy::prelude::*;
use perilune_core::{
    Adopt, AdoptSet, AppExt, Clock, Extremes, Instant, PrimIndex, PrimPoses, PrimRef, RuntimeFaults, Signals,
    SimAppExt, Tick, TickSet, Visit, VisitSet, refresh_signals, refuse, visit_change,
};
use perilune_frames::{BodyId, Code, Diagnostic};
use serde_json::{Value, json};

pub use self::{
    antenna::Antenna,
    contact::{ContactTally, ContactWindow},
};
use self::{contact::Link, sight::Scenery};

fn look(
    mut antennas: Query<(&PrimRef, &mut Antenna)>,
    (instant, clock, scenery): (Res<Instant>, Res<Clock>, Scenery),
    (mut signals, mut extremes, mut faults): (ResMut<Signals>, ResMut<Extremes>, ResMut<RuntimeFaults>),
) {
    for (prim, mut antenna) in &mut antennas {
        if antenna.links.iter().any(Link::is_to_station)
            && let Err(error) = instant.sky.try_body(BodyId::EARTH)
        {
            faults.raise(&clock, &prim.path, format!("its ground stations cannot be placed: {error}"));
            continue;
        }
        let on_node =
            (!instant.is_trial() && std::mem::take(&mut antenna.wants_node)) || instant.is_node(antenna.grid);
        for link in &mut antenna.links {
            link.visit(&instant, clock.world.ticks(), &scenery, on_node);
        }
        antenna.span_s.1 = instant.elapsed_s;
        let contact_range = antenna.contact_range();
        if on_node {
            antenna.at_node = Some((instant.elapsed_s, contact_range));
        }
        extremes.set_exact(antenna.signals[0], contact_range);
        let values = [f64::from(antenna.in_contact()), antenna.range_m(), antenna.light_time_s()];
        for (signal, value) in antenna.signals.into_iter().zip(values) {
            signals.set(signal, value);
        }
    }
}

/// Asks for a node at each antenna that has moved, or whose target has.
fn note_movement(
    mut antennas: Query<&mut Antenna>,
    clock: Res<Clock>,
    poses: PrimPoses,
    mut commands: Commands,
) {
    let mut any = false;
    for mut antenna in &mut antennas {
        let moved = antenna.links.iter().any(|link| link.has_moved(&poses, clock.world.ticks()));
        antenna.wants_node |= moved;
        any |= antenna.wants_node;
    }
    if any {
        commands.queue(visit_change);
    }
}

fn find_targets_again(mut antennas: Query<&mut Antenna>, index: Res<PrimIndex>, poses: PrimPoses) {
    for mut antenna in &mut antennas {
        antenna.links.iter_mut().for_each(|link| link.find_again(&index, &poses));
    }
}

fn query(world: &mut World, (path,): (String,), wants_windows: bool) -> Result<Value, Diagnostic> {
    let entity = world.resource::<PrimIndex>().require(&path)?;
    refresh_signals(world);
    let not_an_antenna =
        || Diagnostic::new(Code::WrongKind, format!("{path} is not an antenna; give it perilune:antenna"));
    let antenna = world.get::<Antenna>(entity).ok_or_else(not_an_antenna)?;
    let window = |window: ContactWindow| json!({ "from_s": window.from_s, "to_s": window.to_s, "from": window.from.to_string(), "to": window.to.to_string() });
    let windows = if wants_windows { antenna.windows() } else { Vec::new() };
    Ok(json!({
        "contact": antenna.in_contact(),
        "target": antenna.target(),
        "range_m": antenna.range_m(),
        "light_time_s": antenna.light_time_s(),
        "windows": windows.into_iter().map(window).collect::<Vec<_>>(),
    }))
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(authoring::ATTRIBUTES)
        .declare_relationships(&[authoring::TARGETS])
        .add_results::<Antenna>()
        .add_function_with_history("antenna", "windows", query)
        .add_systems(
            Adopt,
            (authoring::adopt_antennas.pipe(refuse), find_targets_again).in_set(AdoptSet::Links),
        )
        .add_systems(Tick, note_movement.in_set(TickSet::Plan))
        .add_systems(Visit, look.in_set(VisitSet::Sky));
}
