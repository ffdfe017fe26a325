//! scene: ../plain.usda
fn view() { [camera().body, camera().yaw_deg, camera().pitch_deg, camera().radius_m] }
fn visit(body) { orbit_body(body); wait(2); view() }

set_clock_rate(10000);
zoom(3000000, 0);
look(40, 25);
let moon = view();
visit("earth");
look(-70, -10);
let earth = view();
assert_near(visit(301), moon, 1e-6);
assert_near(visit("Earth"), earth, 1e-6);

// Down to the ground, and back out once the Moon has turned.
visit("moon");
zoom(50);
wait(20);
assert_eq(camera().mode, "surface");
zoom(3000000);
wait(2);
assert_near(view(), moon, 1e-6);

release_avatar();
assert_eq(camera().mode, "surface");
assert(abs(visit("earth")[1] - earth[1]) > 1, "giving up the avatar forgets the views");
