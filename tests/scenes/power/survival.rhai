//! scene: perilune://scenes/survival.usda

assert_eq(sky("/Site/Rover/Chassis/DeckPanel").sun_visible, 0);

import "perilune://scripts/survival.rhai";

let state = battery("/Site/Rover/Chassis/Battery");
assert_eq(state.events.map(|event| event.kind), ["full"]);
assert_near(state.lowest_charge, 0.12, 0.01);
assert_eq(warnings().filter(|warning| warning.contains("rate")), []);
