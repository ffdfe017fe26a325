//! The starter mission at another time of day.

use crate::Desk;

#[test]
fn the_starter_drives_at_once_if_it_starts_in_sunlight() {
    let desk = Desk::new();
    desk.succeed(&["new", "."]);
    // The Moon is full on 22 March 2027, so this is near noon in Mare Tranquillitatis.
    let printed = desk.succeed(&["run", "mission.usda", "--epoch", "2027-03-20T12:00"]);
    assert!(printed.contains("Already in sunlight at 2027-03-20"), "{printed}");
    assert!(printed.contains("Drove 9.0 m north") && !printed.contains("Sunrise by"), "{printed}");
}
