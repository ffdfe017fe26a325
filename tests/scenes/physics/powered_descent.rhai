//! scene: perilune://scenes/powered_descent.usda
import "powered_descent";

let hull = body("/Site/Lander");
assert(hull.resting && hull.tilt_deg < 12, hull);
assert_near(hull.contact_force_n, [0, hull.total_mass_kg * 1.623, 0], 5, "the soil bears the lander and what is left in its tanks");
let at = pose("/Site/Lander/Hull").position_m;
assert(hypot(at[0], at[2]) < 1, at);

// No engine of 310 s could stop 83 m/s across and 42 down, and hover for 150 s, on less.
let least_mps = hypot(83, 42 + 150 * 1.62);
assert(hull.propellant_kg > 50 && 1200 + hull.propellant_kg < 1450 * exp(-least_mps / (310 * 9.80665)), hull);
