// An awkward xacro drives on soil as it stands, and its sensors work.
const SCOUT = "/Site/Scout";
const BODY = SCOUT + "/base_link";

wait(2);
// The links' masses, and a thousandth of their sum for each of the four that have none.
assert_near(body(SCOUT).total_mass_kg, 13.6 * 1.004, 1e-3);
assert(body(BODY).tilt_deg < 1, "the differential holds the body level");
assert_near(pose(BODY).position_m[1], 0.3, 0.02);
assert_near(imu(BODY + "/mast/imu").acceleration_mps2, [0, 1.624, 0], 0.03);
assert_near(lidar(BODY + "/mast/scanner").nearest_m, 9.9, 0.03);

drive(SCOUT, 0.3, 0);
wait(10);
let ahead_m = -pose(BODY).position_m[2];
// Its small, smooth wheels slip by about a fifth.
assert(ahead_m > 2, ahead_m);
let reckoned_m = odometry(SCOUT).x_m;
assert(reckoned_m > ahead_m + 0.2 && abs(reckoned_m - 2.9) < 0.15, `wheels that slip count ${reckoned_m} m for ${ahead_m}`);

drive(SCOUT, 0.2, 9);
wait(10);
assert_near(vehicle(SCOUT).heading_deg, 270, 12);
assert(odometry(SCOUT).yaw_deg > 90 && odometry(SCOUT).yaw_deg < 120, "slip makes it count too much turn as well");

set_joint_target(SCOUT + "/Joints/pan", #{ position: 90 });
wait(3);
assert_near(joint(SCOUT + "/Joints/pan").position, (1.0).to_degrees(), 0.5);
