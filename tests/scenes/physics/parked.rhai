import "vectors" as v;

// First the brakes alone hold it, while physics keeps stepping.
set_joint_target("/Site/Motor", #{ velocity: 10 });
wait(4);
let start = pose("/Site/Rover/Chassis").position_m;
assert(body("/Site/Rover").tilt_deg > 12);
wait(20);
assert(!body("/Site/Rover").resting);
let crept = v::distance(pose("/Site/Rover/Chassis").position_m, start);
assert(crept < 0.001 * 20 / 600, `it crept ${crept} m in 20 s`);

set_joint_target("/Site/Motor", #{ velocity: 0 });
wait(600);
assert(body("/Site/Rover").resting);
assert_near(pose("/Site/Rover/Chassis").position_m, start, 0.001);
