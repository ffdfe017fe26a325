//! `perilune::sim::power` in release 0.1.

use std::fmt::{Debug, Display};

use bevy::{ecs::component::Mutable, prelude::Component};
use perilune::{
    sim::{SimCommand, power::*},
    sky::Epoch,
};

literals! {
    BatteryEvent { epoch: Epoch, elapsed_s: f64, kind: BatteryEventKind }
    SetLoad { path: String, on: Option<bool>, power_w: Option<f64> }
}

enums! {
    BatteryEventKind { Empty, Recharging, Full }
}

traits! {
    SetLoad: Clone, Debug, SimCommand;
    Battery, Load, Panel: Component<Mutability = Mutable>;
    BatteryEventKind: Copy, Debug, Display, Eq;
    BatteryEvent: Copy, Debug, PartialEq;
}

members! {
    Battery {
        charge: fn(&Battery) -> f64,
        lowest_charge: fn(&Battery) -> f64,
        stored_wh: fn(&Battery) -> f64,
        capacity_wh: fn(&Battery) -> f64,
        net_w: fn(&Battery) -> f64,
        unmet_wh: fn(&Battery) -> f64,
        is_empty: fn(&Battery) -> bool,
        events: fn(&Battery) -> &[BatteryEvent],
    }
    Load { is_on: fn(&Load) -> bool, power_w: fn(&Load) -> f64, energy_wh: fn(&Load) -> f64 }
    Panel {
        power_w: fn(&Panel) -> f64,
        energy_wh: fn(&Panel) -> f64,
        peak_w: fn(&Panel) -> f64,
        visible: fn(&Panel) -> f64,
    }
}
