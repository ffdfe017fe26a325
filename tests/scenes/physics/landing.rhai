//! scene: perilune://scenes/landing.usda
import "landing";

let hull = body("/Site/Lander");
assert(hull.resting && hull.tilt_deg < 12, hull);
assert_near(hull.contact_force_n, [0, 1200 * 1.623, 0], 5, "the ground bears its whole weight");
let at = pose("/Site/Lander/Hull").position_m;
assert(hypot(at[0], at[2]) < 1, at);
