//! Finds a robot's files as ROS would, from the folders around it.

use std::{
    fs,
    path::{Path, PathBuf},
};

use perilune_frames::{Code, Diagnostic, Setting, inputs, text};

use crate::{meshes::Meshes, xml::Element};

pub struct Files {
    /// The folder of the robot's own file.
    folder: PathBuf,
    roots: Vec<(String, PathBuf)>,
    read: Vec<PathBuf>,
    pub meshes: Meshes,
}

impl Files {
    pub fn new(robot: &Path, roots: &[(String, PathBuf)]) -> Self {
        let robot = std::path::absolute(robot).unwrap_or_else(|_| robot.to_owned());
        let folder = robot.parent().map(Path::to_owned).unwrap_or_default();
        Self { folder, roots: roots.to_vec(), read: Vec::new(), meshes: Meshes::default() }
    }

    pub fn into_read(self) -> Vec<PathBuf> {
        self.read
    }

    pub fn read(&mut self, path: &Path) -> Result<Vec<u8>, Diagnostic> {
        self.read.push(path.to_owned());
        inputs::read(path)
            .map_err(|error| Diagnostic::new(Code::Unreadable, format!("it cannot be read: {error}")))
    }

    pub fn read_text(&mut self, path: &Path) -> Result<String, Diagnostic> {
        Ok(text::decode(&self.read(path)?).into_owned())
    }

    /// The file that a `package://` or `file://` address, or a path from the robot's folder, names.
    pub fn locate(&self, address: &str) -> Result<PathBuf, Diagnostic> {
        let address = address.replace('\\', "/");
        Ok(match address.split_once("://") {
            Some(("package" | "model", rest)) => {
                let (name, within) = rest.split_once('/').unwrap_or((rest, ""));
                self.package(name)?.join(within.trim_start_matches('/'))
            }
            Some(("file", path)) => self.folder.join(path),
            Some(_) => {
                let problem = format!("{address} is not a file; download it, and name the copy");
                return Err(Diagnostic::new(Code::Unsupported, problem));
            }
            None => self.folder.join(address),
        })
    }

    /// A package's folder: the one given for it, or else the nearest above or beside the robot that has its name.
    pub fn package(&self, name: &str) -> Result<PathBuf, Diagnostic> {
        let given =
            self.roots.iter().rev().find_map(|(root, folder)| match root.trim_end_matches([':', '/']) {
                root if root == name => Some(folder.clone()),
                "package" => beside(folder, name),
                _ => None,
            });
        let above = || self.folder.ancestors().find(|folder| is_package(folder, name)).map(Path::to_owned);
        // A repository's packages lie side by side, a few folders above the robot's file.
        let nearby = || self.folder.ancestors().take(5).find_map(|folder| beside(folder, name));
        let found = given.or_else(above).or_else(nearby).and_then(|folder| std::path::absolute(folder).ok());
        found.ok_or_else(|| {
            let problem = format!(
                "the package `{name}` is not above or beside the robot's file; give {} {name}=DIR",
                Setting::AssetRoots
            );
            Diagnostic::new(Code::Missing, problem)
        })
    }
}

/// The package of this name among the folders in `folder`.
fn beside(folder: &Path, name: &str) -> Option<PathBuf> {
    let mut folders: Vec<_> = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path()).collect();
    folders.sort();
    folders.into_iter().find(|folder| folder.is_dir() && is_package(folder, name))
}

/// A package is named by its `package.xml` or, if it has none, by its folder.
fn is_package(folder: &Path, name: &str) -> bool {
    let manifest = fs::read(folder.join("package.xml")).ok();
    match manifest.and_then(|bytes| Element::parse(&text::decode(&bytes)).ok()) {
        Some(manifest) => manifest.value("name") == Some(name),
        None => folder.file_name().is_some_and(|own| own == name),
    }
}
