//! scene: ../plain.usda
//! rate: 60

let forecast = next_event("/Site/Mast", "sunrise");
assert_eq(wait_for_sunrise("/Site/Mast"), forecast.utc);
assert_near(clock().et_s - forecast.et_s, 0.5, 0.5, "the first tick at or after it");

// At first light the centre is a radius, 0.27 degrees, below a horizon that dips by 0.087 from 2 m.
let first = sky("/Site/Mast");
assert_near(first.sun_el_deg, -0.268 - 0.087, 0.003);
assert(first.sun_visible > 0 && first.sun_visible < 1e-4, first);

wait_for_sunset("/Site/Mast");
assert_near((clock().et_s - forecast.et_s) / 86400, 29.53 / 2, 0.2);
assert_eq(sky("/Site/Mast").sun_visible, 0);

// The Earth never sets on the near side.
assert_eq(next_event("/Site/Mast", "earthset"), ());
assert_throws(|| wait_for_earthrise("/Site/Mast"), "no Earthrise within 400 days");
