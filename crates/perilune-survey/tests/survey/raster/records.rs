//! A raster says what it is a raster of.

use std::fs;

use perilune_frames::{Code, Diagnostic};
use perilune_sky::Ephemeris;
use perilune_survey::raster::{
    HorizonRequest, MapRequest, Maps, Quantity, RasterError, write_horizons, write_horizons_with_command,
};

use super::*;

fn request(mast_m: f64, days: f64) -> MapRequest {
    let start = "2028-10-24".parse().expect("an epoch");
    MapRequest { mast_m, start, duration_s: days * 86_400.0, every_s: 7200.0, azimuths: 36 }
}

/// The text of one item of a GeoTIFF's GDAL metadata, as it is stored.
fn item(path: &Path, name: &str) -> String {
    let text = String::from_utf8_lossy(&fs::read(path).expect("the file")).into_owned();
    let (_, rest) = text.split_once(&format!("<Item name=\"PERILUNE_{name}\">")).expect(name);
    rest.split_once("</Item>").expect("its end").0.to_owned()
}

#[test]
fn every_map_records_its_command_epochs_mast_sources_and_version() -> TestResult {
    let (folder, ephemeris) = (tempfile::tempdir()?, Ephemeris::load(&[])?);
    let terrain = load(fixture("strips.tif"), Base::Sphere);
    let maps = Maps::new(&terrain, &ephemeris, request(1.5, 10.05), &|_| true)?;
    maps.with_command("perilune map --out m").write(folder.path(), &[])?;
    for quantity in Quantity::ALL {
        let path = folder.path().join(quantity.name()).with_extension("tif");
        for (name, start) in [
            ("COMMAND", "perilune map --out m"),
            ("VERSION", env!("CARGO_PKG_VERSION")),
            ("FIRST_EPOCH", "2028-10-24T00:00:00"),
            ("LAST_EPOCH", "2028-11-03T00:00:00"),
            ("EPOCHS", "121"),
            ("EVERY_S", "7200"),
            ("MAST_M", "1.5"),
            ("TERRAIN_2", "smooth sphere"),
            ("KERNEL_1", &ephemeris.sources()[0]),
            ("WARNING_1", "permanent_shadow"),
        ] {
            assert!(item(&path, name).starts_with(start), "{name} is {}", item(&path, name));
        }
        assert!(item(&path, "TERRAIN_1").contains("strips.tif: 21 x 18 pixels"));
    }
    Ok(())
}

#[test]
fn a_horizon_raster_records_any_text_as_gdal_would() -> TestResult {
    let (folder, terrain) = (tempfile::tempdir()?, load(fixture("strips.tif"), Base::Sphere));
    let (path, request) = (folder.path().join("h.tif"), HorizonRequest { mast_m: 2.0, azimuths: 4 });
    write_horizons(&terrain, request, &path, &|_| true)?;
    assert_eq!(["COMMAND", "MAST_M", "AZIMUTHS"].map(|name| item(&path, name)), ["horizon", "2", "4"]);
    write_horizons_with_command(&terrain, request, &path, "R&D <é>", &|_| true)?;
    assert_eq!(item(&path, "COMMAND"), "R&amp;amp;D &lt;&#xE9;&gt;");
    Ok(())
}

#[test]
fn shadow_is_permanent_only_over_a_nodal_cycle_and_on_the_ground() {
    let warnings = |mast_m, years: f64| -> Vec<String> {
        request(mast_m, years * 365.25)
            .diagnostics()
            .iter()
            .map(|warning| warning.remedy().to_owned())
            .collect()
    };
    assert_eq!(warnings(0.0, 18.6), [""; 0]);
    assert_eq!(warnings(0.0, 18.5), ["for shadow that is permanent, set the `duration` option to 18.6y"]);
    assert_eq!(warnings(2.0, 19.0), ["for the ground's permanent shadow, set the `mast` option to 0"]);
}

#[test]
fn an_error_names_a_setting_and_no_flag() {
    let problem = Diagnostic::from(RasterError::Mast(-1.0));
    assert_eq!((problem.code(), problem.message()), (Code::InvalidValue, "the `mast` option is -1"));
}
