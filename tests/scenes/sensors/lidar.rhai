//! scene: bench.usda
// The lowest ring meets the ground 4 m away. The ball spans asin(1/4), or 14.5 degrees, either side of west.
let scan = lidar("/Site/Mast");
assert_eq([scan.rays, scan.returns], [1080, 360 + 29]);
assert_near(scan.nearest_point_m, [-3, 0, 0], 0.01);
