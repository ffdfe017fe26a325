//! A robot's description as a USD file.

use std::path::{Path, PathBuf};

use perilune_frames::{Code, Diagnostic, Setting};
use serde::Serialize;

use super::{context::Context, monitor::Monitor, outputs::Reserved};

/// Writes a URDF or xacro file as the USD layer that a reference to it would bring, to be read or edited.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ConvertJob {
    /// The `.urdf` or `.xacro` file.
    pub robot: PathBuf,
    /// The `.usda` file, which is Y up and in metres. Paths to textures and glTF models count from its folder.
    pub out: PathBuf,
    /// The folder of each ROS package that is not found from the robot's own.
    pub asset_roots: Vec<(String, PathBuf)>,
    /// Values for xacro's arguments, by name.
    pub arguments: Vec<(String, String)>,
}

/// What a [`ConvertJob`] found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ConvertOutcome {
    /// A sentence for each thing that the description left unsaid.
    pub inferred: Vec<String>,
    /// What the description says that is left out.
    pub warnings: Vec<Diagnostic>,
}

impl ConvertJob {
    /// A conversion with no arguments, whose packages are found from the robot's file.
    pub fn new(robot: impl Into<PathBuf>, out: impl Into<PathBuf>) -> Self {
        Self { robot: robot.into(), out: out.into(), asset_roots: Vec::new(), arguments: Vec::new() }
    }

    /// Converts the robot, and writes the layer whole or not at all.
    pub fn run(&self, monitor: &Monitor) -> Result<ConvertOutcome, Diagnostic> {
        if !perilune_robot::is_robot(&self.robot) {
            let problem = "this is no robot's description; give a file whose name ends in .urdf or .xacro";
            return Err(Diagnostic::new(Code::Unsupported, problem).in_file(self.robot.display()));
        }
        if !self.out.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("usda")) {
            return Err(Diagnostic::new(
                Code::Unsupported,
                format!("{} is written as text; end its name in .usda", Setting::Out),
            ));
        }
        let (mut context, mut options) = (Context::new(monitor), perilune_robot::Options::default());
        (options.packages, options.arguments) = (self.asset_roots.clone(), self.arguments.clone());
        options.folder = self.out.parent().map(|folder| Path::new(".").join(folder));
        let converted = perilune_scene::convert_robot(&self.robot, &options)?;
        converted.files.iter().for_each(|file| context.inputs.note(file));
        context.warn(converted.warnings);
        Reserved::new(&context.inputs, &self.out)?.stage(converted.usda)?.commit()?;
        Ok(ConvertOutcome { inferred: converted.inferred, warnings: context.warnings })
    }
}
