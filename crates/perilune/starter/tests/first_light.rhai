//! scene: ../mission.usda

const PANEL = "/Site/Rover/Chassis/RightPanel.power_w";

assert(sky("/Site/Mast").sun_visible == 0, "the mission starts at night");
assert_near(signal(PANEL), 0, 0);

wait(5);
set_clock_rate(100000);
wait_for_sunrise("/Site/Mast");
assert_near(sky("/Site/Mast").sun_az_deg, 90, 3);

wait(0.5);
assert(signal(PANEL) > 150, "the panel faces east, into the morning Sun");
