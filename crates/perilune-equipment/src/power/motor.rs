//! Motors on a battery: when what they draw is counted, and when they lose their power.

use bevy::{ecs::system::SystemParam, prelude::*};
use perilune_core::{Clock, Stride};
use perilune_physics::Motors;

use super::{Battery, Circuit, WiredTo, authoring::NODE_S};

/// While motors run, their battery has a node this many ticks apart.
const NODE_TICKS: u64 = 15;

/// Finds the battery that motors draw on.
#[derive(SystemParam)]
pub struct Supplies<'w, 's> {
    wires: Query<'w, 's, &'static WiredTo>,
    batteries: Query<'w, 's, &'static Battery>,
}

impl Supplies<'_, '_> {
    /// The battery of the prim that has the motors, if they have one.
    pub fn of(&self, motors: Entity) -> Option<&Battery> {
        self.batteries.get(self.wires.get(motors).ok()?.0).ok()
    }
}

/// What the motors of one battery have drawn in all, and how many prims of them there are.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Meter {
    pub drawn_j: f64,
    count: usize,
}

impl Meter {
    /// Reads the meter a `share` of the way through the last step.
    pub fn read(circuit: Option<&Circuit>, motors: &Query<&Motors>, share: f64) -> Self {
        let wired = motors.iter_many(circuit.into_iter().flat_map(|circuit| circuit.iter()));
        wired.fold(Self::default(), |sum, it| Self {
            drawn_j: sum.drawn_j + it.drawn_j(share),
            count: sum.count + 1,
        })
    }

    /// What has been drawn since an earlier reading. Motors that have come or gone start the count again.
    pub fn since_j(self, earlier: Self) -> f64 {
        if self.count == earlier.count { (self.drawn_j - earlier.drawn_j).max(0.0) } else { 0.0 }
    }
}

/// Asks for a node as motors start, and then at even intervals. Returns whether any battery wants one.
pub(super) fn note_changes(
    mut batteries: Query<(&mut Battery, &Circuit)>,
    motors: Query<&Motors>,
    clock: Res<Clock>,
) -> bool {
    let mut any = false;
    for (mut battery, circuit) in &mut batteries {
        any |= battery.note_motors(
            Meter::read(Some(circuit), &motors, 1.0),
            clock.world.ticks().is_multiple_of(NODE_TICKS),
        );
    }
    any
}

/// Cuts the power of motors whose battery was empty at its last node, and gives it back once that has recovered.
pub(super) fn switch(
    batteries: Query<(&Battery, &Circuit)>,
    mut motors: Query<&mut Motors>,
    (clock, mut stride): (Res<Clock>, ResMut<Stride>),
) {
    for (battery, circuit) in &batteries {
        let mut wired = motors.iter_many_mut(circuit.iter());
        while let Some(mut motors) = wired.fetch_next() {
            let is_powered = battery.can_run(motors.is_powered());
            if is_powered != motors.is_powered() {
                motors.set_powered(is_powered);
                stride.limit(1);
            } else if !is_powered {
                // They start again at a panel's node, however many ticks could be skipped.
                let next_node_s = ((clock.elapsed_s() + 1e-6) / NODE_S).floor() * NODE_S + NODE_S;
                stride.limit(clock.ticks_until(next_node_s).unwrap_or(u64::MAX));
            }
        }
    }
}
