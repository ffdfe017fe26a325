//! scene: ../plain.usda

spawn_entity("Scout", "pad", "perilune://scenes/assets/rover.usda");
let all = prims();

// Each part of a live vehicle in turn, and the scene's own prims.
for path in all.filter(|path| path != "/Site" && path.split("/").len() <= 5 && !path.contains("Looks")) {
    remove_entity(path);
    wait(0.02);
    assert(!(path in prims()), path);
    undo();
    wait(0.02);
    assert_eq(prims(), all);
}
assert_near(pose("/Site/Cart").position_m[0], clock().world_s, 1e-9, "the cart's animation is back");
