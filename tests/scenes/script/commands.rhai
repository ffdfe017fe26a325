//! scene: ../plain.usda
command("SetClockRate", #{ rate: 2 });
assert_eq(clock().rate, 2);
set_clock_rate(3.5);
assert_eq(clock().rate, 3.5);
set_clock_rate(#{ rate: 4 });
command("Pause");
assert_eq([clock().rate, clock().paused], [4, true]);

assert_throws(|| command("SetClokRate", #{ rate: 1 }), "did you mean `SetClockRate`");
assert_throws(|| command("Zoom", #{ clearence_m: 1 }), "did you mean `clearance_m`");
assert_throws(|| command("Zoom", #{}), "clearance_m");
assert_throws(|| set_clock_rate(1, 2), "too many arguments for set_clock_rate(rate)");
assert_throws(|| set_clock_rate(1, #{ rate: 2 }), "twice");
assert_throws(|| pose("/Site/Mats"), "did you mean `/Site/Mast`");
