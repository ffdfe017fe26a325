wait(4);
assert(body("/Site/Crate").resting);
wait(6);
assert_near(pose("/Site/Crate").velocity_mps, [0.3, 0.2, 0], 0.001);
wait(10);
assert_near(pose("/Site/Crate").position_m, [3, 3.2, 0], 0.1);
assert_eq(body("/Site/Crate").touching, ["/Site/Lift/Deck"]);
