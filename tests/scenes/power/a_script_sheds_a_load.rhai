//! scene: outpost.usda

// The panel faces west, and so gives nothing in the morning.
set_epoch("2027-03-17T00:00:00Z");
wait_for("10h");
assert_eq(signal("/Site/Mast.energy_wh"), 0);
assert_near(battery("/Site/Battery").charge, 0.5, 1e-9);

set_load("/Site/Heater", false);
wait_for("10h");
assert_near(battery("/Site/Battery").charge, 0.5, 1e-9);

set_load("/Site/Heater", #{ on: true, power_w: 250 });
wait_for("3h");
let state = battery("/Site/Battery");
assert(state.empty, "500 Wh last two hours");
assert_eq(state.events.map(|event| [event.kind, event.utc]), [["empty", "2027-03-17T22:00:00.000Z"]]);
assert_near(state.unmet_wh, 250, 1e-6);

assert_throws(|| set_load("/Site/Battery", true), "is not a load");
assert_throws(|| battery("/Site/Heater"), "is not a battery");
