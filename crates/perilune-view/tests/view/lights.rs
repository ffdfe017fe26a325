//! UsdLux lights.

use super::*;

/// The far side's midnight, with neither Sun nor Earth, seen from 8 m above.
fn at_night(body: &str) -> TestResult<Picture> {
    let stage =
        sited(0.0, 180.0, "2027-02-19", &format!("{}{body}", camera([0.0, 8.0, 0.0], [-90.0, 0.0, 0.0])));
    Ok(take(&mut simulation(&stage)?, Layer::Colour)?.picture)
}

fn grey(picture: &Picture, x: u32, y: u32) -> u8 {
    colour(picture, x, y)[1]
}

#[test]
fn a_spot_light_shines_along_its_minus_z_whatever_its_scale() -> TestResult {
    // From 2 m up and 2 m west, turned 45 degrees from straight down toward the east.
    let spot = |scale| {
        at_night(&format!(
            r#"def SphereLight "Spot" (prepend apiSchemas = ["ShapingAPI"]) {{
                float inputs:intensity = 300000
                float inputs:radius = 0.05
                float inputs:shaping:cone:angle = 15
                {}
            }}"#,
            placed([-2.0, 2.0, 0.0], [-90.0, 0.0, 45.0], scale)
        ))
    };
    for picture in [spot([1.0; 3])?, spot([2.0, 0.5, 1.0])?] {
        assert!(grey(&picture, 32, 32) > 60);
        assert_eq!([(16, 32), (32, 16), (56, 32)].map(|(x, y)| grey(&picture, x, y)), [0; 3]);
    }
    Ok(())
}

#[test]
fn a_sphere_light_fades_with_distance_and_what_is_in_view_shades_it() -> TestResult {
    let picture = at_night(&format!(
        "def SphereLight \"Bulb\" {{\nfloat inputs:intensity = 200000\nfloat inputs:radius = 0.05\n{}\n}}
        def Cube \"Box\" {{\ndouble size = 0.8\n{}\n}}",
        at(0.0, 1.0, 0.0),
        at(1.2, 0.4, 0.0)
    ))?;
    assert!(
        grey(&picture, 32, 32) > grey(&picture, 20, 32) && grey(&picture, 20, 32) > grey(&picture, 8, 32)
    );
    assert!(
        grey(&picture, 14, 32) > 25 && grey(&picture, 50, 32) < 5,
        "{} {}",
        grey(&picture, 14, 32),
        grey(&picture, 50, 32)
    );
    Ok(())
}

#[test]
fn a_distant_light_casts_the_shadows_only_where_there_is_no_site() -> TestResult {
    let from_the_west = format!(
        "def DistantLight \"Key\" {{\n{}\n}}\n",
        placed([5e8, 0.0, 0.0], [-90.0, 0.0, 45.0], [1.0; 3])
    );
    assert_eq!(grey(&at_night(&from_the_west)?, 32, 32), 0);

    let stage = unsited(&format!(
        "{}{from_the_west}def Sphere \"Ball\" {{\ndouble radius = 0.5\n{}\n}}
        def Plane \"Floor\" {{\ndouble width = 9\ndouble length = 9\nuniform token axis = \"Y\"\n}}",
        camera([0.0, 8.0, 0.0], [-90.0, 0.0, 0.0]),
        at(0.0, 2.0, 0.0)
    ));
    let sun = take(&mut simulation(&stage)?, Layer::Sun)?.picture;
    assert_eq!(
        [(48, 32), (16, 32), (48, 16)].map(|(x, y)| sun.number(x, y)),
        [Some(0.0), Some(1.0), Some(1.0)]
    );
    Ok(())
}

#[test]
fn a_still_has_its_lamps_at_the_last_tick_whatever_moment_a_window_draws() -> TestResult {
    let bulb = r#"def SphereLight "Bulb" {
        float inputs:intensity = 200000
        float inputs:radius = 0.05
        double3 xformOp:translate.timeSamples = { 0: (-3, 1, 0), 1: (3, 1, 0) }
        uniform token[] xformOpOrder = ["xformOp:translate"]
    }"#;
    let body = format!("{}{bulb}", camera([0.0, 8.0, 0.0], [-90.0, 0.0, 0.0]));
    let mut simulation = simulation(&sited(0.0, 180.0, "2027-02-19", &body))?;
    simulation.step();
    let unwatched = take(&mut simulation, Layer::Colour)?.picture;
    assert!(pixels().any(|(x, y)| grey(&unwatched, x, y) > 25));
    simulation.world_mut().insert_resource(perilune_sim::SimulationPresentationTime { share: 0.0 });
    assert_eq!(differing(&unwatched, &take(&mut simulation, Layer::Colour)?.picture, 0), 0);
    Ok(())
}

#[test]
fn an_exposure_that_would_overflow_is_refused() -> TestResult {
    let mut simulation = simulation(&unsited(&front_camera()))?;
    for exposure_ev in [200.0, -200.0, f32::NAN] {
        let taken = photograph(simulation.world_mut(), &Shot { exposure_ev, ..small(Layer::Colour) });
        assert!(taken.is_err_and(|error| error.to_string().contains("-20 to 20")));
    }
    Ok(())
}
