wait(0.5);
for tick in 0..1200 {
    wait(1.0 / 60);
    assert_near(location("/Site/Ball").clearance_m, 0.2, 2e-4);
    assert_near(location("/Site/Drum").clearance_m, 0.3, 2e-4);
}
assert_near(body("/Site/Ball").speed_mps, 13.0.sqrt(), 0.01);
assert_near(body("/Site/Drum").speed_mps, 4, 0.01);
