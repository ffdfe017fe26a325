//! scene: ../plain.usda
wait(0);
assert_eq(clock().world_s, 0);
wait(0.0001);
assert_near(clock().world_s, 1.0 / 60, 1e-12, "any time at all is a whole tick");

assert(wait_until(|| pose("/Site/Cart").position_m[0] > 1.99, 60));
assert_near(clock().world_s, 2, 1e-12);
assert(!wait_until(|| false, 1.5, 1), "it gives false when the time is up");
assert_near(clock().world_s, 3.5, 1e-12);

assert_throws(|| wait(-1), "0 or more");
assert_throws(|| wait(1e300), "at most");
assert_throws(|| wait("6h"), "wait_for");
assert_throws(|| wait_until(true, 1), "closure");
