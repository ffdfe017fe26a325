//! scene: ../plain.usda
//! epoch: 2016-12-31T23:59:58Z

let start_s = clock().et_s;
let seen = [];
for second in 1..=4 {
    wait(1);
    seen.push(clock().utc);
    assert_near(clock().et_s - start_s, second, 1e-6);
}
assert_eq(seen, [
    "2016-12-31T23:59:59.000Z",
    "2016-12-31T23:59:60.000Z",
    "2017-01-01T00:00:00.000Z",
    "2017-01-01T00:00:01.000Z",
]);
