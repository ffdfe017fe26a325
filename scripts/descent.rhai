// From orbit down to the site, in 25 seconds.

// The flight turns with the ground, so at a high rate the light would sweep across it.
let rate = clock().rate;
set_clock_rate(0);

// The site frame has X east, Y up and Z south.
fly_through([
    #{ at_s: 0, position_m: [0, 6000000, 2500000], look_at_m: [0, -1000000, 0] },
    #{ at_s: 7, position_m: [0, 200000, 160000], look_at_m: [0, 0, 0] },
    #{ at_s: 13, position_m: [1500, 2500, 4000], look_at_m: [0, 0, 0] },
    #{ at_s: 19, position_m: [40, 35, 90], look_at_m: [0, 1, 0] },
    #{ at_s: 25, position_m: [0, 4, 18], look_at_m: [0, 1, 0] },
]);
wait(25);
set_clock_rate(rate);
