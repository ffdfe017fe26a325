//! scene: ../highlands.usda
import "vectors" as v;

spawn_entity(#{ shape: "sphere", name: "Ball", position_m: [3, 1, 0] });
fly_through([
    #{ at_s: 6, position_m: [0, 3000, 3000] },
    #{ at_s: 12, above: [site().latitude_deg, site().longitude_deg, 2000000] },
], #{ target: "/Site/Ball" });
let before = camera();
while camera().moving {
    wait(1.0 / 60);
    let now = camera();
    assert(v::distance(now.position_m, before.position_m) < 0.05 * v::length(now.position_m), now);
    for axis in [[0, 0, -1], [0, 1, 0]] {
        assert(v::angle_deg(v::rotate(now.rotation, axis), v::rotate(before.rotation, axis)) < 2, now);
    }
    assert(now.clearance_m > 0.09, now);
    before = now;
}
assert_eq(camera().mode, "orbit");
assert_near(camera().clearance_m, 2000000, 1e-3);
assert_near(v::angle_deg(v::rotate(camera().rotation, [0, 0, -1]), v::minus([3, 1, 0], camera().position_m)), 0, 1e-5);
