//! scene: perilune://scenes/traverse.usda
assert_eq(sky("/Site/Rover/Chassis/LeftPanel").sun_visible, 1.0);

import "traverse";

assert_eq(sky("/Site/Rover/Chassis/LeftPanel").sun_visible, 0.0, "the probe has gone with it, into shadow");
assert_near(pose("/Site/Rover/Chassis").position_m[0], -14, 1.2);
assert_near(pose("/Site/Rover/Chassis").position_m[2], 31, 1.2);
assert(body("/Site/Rover").resting);
