//! scene: ../plain.usda
let before = settings();
assert_eq([before.surface_mode_engage_altitude_m, before.surface_mode_disengage_altitude_m], [1000, 2000]);

assert_throws(|| set_setting("surface_mode_disengage_altitude_m", 1000), "must be above");
assert_throws(|| set_setting("surface_mode_engage_altitude_m", 2500), "must be above");
assert_throws(|| set_setting("zoom_durations", 1), "did you mean `zoom_duration_s`");
assert_throws(|| set_setting("invert_look", 1), "true or false");
assert_throws(|| set_setting("field_of_view_deg", 180), "from 0.01 to 170");
assert_eq(settings(), before);
