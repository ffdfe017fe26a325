//! scene: skid_steering.usda
// A degree is 30.3 km, so these lie 3 m east, and then 3 m north of that.
follow_waypoints("/Site/Cart", [[10, 20.0001], [10.0001, 20.0001]], 0.6, 0.3);
assert_eq(vehicle("/Site/Cart").waypoints_left, 2);
assert(wait_until(|| vehicle("/Site/Cart").waypoints_left == 0, 40));
wait(5);
let end = location("/Site/Cart/Hull");
assert_near([end.latitude_deg, end.longitude_deg], [10.0001, 20.0001], 1e-5);
assert(body("/Site/Cart").resting);
assert_throws(|| follow_waypoints("/Site/Cart", [[20, 10]], 1), "km from the site");
