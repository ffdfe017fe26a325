//! The stars, the Sun and the Earth, against published figures.

use super::*;

/// High over the ground, looking straight up along a body-fixed direction.
fn looking(sample: &SkySample, toward: DVec3, lens: Lens) -> TestResult<Frame> {
    let terrain = terrain(Base::Sphere, None)?;
    frame(&terrain, sample, Pose::looking_to(toward * 1.5 * terrain.radius_m(), toward, DVec3::Z), lens)
}

fn count(picture: &Picture, at_least: u8) -> f64 {
    pixels(picture.size(), 1).filter(|&pixel| brightness(picture, pixel) >= at_least).count() as f64
}

/// Sirius is at ecliptic longitude 104.08 and latitude -39.61 degrees, for J2000.
#[test]
fn sirius_is_where_the_almanacs_put_it() -> TestResult {
    let sample = sample("2027-03-01")?;
    let toward = sample.body(BodyId::MOON).ok_or("no Moon")?.pose.rotation.conjugate()
        * LatLon::new(-39.61, 104.08)?.up();
    let picture = draw(&looking(&sample, toward, square_lens(101, 5.0))?, Layer::Colour)?;
    assert_eq!(pixels(picture.size(), 1).max_by_key(|&pixel| brightness(&picture, pixel)), Some((50, 50)));
    assert!(count(&picture, 1) < 0.05 * 101.0 * 101.0, "the sky is black");
    Ok(())
}

/// The Sun is 32.5 minutes of arc across at perihelion.
#[test]
fn the_sun_has_its_true_size() -> TestResult {
    let sample = sample("2027-01-03")?;
    let toward = sample.observe(BodyId::MOON, DVec3::ZERO).ok_or("no Sun")?.sun.direction;
    let mut frame = looking(&sample, toward, square_lens(120, 1.0))?;
    frame.look.exposure_ev = -6.0;
    let diameter_px = 2.0 * (count(&draw(&frame, Layer::Colour)?, 160) / std::f64::consts::PI).sqrt();
    assert!((diameter_px - 65.0).abs() < 1.5, "{diameter_px}");
    Ok(())
}

/// The Earth's phase is opposite to the Moon's: new on 2027-02-06, and at first quarter on 02-14.
#[test]
fn the_earth_is_full_at_new_moon_and_half_at_the_quarter() -> TestResult {
    for (epoch, expected) in [("2027-02-06T16:00", 1.0), ("2027-02-14T08:00", 0.5)] {
        let (sample, lens) = (sample(epoch)?, square_lens(100, 2.5));
        let earth = sample.observe(BodyId::MOON, DVec3::ZERO).ok_or("no Earth")?.earth;
        let mut frame = looking(&sample, earth.direction, lens)?;
        frame.look.stars = false;
        let disc_px = std::f64::consts::PI * (earth.angular_radius_rad / lens.pixel_m(1.0)).powi(2);
        let lit = count(&draw(&frame, Layer::Colour)?, 15) / disc_px;
        assert!((lit - expected).abs() < 0.08, "{epoch}: {lit}");
    }
    Ok(())
}

#[test]
fn earthshine_lights_the_near_sides_night_but_not_the_far_sides() -> TestResult {
    let terrain = terrain(Base::Sphere, None)?;
    let ground = |longitude, epoch| -> TestResult<u8> {
        let camera = aimed(above(&terrain, LatLon::new(0.0, longitude)?, 2.0)?, 0.0, -40.0);
        Ok(brightness(
            &draw(&frame(&terrain, &sample(epoch)?, camera, square_lens(16, 40.0))?, Layer::Colour)?,
            (8, 8),
        ))
    };
    let (near_night, far_night, noon) =
        (ground(0.0, "2027-02-06")?, ground(180.0, "2027-02-19")?, ground(0.0, "2027-02-19")?);
    assert!(
        far_night == 0 && near_night > 15 && noon > 2 * near_night && noon < 200,
        "{near_night} {far_night} {noon}"
    );
    Ok(())
}
