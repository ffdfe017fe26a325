//! scene: parts.usda

// What each function of release 0.1 answers with. An answer may gain keys, and loses none.

import "vectors" as v;

fn has(answer, keys) {
    for key in keys.split() {
        assert(key in answer, `${key} is missing from ${answer}`);
    }
}

wait(0.5);

has(clock(), "world_s et_s utc elapsed_s rate paused");
has(site(), "path body latitude_deg longitude_deg height_m inertial_position_m");
has(pose("/Site/Flag"), "position_m rotation velocity_mps angular_velocity_dps");
has(local_pose("/Site/Flag"), "position_m rotation scale");
has(location("/Site/Flag"), "latitude_deg longitude_deg height_m clearance_m");
has(entities()[0], "name path spawned");
has(spawn_points()[0], "name path position_m rotation");
has(edits(), "count can_redo unsaved");

has(sky("/Site/Lander"), "sun_az_deg sun_el_deg sun_distance_m sun_visible");
has(sky("/Site/Lander"), "earth_az_deg earth_el_deg earth_distance_m earth_visible");
has(next_event("/Site/Lander", "sunrise"), "utc et_s in_s");
has(battery("/Site/Lander/Battery"), "charge lowest_charge stored_wh net_w unmet_wh empty events");
has(antenna("/Site/Lander"), "contact target range_m light_time_s windows");

let chassis = body("/Site/Rover/Chassis");
has(chassis, "path mass_kg total_mass_kg centre_of_mass_m inertia_kg_m2 speed_mps tilt_deg gravity_mps2");
has(chassis, "frame frame_position_m frame_velocity_mps touching contact_force_n resting");
has(vehicle("/Site/Rover"), "path wheels speed_mps turn_dps heading_deg odometer_m");
has(vehicle("/Site/Rover"), "waypoints_left waypoint_distance_m");
has(joint("/Site/Rover/Joints/WheelFrontLeft"), "intact force_n torque_nm position velocity effort");
has(raycast([-20, 10, 0], [0, -1, 0], 20), "prim distance_m point_m normal");
has(shapecast(#{ radius_m: 0.1 }, [-20, 10, 0], [0, -1, 0], 20), "prim distance_m point_m normal");

has(camera(), "mode rig target body clearance_m radius_m vertical_offset_m yaw_deg pitch_deg");
has(camera(), "latitude_deg longitude_deg position_m rotation animating moving");
has(settings(), "surface_mode_engage_altitude_m surface_mode_disengage_altitude_m zoom_duration_s zoom_step");
has(settings(), "orbit_direction_animation_duration_s look_deg_per_pixel invert_look move_speed_mps");
has(settings(), "field_of_view_deg");

let x = [1.0, 0.0, 0.0];
let y = [0.0, 1.0, 0.0];
assert_eq(v::minus(v::plus(v::times(x, 3.0), y), x), [2, 1, 0]);
assert_eq(v::cross(x, y), [0, 0, 1]);
assert_eq([v::dot(x, y), v::length(x), v::distance(x, x), v::wrap_deg(370.0)], [0, 1, 0, 10]);
assert_near(v::angle_deg(x, y), 90, 1e-12);
assert_near(v::rotate([0.0, 0.0, 1.0, 0.0], x), [-1, 0, 0], 1e-12);
assert_near(v::orbit_angles(y), #{ yaw_deg: 90, pitch_deg: 0 }, 1e-12);
