//! scene: casts.usda
//! set: /Site/Box.size=1e30
//! expect-fault: its collider's bounds
assert_eq([faults()[0].prim, faults()[0].tick], ["/Site/Box", 0]);
