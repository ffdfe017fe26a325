//! Each epoch's bands and the maps of runs of epochs, against a `Lookout`; and distances, against every pair.

use std::{fs, sync::Arc};

use perilune_frames::{BodyId, Code};
use perilune_sky::Ephemeris;
use perilune_survey::{
    Lookout,
    raster::{MapKind, MapRequest, Maps},
};

use super::{polar_dem::*, *};

fn request(days: f64, every_h: f64) -> MapRequest {
    let start = "2027-01-01".parse().expect("an epoch");
    MapRequest { mast_m: 2.0, start, duration_s: days * 86_400.0, every_s: every_h * 3600.0, azimuths: 720 }
}

/// The values of a GeoTIFF that is uncompressed, band after band, and ends with them.
fn bands(path: &Path, count: usize) -> Vec<f32> {
    let bytes = fs::read(path).expect("the file");
    bytes[bytes.len() - 4 * count..].as_chunks().0.iter().map(|value| f32::from_ne_bytes(*value)).collect()
}

#[test]
fn bands_blackouts_and_time_with_both_agree_with_single_sites() -> TestResult {
    let (folder, ephemeris, request) = (tempfile::tempdir()?, Ephemeris::load(&[])?, request(90.0, 3.0));
    let dem = PolarDem { centre_m: DVec2::new(10_000.0, 35_000.0), side: 70, pixel_m: 300.0 };
    let height_m = |at_m: DVec2| if at_m == dem.point_m(9, 0) { f64::NAN } else { 0.3 * hills_m(at_m, 20e3) };
    let terrain = Arc::new(load(dem.write(folder.path(), "hills", height_m), Base::Sphere));
    let (maps, series) = Maps::with_series(&terrain, &ephemeris, request, folder.path(), "map", &|_| true)?;
    assert!(!folder.path().join("sun_series.tif").exists(), "it takes its name with the others");
    maps.write_with(folder.path(), &[], Some(series))?;

    let (epochs, pixels) = (721, 70 * 70);
    let [sun, earth] =
        ["sun_series.tif", "earth_series.tif"].map(|name| bands(&folder.path().join(name), epochs * pixels));
    assert!(sun[9].is_nan() && earth[720 * pixels + 9].is_nan());
    let (mut band_errors, mut blackout_errors) = (Vec::new(), Vec::new());
    for (index, _, eye_m) in spread(&terrain, 12, request.mast_m) {
        let lookout = Lookout::new(terrain.clone(), BodyId::MOON, eye_m);
        let read = |epoch: usize| {
            lookout.read(&ephemeris.sample(request.start.plus_s(epoch as f64 * request.every_s)).ok()?)
        };
        let readings: Vec<_> = (0..epochs).filter_map(read).collect();
        for (at, reading) in (index..).step_by(pixels).zip(&readings) {
            band_errors.push((f64::from(sun[at]) - reading.sun_visible).abs());
            band_errors.push((f64::from(earth[at]) - reading.earth_visible).abs());
        }
        let mapped = |kind| f64::from(maps.map(kind)[index]);
        let blackout =
            readings.split(|reading| reading.earth_visible > 0.0).map(<[_]>::len).max().unwrap_or(0);
        blackout_errors.push((mapped(MapKind::LongestBlackout) / 3.0 - blackout as f64).abs());
        let both = readings
            .iter()
            .filter(|reading| reading.sun_visible > 0.0 && reading.earth_visible > 0.0)
            .count();
        assert!(
            (mapped(MapKind::SunAndEarth) - both as f64 / epochs as f64).abs() < 0.01,
            "{both} at {index}"
        );
        let mean = sun[index..].iter().step_by(pixels).sum::<f32>() / epochs as f32;
        assert!((mapped(MapKind::SunMean) - f64::from(mean)).abs() < 0.002);
    }
    let worst =
        [percentile(band_errors.clone(), 99), percentile(band_errors, 100), percentile(blackout_errors, 100)];
    assert!(worst[0] < 0.03 && worst[1] < 0.25 && worst[2] <= 1.0, "{worst:?}");

    let mut film =
        png::Decoder::new(std::io::Cursor::new(fs::read(folder.path().join("series.png"))?)).read_info()?;
    assert_eq!(film.info().animation_control.map(|control| control.num_frames), Some(181));
    let (mut frame, width) =
        (vec![0; film.output_buffer_size().ok_or("no size")?], film.info().width as usize);
    // A pixel of the raster that no line or label crosses, in the picture's red, green and blue.
    let (index, at) = (30 * 70 + 40, 3 * ((76 + 331) * width + 24 + 439));
    let mut seen = std::collections::BTreeSet::new();
    for epoch in (0..epochs).step_by(4) {
        film.next_frame(&mut frame)?;
        let expected = match [&sun, &earth].map(|shares| shares[epoch * pixels + index]) {
            [0.0, 0.0] => [20, 18, 43],
            [1.0, 0.0] => [236, 150, 48],
            [0.0, 1.0] => [47, 96, 178],
            [1.0, 1.0] => [255, 246, 200],
            _ => continue,
        };
        assert_eq!(frame[at..at + 3], expected, "epoch {epoch}");
        seen.insert(expected);
    }
    assert!(seen.len() >= 3, "{seen:?}");
    Ok(())
}

#[test]
fn the_distance_to_shadow_is_the_least_over_every_pair_of_pixels() -> TestResult {
    let (folder, ephemeris) = (tempfile::tempdir()?, Ephemeris::load(&[])?);
    let dem = PolarDem { centre_m: DVec2::new(2000.0, 0.0), side: 48, pixel_m: 200.0 };
    let terrain = load(dem.write(folder.path(), "hills", |at_m| hills_m(at_m, 8e3)), Base::None);
    let maps = Maps::new(&terrain, &ephemeris, MapRequest { azimuths: 72, ..request(30.0, 6.0) }, &|_| true)?;
    let point_m = |index: usize| dem.point_m(index % 48, index / 48);
    let shadowed: Vec<_> =
        (0..48 * 48).filter(|index| maps.map(MapKind::PermanentShadow)[*index] == 1.0).collect();
    assert!((10..2000).contains(&shadowed.len()), "{}", shadowed.len());
    for (index, mapped_m) in maps.map(MapKind::ShadowDistance).iter().enumerate() {
        let least_m =
            shadowed.iter().map(|other| point_m(*other).distance(point_m(index))).fold(f64::MAX, f64::min);
        assert!((f64::from(*mapped_m) - least_m).abs() < 0.05, "{mapped_m} and {least_m}");
    }

    let tropics = load(fixture("orthographic.tif"), Base::Sphere);
    let maps = Maps::new(&tropics, &ephemeris, MapRequest { azimuths: 72, ..request(30.0, 6.0) }, &|_| true)?;
    assert!(maps.map(MapKind::ShadowDistance).iter().all(|distance_m| distance_m.is_nan()));
    Ok(())
}

#[test]
fn a_series_that_is_too_long_is_refused_with_a_step_that_would_do() -> TestResult {
    let terrain = load(fixture("strips.tif"), Base::Sphere);
    let problem = request(6793.0, 1.0).check_series(&terrain).err().ok_or("it was taken")?;
    assert!(problem.code() == Code::Limit && problem.remedy().contains("to 17h or more"), "{problem}");
    assert!(
        request(6793.0, 17.0).check_series(&terrain).is_ok()
            && request(6793.0, 16.0).check_series(&terrain).is_err()
    );
    Ok(())
}
