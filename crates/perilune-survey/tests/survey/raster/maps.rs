//! Each pixel's light against a `Lookout` that reads every epoch.

use std::sync::Arc;

use perilune_frames::BodyId;
use perilune_sky::Ephemeris;
use perilune_survey::{
    Lookout,
    raster::{MapKind, MapRequest, Maps, Quantity, SiteLimits, horizon_band},
};
use perilune_terrain::simd::limit_vectors;

use super::{polar_dem::*, *};

fn request(start: &str, days: f64, every_h: f64) -> MapRequest {
    let start = start.parse().expect("an epoch");
    MapRequest { mast_m: 2.0, start, duration_s: days * 86_400.0, every_s: every_h * 3600.0, azimuths: 720 }
}

fn maps(terrain: &Terrain, request: MapRequest) -> Maps {
    Maps::new(terrain, &Ephemeris::load(&[]).expect("the kernels"), request, &|_| true).expect("the maps")
}

/// The errors at some pixels in the mean Sun, the mean Earth, and the longest darkness in epochs.
fn errors(
    terrain: Terrain,
    request: MapRequest,
    pixels: usize,
) -> Result<[Vec<f64>; 3], Box<dyn std::error::Error>> {
    let (maps, ephemeris, terrain) = (maps(&terrain, request), Ephemeris::load(&[])?, Arc::new(terrain));
    let epochs = (0..request.epochs()?)
        .map(|index| ephemeris.sample(request.start.plus_s(index as f64 * request.every_s)));
    let samples = epochs.collect::<Result<Vec<_>, _>>()?;
    let mut errors = [const { Vec::new() }; 3];
    for (index, _, eye_m) in spread(&terrain, pixels, request.mast_m) {
        let lookout = Lookout::new(terrain.clone(), BodyId::MOON, eye_m);
        let readings: Vec<_> = samples.iter().filter_map(|sample| lookout.read(sample)).collect();
        let mean = |share: fn(&perilune_survey::SkyReading) -> f64| {
            readings.iter().map(share).sum::<f64>() / readings.len() as f64
        };
        let dark_epochs =
            readings.split(|reading| reading.sun_visible > 0.0).map(<[_]>::len).max().unwrap_or(0);
        let mapped = |quantity| f64::from(maps.values(quantity)[index]);
        errors[0].push((mapped(Quantity::SunMean) - mean(|reading| reading.sun_visible)).abs());
        errors[1].push((mapped(Quantity::EarthMean) - mean(|reading| reading.earth_visible)).abs());
        errors[2].push((mapped(Quantity::LongestDark) * 3600.0 / request.every_s - dark_epochs as f64).abs());
    }
    Ok(errors)
}

#[test]
fn a_polar_year_agrees_with_single_sites() -> TestResult {
    let folder = tempfile::tempdir()?;
    let dem = PolarDem { centre_m: DVec2::new(10_000.0, 35_000.0), side: 70, pixel_m: 300.0 };
    let terrain = load(dem.write(folder.path(), "hills", |at_m| 0.3 * hills_m(at_m, 20e3)), Base::Sphere);
    let [sun, earth, dark] = errors(terrain, request("2027-01-01", 360.0, 2.0), 12)?;
    let worst = [percentile(sun, 100), percentile(earth, 100), percentile(dark, 80)];
    assert!(worst[0] < 0.003 && worst[1] < 0.003 && worst[2] <= 1.0, "{worst:?}");
    Ok(())
}

#[test]
fn a_whole_nodal_cycle_agrees_across_a_wide_patch() -> TestResult {
    let folder = tempfile::tempdir()?;
    let dem = PolarDem { centre_m: DVec2::new(-40_000.0, 20_000.0), side: 43, pixel_m: 1100.0 };
    let terrain = load(dem.write(folder.path(), "hills", |at_m| 0.3 * hills_m(at_m, 40e3)), Base::Sphere);
    let [sun, earth, _] = errors(terrain, request("2027-01-01", 6793.0, 3.0), 4)?;
    let worst = percentile([sun, earth].concat(), 100);
    assert!(worst < 0.003, "{worst}");
    Ok(())
}

#[test]
fn pixels_too_bent_to_sweep_cast_rays() -> TestResult {
    let [sun, earth, _] = errors(
        load(fixture("degrees_at_the_pole.tif"), Base::Sphere),
        MapRequest { azimuths: 90, ..request("2027-01-01", 120.0, 3.0) },
        6,
    )?;
    assert!(percentile([sun, earth].concat(), 100) < 0.02);
    Ok(())
}

#[test]
fn a_month_in_the_tropics_agrees_with_single_sites() -> TestResult {
    let [sun, earth, dark] =
        errors(load(fixture("orthographic.tif"), Base::Sphere), request("2027-01-10", 40.0, 0.25), 10)?;
    let worst = [percentile(sun, 100), percentile(earth, 100), percentile(dark, 100)];
    assert!(worst[0] < 0.002 && worst[1] < 0.002 && worst[2] <= 2.0, "{worst:?}");
    Ok(())
}

#[test]
fn a_total_eclipse_is_darkness() -> TestResult {
    let (terrain, request) =
        (load(fixture("orthographic.tif"), Base::Sphere), request("2025-03-14T03:00", 0.4, 0.05));
    assert!(
        maps(&terrain, request).values(Quantity::LongestDark).iter().all(|hours| (1.5..3.0).contains(hours))
    );
    assert!(percentile(errors(terrain, request, 3)?.concat(), 100) < 0.01);
    Ok(())
}

#[test]
fn a_polar_crater_has_a_dark_floor_known_slopes_and_its_best_sites_on_the_rim() -> TestResult {
    let folder = tempfile::tempdir()?;
    let dem = PolarDem { centre_m: DVec2::ZERO, side: 61, pixel_m: 100.0 };
    let crater_m = |at_m: DVec2| 1000.0 - ((at_m.length() - 2000.0).abs() - 150.0).max(0.0) * 0.25;
    let maps = maps(
        &load(dem.write(folder.path(), "crater", crater_m), Base::None),
        request("2027-01-01", 365.0, 6.0),
    );
    let at = |quantity, column: usize| maps.values(quantity)[30 * 61 + column];
    assert_eq!(
        [Quantity::SunMean, Quantity::PermanentShadow, Quantity::LongestDark]
            .map(|quantity| at(quantity, 30)),
        [0.0, 1.0, 8760.0]
    );
    assert_eq!(at(Quantity::PermanentShadow, 50), 0.0);
    for column in [40, 60] {
        assert!((at(Quantity::Slope, column) - 0.25_f32.atan().to_degrees()).abs() < 0.05);
    }
    let radius_m = (maps.shadowed_area_m2() / std::f64::consts::PI).sqrt();
    assert!((1400.0..1850.0).contains(&radius_m), "{radius_m}");

    let limits = SiteLimits {
        max_slope_deg: 5.0,
        min_sun: 0.3,
        min_earth: 0.1,
        max_dark_h: 1e6,
        separation_m: 1000.0,
        count: 5,
    };
    let sites = maps.best_sites(&limits);
    assert!(sites.len() == 5 && sites.is_sorted_by(|a, b| a.sun_mean >= b.sun_mean));
    for (rank, site) in sites.iter().enumerate() {
        assert!(
            (dem.point_m(site.pixel.0, site.pixel.1).length() - 2000.0).abs() < 200.0
                && site.slope_deg <= 5.0
        );
        assert!(
            sites[..rank]
                .iter()
                .all(|better| better.place.up().distance(site.place.up()) * MOON_RADIUS_M >= 1000.0)
        );
    }
    assert!(maps.best_sites(&SiteLimits { min_sun: 1.0, ..limits }).is_empty());
    Ok(())
}

#[test]
fn the_number_of_threads_changes_no_bit() -> TestResult {
    let terrain = load(fixture("holed.tif"), Base::None);
    let bits =
        |threads| {
            let maps = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()?
                .install(|| maps(&terrain, request("2030-01-01", 60.0, 1.0)));
            assert!(
                Quantity::ALL.iter().all(|&quantity| maps.values(quantity)[8 * 21 + 9].is_nan()),
                "nodata stays nodata"
            );
            Ok::<_, rayon::ThreadPoolBuildError>(Quantity::ALL.map(|quantity| {
                maps.values(quantity).iter().map(|value| value.to_bits()).collect::<Vec<_>>()
            }))
        };
    assert_eq!(bits(1)?, bits(3)?);
    Ok(())
}

/// The limit also reaches the tests that run beside this one, whose answers it must not change either.
#[test]
fn the_instruction_set_changes_no_value() -> TestResult {
    let folder = tempfile::tempdir()?;
    let dem = PolarDem { centre_m: DVec2::new(10_000.0, 35_000.0), side: 70, pixel_m: 300.0 };
    let height_m = |at_m: DVec2| if at_m == dem.point_m(9, 8) { f64::NAN } else { hills_m(at_m, 20e3) };
    let dems = vec![dem.write(folder.path(), "hills", height_m)];
    let terrain = Terrain::load(&TerrainSpec { dems, base: Base::Sphere, detail_seed: Some(1) })?;
    let request = MapRequest { azimuths: 72, ..request("2030-01-01", 60.0, 1.0) };
    let [baseline, avx2, avx512] = [128, 256, 512].map(|bits| {
        limit_vectors(bits);
        let maps = maps(&terrain, request);
        let mut values = Vec::from_iter(MapKind::ALL.iter().flat_map(|kind| maps.map(*kind)).copied());
        for azimuth_deg in [17.0, 251.0] {
            values.extend(horizon_band(&terrain, 2.0, azimuth_deg).expect("a band"));
        }
        values.into_iter().map(|value| (!value.is_nan()).then_some(value)).collect::<Vec<_>>()
    });
    assert!(avx2 == baseline, "AVX2 differs from the baseline");
    assert!(avx512 == baseline, "AVX-512 differs from the baseline");
    Ok(())
}
