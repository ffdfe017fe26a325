//! What PDS3 labels say of missing data, of their projection and of their bounds.

use std::fs;

use glam::DVec2;
use perilune_frames::LatLon;
use perilune_terrain::Dem;

use super::*;

/// One degree square at 32 pixels a degree, from 26 to 27 N and from 3 to 4 E.
const TILE: &str = "MAP_PROJECTION_TYPE = \"SIMPLE CYLINDRICAL\"; CENTER_LATITUDE = 0; CENTER_LONGITUDE = 0; \
    MAP_SCALE = 0.9476; MAP_RESOLUTION = 32; LINE_PROJECTION_OFFSET = 863.5; SAMPLE_PROJECTION_OFFSET = -96.5; \
    MINIMUM_LATITUDE = 26; MAXIMUM_LATITUDE = 27; WESTERNMOST_LONGITUDE = 3; EASTERNMOST_LONGITUDE = 4";
/// LOLA's way with a pole: the bounds are the circle inside the square, here 30.3 km in radius.
const CAP: &str = "MAP_PROJECTION_TYPE = \"POLAR STEREOGRAPHIC\"; CENTER_LATITUDE = -90; CENTER_LONGITUDE = 0; \
    MAP_SCALE = 1.8953; LINE_PROJECTION_OFFSET = 15.5; SAMPLE_PROJECTION_OFFSET = 15.5; \
    MINIMUM_LATITUDE = -90; MAXIMUM_LATITUDE = -89; WESTERNMOST_LONGITUDE = 0; EASTERNMOST_LONGITUDE = 360";
/// A square from 30 to 33.2 km along both axes, and the box of its corners.
const SITE: &str = "MAP_PROJECTION_TYPE = POLAR_STEREOGRAPHIC; CENTER_LATITUDE = -90; CENTER_LONGITUDE = 0; \
    MAP_SCALE = 0.1; LINE_PROJECTION_OFFSET = 331.5; SAMPLE_PROJECTION_OFFSET = -300.5; MINIMUM_LATITUDE = -88.6009; \
    MAXIMUM_LATITUDE = -88.4517; WESTERNMOST_LONGITUDE = 42.1014; EASTERNMOST_LONGITUDE = 47.8986";

/// A product of 32 by 32 integers at -1900, but for the first few of each band.
fn open(image: &str, map: &str, first: &[i16]) -> Result<(Dem, Vec<String>), Box<dyn std::error::Error>> {
    let folder = tempfile::tempdir()?;
    let label = format!(
        "PDS_VERSION_ID = PDS3; ^IMAGE = \"dem.img\"; OBJECT = IMAGE; LINES = 32; LINE_SAMPLES = 32; \
         SAMPLE_TYPE = MSB_INTEGER; SAMPLE_BITS = 16; {image}; END_OBJECT; OBJECT = IMAGE_MAP_PROJECTION; \
         A_AXIS_RADIUS = 1737.4; {map}; END_OBJECT; END"
    );
    let mut samples = [-1900_i16; 2 * 32 * 32];
    samples[..first.len()].copy_from_slice(first);
    fs::write(folder.path().join("dem.lbl"), label.replace("; ", "\n"))?;
    fs::write(folder.path().join("dem.img"), samples.map(i16::to_be_bytes).as_flattened())?;
    Ok(Dem::open(&folder.path().join("dem.lbl"))?)
}

fn middle(dem: &Dem) -> LatLon {
    LatLon::from_direction(dem.grid().up_at(DVec2::splat(15.5)).expect("on the Moon"))
}

#[test]
fn every_value_that_a_label_calls_missing_is_nodata() -> TestResult {
    let (dem, warnings) = open(
        "DUMMY = -9999; MISSING_CONSTANT = 16#8001#; INVALID_VALUE = (-20000, -21000); NULL = \"N/A\"",
        TILE,
        &[-9999, -32767, -20000, -21000, 7],
    )?;
    assert_eq!([0, 1, 2, 3, 4].map(|column| dem.measured_m(column, 0)), [None, None, None, None, Some(7.0)]);
    assert_eq!(warnings, [""; 0]);

    let (dem, warnings) = open("DUMMY = -9999; VALID_MINIMUM = -9989", TILE, &[-9999, -9990, -9989])?;
    assert_eq!([0, 1, 2].map(|column| dem.measured_m(column, 0)), [None, None, Some(-9989.0)]);
    assert!(warnings.concat().contains("has 1 pixels outside its VALID_MINIMUM"), "{warnings:?}");
    Ok(())
}

#[test]
fn a_label_names_its_bands_and_the_units_of_its_offset() -> TestResult {
    let image = "BANDS = 2; BAND_NAME = (\"SLOPE\", \"RADIUS\"); UNIT = METER; OFFSET = 1737.5 <KM>";
    assert_eq!(open(image, TILE, &[12])?.0.measured_m(0, 0), Some(-1800.0));
    let unnamed = open("BANDS = 2", TILE, &[]).expect_err("a refusal");
    assert!(unnamed.to_string().contains("2 bands"));
    Ok(())
}

#[test]
fn the_usual_spellings_of_a_projection_are_one_projection() -> TestResult {
    for (map, usual, others) in [
        (
            CAP,
            "POLAR STEREOGRAPHIC",
            &["POLARSTEREOGRAPHIC", "Polar_Stereographic", "POLAR-STEREOGRAPHIC", "Stereographic"][..],
        ),
        (
            TILE,
            "SIMPLE CYLINDRICAL",
            &["SimpleCylindrical", "EQUIDISTANT CYLINDRICAL", "Plate Carree", "SIMPLE\n CYLINDRICAL"],
        ),
    ] {
        let corner =
            |name| open("", &map.replace(usual, name), &[]).map(|(dem, _)| dem.grid().up_at(DVec2::ZERO));
        for other in others {
            assert_eq!(corner(other)?, corner(usual)?, "{other}");
        }
    }
    Ok(())
}

#[test]
fn offsets_that_agree_with_the_bounds_draw_no_warning() -> TestResult {
    let westwards = (TILE.replace("= 3; EASTERNMOST_LONGITUDE = 4", "= 357; EASTERNMOST_LONGITUDE = 356"))
        + "; POSITIVE_LONGITUDE_DIRECTION = WEST";
    let centres = TILE.replace("= 26;", "= 26.03125;").replace("= 4", "= 3.96875");
    let across_zero = TILE.replace("-96.5", "15.5").replace("= 3;", "= 359.5;").replace("= 4", "= 0.5");
    for map in [
        TILE,
        CAP,
        SITE,
        &westwards,
        &centres,
        &across_zero,
        &CAP.replace("= 0; EASTERNMOST_LONGITUDE = 360", "= N/A"),
    ] {
        assert_eq!(open("", map, &[])?.1, [""; 0], "{map}");
    }
    Ok(())
}

#[test]
fn an_offset_of_the_other_sign_is_mended_by_the_bounds() -> TestResult {
    for (map, right, reversed) in [
        (TILE, "-96.5", "96.5"),
        (TILE, "863.5", "-863.5"),
        (SITE, "-300.5", "300.5"),
        (CAP, "15.5", "-15.5"),
    ] {
        let (dem, warnings) = open("", &map.replace(right, reversed), &[])?;
        assert_eq!(middle(&dem), middle(&open("", map, &[])?.0));
        assert!(warnings.concat().contains("reversed"), "{warnings:?}");
    }
    let place = middle(&open("", &TILE.replace("-96.5", "96.5"), &[])?.0);
    assert_near(place.up().distance(LatLon::new(26.5, 3.5)?.up()), 0.0, 1e-12, place);
    Ok(())
}

#[test]
fn any_other_disagreement_with_the_bounds_is_given_in_degrees() -> TestResult {
    let (dem, warnings) = open("", &TILE.replace("-96.5", "-104.5"), &[])?;
    assert_near(middle(&dem).longitude_deg, 3.75, 1e-9, "the offsets are used");
    let message = warnings.concat();
    assert!(message.contains("3.266 to 4.234 east") && message.contains("3.000 to 4.000 east"), "{message}");
    assert_eq!(open("", &SITE.replace("0.1", "0.2"), &[])?.1.len(), 1);
    Ok(())
}
