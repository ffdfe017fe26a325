wait(1);
assert_eq(body("/Site/Parcel").frame, "site");
let before = pose("/Site/Parcel");
set_physics_frame("/Site/Barge");
assert_eq(physics_frame(), "/Site/Barge");
assert_near(pose("/Site/Parcel"), before, 1e-9);
assert_throws(|| set_clock_rate(2), "/Site/Barge");

wait(2);
assert_eq(body("/Site/Parcel").frame, "/Site/Barge");
assert_near(body("/Site/Parcel").frame_velocity_mps, [0, -3 * 1.6242, 0], 0.002);
wait(4);
assert_eq(body("/Site/Parcel").touching, ["/Site/Barge/Deck"]);
assert_near(pose("/Site/Parcel").position_m, [140, 50.2, 0], 0.02);
assert_near(pose("/Site/Crate").position_m, [0, 0.2, 0], 0.001, "what stands at the site waits there");
assert_near(raycast([3, 5, 0], [0, -1, 0], 10, "/Site/Barge").distance_m, 5, 1e-6);

// Off the stern, it leaves the barge's frame with the barge's speed less its own.
set_velocity("/Site/Parcel", [10, 2, 0]);
assert(wait_until(|| body("/Site/Parcel").frame == "site", 3));
assert_near(pose("/Site/Parcel").velocity_mps[0], 10, 0.002);
set_physics_frame("site");
wait(12);
assert(location("/Site/Parcel").clearance_m > 0.15);
set_clock_rate(2);
