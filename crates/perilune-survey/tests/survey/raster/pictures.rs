//! The marks on a map's picture, read back as pixels.

use glam::IVec2;
use image::RgbImage;
use perilune_sky::Ephemeris;
use perilune_survey::raster::{MapRequest, Maps, Site, SiteLimits};

use super::{polar_dem::*, *};

/// A raster of 16 pixels a side is drawn 64 times as large, from this corner.
const CORNER: IVec2 = IVec2::new(24, 76);
const ARROW: IVec2 = IVec2::new(1079, 36);

/// The slope's picture of gentle ground, and its 20 sites.
fn picture(centre_m: DVec2) -> Result<(RgbImage, Vec<Site>), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let dem = PolarDem { centre_m, side: 16, pixel_m: 100.0 };
    let terrain = load(dem.write(folder.path(), "hills", |at_m| 0.3 * hills_m(at_m, 20e3)), Base::Sphere);
    let start = "2027-01-01".parse().expect("an epoch");
    let request = MapRequest { mast_m: 2.0, start, duration_s: 86_400.0, every_s: 3600.0, azimuths: 72 };
    let maps = Maps::new(&terrain, &Ephemeris::load(&[]).expect("the kernels"), request, &|_| true)?;
    let sites = maps.best_sites(&SiteLimits {
        max_slope_deg: 90.0,
        min_sun: 0.0,
        min_earth: 0.0,
        max_dark_h: f64::INFINITY,
        separation_m: 0.0,
        count: 20,
    });
    maps.write(folder.path(), &sites)?;
    Ok((image::open(folder.path().join("slope_deg.png"))?.into_rgb8(), sites))
}

fn is_white(picture: &RgbImage, at: IVec2) -> bool {
    picture.get_pixel(at.x as u32, at.y as u32).0 == [255; 3]
}

/// Only an arrow's head has ink beside its shaft.
fn points(picture: &RgbImage, direction: IVec2) -> bool {
    let beside = ARROW + 4 * direction.perp();
    !is_white(picture, beside + 8 * direction) && is_white(picture, beside - 8 * direction)
}

#[test]
fn a_polar_map_marks_the_pole_and_the_prime_meridian() -> TestResult {
    // The pole is about 2 pixels left of the middle and 1 below it. Longitude 0 is up in this projection.
    let (picture, _) = picture(DVec2::new(199.5, 100.5))?;
    assert!(is_white(&picture, CORNER + 64 * IVec2::new(6, 9)));
    assert!(points(&picture, IVec2::NEG_Y));
    Ok(())
}

#[test]
fn north_is_away_from_the_south_pole_and_every_site_is_ringed() -> TestResult {
    let (picture, sites) = picture(DVec2::new(-30_000.0, 0.0))?;
    assert!(points(&picture, IVec2::NEG_X));
    assert_eq!(sites.len(), 20);
    for Site { pixel: (column, row), .. } in sites {
        let centre = CORNER + 64 * IVec2::new(column as i32, row as i32) + 32;
        assert!(is_white(&picture, centre - 7 * IVec2::X) && !is_white(&picture, centre));
    }
    Ok(())
}

#[test]
fn without_shading_one_slope_has_one_colour_and_the_graticule_is_where_the_projection_puts_it() -> TestResult
{
    let folder = tempfile::tempdir()?;
    let dem = PolarDem { centre_m: DVec2::new(30_000.0, 0.0), side: 16, pixel_m: 100.0 };
    let roof_m = |at_m: DVec2| -0.27 * (at_m.x - 30_000.0).abs();
    let terrain = load(dem.write(folder.path(), "roof", roof_m), Base::None);
    let start = "2027-01-01".parse()?;
    let request = MapRequest { mast_m: 2.0, start, duration_s: 0.0, every_s: 3600.0, azimuths: 36 };
    let drawn = |is_shaded| -> Result<RgbImage, Box<dyn std::error::Error>> {
        let maps = Maps::new(&terrain, &Ephemeris::load(&[])?, request, &|_| true)?;
        maps.with_shading(is_shaded).write(folder.path(), &[])?;
        Ok(image::open(folder.path().join("slope_deg.png"))?.into_rgb8())
    };
    let (shaded, flat) = (drawn(true)?, drawn(false)?);
    let colour =
        |picture: &RgbImage, x: i32| picture.get_pixel((CORNER.x + x) as u32, CORNER.y as u32 + 502).0;
    assert_eq!(colour(&flat, 250), colour(&flat, 774));
    assert_ne!(colour(&shaded, 250), colour(&shaded, 774));
    let bar = (0..520).map(|y| flat.get_pixel(1024 + 24 + 30, CORNER.y as u32 + y).0);
    let is_alike = |other: [u8; 3]| other.iter().zip(colour(&flat, 250)).all(|(a, b)| a.abs_diff(b) <= 1);
    assert!(bar.into_iter().any(is_alike), "the legend has that colour");

    // The parallel of 89 south is 2 R tan(0.5 degrees) from the pole.
    let x = (512.0 + 0.64 * (2.0 * MOON_RADIUS_M * 0.5_f64.to_radians().tan() - 30_000.0)) as i32;
    assert!(
        colour(&flat, x) != colour(&flat, 774)
            && [x - 2, x + 2].map(|x| colour(&flat, x)) == [colour(&flat, 774); 2]
    );
    Ok(())
}
