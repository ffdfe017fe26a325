//! scene: perilune://scenes/traverse.usda
assert_eq(sky("/Site/Rover/Chassis/LeftPanel").sun_visible, 1.0);
let start = location("/Site/Rover/Chassis");

import "traverse";

assert_eq(sky("/Site/Rover/Chassis/LeftPanel").sun_visible, 0.0, "the probe has gone with it, into shadow");
assert(location("/Site/Rover/Chassis").height_m < start.height_m);
assert(body("/Site/Rover").resting);
