//! Masks, sidecars and names mean what GDAL takes them to mean, and a refusal's advice works.

use std::fs;

use perilune_frames::{Code, Diagnostic, LatLon, inputs::Inputs};
use perilune_terrain::Dem;

use super::*;

/// Every pixel, by rows.
fn pixels(dem: &Dem) -> Vec<Option<f32>> {
    let (width, height) = (dem.grid().width(), dem.grid().height());
    (0..width * height).map(|index| dem.measured_m(index % width, index / width)).collect()
}

fn refusal(path: &Path) -> String {
    Dem::open(path).expect_err("a refusal").to_string()
}

#[test]
fn the_pixels_with_data_are_gdals() -> TestResult {
    let mut files = 0;
    for row in csv::Reader::from_path(fixture("masks.csv"))?.records() {
        let row = row?;
        let (dem, warnings) = Dem::open(&fixture(&row[0]))?;
        let found: String =
            pixels(&dem).iter().map(|pixel| if pixel.is_some() { '1' } else { '0' }).collect();
        assert_eq!((found.as_str(), warnings), (&row[1], Vec::new()), "{}", &row[0]);
        files += 1;
    }
    assert!(files >= 15);
    Ok(())
}

#[test]
fn bands_that_no_name_tells_apart_are_listed() -> TestResult {
    let message = refusal(&fixture("interleaved.tif"));
    assert!(
        message.contains("3 bands (1 unnamed, 2 unnamed, 3 unnamed)") && message.contains("FILE#BAND"),
        "{message}"
    );
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("dem.tif");
    fs::copy(fixture("metadata/named_bands.tif"), &path)?;
    let renamed =
        r#"<PAMDataset><PAMRasterBand band="3"><Description>DTM</Description></PAMRasterBand></PAMDataset>"#;
    fs::write(folder.path().join("dem.tif.aux.xml"), renamed)?;
    assert!(refusal(&path).contains("(1 `DEM slope`, 2 `Elevation`, 3 `DTM`)"));
    assert!(Dem::open(&folder.path().join("dem.tif#3"))?.1.is_empty());
    Ok(())
}

#[test]
fn labels_images_and_sidecars_are_recorded_as_inputs() -> TestResult {
    for (stem, ends) in [
        ("product_with_sidecars", &["lbl", "lbl.aux.xml", "img", "lbl.msk"][..]),
        ("mask_beside", &["tif", "tif.msk"]),
        ("world_file", &["tif", "tfw"]),
    ] {
        let (inputs, path) = (Inputs::default(), |end| fixture(&format!("metadata/{stem}.{end}")));
        let _entered = inputs.enter();
        Dem::open(&path(ends[0]))?;
        assert_eq!(inputs.files(), ends.iter().map(|end| path(end)).collect::<Vec<_>>());
    }
    Ok(())
}

#[test]
fn a_sidecar_is_read_however_it_was_saved_and_named_if_it_cannot_be() -> TestResult {
    let folder = tempfile::tempdir()?;
    let (path, aux) = (folder.path().join("dem.tif"), folder.path().join("dem.tif.aux.xml"));
    fs::copy(fixture("metadata/aux_scale.tif"), &path)?;
    let xml = fs::read_to_string(fixture("metadata/aux_scale.tif.aux.xml"))?;
    let expected = pixels(&Dem::open(&fixture("metadata/aux_scale.tif"))?.0);
    for saved in [
        format!("\u{feff}<?xml version=\"1.0\"?>\r\n{}", xml.replace('>', ">\r\n ")).into_bytes(),
        format!("\u{feff}{xml}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ] {
        fs::write(&aux, saved)?;
        assert_eq!(pixels(&Dem::open(&path)?.0), expected);
    }
    for (broken, cause) in [(&xml[..60], "is not XML"), (&xml.replace("0.5", "half"), "`half` for Scale")] {
        fs::write(&aux, broken)?;
        let message = refusal(&path);
        assert!(message.contains("dem.tif.aux.xml") && message.contains(cause), "{message}");
    }
    fs::write(&aux, &xml)?;
    fs::copy(fixture("bad_huge.tif"), folder.path().join("dem.tif.msk"))?;
    assert!(refusal(&path).contains("dem.tif.msk cannot be used"));
    Ok(())
}

#[test]
fn a_prj_file_names_the_system_of_a_raster_that_has_none() -> TestResult {
    let folder = tempfile::tempdir()?;
    let sidecar = fs::read_to_string(fixture("metadata/esri_polar.tif.aux.xml"))?;
    fs::write(folder.path().join("dem.prj"), sidecar.split(['<', '>']).nth(4).ok_or("no system")?)?;
    fs::copy(fixture("bad_no_system.tif"), folder.path().join("dem.tif"))?;
    let [found, expected] = [folder.path().join("dem.tif"), fixture("north_true_scale.tif")]
        .map(|path| Dem::open(&path).expect("it opens").0.grid().up_at(glam::DVec2::ONE));
    assert_eq!(found, expected);
    Ok(())
}

/// `tools/reference/terrain.py` has run the advice with GDAL's programs. Warping moves heights a little.
#[test]
fn following_a_messages_advice_gives_the_right_ground() -> TestResult {
    let mut rows = 0;
    for row in csv::Reader::from_path(fixture("remedies.csv"))?.deserialize() {
        let (file, advice, mended, latitude, longitude, expected_m): (String, String, String, f64, f64, f64) =
            row?;
        let message =
            Dem::open(&fixture(&file)).map_or_else(|error| error.to_string(), |(_, all)| all.concat());
        assert!(advice.split('|').all(|line| message.contains(&format!("`{line}`"))), "{message}");
        let (dem, warnings) = Dem::open(&fixture(&mended))?;
        assert_eq!(warnings, [""; 0]);
        let height_m = dem.height_along(LatLon::new(latitude, longitude)?.up()).ok_or("no ground")?;
        assert_near(height_m, expected_m, if advice.contains("gdalwarp") { 12.0 } else { 0.6 }, &mended);
        assert!(pixels(&dem).iter().flatten().all(|height_m| (800.0..1020.0).contains(height_m)), "{mended}");
        rows += 1;
    }
    assert!(rows >= 14);
    Ok(())
}

#[test]
fn errors_and_warnings_are_typed_and_read_as_their_text_does() -> TestResult {
    let path = fixture("bad_sinusoidal.tif");
    let error = Dem::open(&path).expect_err("a refusal");
    let (text, problem) = (error.to_string(), Diagnostic::from(error));
    assert_eq!((problem.code(), problem.to_string()), (Code::Unsupported, text));
    assert_eq!(problem.place().file.as_deref(), path.to_str());
    assert_eq!(problem.message(), "the sinusoidal projection is not supported");
    assert!(problem.remedy().starts_with("reproject it"));

    let terrain = load(&[&fixture("metadata/negative_height.tif")], Base::Sphere)?;
    let [warning] = terrain.diagnostics() else { panic!("{:?}", terrain.warnings()) };
    assert_eq!((warning.code(), terrain.warnings()), (Code::Doubtful, &[warning.to_string()][..]));
    assert!(warning.message().contains("negative pixel height"));
    Ok(())
}

#[test]
fn a_mask_that_is_cut_off_is_not_lost_in_silence() -> TestResult {
    let (folder, bytes) = (tempfile::tempdir()?, fs::read(fixture("metadata/mask_inside.tif"))?);
    let path = folder.path().join("dem.tif");
    for kept in (1..bytes.len() - 8).rev().step_by(23) {
        fs::write(&path, &bytes[..kept])?;
        assert!(!Dem::open(&path).is_ok_and(|(_, warnings)| warnings.is_empty()), "{kept} bytes");
    }
    Ok(())
}
