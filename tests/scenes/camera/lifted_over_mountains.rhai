//! scene: ../highlands.usda
// The lowest orbit, while half of the Moon turns beneath it.
zoom(2500, 0);
zoom(1001, 0);
let start_m = camera().radius_m;
let highest_m = start_m;
set_clock_rate(100000);
for step in 0..120 {
    wait(0.1);
    let view = camera();
    assert_eq(view.mode, "orbit");
    assert(view.clearance_m > 999.999 && view.radius_m > start_m - 0.001, view);
    highest_m = max(highest_m, view.radius_m);
}
assert(highest_m > start_m + 500, "some ground was high enough to lift it");
