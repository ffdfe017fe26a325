//! `perilune::sim::link` in release 0.1.

use std::fmt::Debug;

use bevy::{ecs::component::Mutable, prelude::Component};
use perilune::{sim::link::*, sky::Epoch};

literals! {
    ContactTally { share: f64, longest_gap_s: f64 }
    ContactWindow { from_s: f64, to_s: f64, from: Epoch, to: Epoch }
}

traits! {
    Antenna: Component<Mutability = Mutable>;
    ContactTally, ContactWindow: Copy, Debug, PartialEq;
}

members! {
    Antenna {
        in_contact: fn(&Antenna) -> bool,
        target: fn(&Antenna) -> &str,
        range_m: fn(&Antenna) -> f64,
        light_time_s: fn(&Antenna) -> f64,
        windows: fn(&Antenna) -> Vec<ContactWindow>,
        tally: fn(&Antenna) -> ContactTally,
    }
}

fn antenna_windows_by_target(antenna: &Antenna) -> impl Iterator<Item = (&str, &[ContactWindow])> {
    Antenna::windows_by_target(antenna)
}
