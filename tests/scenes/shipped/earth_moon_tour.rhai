//! scene: ../plain.usda
import "earth_moon_tour";

assert_near([camera().body, camera().clearance_m, clock().rate], [301, 300000, 1], 1e-6);
assert_near([camera().latitude_deg, camera().longitude_deg], [10, 20], 1);
