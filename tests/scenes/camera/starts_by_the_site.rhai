//! scene: ../plain.usda
import "vectors" as v;

let view = camera();
assert_eq([view.mode, view.rig, view.body], ["surface", "surface", 301]);
assert(v::length(view.position_m) < 20, "within 20 m of the site");
assert_near(v::rotate(view.rotation, [1, 0, 0])[1], 0, 1e-5, "the horizon is level");

set_clock_rate(100000);
wait(5);
assert_near(camera().position_m, view.position_m, 1e-9, "it turns with the Moon");
