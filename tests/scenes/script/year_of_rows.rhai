//! scene: ../plain.usda
//! set: /Site/Cart.perilune:probe=true
//! rate: 100000
//! every: 1h

wait_for("365d");
let rows = telemetry();
assert(rows.len() * rows.utc.len() > 150000, "the table is three times the size of an ordinary value");
for name in rows.keys() {
    assert_eq(rows[name].len(), 365 * 24 + 1, name);
}
for row in 1..rows.et_s.len() {
    assert_near(rows.et_s[row] - rows.et_s[row - 1], 3600, 1e-3);
}
