// Round the sunlit Moon, across to the Earth, and back to the site, in 40 seconds.

import "vectors" as vectors;

// Swings to the side of `body` that faces `other`, and on round by `beyond_deg`.
fn face(body, other, beyond_deg, seconds) {
    let aim = vectors::orbit_angles(body_position(other, body));
    animate_orbit_camera_direction(aim.yaw_deg + beyond_deg, aim.pitch_deg, seconds);
    wait(seconds);
}

let rate = clock().rate;
ease_clock_rate(1000, 3);

orbit_body("moon", 3);
wait(3);
print("The Moon, by day");
face("moon", "sun", 35, 5);
print("The far side, with the Earth beyond it");
face("moon", "earth", 160, 6);

orbit_body("earth", 6);
wait(6);
print("The Earth, by day");
face("earth", "sun", -35, 5);
wait(3);

orbit_body(site().body, 6);
wait(6);
print("The site");
import "frame_site";
zoom(300000, 4);
ease_clock_rate(rate, 4);
wait(4);
