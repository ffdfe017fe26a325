//! A scan as a file.

use std::{
    fmt::Write,
    path::{Path, PathBuf},
};

use bevy::prelude::*;
use perilune_core::{TypedCommand, beneath, make_folder_for};
use perilune_frames::{Code, Diagnostic, StagedFile};
use serde::Deserialize;

use super::Lidar;
use crate::sampling::find;

/// Writes the returns of a lidar's latest scan, in its prim's axes.
#[derive(Clone, Debug, Deserialize)]
#[non_exhaustive]
pub struct SaveScan {
    /// The path of the lidar.
    pub path: String,
    /// A `.ply` or `.csv` file beneath the working folder.
    pub file: PathBuf,
}

impl SaveScan {
    /// The command that writes the scan of the lidar at `path` to `file`.
    pub fn new(path: impl Into<String>, file: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), file: file.into() }
    }
}

impl TypedCommand for SaveScan {
    const NAME: &'static str = "SaveScan";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let (file, (_, held)) = (beneath(Path::new(""), &self.file)?, find::<Lidar>(world, &self.path)?);
        let points = || held.points_m(world);
        let bytes = match file.extension().map(|ending| ending.to_string_lossy().to_lowercase()).as_deref() {
            Some("csv") => {
                let mut table = "x_m,y_m,z_m,range_m,channel\n".to_owned();
                for (channel, at) in points() {
                    let _ =
                        writeln!(table, "{:.5},{:.5},{:.5},{:.5},{channel}", at.x, at.y, at.z, at.length());
                }
                table.into_bytes()
            }
            Some("ply") => {
                let header = format!(
                    "ply\nformat binary_little_endian 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\nend_header\n",
                    points().count()
                );
                let numbers = points().flat_map(|(_, at)| at.as_vec3().to_array());
                header.bytes().chain(numbers.flat_map(f32::to_le_bytes)).collect()
            }
            _ => return Err(Diagnostic::new(Code::InvalidValue, "a scan's name must end in .ply or .csv")),
        };
        make_folder_for(&file)?;
        StagedFile::write_whole(&file, bytes).map_err(|error| {
            Diagnostic::new(Code::Unwritable, format!("cannot write {}: {error}", file.display()))
        })
    }
}
