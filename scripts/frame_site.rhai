// Swings the orbit camera round until the site is beneath it.

import "vectors" as vectors;

orbit_body(site().body);

let aim = vectors::orbit_angles(site().inertial_position_m);
aim.duration_s = settings().orbit_direction_animation_duration_s;
command("AnimateOrbitCameraDirection", aim);
wait(aim.duration_s);
