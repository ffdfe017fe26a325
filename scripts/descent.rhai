// From orbit down to the site, in 25 seconds.

// At a higher rate the site would turn away from under the camera.
let rate = clock().rate;
set_clock_rate(0);

orbit_body(site().body, 0);
zoom(8000000, 0);
import "frame_site";
wait(1);

zoom(150, 16);
wait(16);

place_camera([0, 4, 18], [0, 1, 0], 6);
wait(6);
set_clock_rate(rate);
