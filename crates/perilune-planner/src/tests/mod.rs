//! The search, held to an exhaustive one on small grids under seeded, drifting shadows.

mod exhaustive;

use std::sync::{Arc, OnceLock};

use glam::{DVec2, Vec3};
use perilune_frames::{LatLon, MOON_RADIUS_M};
use perilune_sky::{Ephemeris, Epoch};
use perilune_terrain::{Grid, Terrain};

use self::exhaustive::Exhaustive;
use super::{
    Battery, Facing, Meter, Objective, Panel, Request, Rover, Rules, Stop,
    ground::Ground,
    itinerary::Itinerary,
    labels::Slack,
    lattice::Lattice,
    light::{Caster, Frames, Light, Sunshine},
    mending::Lessons,
    model::{Limits, Model},
    paths,
    search::{Ending, Search},
    solver::Solver,
};
use perilune_survey::raster::Facet;

const PIXEL_M: f64 = 10.0;
const FRAME_S: f64 = 1800.0;
const SEEDS: u64 = 8;

/// SplitMix64, as numbers from 0 to 1.
fn numbers(mut state: u64) -> impl FnMut() -> f64 {
    move || {
        state = state.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) >> 11) as f64 / (1_u64 << 53) as f64
    }
}

/// Level ground with scattered steep pixels, to cross from one corner to the other.
struct Puzzle {
    request: Request,
    ground: Ground,
    light: Light,
    lessons: Lessons,
}

impl Puzzle {
    fn new(seed: u64, side: usize, change: impl Fn(&mut Request)) -> Self {
        let mut random = numbers(seed);
        let grid = Grid::stereographic(LatLon::default(), side, PIXEL_M).expect("a grid");
        let corner =
            |at: usize| LatLon::from_direction(grid.up_at(DVec2::splat(at as f64)).expect("a place"));
        let mut request = Request {
            vehicle: "/Rover".into(),
            origin: corner(0),
            heading: None,
            stops: vec![Stop {
                name: "the stop".into(),
                place: corner(side - 1),
                stay_s: 0.0,
                loads: Vec::new(),
                load_w: 0.0,
            }],
            starts: vec![Epoch::from_et_s(8.6e8)],
            duration_s: 3600.0 * side as f64,
            speed_mps: 0.05,
            rules: Rules {
                max_slope_deg: 15.0,
                max_dark_s: None,
                need_earth: false,
                min_charge: None,
                keep_out: Vec::new(),
            },
            objective: Objective::Time,
            rover: Rover { idle_w: 100.0, moving_w: 150.0, ..Rover::default() },
            wants_backdrop: false,
        };
        change(&mut request);
        let facet = |pixel: usize| {
            let is_steep = random() < 0.12 && pixel != 0 && pixel != side * side - 1;
            Facet {
                height_m: 0.0,
                slope_deg: if is_steep { 15.0 + 15.0 * random() as f32 } else { 0.0 },
                normal: Vec3::X,
            }
        };
        let ground = Ground::new(grid, (0..side * side).map(facet).collect(), &request);
        let count = (request.duration_s / FRAME_S) as usize + 4;
        let mut drifting = || {
            // Two waves, each at its crest over the origin at the start.
            let waves = [(); 2].map(|()| {
                (
                    DVec2::from_angle(std::f64::consts::TAU * random()) * (0.3 + 0.5 * random()),
                    0.2 + 0.3 * random(),
                )
            });
            let frame = |step: usize| {
                let at = |pixel: usize| DVec2::new((pixel % side) as f64, (pixel / side) as f64);
                let radii = |pixel| {
                    waves
                        .iter()
                        .map(|(slope, rate)| 1.9 * (slope.dot(at(pixel)) - rate * step as f64).cos())
                        .sum::<f64>()
                };
                OnceLock::from(
                    (0..side * side).map(|pixel| (32.0 * (radii(pixel) - 0.3)) as i8).collect::<Vec<_>>(),
                )
            };
            let mut frames = Frames::new(FRAME_S, 0.0);
            frames.frames = (0..count).map(frame).collect();
            frames
        };
        let sunshine = vec![Sunshine { direction: Vec3::Y, irradiance_w_m2: 1000.0 }; count];
        let light = Light { sun: drifting(), earth: drifting(), sunshine, totalities_s: Vec::new() };
        Self { request, ground, light, lessons: Lessons::default() }
    }

    fn model(&self) -> Model<'_> {
        let Self { request, ground, light, lessons } = self;
        Model { request, ground, light, lessons, limits: Limits::of(request), start_s: 0.0 }
    }

    fn search(&self, tick_s: f64, slack: f32) -> Option<Itinerary> {
        match Search::new(self.model(), &Lattice::coarse(&self.ground, 1), Slack(slack))
            .run(tick_s, |_| Ok(()))
        {
            Ok(Ending::Found(route)) => Some(route),
            Ok(Ending::NoRoute(_)) => None,
            _ => panic!("a small search must end"),
        }
    }

    fn cost(&self, route: Option<&Itinerary>) -> f64 {
        let model = self.model();
        route.map_or(f64::INFINITY, |route| model.cost(&route.estimate(&model).expect("an estimate").last))
    }
}

fn with_battery(request: &mut Request) {
    request.rules.min_charge = Some(0.3);
    request.rover.panels = vec![Panel { aperture_m2: 0.22, facing: Facing::Sun }];
    request.rover.battery = Some(Battery {
        capacity_wh: 150.0,
        stored_wh: 70.0,
        floor_wh: 0.0,
        ceiling_wh: 140.0,
        charge_efficiency: 0.9,
        discharge_efficiency: 0.9,
        most_charge_w: 100.0,
        most_discharge_w: 1000.0,
    });
}

/// The search's cost must lie between the best under rules a little easier, and the best under rules a little harder.
fn hold_to_exhaustive_search(seeds: u64, change: impl Fn(&mut Request)) {
    let (mut with_route, mut hindered) = (0, 0);
    for seed in 0..seeds {
        let puzzle = Puzzle::new(seed, 5, &change);
        let [least, most] = [true, false].map(|is_eased| Exhaustive::new(&puzzle, is_eased).least_cost());
        let route = puzzle.search(exhaustive::STEP_S, 0.0);
        let cost = puzzle.cost(route.as_ref());
        assert!(
            least <= cost * 1.0001 && cost <= most * 1.0001,
            "seed {seed}: {cost} is not from {least} to {most}"
        );

        // With the ticks and the slack that it really uses, it may be a tick late.
        let usual = puzzle.cost(puzzle.search(225.0, 0.005).as_ref());
        let allowed = 1.01 * most + puzzle.model().cost_of(225.0, PIXEL_M);
        assert!(
            least <= usual * 1.0001 && usual <= allowed,
            "seed {seed}: {usual} is not from {least} to {allowed}"
        );

        let free = Puzzle::new(seed, 5, |request| {
            change(request);
            (request.rover.battery, request.rules.max_dark_s, request.rules.need_earth) = (None, None, false);
        });
        with_route += u64::from(most.is_finite());
        hindered += u64::from(cost.is_finite() && cost > 1.01 * free.cost(free.search(225.0, 0.0).as_ref()));
    }
    assert!(
        with_route >= seeds / 3 && hindered >= 1,
        "{with_route} puzzles have a route, and the rule costs {hindered} of them anything"
    );
}

#[test]
fn in_unbroken_sunlight_it_is_as_early_as_an_exhaustive_search() {
    hold_to_exhaustive_search(SEEDS, |request| request.rules.max_dark_s = Some(0.0));
}

#[test]
fn with_short_nights_it_is_as_early_as_an_exhaustive_search() {
    hold_to_exhaustive_search(SEEDS, |request| request.rules.max_dark_s = Some(500.0));
}

#[test]
fn on_a_battery_it_is_as_early_as_an_exhaustive_search() {
    hold_to_exhaustive_search(SEEDS, with_battery);
}

#[test]
fn in_view_of_the_earth_it_is_as_early_as_an_exhaustive_search() {
    hold_to_exhaustive_search(SEEDS, |request| request.rules.need_earth = true);
}

#[test]
fn with_a_stay_and_a_return_it_is_as_early_as_an_exhaustive_search() {
    hold_to_exhaustive_search(SEEDS, |request| {
        with_battery(request);
        (request.stops[0].stay_s, request.stops[0].load_w, request.duration_s) = (600.0, 50.0, 21_600.0);
        request.stops.push(Stop {
            name: "the start".into(),
            place: request.origin,
            stay_s: 0.0,
            loads: Vec::new(),
            load_w: 0.0,
        });
    });
}

#[test]
fn it_is_as_short_and_as_frugal_as_an_exhaustive_search() {
    // Few puzzles lengthen the shortest route, so that takes many.
    for (objective, seeds) in [(Objective::Distance, 10 * SEEDS), (Objective::Energy, 3 * SEEDS)] {
        hold_to_exhaustive_search(seeds, |request| {
            (request.objective, request.rules.max_dark_s, request.rover.idle_w) =
                (objective, Some(0.0), 10.0);
            // With all the time in the world, it could always wait for the light on the shortest way.
            request.duration_s = 3600.0;
        });
    }
}

#[test]
fn smoothing_keeps_the_rules_and_costs_no_more() {
    let (mut before, mut after) = (0, 0);
    for seed in 0..SEEDS {
        let puzzle = Puzzle::new(seed, 24, with_battery);
        let Some(route) = puzzle.search(450.0, 0.005) else { continue };
        let smooth = route.clone().smoothed(&puzzle.model());
        assert!(puzzle.cost(Some(&smooth)) <= puzzle.cost(Some(&route)) + 0.01);
        assert!(Exhaustive::new(&puzzle, true).allows(&smooth), "seed {seed}: {smooth:?}");
        (before, after) = (before + route.0.len(), after + smooth.0.len());
    }
    assert!(before > 100 && 3 * after < 2 * before, "{before} waypoints became {after}");
}

#[test]
fn a_search_by_blocks_is_nearly_as_early_as_one_of_every_pixel() {
    let (terrain, ephemeris) =
        (Arc::new(Terrain::sphere(MOON_RADIUS_M)), Ephemeris::load(&[]).expect("the kernels"));
    let (meter, mut excesses) = (Meter::new(&|_| true), Vec::new());
    for seed in 0..SEEDS {
        let puzzle = Puzzle::new(seed, 40, with_battery);
        let (model, ends) = (puzzle.model(), [0, 40 * 40 - 1]);
        let Some(shortest) = paths::shortest(&puzzle.ground, &puzzle.request.rover, ends) else { continue };
        let caster = Caster::new(&terrain, &ephemeris, &puzzle.ground, puzzle.request.starts[0], 0.0);
        let [fine, coarse] =
            [1e9, 75_000.0].map(|states| Solver::new(&model, &caster, &meter, &shortest, states));
        assert_eq!((fine.stride(), coarse.stride()), (1, 3));
        let [fine, coarse] = [fine, coarse]
            .map(|solver| puzzle.cost(solver.find(&model, 0.0).expect("a search").ok().as_ref()));
        assert_eq!(fine.is_finite(), coarse.is_finite(), "seed {seed}");
        excesses.extend(fine.is_finite().then_some(coarse / fine - 1.0));
    }
    excesses.sort_by(f64::total_cmp);
    assert!(excesses.len() >= 4 && excesses[excesses.len() / 2] < 0.02, "{excesses:?}");
}

#[test]
fn the_gentlest_way_is_the_least_slope_at_which_there_is_any() {
    for seed in 0..SEEDS {
        let with_limit = |limit_deg: f64| {
            let mut puzzle = Puzzle::new(seed, 12, |_| {});
            let mut random = numbers(seed);
            puzzle.ground.facets.iter_mut().for_each(|facet| facet.slope_deg = 30.0 * random() as f32);
            puzzle.request.rules.max_slope_deg = limit_deg;
            Puzzle {
                ground: Ground::new(puzzle.ground.grid, puzzle.ground.facets, &puzzle.request),
                ..puzzle
            }
        };
        let ground = with_limit(0.0).ground;
        let steepest = paths::bottleneck(&ground, [0, 143], |_| true).expect("some way");
        let needed_deg = f64::from(ground.facets[steepest as usize].slope_deg);
        let has_route = |limit_deg| {
            let puzzle = with_limit(limit_deg);
            puzzle.ground.open[0] && puzzle.ground.open[143] && puzzle.search(1800.0, 0.0).is_some()
        };
        assert!(has_route(needed_deg) && !has_route(needed_deg - 1e-4), "seed {seed}");
    }
}

#[test]
fn a_keep_out_area_closes_the_pixels_that_it_touches_and_not_its_hole() {
    let grid = Grid::stereographic(LatLon::default(), 12, PIXEL_M).expect("a grid");
    let square = |low: f64, high: f64| {
        let corners = [(low, low), (high, low), (high, high), (low, high)];
        corners.map(|corner| LatLon::from_direction(grid.up_at(corner.into()).expect("a place"))).to_vec()
    };
    let puzzle = Puzzle::new(0, 12, |request| {
        request.rules.keep_out = vec![vec![square(-30.0, 9.2), square(3.8, 7.2)]]
    });
    for (pixel, is_kept_out) in puzzle.ground.kept_out.iter().enumerate() {
        let both_within = |range: std::ops::RangeInclusive<usize>| {
            range.contains(&(pixel % 12)) && range.contains(&(pixel / 12))
        };
        assert_eq!(*is_kept_out, both_within(0..=9) && !both_within(5..=6), "pixel {pixel}");
    }
}
