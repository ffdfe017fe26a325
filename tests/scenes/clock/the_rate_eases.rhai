//! scene: ../plain.usda
set_clock_rate(10);
ease_clock_rate(100000, 2);
assert_eq(clock().rate, 10);
wait(1);
// Half way, by ratio.
assert_near(clock().rate, 1000, 5);
wait(1);
assert_eq(clock().rate, 100000);

ease_clock_rate(0, 2);
wait(0.5);
set_clock_rate(7);
wait(2);
assert_eq(clock().rate, 7);
