//! Tests of `perilune-scene`.

mod bad_input;
mod content;
mod decoder;
mod diagnostics;
mod inputs;
mod loading;
mod materials;
mod models;
mod overrides;
mod pixar;
mod recording;
mod saving;
mod traps;
mod valid_gltf;

use std::path::{Path, PathBuf};

use glam::{DAffine3, DVec3};
use perilune_scene::{Asset, Content, Geometry, LoadOptions, Mesh, Prim, Scene, SceneError, Shape};

type TestResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

const METRES: &str = "#usda 1.0\n(\nmetersPerUnit = 1\n)\n";
const Z_UP_CENTIMETRES: &str = "#usda 1.0\n(\nmetersPerUnit = 0.01\nupAxis = \"Z\"\n)\n";

/// The stages that Pixar's OpenUSD has been asked about.
fn reference_stage(name: &str) -> PathBuf {
    Path::new(&std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this"))
        .join("../../tests/reference/usd")
        .join(name)
}

fn open(path: PathBuf) -> Result<Scene, SceneError> {
    Scene::load(&Asset::File(path), &LoadOptions::default())
}

/// A temporary folder of scene files.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Asset {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| std::fs::write(&path, contents))
            .expect(name);
        Asset::File(path)
    }

    /// Writes `scene.usda` and loads it.
    fn load(&self, contents: impl AsRef<[u8]>) -> Result<Scene, SceneError> {
        Scene::load(&self.write("scene.usda", contents), &LoadOptions::default())
    }
}

/// Loads prims in a Y-up stage in metres.
fn load(prims: &str) -> Result<Scene, SceneError> {
    Folder::new().load([METRES, prims].concat())
}

#[track_caller]
fn prim<'a>(scene: &'a Scene, path: &str) -> &'a Prim {
    scene.prim(scene.find(path).expect(path))
}

#[track_caller]
fn transform(scene: &Scene, path: &str, time_code: Option<f64>) -> DAffine3 {
    scene.site_transform(scene.find(path).expect(path), time_code)
}

#[track_caller]
fn geometry<'a>(scene: &'a Scene, path: &str) -> &'a Geometry {
    let Content::Geometry(geometry) = &prim(scene, path).content else {
        panic!("{path} has no geometry: {:?}", scene.warnings)
    };
    geometry
}

#[track_caller]
fn mesh<'a>(scene: &'a Scene, path: &str) -> &'a Mesh {
    let Shape::Mesh(mesh) = &geometry(scene, path).shape else { panic!("{path} is not a mesh") };
    mesh
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3], tolerance: f64) {
    assert!(found.abs_diff_eq(expected.into(), tolerance), "{found} is not {expected:?}");
}

/// Checks that one warning holds all of `parts`.
#[track_caller]
fn assert_warns(scene: &Scene, parts: &[&str]) {
    assert!(
        scene.warnings.iter().any(|warning| parts.iter().all(|part| warning.contains(part))),
        "{:?}",
        scene.warnings
    );
}

/// Checks for an error that holds all of `parts`.
#[track_caller]
fn assert_refused<T>(result: Result<T, SceneError>, parts: &[&str]) {
    let message =
        result.err().map(|error| error.to_string()).unwrap_or_else(|| panic!("accepted, despite {parts:?}"));
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}
