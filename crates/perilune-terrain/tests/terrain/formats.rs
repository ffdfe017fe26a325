//! Every encoding and projection gives the ground that GDAL and PROJ say it does.

use std::fs;

use perilune_frames::LatLon;
use perilune_terrain::{Base, Dem, GeoTiffWriter, Terrain, TerrainSpec};
use proj4rs::Proj;

use super::*;

#[test]
fn heights_match_gdal_and_proj() -> TestResult {
    let mut rows = 0;
    for row in csv::Reader::from_path(fixture("heights.csv"))?.deserialize() {
        let (file, latitude, longitude, expected_m): (String, f64, f64, f64) = row?;
        let found_m = load(&[&fixture(&file)], Base::None)?.height(LatLon::new(latitude, longitude)?);
        assert_eq!(found_m.is_none(), expected_m.is_nan(), "{file} at {latitude}, {longitude}");
        if let Some(found_m) = found_m {
            assert_near(found_m, expected_m, 1e-3, (&file, latitude, longitude));
        }
        rows += 1;
    }
    assert!(rows > 450);
    Ok(())
}

#[test]
fn the_global_grid_has_the_moons_highest_and_lowest_places() -> TestResult {
    let terrain = Terrain::load(&TerrainSpec::default())?;
    let height_m = |latitude, longitude| {
        terrain.height(LatLon { latitude_deg: latitude, longitude_deg: longitude }).expect("ground")
    };
    // The Selenean summit, on Engel'gardt's rim, and a crater inside Antoniadi.
    assert_near(height_m(5.4375, -158.6875), terrain.height_range_m().1, 1e-6, "summit");
    assert_near(height_m(-70.3125, 187.5625), terrain.height_range_m().0, 1e-6, "floor");
    assert_near(height_m(5.4375, -158.6875), 10_786.0, 250.0, "LOLA's published summit");
    for latitude in [-89.99, -40.0, 0.0, 66.6] {
        assert_near(height_m(latitude, 180.0 - 1e-7), height_m(latitude, -180.0 + 1e-7), 0.01, "the seam");
    }
    for pole in [-90.0_f64, 90.0] {
        for longitude in [0.0, 77.0, 200.0] {
            assert_near(
                height_m(pole - 1e-6 * pole.signum(), longitude),
                height_m(pole, 0.0),
                0.05,
                "a pole",
            );
        }
    }
    Ok(())
}

#[test]
fn a_pds3_product_is_read_however_it_was_saved() -> TestResult {
    let label = fs::read_to_string(fixture("polar.lbl"))?;
    let utf16: Vec<u8> = format!("\u{feff}{label}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let spaced = label.replace(" = ", "\t=\r\n   ").replace("\"polar.img\"", "(\"polar.img\", 1 <BYTES>)");
    let expected = Dem::open(&fixture("polar.lbl"))?.0;
    for saved in [
        label.replace("\r\n", "\n").into_bytes(),
        format!("\u{feff}{label}").into_bytes(),
        utf16,
        spaced.into_bytes(),
    ] {
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("POLAR.LBL"), saved)?;
        fs::copy(fixture("polar.img"), folder.path().join("POLAR.IMG"))?;
        for name in ["POLAR.LBL", "POLAR.IMG"] {
            let found = Dem::open(&folder.path().join(name))?.0;
            assert_eq!(found.measured_m(7, 5), expected.measured_m(7, 5));
            assert_eq!(found.grid().up_at(glam::DVec2::ONE), expected.grid().up_at(glam::DVec2::ONE));
        }
    }
    Ok(())
}

#[test]
fn a_written_raster_lies_on_its_dems_grid() -> TestResult {
    let folder = tempfile::tempdir()?;
    let out = folder.path().join("out.tif");
    for name in [
        "point.tif",
        "rotated.tif",
        "south_up.tif",
        "degrees.tif",
        "map_in_km.tif",
        "attached.img",
        "polar.lbl",
        "metadata/product_mercator.lbl",
        "metadata/wkt2_polar_scaled.tif",
        "metadata/esri_degrees.tif",
    ] {
        let source = Dem::open(&fixture(name))?.0;
        let (width, height) = (source.grid().width(), source.grid().height());
        let mut file = GeoTiffWriter::create(&out, source.grid(), &["a".into(), "b <&>".into()], "m")?;
        file.write(1, (0, 0), width, &vec![500.0; width * height])?;
        file.write(0, (0, 0), width, &vec![400.0; width * height])?;
        file.write(1, (3, 4), 2, &[501.0, 502.0, 503.0, f32::NAN])?;
        file.commit()?;
        let written = Dem::open(&folder.path().join("out.tif#2"))?.0;
        let pixels = [(2, 4), (4, 4), (3, 5), (4, 5)].map(|(column, row)| written.measured_m(column, row));
        assert_eq!(pixels, [Some(500.0), Some(502.0), Some(503.0), None], "{name}");
        let corner = glam::DVec2::new(20.0, 17.0);
        assert_eq!(written.grid().up_at(corner), source.grid().up_at(corner), "{name}");
    }
    Ok(())
}

/// proj4rs is a port of PROJ.4. The raster's own pixels are held to PROJ above; this reaches far past them.
#[test]
fn transverse_mercator_is_projs_over_a_hemisphere() -> TestResult {
    let dem = Dem::open(&fixture("metadata/transverse_mercator_far.tif"))?.0;
    let map = Proj::from_proj_string("+proj=tmerc +lat_0=40 +lon_0=-170 +R=1737400")?;
    let degrees = Proj::from_proj_string("+proj=longlat +R=1737400")?;
    for (row, column) in (-8..=8).flat_map(|row| (-7..=7).map(move |column| (row, column))) {
        let place = LatLon::new(11.0 * f64::from(row) + 0.5, 190.0 + 10.0 * f64::from(column))?;
        let mut point = (place.longitude_deg.to_radians(), place.latitude_deg.to_radians());
        proj4rs::transform::transform(&degrees, &map, &mut point)?;
        let expected = glam::DVec2::new(point.0 + 900_000.0, 700_000.0 - point.1) / 100.0 - 0.5;
        let pixel = dem.grid().pixel_at(place.up()).ok_or("off the map")?;
        assert_near(100.0 * pixel.distance(expected), 0.0, 1e-3, place);
        assert_near(dem.grid().up_at(pixel).ok_or("off the Moon")?.distance(place.up()), 0.0, 1e-12, place);
    }
    Ok(())
}
