//! The promises of release 0.1, which docs/compatibility.md states.

mod api;
mod command_line;
mod scene_tests;
mod scripting;
mod stored;

use std::{
    env, fs, io,
    path::{Path, PathBuf},
    process::{Command, Output},
};

type TestResult<T = ()> = Result<T, Box<dyn std::error::Error>>;

/// A path within the repository's `tests` folder.
fn in_tests(path: &str) -> PathBuf {
    Path::new(&env::var("CARGO_MANIFEST_DIR").expect("Cargo sets this")).join("../../tests").join(path)
}

/// One of the files kept from the release.
fn kept(name: &str) -> PathBuf {
    in_tests("formats/release-0.1").join(name)
}

/// An empty folder to run the binary in, which holds the user's settings too.
struct Desk(tempfile::TempDir);

impl Desk {
    fn new() -> io::Result<Self> {
        tempfile::tempdir().map(Self)
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> io::Result<()> {
        let path = self.path(name);
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        fs::write(path, contents)
    }

    /// Runs the words of `line`, and then `file` if there is one, whose path may hold spaces.
    fn attempt(&self, line: &str, file: Option<&Path>) -> io::Result<Output> {
        Command::new(env!("CARGO_BIN_EXE_perilune"))
            .args(line.split_whitespace())
            .args(file)
            .current_dir(self.0.path())
            .env("XDG_CONFIG_HOME", self.path("config"))
            .output()
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    fn succeed(&self, line: &str, file: Option<&Path>) -> TestResult<String> {
        let Output { status, stdout, stderr } = self.attempt(line, file)?;
        let stdout = String::from_utf8(stdout)?;
        assert!(status.success(), "perilune {line}: {status}\n{stdout}{}", String::from_utf8_lossy(&stderr));
        Ok(stdout)
    }
}
