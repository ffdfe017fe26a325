// A powered descent to the site's origin, flown with thrust and torque alone.

import "vectors" as v;

const LANDER = "/Site/Lander/Hull";
const STEP_S = 0.1;
const MOST_THRUST_N = 4500.0;
const SINK_MPS = 0.8;

// Turns the engine toward an acceleration, and gives what it can of that along its own axis.
fn fly(acceleration) {
    let state = pose(global::LANDER);
    let hull = body(global::LANDER);
    let q = state.rotation;
    let inward = [-q[0], -q[1], -q[2], q[3]];
    let wanted = v::rotate(inward, v::minus(acceleration, hull.gravity_mps2));
    let lean = v::cross([0, 1, 0], v::times(wanted, 1 / v::length(wanted)));
    let spin = v::times(v::rotate(inward, state.angular_velocity_dps), PI() / 180);
    let turn = v::minus(v::times(lean, 4), v::times(spin, 3.6));
    torque(global::LANDER, v::times(turn, 1.3 * hull.inertia_kg_m2[0]));
    thrust(global::LANDER, [0, (hull.total_mass_kg * wanted[1]).max(0.0).min(global::MOST_THRUST_N), 0]);
    wait(global::STEP_S);
}

set_velocity(LANDER, [18, -11, 7]);
follow(LANDER, #{ distance_m: 14, pitch_deg: -8 });

// The least effort that reaches a point 8 m above the ground, sinking gently, on time.
let gate = [0, 9.7, 0];
let arrival_s = clock().world_s + 36;
while arrival_s - clock().world_s > 2 {
    let left_s = arrival_s - clock().world_s;
    let state = pose(LANDER);
    let miss = v::times(v::minus(gate, state.position_m), 6 / left_s ** 2);
    fly(v::minus(miss, v::times(v::plus(v::times(state.velocity_mps, 2), [0, -SINK_MPS, 0]), 2 / left_s)));
}

while body(LANDER).touching.is_empty() {
    let state = pose(LANDER);
    let velocity = [-0.2 * state.position_m[0], -SINK_MPS, -0.2 * state.position_m[2]];
    fly(v::times(v::minus(velocity, state.velocity_mps), 0.7));
}
let touchdown = pose(LANDER).position_m;
thrust(LANDER, [0, 0, 0]);
torque(LANDER, [0, 0, 0]);
print(`Contact at ${clock().world_s.to_int()} s, within ${(100 * hypot(touchdown[0], touchdown[2])).ceiling().to_int()} cm of the mark.`);

wait_until(|| body(LANDER).resting, 30);
print(`At rest, tilted ${round(10 * body(LANDER).tilt_deg) / 10} degrees.`);
