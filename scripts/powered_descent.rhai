// A powered descent from 3 km up, flown with one throttled engine and twelve attitude thrusters.

import "vectors" as v;

const LANDER = "/Site/Lander/Hull";
const ENGINE = "/Site/Lander/Hull/Engine";
const STEP_S = 0.1;
const SINK_MPS = 0.8;

// Each jet, with the torque that it gives about the hull's origin at full throttle.
const JETS = prims().filter(|path| path.starts_with("/Site/Lander/Hull/Jets/")).map(|path| {
    let jet = thruster(path);
    #{ path: path, torque_nm: v::times(v::cross(jet.position_m, jet.direction), jet.max_force_n) }
});

// Shares a torque among the jets that help toward it, by least squares. They lie evenly about each axis.
fn twist(torque_nm) {
    let share = [0, 1, 2].map(|axis| 2 * torque_nm[axis] / global::JETS.reduce(|sum, jet| sum + jet.torque_nm[axis] ** 2, 0.0));
    for jet in global::JETS {
        throttle(jet.path, v::dot(jet.torque_nm, share).max(0.0).min(1.0));
    }
}

// Turns the engine toward an acceleration, and gives what it can of that along its own axis.
fn fly(acceleration) {
    let state = pose(global::LANDER);
    let hull = body(global::LANDER);
    let q = state.rotation;
    let inward = [-q[0], -q[1], -q[2], q[3]];
    let wanted = v::rotate(inward, v::minus(acceleration, hull.gravity_mps2));
    let lean = v::cross([0, 1, 0], v::times(wanted, 1 / v::length(wanted)));
    let spin = v::times(v::rotate(inward, state.angular_velocity_dps), PI() / 180);
    twist(v::times(v::minus(v::times(lean, 2), v::times(spin, 2.6)), 1.2 * hull.inertia_kg_m2[2]));

    let engine = thruster(global::ENGINE);
    assert(engine.propellant_kg > 0, "the tanks ran dry");
    throttle(global::ENGINE, (hull.total_mass_kg * wanted[1] / engine.max_force_n).max(engine.min_throttle).min(1.0));
    wait(global::STEP_S);
}

set_velocity(LANDER, [78, -42, 28]);
follow(LANDER, #{ distance_m: 14, pitch_deg: -8 });

// The least effort that reaches a point 12 m above the ground, sinking gently, on time.
let gate = [0, 13.7, 0];
let arrival_s = clock().world_s + 140;
while arrival_s - clock().world_s > 4 {
    let left_s = arrival_s - clock().world_s;
    let state = pose(LANDER);
    let miss = v::times(v::minus(gate, state.position_m), 6 / left_s ** 2);
    fly(v::minus(miss, v::times(v::plus(v::times(state.velocity_mps, 2), [0, -SINK_MPS, 0]), 2 / left_s)));
}

let sink_mps = 0.0;
while body(LANDER).touching.is_empty() {
    let state = pose(LANDER);
    sink_mps = -state.velocity_mps[1];
    let velocity = [-0.15 * state.position_m[0], -SINK_MPS, -0.15 * state.position_m[2]];
    fly(v::times(v::minus(velocity, state.velocity_mps), 0.45));
}
throttle(LANDER, 0);
let touchdown = pose(LANDER).position_m;
let miss_cm = (100 * hypot(touchdown[0], touchdown[2])).ceiling().to_int();
print(`Contact at ${clock().world_s.to_int()} s and ${round(10 * sink_mps) / 10} m/s, within ${miss_cm} cm of the mark.`);

wait_until(|| body(LANDER).resting, 60);
print(`At rest, tilted ${round(10 * body(LANDER).tilt_deg) / 10} degrees, with ${body(LANDER).propellant_kg.round().to_int()} kg of propellant left.`);
