//! scene: ../plain.usda
//! site: -89, 0

import "polar_day";
import "vectors" as v;

assert_near(clock().elapsed_s / 86400, 29.53, 0.02);
assert_near(v::wrap_deg(camera().yaw_deg - sky("/Site").sun_az_deg), 0, 0.25);
