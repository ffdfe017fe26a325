//! A damaged description or mesh is converted or refused, and never panics, hangs or yields a number that is not one.

use std::{fs, path::Path};

use perilune_robot::{Options, convert};
use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::{Config, RngSeed},
};

const FILES: [&str; 5] =
    ["urdf/scout.urdf.xacro", "urdf/parts.xacro", "meshes/deck.dae", "meshes/wheel.stl", "package.xml"];
const WORDS: [&str; 24] = [
    "",
    "0",
    "-1",
    "0 0 0",
    "1e308",
    "1e308 1e308 1e308",
    "1e-300",
    "4000000000",
    "nan",
    "inf",
    "${1/0}",
    "${9**9**9}",
    "${",
    "${[1][2]}",
    "$(arg)",
    "base_link",
    "left_rocker",
    "fixed",
    "prismatic",
    "floating",
    "continuous",
    "*origin",
    "../..",
    "é",
];
const OBJ: &str = "o cube\nv 0 0 0\nv 100 0 0\nv 0 100 0\nv 0 0 100\nvn 0 0 1\nvt 0 0\nf 1/1/1 2/1/1 3/1/1\nf -1 -2 -3\nf 1 2 4 3\n";
const STL: &str = "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 100 0 0\nvertex 0 100 0\nendloop\nendfacet\nendsolid a\n";

type Edits = Vec<(Index, &'static str)>;

fn edits() -> impl Strategy<Value = Edits> {
    vec((any::<Index>(), select(&WORDS[..])), 1..4)
}

/// Replaces some of the pieces between `ends`, among those that `is_value` picks by their place.
fn edited(text: &str, ends: &[char], is_value: fn(usize) -> bool, edits: &Edits) -> String {
    let mut pieces: Vec<String> = text.split_inclusive(ends).map(str::to_owned).collect();
    let values: Vec<usize> = (0..pieces.len()).filter(|&at| is_value(at)).collect();
    for (place, word) in edits {
        let piece = &mut pieces[*place.get(&values)];
        *piece = word.chars().chain(piece.chars().last()).collect();
    }
    pieces.concat()
}

/// Converts a copy of the scout after `damage` has been done to its folder.
fn exercise(damage: impl FnOnce(&Path) -> std::io::Result<()>) -> Result<(), TestCaseError> {
    let scout = Path::new(&std::env::var("CARGO_MANIFEST_DIR")?).join("../../tests/robots/scout");
    let folder = tempfile::tempdir()?;
    for name in ["urdf", "meshes"] {
        fs::create_dir(folder.path().join(name))?;
    }
    for name in FILES {
        fs::copy(scout.join(name), folder.path().join(name))?;
    }
    damage(folder.path())?;
    match convert(&folder.path().join(FILES[0]), &Options::default()) {
        Ok(robot) => {
            let numbers = |line: &&str| line.contains(" = ") && !line.contains(['"', '<', '@']);
            for line in robot.usda.lines().filter(numbers) {
                prop_assert!(!line.contains("NaN"), "{line}");
            }
        }
        Err(error) => prop_assert!(!error.message().is_empty()),
    }
    Ok(())
}

fn rewrite(file: &Path, change: impl FnOnce(&str) -> String) -> std::io::Result<()> {
    fs::write(file, change(&fs::read_to_string(file)?))
}

proptest! {
    #![proptest_config(Config { cases: 500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn xml_with_attributes_replaced(name in select(&FILES[..3]), edits in edits()) {
        exercise(|folder| rewrite(&folder.join(name), |text| edited(text, &['"'], |at| at % 2 == 1, &edits)))?;
    }

    #[test]
    fn xml_with_contents_replaced(name in select(&[FILES[0], FILES[2]][..]), edits in edits()) {
        exercise(|folder| rewrite(&folder.join(name), |text| edited(text, &['<', '>'], |at| at % 2 == 0, &edits)))?;
    }

    #[test]
    fn a_text_mesh_with_words_replaced((name, mesh) in select(&[("wheel.obj", OBJ), ("wheel.stl", STL)][..]), edits in edits()) {
        exercise(|folder| {
            fs::write(folder.join("meshes").join(name), edited(mesh, &[' ', '/', '\n'], |_| true, &edits))?;
            rewrite(&folder.join(FILES[1]), |text| text.replace("wheel.stl", name))
        })?;
    }

    #[test]
    fn a_binary_mesh_with_bytes_changed(bytes in vec((78..300_usize, prop_oneof![Just(0xff), any::<u8>()]), 1..5), kept in 0..6000_usize) {
        exercise(|folder| {
            let mut file = fs::read(folder.join(FILES[3]))?;
            for (at, byte) in bytes {
                file[at] = byte;
            }
            file.truncate(kept);
            fs::write(folder.join(FILES[3]), file)
        })?;
    }
}
