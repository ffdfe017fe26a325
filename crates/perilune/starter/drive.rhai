// Waits at speed and drives at 1x: a vehicle moves on world time, whatever the sky's rate.

wait(5);  // The rover settles on its wheels.
if sky("/Site/Mast").sun_visible == 0 {
    set_clock_rate(100000);
    wait_for_sunrise("/Site/Mast");
    print(`Sunrise by ${clock().utc}`);
    wait(0.5);
} else {
    print(`Already in sunlight at ${clock().utc}`);
}

set_clock_rate(1);
command("Drive", #{ path: "/Site/Rover", speed_mps: 0.5 });
wait(20);
command("Drive", #{ path: "/Site/Rover", speed_mps: 0 });
print(`Drove ${round(-pose("/Site/Rover/Chassis").position_m[2])} m north`);
