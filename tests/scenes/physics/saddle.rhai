import "vectors" as v;

// The DEM's heights, less the fall of the sphere from the site's plane.
fn ground(x, z) { 0.15 * x + 0.06 * z - 0.003 * x * z - (x * x + z * z) / (2 * 1737400.0) }

fn normal(x, z) {
    let rising = [-0.15 + 0.003 * z, 1.0, -0.06 + 0.003 * x];
    v::times(rising, 1 / v::length(rising))
}

wait(4);
for name in ["A", "B", "C"] {
    let at = pose("/Site/" + name).position_m;
    assert_near((at[1] - ground(at[0], at[2])) * normal(at[0], at[2])[1], 0.2, 0.001, "the collider");

    let x = at[0] - 3.3;
    let z = at[2] + 1.9;
    let ray = raycast([x, 50, z], [0, -1, 0], 100);
    assert_eq(ray.prim, "ground");
    assert_near(ray.point_m, [x, ground(x, z), z], 0.001, "the ray");
    assert_near(ray.normal, normal(x, z), 0.001);
    let ball = shapecast(#{ radius_m: 0.5 }, [x, 50, z], [0, -1, 0], 100);
    assert_near(50 - ball.distance_m, ground(x, z) + 0.5 / normal(x, z)[1], 0.002, "the swept ball");
}
assert_eq(raycast([0, 50, 60], [0, -1, 0], 100), (), "there is no ground off the DEM");
