//! scene: ../plain.usda

let before = prims();
assert_throws(|| spawn_entity("Rock", "pda", #{ shape: "cube" }), "did you mean `pad`");
assert_throws(|| spawn_entity("Mast", #{ shape: "cube" }), "is taken");
assert_throws(|| spawn_entity("a/b", #{ shape: "cube" }), "not a prim's name");
assert_throws(|| spawn_entity("Rock"), "either an asset or a shape");
assert_throws(|| spawn_entity("Rock", #{ shape: "cube", size_m: 0 }), "size_m");
assert_throws(|| spawn_entity("Rock", #{ asset: "missing.usda" }), "missing.usda");
assert_throws(|| spawn_entity("Rock", #{ asset: "notes.txt" }), "not a USD or glTF file");
assert_throws(|| transform_entity("/Site/Mast", #{ rotation: [0, 0, 0, 0] }), "quaternion");
assert_throws(|| transform_entity("/Site/Mast", #{ scale: [1, 0, 1] }), "scale");
assert_throws(|| transform_entity("/Site/Mast", [1e300, 0, 0]), "position_m");
assert_throws(|| remove_entity("/Site"), "holds the site");
assert_throws(|| command("SaveEdits", #{ path: "elsewhere.usda" }), "no field `path`");
assert_throws(|| undo(), "nothing to undo");
assert_eq([prims(), edits().unsaved], [before, false]);
