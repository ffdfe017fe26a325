//! The command line, driven as a user drives it.

mod dem;
#[cfg(feature = "render")]
mod films;
mod inspect;
mod library;
mod newcomer;
mod outputs;
#[path = "../../../perilune-terrain/tests/terrain/polar_dem.rs"]
mod polar_dem;
mod power;
mod recording;
#[cfg(feature = "render")]
mod render;
mod robots;
mod route;
mod rules;
mod run;
mod scene_tests;
mod sky;
mod starter;
mod stored;
mod sweep;
mod temperature;
mod terrain;
mod track;
#[cfg(feature = "render")]
mod view;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    process::Command,
};

type TestResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// The repository's root.
fn root() -> PathBuf {
    Path::new(&std::env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this")).join("../..")
}

/// An empty folder to work in, which holds the user's settings too.
struct Desk(tempfile::TempDir);

/// What a command did.
struct Ran {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Desk {
    fn new() -> Self {
        Self(tempfile::tempdir().expect("a temporary folder"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().expect("a folder"))
            .and_then(|()| std::fs::write(path, contents))
            .expect(name);
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).expect(name)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_perilune"));
        command.args(arguments).current_dir(self.0.path()).env("XDG_CONFIG_HOME", self.path("config"));
        command.env("PERILUNE_CACHE", self.path("cache")).env("NO_PROXY", "127.0.0.1");
        command
    }

    fn attempt(&self, arguments: &[&str]) -> Ran {
        let output = self.command(arguments).output().expect("the binary starts");
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Ran { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn succeed(&self, arguments: &[&str]) -> String {
        let ran = self.attempt(arguments);
        assert_eq!(ran.status, Some(0), "{arguments:?}\n{}{}", ran.stdout, ran.stderr);
        ran.stdout
    }

    /// Checks that a command is refused with status 2 and a message that holds `cause`.
    #[track_caller]
    fn refuse(&self, arguments: &[&str], cause: &str) {
        let ran = self.attempt(arguments);
        assert!(
            ran.status == Some(2) && ran.stderr.contains(cause),
            "{arguments:?}: {:?} {}",
            ran.status,
            ran.stderr
        );
    }
}

/// The numeric columns of a CSV text.
fn columns(text: &str) -> TestResult<BTreeMap<String, Vec<f64>>> {
    let mut columns: BTreeMap<String, Vec<f64>> = BTreeMap::new();
    for row in csv::Reader::from_reader(text.as_bytes()).deserialize::<BTreeMap<String, String>>() {
        for (name, cell) in row? {
            if let Ok(number) = cell.parse() {
                columns.entry(name).or_default().push(number);
            }
        }
    }
    Ok(columns)
}
