//! An FMU's zip archive, unpacked into a private folder.

use std::{
    collections::BTreeSet,
    env::consts::DLL_SUFFIX,
    error::Error,
    fs::{self, File},
    io::{self, BufReader, Read},
    path::{Component, Path, PathBuf},
};

use perilune_frames::{inputs, text};
use tempfile::TempDir;
use zip::ZipArchive;

use super::Description;

const DESCRIPTION: &str = "modelDescription.xml";
const MOST_GIB: u64 = 2;
const MOST_ENTRIES: usize = 100_000;
const PLATFORM: &str = if cfg!(windows) {
    "win64"
} else if cfg!(target_os = "macos") {
    "darwin64"
} else {
    "linux64"
};

/// An FMU on disk, until this is dropped. Each model has its own copy, and so its own C globals.
pub(super) struct Unpacked {
    pub description: Description,
    folder: TempDir,
}

impl Unpacked {
    pub(super) fn new(fmu: &Path) -> Result<Self, Box<dyn Error>> {
        let file = inputs::open(fmu).map_err(|error| format!("cannot read it: {error}"))?;
        let mut archive = ZipArchive::new(BufReader::new(file))
            .map_err(|error| format!("it is not a zip archive: {error}"))?;
        let folder = tempfile::Builder::new().prefix("perilune-fmu-").tempdir()?;
        let platforms = unpack(&mut archive, folder.path())?;
        let xml = inputs::unrecorded(|| text::read(&folder.path().join(DESCRIPTION)))
            .map_err(|_| format!("it has no {DESCRIPTION} at its top level"))?;
        let description = Description::parse(&xml).map_err(|problem| format!("{DESCRIPTION}: {problem}"))?;
        let unpacked = Self { description, folder };
        if !unpacked.library().is_file() {
            let (name, platforms) = (&unpacked.description.identifier, Vec::from_iter(platforms).join(", "));
            let lack =
                format!("it has no binaries/{PLATFORM}/{name}{DLL_SUFFIX} (its platforms are [{platforms}])");
            return Err(format!("{lack}; export the model on this platform").into());
        }
        Ok(unpacked)
    }

    pub(super) fn library(&self) -> PathBuf {
        self.folder
            .path()
            .join("binaries")
            .join(PLATFORM)
            .join(format!("{}{DLL_SUFFIX}", self.description.identifier))
    }

    /// The `file:` URI of its resources folder.
    pub(super) fn resources_uri(&self) -> String {
        let path = self.folder.path().join("resources").to_string_lossy().replace('\\', "/");
        let parts: Vec<_> = path.trim_start_matches('/').split('/').map(urlencoding::encode).collect();
        format!("file:///{}", parts.join("/").replace("%3A", ":"))
    }
}

/// Writes the entries that running needs, as plain files, and returns the platforms it has binaries for.
fn unpack(
    archive: &mut ZipArchive<BufReader<File>>,
    folder: &Path,
) -> Result<BTreeSet<String>, Box<dyn Error>> {
    if archive.len() > MOST_ENTRIES {
        return Err(format!("it has more than {MOST_ENTRIES} entries").into());
    }
    let (mut platforms, mut room) = (BTreeSet::new(), MOST_GIB << 30);
    for index in 0..archive.len() {
        let entry = archive.by_index(index)?;
        let name = entry.name().replace('\\', "/");
        if !Path::new(&name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
        {
            return Err(
                format!("its entry `{name}` would land outside its folder; export the model again").into()
            );
        }
        let parts: Vec<&str> = name.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        let needed = match parts.as_slice() {
            _ if name.ends_with('/') => false,
            ["binaries", platform, _, ..] => {
                platforms.insert((*platform).to_owned());
                *platform == PLATFORM
            }
            [DESCRIPTION] | ["resources", _, ..] => true,
            _ => false,
        };
        if !needed {
            continue;
        }
        let size = entry.size();
        room = room.checked_sub(size).ok_or_else(|| format!("it unpacks to more than {MOST_GIB} GiB"))?;
        let path = folder.join(&name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| io::copy(&mut entry.take(size.saturating_add(1)), &mut File::create(&path)?))
            .map_err(|error| format!("cannot unpack `{name}`: {error}"))?;
    }
    Ok(platforms)
}
