//! scene: falling.usda
// At 100 m/s a body goes 1.7 m in a tick.
for tick in 0..120 {
    wait(1.0 / 60);
    assert(location("/Site/Near").clearance_m > 0.15);
    assert(location("/Site/Far").clearance_m > 0.0);
    assert(pose("/Site/Bullet").position_m[0] < -20, "a sheet 1 cm thick stops the bullet");
}
assert(body("/Site/Near").speed_mps < 0.5);
