//! scene: ../plain.usda
import "vectors" as v;

// Watches each tick, and gives the sharpest turn and the largest step as a share of the height.
fn watch(seconds) {
    let last = camera();
    let worst = #{ turn_deg: 0.0, step: 0.0 };
    for tick in 0..seconds * 60 {
        wait(1.0 / 60);
        let now = camera();
        for axis in [[0, 0, -1], [0, 1, 0]] {
            worst.turn_deg = max(worst.turn_deg, v::angle_deg(v::rotate(last.rotation, axis), v::rotate(now.rotation, axis)));
        }
        worst.step = max(worst.step, v::distance(last.position_m, now.position_m) / now.clearance_m);
        last = now;
    }
    worst
}

zoom(1500, 0);
for leg in [[2500, "orbit"], [800, "surface"]] {
    let before = camera();
    zoom(leg[0]);
    assert_near(camera().position_m, before.position_m, 1e-6);
    let worst = watch(2);
    assert_eq(camera().mode, leg[1]);
    assert(worst.turn_deg < 4.6 && worst.step < 0.04, worst);
}

for body in ["earth", "moon"] {
    let before = camera();
    orbit_body(body);
    assert_near(camera().position_m, before.position_m, 1e-3);
    assert_near(v::angle_deg(v::rotate(before.rotation, [0, 0, 1]), v::rotate(camera().rotation, [0, 0, 1])), 0, 1e-6);
    assert(watch(2).turn_deg < 2.5, "it turns evenly on the way");
}
