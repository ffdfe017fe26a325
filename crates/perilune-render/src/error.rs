//! What can go wrong in drawing or saving a picture.

use std::path::PathBuf;

use perilune_frames::{Code, Diagnostic};

/// A picture could not be made or saved.
#[derive(Debug, thiserror::Error)]
pub enum RenderError {
    /// The machine has no usable graphics driver.
    #[error(
        "found no graphics adapter ({0}); install your GPU's Vulkan driver, or Mesa's software one \
         (`apt install mesa-vulkan-drivers`)"
    )]
    NoAdapter(String),
    /// The picture is empty or too large.
    #[error(
        "cannot draw {width}x{height} pixels: each side must be 1 to 8192, and the whole at most 36 megapixels"
    )]
    Size {
        /// The width asked for.
        width: u32,
        /// The height asked for.
        height: u32,
    },
    /// The driver refused the work, most often for lack of memory.
    #[error("the graphics driver failed: {0}")]
    Driver(String),
    /// The file name asks for a format that the layer cannot be saved in.
    #[error("cannot save {}: {remedy}", path.display())]
    Format {
        /// The file asked for.
        path: PathBuf,
        /// The endings that would do.
        remedy: &'static str,
    },
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    File {
        /// "read" or "write".
        action: &'static str,
        /// The file.
        path: PathBuf,
        /// Why not.
        cause: String,
    },
}

impl From<RenderError> for Diagnostic {
    fn from(error: RenderError) -> Self {
        match &error {
            RenderError::NoAdapter(_) | RenderError::Driver(_) => Self::new(Code::Graphics, &error),
            RenderError::Size { .. } => Self::new(Code::Limit, &error),
            RenderError::Format { path, remedy } => {
                let text = format!("the layer cannot be saved in this format; {remedy}");
                Self::new(Code::Unsupported, text).in_file(path.display()).worded(&error)
            }
            RenderError::File { action, path, cause } => {
                let code = if *action == "read" { Code::Unreadable } else { Code::Unwritable };
                Self::new(code, cause).in_file(path.display()).worded(&error)
            }
        }
        .with_origin(error)
    }
}
