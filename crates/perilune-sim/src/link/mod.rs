//! Antennas, and when they have a line of sight to the Earth, a ground station or another prim.
//!
//! Each target is sampled at nodes, as a panel is, and a change between two is found by bisection.

mod authoring;
mod contact;
mod sight;
mod station;

use bevy::prelude::*;
use perilune_sky::SPEED_OF_LIGHT_MPS;
use serde_json::{Value, json};

pub use self::contact::{ContactTally, ContactWindow};
use self::{contact::Link, sight::Scenery};
use crate::{
    Adopt, Clock, GridId, Instant, PrimIndex, SignalId, Signals, SimAppExt, SimError, Tick, TickSet, Visit,
    VisitSet, glance, refuse,
    spacecraft::{self, Whereabouts},
};

/// A prim with `perilune:antenna`. It is as of the last [`Instant`] visited.
#[derive(Component)]
pub struct Antenna {
    /// One for each target, and never none.
    links: Vec<Link>,
    grid: GridId,
    signals: [SignalId; 3],
    /// The celestial seconds run at which it began, and at the last instant.
    span_s: (f64, f64),
    wants_node: bool,
}

impl Antenna {
    const QUANTITIES: [&str; 3] = ["contact", "range_m", "light_time_s"];

    /// Whether any target is in sight.
    pub fn in_contact(&self) -> bool {
        self.links.iter().any(|link| link.sight().clear)
    }

    /// The nearest target in sight or, with none in sight, the nearest: `Earth`, or a prim's path.
    pub fn target(&self) -> &str {
        self.best().map_or("", |link| &link.name)
    }

    /// The distance to that target.
    pub fn range_m(&self) -> f64 {
        self.best().map_or(0.0, |link| link.sight().range_m)
    }

    /// The time that a signal takes over that distance, one way.
    pub fn light_time_s(&self) -> f64 {
        self.range_m() / SPEED_OF_LIGHT_MPS
    }

    /// Each target, and when it was in sight.
    pub fn windows_by_target(&self) -> impl Iterator<Item = (&str, &[ContactWindow])> {
        self.links.iter().map(|link| (link.name.as_str(), link.windows()))
    }

    /// When any target was in sight, in order.
    pub fn windows(&self) -> Vec<ContactWindow> {
        let mut windows: Vec<ContactWindow> = self.links.iter().flat_map(Link::windows).copied().collect();
        windows.sort_by(|a, b| a.from_s.total_cmp(&b.from_s));
        windows.dedup_by(|next, kept| {
            let overlaps = next.from_s < kept.to_s || next.from_s == kept.from_s;
            if overlaps && next.to_s > kept.to_s {
                (kept.to_s, kept.to) = (next.to_s, next.to);
            }
            overlaps
        });
        windows
    }

    /// The share of the run in contact, and the longest blackout.
    pub fn tally(&self) -> ContactTally {
        let ((start_s, end_s), mut contact_s) = (self.span_s, 0.0);
        let (mut lost_s, mut longest_gap_s) = (start_s, 0.0_f64);
        for window in self.windows() {
            contact_s += window.to_s - window.from_s;
            (lost_s, longest_gap_s) = (window.to_s, longest_gap_s.max(window.from_s - lost_s));
        }
        let share =
            if end_s > start_s { contact_s / (end_s - start_s) } else { f64::from(self.in_contact()) };
        ContactTally { share, longest_gap_s: longest_gap_s.max(end_s - lost_s) }
    }

    fn best(&self) -> Option<&Link> {
        self.links.iter().min_by(|a, b| {
            let (a, b) = (a.sight(), b.sight());
            b.clear.cmp(&a.clear).then(a.range_m.total_cmp(&b.range_m))
        })
    }
}

fn look(
    mut antennas: Query<&mut Antenna>,
    (instant, clock, scenery): (Res<Instant>, Res<Clock>, Scenery),
    mut signals: ResMut<Signals>,
) {
    for mut antenna in &mut antennas {
        let on_node = std::mem::take(&mut antenna.wants_node) || instant.is_node(antenna.grid);
        for link in &mut antenna.links {
            link.visit(&instant, clock.world.ticks(), &scenery, on_node);
        }
        antenna.span_s.1 = instant.elapsed_s;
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
    whereabouts: Whereabouts,
    mut commands: Commands,
) {
    let mut any = false;
    for mut antenna in &mut antennas {
        let moved = antenna.links.iter().any(|link| link.has_moved(&whereabouts, clock.world.ticks()));
        antenna.wants_node |= moved;
        any |= antenna.wants_node;
    }
    if any {
        commands.queue(glance);
    }
}

fn find_targets_again(mut antennas: Query<&mut Antenna>, index: Res<PrimIndex>, whereabouts: Whereabouts) {
    for mut antenna in &mut antennas {
        antenna.links.iter_mut().for_each(|link| link.find_again(&index, &whereabouts));
    }
}

fn query(world: &mut World, (path,): (String,)) -> Result<Value, SimError> {
    let entity = world.resource::<PrimIndex>().find(&path)?;
    glance(world);
    let not_an_antenna = || SimError::new(format!("{path} is not an antenna; give it perilune:antenna"));
    let antenna = world.get::<Antenna>(entity).ok_or_else(not_an_antenna)?;
    let window = |window: ContactWindow| json!({ "from_s": window.from_s, "to_s": window.to_s, "from": window.from.to_string(), "to": window.to.to_string() });
    Ok(json!({
        "contact": antenna.in_contact(),
        "target": antenna.target(),
        "range_m": antenna.range_m(),
        "light_time_s": antenna.light_time_s(),
        "windows": antenna.windows().into_iter().map(window).collect::<Vec<_>>(),
    }))
}

pub(crate) fn plugin(app: &mut App) {
    app.declare_attributes(authoring::ATTRIBUTES)
        .declare_relationships(&[authoring::TARGETS])
        .add_query("antenna", query)
        .add_systems(
            Adopt,
            (authoring::adopt_antennas.pipe(refuse), find_targets_again).after(spacecraft::Launch),
        )
        .add_systems(Tick, note_movement.in_set(TickSet::Plan))
        .add_systems(Visit, look.in_set(VisitSet::Sky));
}
