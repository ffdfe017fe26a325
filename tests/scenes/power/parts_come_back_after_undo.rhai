// At night, so that the heater is all that the battery feels.
set_epoch("2027-03-09T00:00:00Z");

for path in ["/Site/Battery", "/Site/Heater", "/Site/Mast", "/Site/Goldstone", "/Site/Radio"] {
    remove_entity(path);
    wait(1);
    if path == "/Site/Heater" {
        assert_eq(battery("/Site/Battery").net_w, 0);
    }
    if path == "/Site/Mast" {
        assert(!antenna("/Site/Radio").contact, "a target that is gone is out of contact");
    }
    undo();
    wait(1);
    assert_eq(battery("/Site/Battery").net_w, -50);
    assert(antenna("/Site/Radio").contact, `contact returns with ${path}`);
}
