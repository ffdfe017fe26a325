//! Turns a robot that is described in URDF or xacro into a USD layer that drives as it stands.
//!
//! URDF has no drives, no loops and no free root, so a conversion has to infer them. The steps are:
//!
//! 1. `xacro` expands macros, and `urdf` and `gazebo` read the links, joints and sensors.
//! 2. `bodies` merges the links that fixed joints hold together.
//! 3. `wheels` finds the wheels and which way is up, and `roles` what each other joint is for.
//! 4. `usda` writes standard UsdPhysics, in the axes and units of the stage that will hold it.
//!
//! Each guess is listed in [`Converted::inferred`]. No other program is run, and ROS is not needed.

mod bodies;
mod drives;
mod files;
mod gazebo;
mod meshes;
mod model;
mod roles;
mod sensors;
mod urdf;
mod usda;
mod wheels;
mod xacro;
mod xml;

use std::path::{Path, PathBuf};

use perilune_frames::{Code, Diagnostic};

/// The most links that a robot may have.
pub const MAX_LINKS: usize = 2000;
/// The most triangles that a robot's mesh files may hold between them.
pub const MAX_TRIANGLES: usize = 5_000_000;

/// Where a robot's files are found, and what kind of stage it is for.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The folder that each ROS package's name stands for. The name `package` stands for a folder of packages.
    pub packages: Vec<(String, PathBuf)>,
    /// Values for xacro's arguments.
    pub arguments: Vec<(String, String)>,
    /// Whether the stage's up is +Z, and not +Y.
    pub is_z_up: bool,
    /// The stage's unit of length.
    pub meters_per_unit: f64,
    /// The stage's unit of mass.
    pub kilograms_per_unit: f64,
    /// The folder that the layer will be saved in. Paths to textures and models count from it, if it is given.
    pub folder: Option<PathBuf>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            packages: Vec::new(),
            arguments: Vec::new(),
            is_z_up: false,
            meters_per_unit: 1.0,
            kilograms_per_unit: 1.0,
            folder: None,
        }
    }
}

/// A robot as a USD layer.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Converted {
    /// The text of a `.usda` file, whose default prim is the robot.
    pub usda: String,
    /// A sentence for each thing that the description left unsaid. The layer has them in `perilune:inferred`.
    pub inferred: Vec<String>,
    /// What the description says that is left out.
    pub warnings: Vec<Diagnostic>,
    /// Every file that was read.
    pub files: Vec<PathBuf>,
}

/// Whether a file's name ends in `.urdf` or `.xacro`.
pub fn is_robot(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("urdf") || it.eq_ignore_ascii_case("xacro"))
}

/// Converts the URDF or xacro file at `path`. Diagnostics do not name that file, though they name any other.
pub fn convert(path: &Path, options: &Options) -> Result<Converted, Diagnostic> {
    let (mut files, mut notes) = (files::Files::new(path, &options.packages), Notes::default());
    let root = xacro::expand(path, &options.arguments, &mut files)?;
    let mut robot = urdf::read(&root, &mut files, &mut notes)?;
    gazebo::read(&root, &mut robot, &mut files, &mut notes)?;
    let mut assembly = bodies::merge(robot, &mut notes)?;
    let stance = wheels::find(&mut assembly, &mut notes)?;
    let roles = roles::assign(&mut assembly, &stance, &mut notes);
    let drives = drives::size(&assembly, &stance, &roles, &mut notes);
    let usda = usda::write(&assembly, &stance, &drives, &notes.inferred, options);
    Ok(Converted { usda, inferred: notes.inferred, warnings: notes.warnings, files: files.into_read() })
}

/// What a conversion has to tell.
#[derive(Default)]
struct Notes {
    inferred: Vec<String>,
    warnings: Vec<Diagnostic>,
}

impl Notes {
    /// Says the same of each of `names`, if there are any.
    fn infer<'a>(&mut self, what: &str, names: impl IntoIterator<Item = &'a str>) {
        let names: Vec<_> = names.into_iter().collect();
        if !names.is_empty() {
            self.inferred.push(format!("{what}: {}", names.join(", ")));
        }
    }

    fn warn(&mut self, code: Code, text: String) {
        let warning = Diagnostic::new(code, text);
        if !self.warnings.iter().any(|known| known.message() == warning.message()) {
            self.warnings.push(warning);
        }
    }
}
