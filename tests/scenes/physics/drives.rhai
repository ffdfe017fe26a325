let g = 4.902800118e12 / 1737400.0 ** 2;
wait(0.5);
assert_near(joint("/Site/WeakJoint").effort, 2, 1e-9, "its greatest torque");
assert_near(joint("/Site/WeakJoint").velocity.to_radians(), 0.5 * (2 - 2 * g) / 2.01, 0.005);

wait(6);
let sag = joint("/Site/SoftJoint").position;
assert_near(-0.5 * sag, 2 * g * sag.to_radians().cos(), 1e-3, "stiffness is per degree");
assert_near(joint("/Site/HardJoint").position, 40, 1e-3);
assert_near(joint("/Site/RigidJoint").position, 0, 1e-3);
assert_near(joint("/Site/ScaledJoint").position, -20, 0.02);
assert(body("/Site/Viscous").speed_mps < 1.5);

set_joint_target("/Site/HardJoint", 400);
wait(6);
assert_near(joint("/Site/HardJoint").position, 400, 1e-3);
assert_throws(|| set_joint_target("/Site/Hard", 1), "is not a joint");
