//! Wheel tracks in pictures.

use glam::DVec3;
use perilune_sim::physics::WheelTracks;
use perilune_terrain::soil::{Imprint, Wheel};
use perilune_view::Layer;

use crate::{SIDE, TestResult, camera, colour, simulation, sited, take};

#[test]
fn a_rut_is_as_deep_in_a_picture_as_the_wheel_sank_and_shades_its_own_floor() -> TestResult {
    // The Sun is low in the east, and each pixel of the ground spans 1/32 m.
    let mut simulation =
        simulation(&sited(0.0, 0.0, "2027-03-16T12:00:00Z", &camera([0.0, 2.0, 0.0], [-90.0, 0.0, 0.0])))?;
    let open = take(&mut simulation, Layer::Colour)?.picture;
    let tracks = &mut simulation.world_mut().resource_mut::<WheelTracks>().into_inner().0;
    for z_m in (-20..20).map(|step| f64::from(step) / 10.0) {
        tracks.press(1, Wheel::new(0.25, 0.25), Imprint::new(DVec3::Z * z_m, DVec3::X, 0.05, z_m));
    }
    let (depth, rutted) =
        (take(&mut simulation, Layer::Depth)?.picture, take(&mut simulation, Layer::Colour)?.picture);
    let (middle, aside) = (SIDE / 2, SIDE / 8);
    for (x, expected_m) in [(middle, 2.05), (aside, 2.0)] {
        let found_m = depth.number(x, middle).ok_or("no depth")?;
        assert!((found_m - expected_m).abs() < 0.003, "{found_m} m at {x}");
    }
    assert_eq!(colour(&rutted, aside, middle), colour(&open, aside, middle));
    assert!(
        colour(&rutted, middle + 3, middle)[1] < colour(&open, middle + 3, middle)[1] / 2,
        "the east wall casts no shadow"
    );
    Ok(())
}
