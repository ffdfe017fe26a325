import "vectors" as v;
let g = 4.902800118e12 / 1737400.0 ** 2;
let slope = 25.0.to_radians();
wait(1);
let held = [pose("/Site/Holds/Box").position_m, pose("/Site/Sticks/Box").position_m];
let speeds = [body("/Site/Slides/Box").speed_mps, body("/Site/Pushed/Box").speed_mps];
wait(4);
assert_near([pose("/Site/Holds/Box").position_m, pose("/Site/Sticks/Box").position_m], held, 1e-5);
assert_near(body("/Site/Slides/Box").speed_mps - speeds[0], 4 * g * (slope.sin() - 0.43 * slope.cos()), 0.003);
assert_near(body("/Site/Pushed/Box").speed_mps - speeds[1], 4 * g * (slope.sin() - 0.3 * slope.cos()), 0.003);

wait(5);
assert_near(pose("/Site/Sled").position_m[0] - 20.3, 12.0 ** 2 / (2 * 0.8 * g), 0.1);
