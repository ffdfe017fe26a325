//! Why a terrain could not be loaded.

use std::{fmt::Display, io, path::PathBuf};

use perilune_frames::{Code, Diagnostic};

/// The most pixels that a DEM may have if it is read whole: 32,768 squared, or 4 GiB of heights.
pub const MAX_PIXELS: usize = 1 << 30;

/// Why a terrain could not be loaded.
#[derive(Debug, thiserror::Error)]
pub enum TerrainError {
    /// An elevation model was refused.
    #[error("DEM {}: {problem}", path.display())]
    Dem {
        /// The file as the user named it.
        path: PathBuf,
        /// What is wrong with it, and the remedy.
        problem: DemProblem,
    },
    /// The text does not name a [`Base`](crate::Base).
    #[error("`{0}` is not a terrain base; use global, sphere or none")]
    UnknownBase(String),
    /// There is neither an elevation model nor a base.
    #[error(
        "the terrain base is `none` and there is no DEM, so there is no ground; name a DEM or another base"
    )]
    NoGround,
}

/// What is wrong with an elevation model.
#[derive(Debug, thiserror::Error)]
pub enum DemProblem {
    /// The file could not be opened or read.
    #[error("cannot read it: {0}; check the path")]
    Unreadable(io::Error),
    /// The file is neither a GeoTIFF nor a PDS3 product.
    #[error(
        "it is not a GeoTIFF or a PDS3 product, and no .LBL label lies beside it; convert it with `gdal_translate -of GTiff`"
    )]
    UnknownFormat,
    /// The file is shorter than its header says.
    #[error("it is truncated: {found} bytes of at least {needed}; download or copy it again")]
    Truncated {
        /// Bytes present.
        found: u64,
        /// Bytes that the header promises.
        needed: u64,
    },
    /// The structure of the file or of a sidecar makes no sense. The text gives the cause and a remedy.
    #[error("{0}")]
    Damaged(String),
    /// The file is valid, but its heights cannot be read or found in it. The text gives the cause and a remedy.
    #[error("{0}")]
    Encoding(String),
    /// Nothing says where on the Moon the raster lies.
    #[error(
        "it has no georeferencing ({0}); set it with `gdal_translate -a_srs IAU_2015:30135 -a_ullr LEFT TOP RIGHT BOTTOM`, using its own projection (that one is south polar stereographic)"
    )]
    NoGeoreferencing(&'static str),
    /// The model's projection is not one that is read.
    #[error(
        "{0} is not supported; reproject it about its middle with `gdalwarp -t_srs '+proj=stere +lat_0=LAT +lon_0=LON +R=1737400' -r bilinear -ot Float32 -dstnodata nan`"
    )]
    Projection(String),
    /// The model is of a body other than the Moon.
    #[error(
        "it is for another body ({0}; the Moon's radius is 1,737,400 m); if it is lunar, give it its own projection on the Moon's sphere, as in `gdal_translate -a_srs IAU_2015:30100` for longitude and latitude"
    )]
    OtherBody(String),
    /// The heights are in kilometres.
    #[error(
        "its heights are in kilometres ({0}), not metres; convert them with `gdal_translate -unscale -ot Float64`, then `gdal_edit.py -scale 1000 -units m`"
    )]
    Kilometres(&'static str),
    /// The values are in a unit other than metres or kilometres.
    #[error(
        "its values are in `{0}`, not metres; choose the band of heights with FILE#BAND, or convert them with `gdal_translate -unscale -ot Float64`, then `gdal_edit.py -scale METRES_IN_A_UNIT -units m`"
    )]
    Unit(String),
    /// The values cannot be lunar heights or radii.
    #[error(
        "its values run from {min} to {max}, which are neither lunar heights nor radii in metres; if one marks missing data, declare it as stored, before any scale, with `gdal_translate -a_nodata VALUE`, and if they lack a scale, add it with `gdal_translate -a_scale SCALE`"
    )]
    Range {
        /// The lowest value.
        min: f64,
        /// The highest value.
        max: f64,
    },
    /// Every pixel is nodata.
    #[error("every pixel is nodata; check the crop and the nodata value")]
    Empty,
    /// The raster has too few or too many pixels.
    #[error(
        "it is {width} x {height} pixels; a DEM that is read whole has at least 2 a side and at most {MAX_PIXELS} in all, and must fit in memory at 4 bytes each; work on a smaller region of it, crop it with `gdal_translate -srcwin LEFT TOP WIDTH HEIGHT`, or resample it with `gdal_translate -r average -outsize WIDTH 0`"
    )]
    Size {
        /// Columns.
        width: usize,
        /// Rows.
        height: usize,
    },
    /// The file has no band of the number asked for.
    #[error("it has no band {wanted}; choose from 1 to {count}")]
    Band {
        /// The band asked for, from 1.
        wanted: usize,
        /// Bands present.
        count: usize,
    },
    /// The PDS3 label has a fault.
    #[error("its PDS3 label {0}")]
    Label(String),
}

impl From<tiff::TiffError> for DemProblem {
    fn from(error: tiff::TiffError) -> Self {
        match error {
            tiff::TiffError::UnsupportedError(error) => Self::encoding(format!("its encoding ({error})")),
            tiff::TiffError::LimitsExceeded => Self::encoding("a strip, tile or tag of that size"),
            other => Self::damaged(other),
        }
    }
}

impl DemProblem {
    pub(crate) fn damaged(cause: impl Display) -> Self {
        Self::Damaged(format!("it is damaged or truncated ({cause}); download or export it again"))
    }

    pub(crate) fn stopped() -> Self {
        Self::Unreadable(io::ErrorKind::Interrupted.into())
    }

    pub(crate) fn encoding(what: impl Display) -> Self {
        Self::Encoding(format!(
            "{what} is not supported; convert it with `gdal_translate -ot Float32 -co COMPRESS=DEFLATE`"
        ))
    }

    fn code(&self) -> Code {
        match self {
            Self::Unreadable(_) => Code::Unreadable,
            Self::Truncated { .. } | Self::Damaged(_) | Self::Label(_) => Code::Malformed,
            Self::UnknownFormat | Self::Encoding(_) | Self::Projection(_) => Code::Unsupported,
            Self::NoGeoreferencing(_) | Self::Empty => Code::Missing,
            Self::OtherBody(_) | Self::Kilometres(_) | Self::Unit(_) | Self::Range { .. } => {
                Code::InvalidValue
            }
            Self::Size { .. } => Code::Limit,
            Self::Band { .. } => Code::UnknownName,
        }
    }
}

impl From<TerrainError> for Diagnostic {
    fn from(error: TerrainError) -> Self {
        match &error {
            TerrainError::Dem { path, problem } => {
                Self::new(problem.code(), problem).in_file(path.display()).worded(&error)
            }
            TerrainError::UnknownBase(_) => Self::new(Code::InvalidValue, &error),
            TerrainError::NoGround => Self::new(Code::Missing, &error),
        }
        .with_origin(error)
    }
}

/// A warning about the DEM called `name`. The `predicate` follows the name: "has 3 bands; ...".
pub(crate) fn dem_warning(name: &str, code: Code, predicate: &str) -> Diagnostic {
    Diagnostic::new(code, format!("it {predicate}")).in_file(name).worded(format!("DEM {name} {predicate}"))
}
