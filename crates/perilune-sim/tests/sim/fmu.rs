//! Co-simulation, with the tank of tests/fmu, which is compiled here with `cc`.

mod loading;
mod stepping;

use std::{
    env::consts::DLL_SUFFIX,
    fs::{self, File},
    io::Write,
    process::Command,
    sync::LazyLock,
};

use tempfile::NamedTempFile;
use zip::{ZipWriter, write::SimpleFileOptions};

use crate::power::repository;

const PLATFORM: &str = if cfg!(target_os = "macos") { "darwin64" } else { "linux64" };

static LIBRARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let library = NamedTempFile::new().expect("a temporary file").into_temp_path();
    let compiled = Command::new("cc")
        .args(["-shared", "-fPIC", "-o"])
        .arg(&library)
        .arg(repository("tests/fmu/tank.c"))
        .status();
    assert!(compiled.expect("a C compiler").success());
    fs::read(&library).expect("the library")
});

type Entries = Vec<(String, Vec<u8>)>;

fn description() -> String {
    fs::read_to_string(repository("tests/fmu/modelDescription.xml")).expect("the description")
}

/// An FMU on disk.
struct Fmu(NamedTempFile);

impl Fmu {
    fn tank() -> Self {
        Self::edited(|_| {})
    }

    /// The tank, after a change to its description (entry 0), its library (1) or its list of entries.
    fn edited(edit: impl FnOnce(&mut Entries)) -> Self {
        let mut entries = vec![
            ("modelDescription.xml".into(), description().into_bytes()),
            (format!("binaries/{PLATFORM}/Tank{DLL_SUFFIX}"), LIBRARY.clone()),
            ("resources/level.txt".into(), b"42".to_vec()),
        ];
        edit(&mut entries);
        let file = NamedTempFile::with_suffix(".fmu").expect("a temporary file");
        let mut archive = ZipWriter::new(File::create(&file).expect("a writable file"));
        for (name, bytes) in entries {
            archive.start_file(name, SimpleFileOptions::default()).expect("an entry");
            archive.write_all(&bytes).expect("written");
        }
        archive.finish().expect("an archive");
        Self(file)
    }

    fn prim(&self, name: &str, attributes: &str) -> String {
        format!(
            "def Scope \"{name}\" {{\nasset perilune:fmu:file = @{}@\n{attributes}\n}}\n",
            self.0.path().display()
        )
    }
}
