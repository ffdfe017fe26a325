//! scene: ../plain.usda
set_clock_rate(0);
orbit_body("earth", 0);
set_setting("orbit_direction_animation_duration_s", 3);
import "perilune://scripts/frame_site";

assert_eq(clock().world_s, 3);
assert_near([camera().body, camera().latitude_deg, camera().longitude_deg], [301, 10, 20], 1e-9);
