import "vectors" as v;

let hit = raycast([0, 1, 0], [2, 0, 0], 100);
assert_eq(hit.prim, "/Site/Post");
assert_near([hit.distance_m, hit.point_m, hit.normal], [3.5, [3.5, 1, 0], [-1, 0, 0]], 1e-9);
assert_eq(raycast([0, 1, 0], [1, 0, 0], 3), ());
assert_near(raycast([0, 0, 4], [0, 0, -1], 9, "/Site/Post").point_m, [0, 0, 1.5], 1e-9);
assert_near(shapecast(#{ size_m: [1, 1, 1] }, [0, 1, 0], [1, 0, 0], 100).distance_m, 3, 1e-6);
assert_near(shapecast(#{ radius_m: 0.1, height_m: 1 }, [0, 3, -5], [0, -1, 0], 100).distance_m, 2, 1e-6);

// From 1,000 km above the box, in the Moon's own axes.
let lat = 10.0.to_radians() + 5 / 1737400.0;
let up = [lat.cos() * 20.0.to_radians().cos(), lat.cos() * 20.0.to_radians().sin(), lat.sin()];
let far = raycast(v::times(up, 2737400), v::times(up, -1), 2e6, "fixed");
assert_eq(far.prim, "/Site/Box");
assert_near(far.distance_m, 1e6 - 0.4, 1e-4);

// The horizon of the smooth Moon, from 2 m up.
let dip = (1737400.0 / 1737402).acos();
assert_eq(raycast([0, 2, 0], [0, -dip * 0.99, 1], 1e6), ());
assert_eq(raycast([0, 2, 0], [0, -dip * 1.01, 1], 1e6).prim, "ground");

for bad in [1e13, -1e300] {
    assert_eq(raycast([bad, 1, 0], [1, 0, 0], 100), ());
    assert_eq(shapecast(#{ radius_m: 1 }, [0, bad, 0], [0, -1, 0], 100), ());
}
assert_eq(raycast([0, 1, 0], [0, 0, 0], 100), ());
wait(0.1);
assert_eq(faults(), []);
