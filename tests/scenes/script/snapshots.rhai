//! scene: ../plain.usda
//! rate: 3600
//! every: 2h

wait(4);
assert_snapshot("cart", pose("/Site/Cart"), 1e-9);
assert_snapshot("sun elevation", telemetry()["/Site/Mast.sun_el_deg"], 1e-6);
assert_eq(telemetry().world_s, [0, 2, 4]);
