//! Where bytes come from: a file, a member of a usdz package, or the built-in bundle.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::io::{self, BufReader, Cursor, Read, Seek};
use std::path::{Component, Path, PathBuf};

use perilune_frames::inputs;
use zip::ZipArchive;

use crate::limits;

/// Files compiled into the program, by name. Scenes reach them as `perilune://NAME`.
pub type Bundle = &'static [(&'static str, &'static [u8])];

pub(crate) const BUNDLE_SCHEME: &str = "perilune";

/// Something a scene can name between `@` signs.
#[derive(Clone)]
pub enum Asset {
    /// A file on disk.
    File(PathBuf),
    /// A member of a usdz package, which may itself be packaged.
    Packaged {
        /// The package.
        package: Box<Asset>,
        /// The member's path within it.
        member: String,
    },
    /// An entry of a bundle.
    Bundled {
        /// The bundle.
        bundle: Bundle,
        /// The entry's name.
        name: String,
    },
}

trait Source: Read + Seek {}
impl<T: Read + Seek> Source for T {}

impl Asset {
    /// The entry of `bundle` called `name`, if it has one.
    pub fn bundled(bundle: Bundle, name: &str) -> Option<Self> {
        Some(Self::Bundled { bundle, name: name.to_owned() }).filter(Self::exists)
    }

    /// Reads the asset's whole contents, and notes its file in the thread's record of inputs.
    pub fn read(&self) -> io::Result<Cow<'static, [u8]>> {
        match self {
            Self::File(path) => inputs::read(path).map(Cow::Owned),
            Self::Packaged { package, member } => package.unpack(member).map(Cow::Owned),
            Self::Bundled { bundle, name } => match bundle.iter().find(|(entry, _)| entry == name) {
                Some((_, bytes)) => Ok(Cow::Borrowed(bytes)),
                None => Err(io::Error::new(io::ErrorKind::NotFound, "no built-in file has that name")),
            },
        }
    }

    /// Whether the file, the member or the entry is there.
    pub fn exists(&self) -> bool {
        match self {
            Self::File(path) => inputs::is_file(path),
            Self::Packaged { package, member } => {
                package.archive().is_ok_and(|zip| zip.index_for_name(member).is_some())
            }
            Self::Bundled { bundle, name } => bundle.iter().any(|(entry, _)| entry == name),
        }
    }

    /// The asset's path, if it is a plain file.
    pub fn path(&self) -> Option<&Path> {
        match self {
            Self::File(path) => Some(path),
            _ => None,
        }
    }

    /// What `relative` names when it is written inside this asset. An absolute path is a file.
    pub fn sibling(&self, relative: impl AsRef<str>) -> Self {
        // Scenes saved on Windows separate folders with backslashes.
        let relative = relative.as_ref().replace('\\', "/");
        let beside = |name: &str| slashed(&tidy(&Path::new(name).with_file_name(&relative)));
        match self {
            _ if Path::new(&relative).is_absolute() => Self::File(tidy(Path::new(&relative))),
            Self::File(path) => Self::File(tidy(&path.with_file_name(&relative))),
            Self::Packaged { package, member } => {
                Self::Packaged { package: package.clone(), member: beside(member) }
            }
            Self::Bundled { bundle, name } => Self::Bundled { bundle, name: beside(name) },
        }
    }

    /// The file on disk that holds the asset: its own, or its outermost package. A built-in one has none.
    pub fn backing_file(&self) -> Option<&Path> {
        match self {
            Self::Packaged { package, .. } => package.backing_file(),
            _ => self.path(),
        }
    }

    /// The extension of its name, in lower case.
    pub(crate) fn extension(&self) -> String {
        self.name().extension().unwrap_or_default().to_string_lossy().to_lowercase()
    }

    /// Whether it is named as a glTF file.
    pub(crate) fn is_model(&self) -> bool {
        matches!(self.extension().as_str(), "gltf" | "glb")
    }

    pub(crate) fn name(&self) -> &Path {
        match self {
            Self::File(path) => path,
            Self::Packaged { member: name, .. } | Self::Bundled { name, .. } => Path::new(name),
        }
    }

    /// Parts `rover.glb#Wheel` into the file and the name after it.
    pub(crate) fn split_fragment(mut self) -> (Self, Option<String>) {
        let name = self.name().to_string_lossy().into_owned();
        let ends_file = |at: &usize| {
            [".glb", ".gltf", ".usd", ".usda", ".usdc", ".usdz"]
                .iter()
                .any(|ending| name[..*at].to_lowercase().ends_with(ending))
        };
        let Some(at) = name.match_indices('#').map(|(at, _)| at).find(ends_file) else { return (self, None) };
        match &mut self {
            Self::File(path) => *path = name[..at].into(),
            Self::Packaged { member: name, .. } | Self::Bundled { name, .. } => name.truncate(at),
        }
        (self, Some(name[at + 1..].to_owned()))
    }

    pub(crate) fn member(self, member: &str) -> Self {
        Self::Packaged { package: Box::new(self), member: slashed(&tidy(Path::new(member))) }
    }

    /// The layer that this asset opens as: itself or, for a package, its first member.
    pub(crate) fn root_layer(mut self) -> io::Result<Self> {
        for _ in 0..8 {
            if self.extension() != "usdz" {
                return Ok(self);
            }
            let first = self.archive()?.file_names().find(|name| !name.ends_with('/')).map(str::to_owned);
            self = self.member(&first.ok_or_else(|| io::Error::other("the package is empty"))?);
        }
        Err(io::Error::other("its packages are nested more than 8 deep"))
    }

    fn archive(&self) -> io::Result<ZipArchive<Box<dyn Source>>> {
        let source: Box<dyn Source> = match self {
            Self::File(path) => Box::new(BufReader::new(inputs::open(path)?)),
            _ => Box::new(Cursor::new(self.read()?)),
        };
        ZipArchive::new(source)
            .map_err(|error| io::Error::other(format!("it is not a whole usdz package ({error})")))
    }

    fn unpack(&self, member: &str) -> io::Result<Vec<u8>> {
        let mut archive = self.archive()?;
        let entry = archive.by_name(member)?;
        let size = entry.size();
        if size > limits::PACKAGE_MEMBER_BYTES {
            let limit_gb = limits::PACKAGE_MEMBER_BYTES >> 30;
            return Err(io::Error::other(format!("it unpacks to more than the limit of {limit_gb} GB")));
        }
        let mut bytes = Vec::new();
        // The checksum is compared only when a read meets the entry's own end.
        entry.take(size + 1).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

/// Removes `.` and `..` without asking the file system, as USD does.
pub(crate) fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            part => tidy.push(part),
        }
    }
    tidy
}

pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

impl From<PathBuf> for Asset {
    fn from(path: PathBuf) -> Self {
        Self::File(path)
    }
}

impl fmt::Display for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::File(path) => path.display().fmt(f),
            Self::Packaged { package, member } => write!(f, "{package}[{member}]"),
            Self::Bundled { name, .. } => write!(f, "{BUNDLE_SCHEME}://{name}"),
        }
    }
}

// An asset is known by its name: deriving these would print, compare and hash a whole bundle.
impl fmt::Debug for Asset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "@{self}@")
    }
}

impl PartialEq for Asset {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for Asset {}

impl Hash for Asset {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.to_string().hash(state);
    }
}
