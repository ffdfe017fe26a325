//! scene: outpost.usda
//! rate: 100000

wait_for("4d");
let link = antenna("/Site/Mast");
assert_eq(link.target, "/Site/Goldstone");
assert_near(link.light_time_s, link.range_m / 299792458, 1e-12);
// The Moon comes back over a meridian every 24 h 50 min.
assert_near((link.windows[2].from_s - link.windows[1].from_s) / 3600, 24.84, 0.2);
assert_throws(|| antenna("/Site/Battery"), "is not an antenna");
