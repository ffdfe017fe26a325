//! scene: bench.usda
import "vectors" as v;

let sun = sky("/Site/Mast");
let azimuth = sun.sun_az_deg.to_radians();
let elevation = sun.sun_el_deg.to_radians();
let toward = [sin(azimuth) * cos(elevation), sin(elevation), -cos(azimuth) * cos(elevation)];
assert_near(sun_sensor("/Site/Mast").direction, toward, 1e-6);
assert_eq(sun_sensor("/Site/Mast/Downward").direction, ());
assert_eq(star_tracker("/Site/Mast/Downward").blinded_by, "ground");

// On this day the almanac has the Sun at right ascension 299.2 and declination -20.7, as of J2000.
// The Earth stands overhead, so the tracker is tipped away from it.
assert_eq(star_tracker("/Site/Mast").blinded_by, "earth");
let half = (-20.0).to_radians();
transform_entity("/Site/Mast", #{ rotation: [sin(half), 0, 0, cos(half)] });
wait(1);
let seen = v::rotate(star_tracker("/Site/Mast").rotation, sun_sensor("/Site/Mast").direction);
assert_near([atan(seen[1], seen[0]).to_degrees() + 360, asin(seen[2]).to_degrees()], [299.2, -20.7], 0.4);

set_epoch("2027-01-22T12:00");
transform_entity("/Site/Mast", #{ rotation: [0, 0, 0, 1] });
wait(1);
assert_eq(star_tracker("/Site/Mast").blinded_by, "sun");
set_epoch("2027-02-06T00:00");
wait(1);
assert_eq(sun_sensor("/Site/Mast").direction, ());
