//! scene: outpost.usda

// The panel's energy over one month, from a start to which each call returns.
fn month_wh(rate) {
    set_epoch("2027-03-01T00:00:00Z");
    set_clock_rate(rate);
    let before = signal("/Site/Mast.energy_wh");
    wait(2600000.0 / rate);
    signal("/Site/Mast.energy_wh") - before
}

let slow = month_wh(1);
assert(slow > 30000, "the panel faces the Sun for half the month");
assert_near(month_wh(100000) / slow, 1, 1e-6);
