//! A damaged file is refused or read, and never panics or hangs.

use std::fs;

use glam::DVec2;
use perilune_frames::LatLon;
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

use super::*;

const WORDS: [&str; 18] = [
    "0",
    "-1",
    "2",
    "1e308",
    "-1e-300",
    "1999999999",
    "nan",
    "90",
    "360",
    "\"",
    "(",
    "/*",
    "=",
    "",
    "END",
    "16#FFFFFFFFFFFFFFFF#",
    "<KM>",
    "°",
];
const NUMBERS: [f64; 10] =
    [0.0, -1.0, 1e-300, 1e300, f64::NAN, f64::INFINITY, 90.0, -90.0, 180.0, 1_737_400.0];

/// Whatever loads must give sound answers.
fn exercise(path: &Path) {
    let terrain = match load(&[path], Base::Sphere) {
        Ok(terrain) => terrain,
        Err(error) => return assert!(error.to_string().contains(&*path.to_string_lossy())),
    };
    let (grid, (lowest_m, highest_m)) =
        (terrain.first_dem().expect("it loaded").grid(), terrain.height_range_m());
    for up in [DVec2::ZERO, DVec2::new(9.3, 8.1), DVec2::new(-3.0, 40.0)]
        .into_iter()
        .filter_map(|pixel| grid.up_at(pixel))
    {
        let height_m = terrain.height_along(up).expect("the base is everywhere");
        assert!((lowest_m - 1.0..=highest_m + 1.0).contains(&height_m), "{height_m}");
        assert!(terrain.horizon_elevation_deg(eye_m(&terrain, up, 2.0), 40.0).abs() <= 90.0);
    }
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn a_pds3_label_with_words_replaced(edits in vec((any::<Index>(), select(&WORDS[..])), 1..4), cylindrical: bool) {
        let mut label = fs::read_to_string(fixture("polar.lbl"))?;
        if cylindrical {
            label = label.replace("POLAR STEREOGRAPHIC", "EQUIRECTANGULAR").replace("-90 <", "20 <");
        }
        let mut words: Vec<&str> = label.split_inclusive([' ', '\n']).collect();
        let replacements: Vec<_> = edits.iter().map(|(_, word)| format!("{word}\n")).collect();
        for ((place, _), replacement) in edits.iter().zip(&replacements) {
            *place.get_mut(&mut words) = replacement;
        }
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("polar.lbl"), words.concat())?;
        fs::copy(fixture("polar.img"), folder.path().join("polar.img"))?;
        exercise(&folder.path().join("polar.lbl"));
    }

    #[test]
    fn a_geotiff_with_tags_and_keys_changed(
        name in select(&["strips.tif", "planar.tif", "interleaved.tif", "big_lzw_f64.tif", "degrees.tif", "equirectangular.tif", "rotated.tif", "holed.tif", "orthographic.tif", "metadata/transverse_mercator.tif", "metadata/mask_inside.tif", "metadata/mask_big_tiles.tif", "metadata/alpha_u16.tif"][..]),
        bytes in vec((0..700_usize, prop_oneof![0..4_u8, any::<u8>()]), 0..4),
        number in proptest::option::of((any::<Index>(), select(&NUMBERS[..]))),
    ) {
        let mut file = fs::read(fixture(name))?;
        if let Some((place, number)) = number {
            // The doubles among the tags are round numbers, which end in zero bytes.
            let is_double = |at: &usize| file[*at..at + 3] == [0; 3] && [0x3f, 0x40, 0x41, 0xc0, 0xc1].contains(&file[at + 7]);
            let doubles: Vec<usize> = (0..file.len() - 8).filter(is_double).collect();
            file[*place.get(&doubles)..][..8].copy_from_slice(&number.to_le_bytes());
        }
        for (at, byte) in bytes {
            file[at] = byte;
        }
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("dem.tif"), file)?;
        let band = if ["planar.tif", "interleaved.tif"].contains(&name) { "#2" } else { "" };
        exercise(&folder.path().join(format!("dem.tif{band}")));
    }

    #[test]
    fn compressed_tiles_with_bytes_changed(
        name in select(&["zstd.tif", "lerc.tif", "lerc_deflate.tif", "lerc_zstd.tif"][..]),
        bytes in vec((any::<Index>(), prop_oneof![0..4_u8, any::<u8>()]), 1..4),
    ) {
        let mut file = fs::read(fixture(name))?;
        for (place, byte) in bytes {
            *place.get_mut(&mut file) = byte;
        }
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("dem.tif"), file)?;
        exercise(&folder.path().join("dem.tif"));
    }

    #[test]
    fn a_sidecar_with_words_replaced(
        name in select(&["metadata/baseline.tif", "metadata/wkt2_mercator.tif", "metadata/aux_overrides.tif"][..]),
        edits in vec((any::<Index>(), select(&WORDS[..])), 1..3),
    ) {
        let sidecar = fs::read_to_string(fixture(&format!("{name}.aux.xml")))?;
        let mut words: Vec<String> = sidecar.split_inclusive([',', '[', ']', '<', '>']).map(str::to_owned).collect();
        for (place, replacement) in edits {
            let word = place.get_mut(&mut words);
            *word = replacement.chars().chain(word.chars().last()).collect();
        }
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join("dem.tif.aux.xml"), words.concat())?;
        fs::copy(fixture(name), folder.path().join("dem.tif"))?;
        exercise(&folder.path().join("dem.tif"));
    }
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn a_mosaic_and_its_overviews_with_bytes_changed(bytes in vec((any::<Index>(), any::<u8>()), 1..20)) {
        let mut file = fs::read(fixture("mosaic.tif"))?;
        for (place, byte) in bytes {
            *place.get_mut(&mut file) = byte;
        }
        let folder = tempfile::tempdir()?;
        let path = folder.path().join("dem.tif");
        fs::write(&path, file)?;
        let spec = TerrainSpec { dems: vec![path], base: Base::Sphere, detail_seed: None };
        match Terrain::load_about(&spec, LatLon::new(-90.0, 0.0)?) {
            Ok(terrain) => prop_assert!(terrain.height_along(DVec3::NEG_Z).is_some_and(f64::is_finite)),
            Err(error) => prop_assert!(error.to_string().contains("dem.tif"), "{error}"),
        }
    }
}
