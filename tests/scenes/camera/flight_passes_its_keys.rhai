//! scene: ../plain.usda
import "vectors" as v;

fly_through([
    #{ at_s: 0, position_m: [0, 2, 0], look_at_m: [0, 0, -50] },
    #{ at_s: 2, position_m: [20, 10, -20], look_at_m: [0, 0, -50] },
    #{ at_s: 4, position_m: [40, 30, -60], look_at_m: [0, 0, -50], fov_deg: 20 },
    #{ at_s: 5, position_m: [40, 30, -60], look_at_m: [0, 0, -50] },
]);
assert_near(camera().position_m, [0, 2, 0], 1e-6);
wait(2);
assert_near(camera().position_m, [20, 10, -20], 1e-6);
let ahead = v::rotate(camera().rotation, [0, 0, -1]);
assert_near(v::angle_deg(ahead, [-20, -10, -30]), 0, 1e-5);
wait(0.1);
assert(v::distance(camera().position_m, [20, 10, -20]) > 1, "it does not stop at a key");
wait(2.4);
assert_near(camera().position_m, [40, 30, -60], 1e-6);
assert(camera().moving);
wait(0.5);
assert(!camera().moving);

for keys in [[], [#{ at_s: 0 }], [#{ at_s: 0, position_m: [0, 1, 0] }], [#{ at_s: 0, position_m: [0, 1, 0], look_at_m: [0, 1, 0] }]] {
    let refused = false;
    try { fly_through(keys); } catch { refused = true; }
    assert(refused, keys);
}
assert_near(camera().position_m, [40, 30, -60], 1e-6);
