//! scene: builtin:eclipse

// The Moon entered the penumbra at 03:57 UTC and the umbra at 05:09. Mare Crisium, on its trailing
// limb, met the penumbra about an hour after the leading limb did.
wait_for_eclipse("/Site/BlueGhost");
assert(clock().utc > "2025-03-14T04:45" && clock().utc < "2025-03-14T05:09", clock().utc);
assert(sky("/Site/BlueGhost").sun_visible > 0.999, "it has only just begun");
wait_for("10min");
assert(sky("/Site/BlueGhost").sun_visible < 0.99, "and goes on");
