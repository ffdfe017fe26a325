//! Footprints against a search of every pixel, and roughness against a closed form.

use perilune_frames::LatLon;
use perilune_sky::Ephemeris;
use perilune_survey::{
    Ellipse,
    raster::{Footprint, MapKind, MapRequest, Maps, SiteLimits},
};

use super::{polar_dem::*, *};

/// The pole is on the map, so north turns all the way round.
const POLE: PolarDem = PolarDem { centre_m: DVec2::new(310.0, -170.0), side: 36, pixel_m: 50.0 };
const EVERY_SITE: SiteLimits = SiteLimits {
    max_slope_deg: 90.0,
    min_sun: 0.0,
    min_earth: 0.0,
    max_dark_h: f64::INFINITY,
    separation_m: 0.0,
    count: usize::MAX,
};

fn maps(dem: PolarDem, height_m: impl Fn(DVec2) -> f64) -> Result<Maps, Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let terrain = load(dem.write(folder.path(), "dem", height_m), Base::None);
    let start = "2027-11-01".parse()?;
    let request = MapRequest { mast_m: 2.0, start, duration_s: 2.6e6, every_s: 21_600.0, azimuths: 36 };
    Ok(Maps::new(&terrain, &Ephemeris::load(&[])?, request, &|_| true)?)
}

/// A map's values, least first, at the pixels in an ellipse about a place.
fn within(maps: &Maps, kind: MapKind, place: LatLon, [along_m, across_m, azimuth_deg]: [f64; 3]) -> Vec<f32> {
    let ([east, north, _], (sin, cos)) = (place.east_north_up(), azimuth_deg.to_radians().sin_cos());
    let is_inside = |index: &usize| {
        let at_m = up_at(POLE.point_m(index % POLE.side, index / POLE.side)) * MOON_RADIUS_M;
        (at_m.dot(east * sin + north * cos) / along_m).hypot(at_m.dot(east * cos - north * sin) / across_m)
            <= 1.0
    };
    let mut values: Vec<_> =
        (0..POLE.side.pow(2)).filter(is_inside).map(|index| maps.map(kind)[index]).collect();
    values.sort_by(f32::total_cmp);
    values
}

#[test]
fn sites_are_limited_and_ranked_by_the_pixels_in_their_ellipses() -> TestResult {
    let height_m = |at_m| if at_m == POLE.point_m(12, 20) { f64::NAN } else { 0.5 * hills_m(at_m, 1500.0) };
    for (shape, percent) in [([163.0, 163.0, 0.0], 0), ([271.0, 93.0, 35.0], 10), ([41.0, 233.0, -100.0], 0)]
    {
        let footprint = Footprint::new(Ellipse::new(shape[0], shape[1], shape[2])?);
        let maps = maps(POLE, height_m)?
            .with_footprint(footprint.at_percentile(100.0 - percent as f64)?, &|_| true)?;
        let (sites, mut judged) = (maps.best_sites(&EVERY_SITE), Vec::new());
        for site in &sites {
            let [sun, dark, slope] = [MapKind::SunMean, MapKind::LongestDark, MapKind::Slope]
                .map(|kind| within(&maps, kind, site.place, shape));
            assert!(!sun.iter().any(|value| value.is_nan()), "a footprint holds no nodata");
            let (figures, last, skipped) =
                (maps.footprint_figures(site), sun.len() - 1, sun.len() * percent / 100);
            let listed =
                |name: &str| figures.iter().find(|(column, _)| column == name).and_then(|(_, value)| *value);
            assert_eq!(
                [listed("sun_mean_worst"), listed("slope_deg_worst")],
                [Some(sun[0]), Some(slope[last])]
            );
            let tails = [sun[skipped], dark[last - skipped]].map(|value| (percent > 0).then_some(value));
            assert_eq!([listed("sun_mean_p10"), listed("longest_dark_h_p90")], tails);
            assert_eq!(Some(site.sun_mean), maps.at_site(MapKind::SunMean, site));
            judged.push((-sun[skipped], dark[last - skipped], slope[last]));
        }
        assert!(sites.len() > 500 && judged.is_sorted() && judged[0].0 < judged[400].0, "{shape:?}");

        let (_, dark_h, slope_deg) = judged[judged.len() / 2];
        let limits = SiteLimits { max_slope_deg: slope_deg.into(), max_dark_h: dark_h.into(), ..EVERY_SITE };
        let allowed =
            sites.iter().zip(&judged).filter(|(_, figures)| figures.1 <= dark_h && figures.2 <= slope_deg);
        assert_eq!(maps.best_sites(&limits), allowed.map(|(site, _)| *site).collect::<Vec<_>>());
    }
    Ok(())
}

#[test]
fn a_footprint_stays_on_the_map_across_the_blocks_that_it_is_judged_in() -> TestResult {
    let maps = maps(PolarDem { side: 140, ..POLE }, |at_m| hills_m(at_m, 3000.0))?;
    let circle = |radius_m| Ellipse::circle(radius_m).map(Footprint::new);
    assert!(circle(3600.0)?.check(maps.grid()).is_err() && circle(20.0)?.check(maps.grid())?.is_some());
    let maps = maps.with_footprint(circle(120.0)?, &|_| true)?;
    let sites = maps.best_sites(&SiteLimits { count: 2000, ..EVERY_SITE });
    let worst: Vec<_> = sites.iter().map(|site| maps.footprint_figures(site)[0].1).collect();
    assert!(worst.len() == 2000 && worst.is_sorted_by(|a, b| a >= b && b.is_some()));
    assert!(sites.iter().all(|site| [site.pixel.0, site.pixel.1].iter().all(|at| (2..138).contains(at))));
    let table = maps.sites_csv(&sites[..1]);
    assert!(table.lines().all(|line| line.split(',').count() == 22) && table.contains(",sun_mean_worst,"));
    assert!(maps.with_footprint(circle(0.0)?, &|_| false).is_err(), "it can be stopped");
    Ok(())
}

#[test]
fn a_tilted_plane_is_smooth_and_a_bump_on_it_is_rough() -> TestResult {
    let height_m =
        |at_m: DVec2| 0.3 * at_m.x - 0.1 * at_m.y + if at_m == POLE.point_m(9, 9) { 9.0 } else { 0.0 };
    let maps = maps(POLE, height_m)?;
    let at = |column: usize, row: usize| maps.map(MapKind::Roughness)[row * POLE.side + column];
    // The plane rises by 1 m, which leaves one residual of 8 and eight of 1.
    assert!((at(9, 9) - 8.0_f32.sqrt()).abs() < 1e-3);
    assert!([at(20, 20), at(0, 0), at(35, 17)].iter().all(|roughness_m| *roughness_m < 1e-3));
    Ok(())
}
