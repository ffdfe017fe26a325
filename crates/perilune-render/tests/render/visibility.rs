//! The shader's share of the Sun against the CPU's, which probes and panels read.

use perilune_render::measure::{Optics, Quantity, trace_sunlight};
use perilune_survey::Lookout;

use super::*;

/// For a grid of pixels: the shader's share, and the CPU's at the same ground.
fn shares(
    terrain: &Arc<Terrain>,
    sample: &SkySample,
    camera: Pose,
    lens: Lens,
) -> TestResult<Vec<(f64, f64)>> {
    let frame = frame(terrain, sample, camera, lens)?;
    compared(&frame, &draw(&frame, Layer::Sun)?, sample, 1e-4)
}

/// The Sun layer as a still has it.
fn traced(frame: &Frame) -> TestResult<Picture> {
    let GroundView { ground, camera, .. } = frame.ground.as_ref().ok_or("no ground")?;
    let mut shares = measure(frame, Drawing { quantity: Quantity::Unshaded, ..Layer::Sun.into() })?;
    let sun = (camera.transform_point(frame.sky.sun.centre_m), frame.sky.sun.radius_m);
    trace_sunlight(&mut shares, &Optics::ideal(frame.lens), ground.terrain(), *camera, sun);
    Ok(Picture::of(Layer::Sun, shares))
}

/// For a grid of pixels: the picture's share, and that of a probe `lift_m` above the same ground.
fn compared(frame: &Frame, sun: &Picture, sample: &SkySample, lift_m: f64) -> TestResult<Vec<(f64, f64)>> {
    let (view, lens, depth) =
        (frame.ground.as_ref().ok_or("no ground")?, frame.lens, draw(frame, Layer::Depth)?);
    let (terrain, camera) = (view.ground.terrain(), view.camera);
    let compare = |(x, y)| {
        let place = LatLon::from_direction(surface_m(&depth, &lens, camera, (x, y))?);
        let lookout = Lookout::new(terrain.clone(), BodyId::MOON, above(terrain, place, lift_m).ok()?);
        Some((sun.number(x, y)?.into(), lookout.sunlight(sample)?.1))
    };
    Ok(pixels(lens.size, lens.size.x as usize / 24).filter_map(compare).collect())
}

/// Prints the agreement, and checks that the picture held both light and shade.
fn mean_error(name: &str, shares: &[(f64, f64)]) -> f64 {
    let mean = |of: fn(f64, f64) -> f64| {
        shares.iter().map(|&(gpu, cpu)| of(gpu, cpu)).sum::<f64>() / shares.len() as f64
    };
    let (lit, error) = (mean(|_, cpu| cpu), mean(|gpu, cpu| (gpu - cpu).abs()));
    let close = mean(|gpu, cpu| f64::from((gpu - cpu).abs() < 0.1));
    println!(
        "{name}: {} points, {lit:.2} lit, mean error {error:.4}, {:.1}% within 0.1",
        shares.len(),
        100.0 * close
    );
    assert!(shares.len() > 200 && (0.1..0.9).contains(&lit), "{name} does not test a shadow");
    error
}

#[test]
fn polar_shadows_cast_from_beyond_the_view_agree() -> TestResult {
    let terrain = terrain(Base::Global, None)?;
    let camera = aimed(above(&terrain, LatLon::new(-86.0, 3.0)?, 60e3)?, 0.0, -90.0);
    for epoch in ["2026-11-17T00:00", "2026-11-28T00:00"] {
        assert!(
            mean_error(epoch, &shares(&terrain, &sample(epoch)?, camera, square_lens(288, 40.0))?) < 0.015
        );
    }
    Ok(())
}

#[test]
fn synthetic_craters_and_rocks_under_a_low_sun_agree() -> TestResult {
    let (terrain, sample) = (terrain(Base::Global, Some(7))?, sample("2027-01-14T12:00")?);
    for (height_m, pitch_deg) in [(0.4, -20.0), (3.0, -45.0), (40.0, -45.0), (2e3, -45.0), (100e3, -45.0)] {
        let camera = aimed(above(&terrain, LatLon::new(-85.6432, 67.7976)?, height_m)?, 300.0, pitch_deg);
        let frame = frame(&terrain, &sample, camera, square_lens(144, 50.0))?;
        let shares = compared(&frame, &traced(&frame)?, &sample, 2e-3)?;
        assert!(mean_error(&format!("craters from {height_m} m"), &shares) < 0.03);
    }
    Ok(())
}

/// The colour layer and the window take their shadows from the shaders' heights, which are no finer than a pixel.
#[test]
fn the_shaders_shadows_agree_where_the_pixels_are_finer_than_the_ground() -> TestResult {
    let (terrain, sample) = (terrain(Base::Global, Some(7))?, sample("2027-01-14T12:00")?);
    let camera = aimed(above(&terrain, LatLon::new(-85.6432, 67.7976)?, 3.0)?, 300.0, -45.0);
    assert!(
        mean_error("the shader from 3 m", &shares(&terrain, &sample, camera, square_lens(288, 50.0))?) < 0.08
    );
    Ok(())
}

/// On a smooth ball the Sun sets over a band 16 km wide: its own half degree.
#[test]
fn the_terminator_has_the_penumbra_of_the_suns_disc() -> TestResult {
    let (terrain, sample) = (terrain(Base::Sphere, None)?, sample("2027-03-01T00:00")?);
    let sun = sample.observe(BodyId::MOON, DVec3::Z * terrain.radius_m()).ok_or("no Sun")?.sun.direction;
    let camera = aimed(sun.cross(DVec3::Z).normalize() * (terrain.radius_m() + 40e3), 0.0, -90.0);
    let shares = shares(&terrain, &sample, camera, square_lens(96, 40.0))?;
    assert!(shares.iter().filter(|(gpu, _)| (0.1..0.9).contains(gpu)).count() > shares.len() / 4);
    assert!(mean_error("terminator", &shares) < 0.015);
    Ok(())
}

/// During the partial phase of the total lunar eclipse of 3 March 2026.
#[test]
fn the_earths_shadow_crosses_the_moon() -> TestResult {
    let terrain = terrain(Base::Sphere, None)?;
    let camera = aimed(DVec3::X * 4.0 * terrain.radius_m(), 0.0, -90.0);
    assert!(
        mean_error(
            "eclipse",
            &shares(&terrain, &sample("2026-03-03T09:50")?, camera, square_lens(96, 24.0))?
        ) < 0.005
    );
    Ok(())
}
