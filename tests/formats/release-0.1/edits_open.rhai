//! scene: site.edits.usda

assert_near(pose("/Site/Mast").position_m, [3, 4, -5], 1e-9, "the moved prim");
assert_near(pose("/Site/Rock").position_m, [5, 1, 2], 1e-9, "the spawned prim");
assert_eq(battery("/Site/Battery").stored_wh, 1000, "a prim of the layer below");
assert_eq(settings().zoom_step, 1.5);
assert_eq(warnings(), []);
