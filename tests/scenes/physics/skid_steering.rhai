assert_near(vehicle("/Site/Cart").heading_deg, 90, 1e-3);
drive("/Site/Cart", 0.5, 0);
wait(4);
assert_near(pose("/Site/Cart/Hull").velocity_mps, [0.5, 0, 0], 0.002);

drive("/Site/Cart", 0.5, 10);
wait(6);
let heading = vehicle("/Site/Cart").heading_deg;
wait(2);
assert_near(heading - vehicle("/Site/Cart").heading_deg, 20, 1);
assert_throws(|| drive("/Site/Cart", 1e9, 0), "speed_mps");
