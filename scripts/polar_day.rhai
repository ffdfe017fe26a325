// One lunar day in half a minute. The camera keeps the Sun in view, which near a pole rolls round the skyline.

import "vectors" as vectors;

const LUNAR_DAY_S = 29.53 * 86400;

let rate = clock().rate;
let root = site().path;
let end_s = clock().elapsed_s + LUNAR_DAY_S;
let was_lit = sky(root).sun_visible > 0;

place_camera([0, 3, 12], [0, 3, 0]);
set_clock_rate(LUNAR_DAY_S / 30);
while clock().elapsed_s < end_s {
    let sun = sky(root);
    let view = camera();
    look(vectors::wrap_deg(sun.sun_az_deg - view.yaw_deg), max(sun.sun_el_deg - 5, -5) - view.pitch_deg);
    if (sun.sun_visible > 0) != was_lit {
        was_lit = !was_lit;
        print(`${clock().utc} ${if was_lit { "light" } else { "shadow" }}`);
    }
    wait(1.0 / 60);
}
set_clock_rate(rate);
