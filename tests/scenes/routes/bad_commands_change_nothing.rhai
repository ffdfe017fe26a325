//! scene: rover.usda
assert_throws(|| leave_route("/Site/Rover"), "is on no route");
assert_throws(|| resume_route("/Site/Rover"), "is on no route");
assert_throws(|| wait_for_arrival("/Site/Rover"), "is on no route");
assert_throws(|| route("/Site"), "is on no route");
assert_throws(|| follow_route("/Site/Rover", []), "has no points");
assert_throws(|| follow_route("/Site/Rover", [[0, 0.001]], 0), "`speed_mps` is 0");
assert_throws(|| follow_route("/Site/Rover", [[0, 0.001], [120, 0]]), "point 2: latitude 120");
assert_throws(|| follow_route("/Site/Rover", [[0.001]]), "point 1: it gives no place");
assert_throws(|| follow_route("/Site/Rover", [#{ latitude_deg: 0, longitude_deg: 0, hlat: "1h" }]), "did you mean `halt`?");
assert_throws(|| follow_route("/Site/Rover", [
    #{ latitude_deg: 0.001, longitude_deg: 0, time: "2027-03-22" },
    #{ latitude_deg: 0.002, longitude_deg: 0, time: "2027-03-21" },
]), "point 2: its time");
assert_eq(route("/Site/Rover").state, "off");
drive("/Site/Rover", 0.1, 0);
