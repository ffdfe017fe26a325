//! What an output's name leads to.

use std::{
    fs::{self, File},
    io,
    path::{Path, PathBuf},
};

/// As many as Linux follows.
const MOST_LINKS: usize = 40;

pub(crate) enum Destination {
    /// A file, which may not exist yet, with every link followed.
    File(PathBuf),
    /// An open descriptor of this process, such as `/dev/stdout`. It may lead to a file, but the shell
    /// has opened that, perhaps to add to it.
    Descriptor(#[cfg_attr(not(unix), expect(dead_code, reason = "only Unix shares a descriptor"))] u32),
    /// A device or a named pipe.
    Device,
}

impl Destination {
    pub(crate) fn of(name: &Path) -> io::Result<Self> {
        let ends_as_folder = name.to_string_lossy().trim_end_matches('.').ends_with(std::path::is_separator);
        let mut path = std::path::absolute(name)?;
        for _ in 0..MOST_LINKS {
            let parts = path.parent().zip(path.file_name()).filter(|_| !ends_as_folder && !path.is_dir());
            let Some((folder, file_name)) = parts else {
                return Err(io::Error::new(io::ErrorKind::IsADirectory, "it is a folder; name a file in it"));
            };
            // A folder that is still to be made holds no link.
            let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
            if (folder == Path::new("/dev/fd") || (folder.starts_with("/proc") && folder.ends_with("fd")))
                && let Some(Ok(number)) = file_name.to_str().map(str::parse)
            {
                return Ok(Self::Descriptor(number));
            }
            path = folder.join(file_name);
            match path.symlink_metadata() {
                Ok(found) if found.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(found) if !found.is_file() => return Ok(Self::Device),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("its symbolic links lead round in a circle"))
    }

    /// Opens a descriptor or a device, and keeps whatever has been written to it.
    pub(crate) fn open_in_place(&self, name: &Path) -> io::Result<File> {
        // Opened afresh, a file would have a second position, and what is printed would overwrite it.
        #[cfg(unix)]
        {
            use std::os::fd::AsFd;
            match self {
                Self::Descriptor(1) => return Ok(io::stdout().as_fd().try_clone_to_owned()?.into()),
                Self::Descriptor(2) => return Ok(io::stderr().as_fd().try_clone_to_owned()?.into()),
                _ => {}
            }
        }
        File::options().write(true).append(matches!(self, Self::Descriptor(_))).open(name)
    }
}
