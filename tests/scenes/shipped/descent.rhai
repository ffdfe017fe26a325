//! scene: ../highlands.usda
//! rate: 5000

import "descent";
import "vectors" as v;

assert_eq([camera().mode, camera().moving, clock().rate], ["surface", false, 5000]);
assert(v::length(camera().position_m) < 20, camera());
