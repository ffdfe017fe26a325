//! scene: outpost.usda
// A poll that reads one field and a call that keeps the whole answer must agree.
const DISH = "/Site/Mast";
set_clock_rate(72000);  // An hour is then three whole ticks.
let hours_in_contact = 0;
for hour in 0..72 {
    wait_for("1h");
    let link = antenna(DISH);
    if link.contact { hours_in_contact += 1; }
}
let whole = antenna(DISH);
assert("windows" in whole);
let contact_s = whole.windows.reduce(|sum, window| sum + window.to_s - window.from_s, 0.0);
assert(contact_s > 0.0);
assert_near(hours_in_contact, contact_s / 3600.0, whole.windows.len());
