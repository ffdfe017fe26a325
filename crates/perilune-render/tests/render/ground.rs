//! The globe's tiles: whole, true to the terrain, within their budget, and streamed.

use perilune_render::{GroundStream, Subject, TILE_BUDGET};

use super::*;

#[test]
fn no_sky_shows_through_a_pole_or_a_corner_of_the_cube() -> TestResult {
    let (terrain, sample) = (terrain(Base::Global, None)?, sample("2027-03-01")?);
    for (latitude, longitude, height_m) in
        [(-90.0, 0.0, 3.0), (90.0, 0.0, 9e3), (35.2644, 45.0, 400.0), (0.0, 180.0, 60e3)]
    {
        let camera = aimed(above(&terrain, LatLon::new(latitude, longitude)?, height_m)?, 30.0, -65.0);
        let prims = draw(&frame(&terrain, &sample, camera, square_lens(200, 60.0))?, Layer::Prim)?;
        assert_eq!(prims.subjects(), [Subject::Ground], "at {latitude}, {longitude}");
    }
    Ok(())
}

#[test]
fn depths_lie_on_the_terrain_from_a_mast_and_from_orbit() -> TestResult {
    let (terrain, sample, lens) =
        (terrain(Base::Global, Some(3))?, sample("2027-03-01")?, square_lens(128, 30.0));
    for height_m in [2.0, 100e3] {
        let camera = aimed(above(&terrain, LatLon::new(26.13, 3.63)?, height_m)?, 120.0, -50.0);
        let depth = draw(&frame(&terrain, &sample, camera, lens)?, Layer::Depth)?;
        let mut errors_px = Vec::new();
        for pixel in pixels(lens.size, 8) {
            let point_m = surface_m(&depth, &lens, camera, pixel).ok_or("a hole in the ground")?;
            let error_m = point_m.distance(above(&terrain, LatLon::from_direction(point_m), 0.0)?);
            errors_px.push(error_m / lens.pixel_m(point_m.distance(camera.translation)));
        }
        errors_px.sort_by(f64::total_cmp);
        assert!(errors_px[errors_px.len() * 9 / 10] < 1.0, "from {height_m} m: {errors_px:?}");
    }
    Ok(())
}

#[test]
fn a_long_journey_stays_within_the_tile_budget() -> TestResult {
    let terrain = terrain(Base::Sphere, None)?;
    let (mut builder, lens, mut most) = (GroundBuilder::new(terrain.clone()), square_lens(256, 60.0), 0);
    for stop in 0..15 {
        let camera = aimed(above(&terrain, LatLon::new(0.0, 24.0 * f64::from(stop))?, 0.3)?, 0.0, -20.0);
        let request =
            GroundRequest { camera, lens: lens.resized(UVec2::splat(1400)), detail: Detail::live(lens.size) };
        assert!(builder.build(&request).serves(&request));
        most = most.max(builder.tiles_held());
    }
    assert_eq!(most, TILE_BUDGET);
    Ok(())
}

#[test]
fn streaming_arrives_at_the_same_ground_as_building() -> TestResult {
    let (terrain, lens) = (terrain(Base::Global, None)?, square_lens(128, 60.0));
    let camera = aimed(above(&terrain, LatLon::new(-43.3, -11.2)?, 50.0)?, 0.0, -10.0);
    let request = GroundRequest { camera, lens, detail: Detail::live(lens.size) };
    let mut stream = GroundStream::new(terrain.clone());
    let streamed = loop {
        match stream.follow(request).filter(|ground| ground.serves(&request)) {
            Some(ground) => break ground,
            None => std::thread::sleep(std::time::Duration::from_millis(10)),
        }
    };
    let keys =
        |ground: &perilune_render::Ground| ground.tiles().iter().map(|tile| tile.key()).collect::<Vec<_>>();
    assert_eq!(keys(&streamed), keys(&GroundBuilder::new(terrain).build(&request)));
    Ok(())
}
