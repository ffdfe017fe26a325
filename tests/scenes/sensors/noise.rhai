//! scene: bench.usda
// A density of 0.01 at 60 Hz gives each sample a deviation of 0.01 times the root of 60.
let squares = 0.0;
let spins = #{};
for count in 0..1000 {
    wait(1.0 / 60);
    let sample = imu("/Site/Noisy");
    squares += sample.acceleration_mps2[0] ** 2;
    spins[`${sample.angular_velocity_dps[0] + 1}`] = true;
}
assert_near(sqrt(squares / 1000), 0.0775, 0.005);
assert_eq(spins.keys(), ["0.0", "0.5", "1.0", "1.5", "2.0"]);
assert_eq(imu("/Site/Noisy"), imu("/Site/Noisy"));
