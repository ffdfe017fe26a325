//! scene: ../plain.usda
import "vectors" as v;

fn offset() { v::minus(camera().position_m, pose("/Site/Cart").position_m) }

follow("/Site/Cart", 5, 0, 0);
wait(2);
assert_eq([camera().rig, camera().target], ["follow", "/Site/Cart"]);
assert_near(offset(), [0, 0, 5], 1e-4);

// Chasing, it stays behind the cart, which ends up facing west.
follow("/Site/Cart", #{ distance_m: 5, pitch_deg: 0, chase: true });
wait(10);
assert_near(offset(), [5, 0, 0], 1e-4);

zoom_by(2);
look(0, 60);
assert_near(camera().clearance_m, 0.1, 1e-6, "looking up at the cart would put it underground");

let before = camera();
move_camera();
assert_eq(camera().rig, "surface");
assert_near(camera().position_m, before.position_m, 1e-6);
