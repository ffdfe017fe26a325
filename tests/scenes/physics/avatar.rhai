let g = 4.902800118e12 / 1737400.0 ** 2;
fn at() { pose("/Site/Walker").position_m }
fn clearance() { location("/Site/Walker").clearance_m }

wait(2);
let start = at();
assert_near(clearance(), 0, 0.03);
wait(60);
assert_eq(at(), start, "it does not slide down the slope");

walk("/Site/Walker", 1, 0.5, 0);
wait(4);
assert_near([at()[0] - start[0], at()[2] - start[2]], [2, -4], 0.05);
assert_near(clearance(), 0, 0.03);
wait(4);
assert_near(at()[2], -5.7, 0.03, "the wall stops it");
assert_near(at()[0], 4, 0.3, "and it slides along");

walk("/Site/Walker", 0, 0, 90);
wait(2);
walk("/Site/Walker", 0, 0, 0);
assert_near(pose("/Site/Walker").rotation[1].abs(), 1, 1e-6);
jump("/Site/Walker", 2);
wait(2 / g);
assert_near(clearance(), 2 / g, 0.03);
wait(2);
assert_near(clearance(), 0, 0.03);
