// One golden image serves both cameras.
assert_image("still_life.png", #{ camera: "/Near/Eye", width: 160 });
assert_image("still_life.png", #{ camera: "/Far/Eye", width: 160 });
