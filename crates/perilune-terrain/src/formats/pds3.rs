//! PDS3 elevation models: an image with a detached or attached label.

use std::{
    io::{BufReader, Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use glam::DAffine2;
use perilune_frames::{MOON_RADIUS_M, inputs, text};

use super::{
    Band, GeoKeys, band_index,
    geokeys::{Value, code, key},
    label::{Label, Quantity, missing, unquoted},
    reserve,
    units::{Calibration, metres_in},
};
use crate::{DemProblem, Grid};

const IMAGE: Option<&str> = Some("IMAGE");
const MAP: Option<&str> = Some("IMAGE_MAP_PROJECTION");
/// Labels run to tens of kilobytes.
const LABEL_BYTES: u64 = 1 << 20;

pub(super) fn read(path: &Path, band: usize) -> Result<Band, DemProblem> {
    let (label_path, label) = find_label(path)?;
    if let Some(target) = label.text(None, "TARGET_NAME").filter(|name| !name.to_uppercase().contains("MOON"))
    {
        return Err(DemProblem::OtherBody(format!("its TARGET_NAME is {target}")));
    }
    let (width, height) = (label.count(IMAGE, "LINE_SAMPLES", None)?, label.count(IMAGE, "LINES", None)?);
    let mut values = reserve(width, height)?;
    let grid = read_grid(&label, width, height)?;
    let bands = label.count(IMAGE, "BANDS", Some(1))?;
    let band = band_index(band, bands)?;
    if let Some(storage) =
        label.text(IMAGE, "BAND_STORAGE_TYPE").filter(|it| bands > 1 && *it != "BAND_SEQUENTIAL")
    {
        return Err(DemProblem::Encoding(format!("BAND_STORAGE_TYPE {storage}")));
    }
    let format = SampleFormat::new(&label)?;
    let unit = label.text(IMAGE, "UNIT");
    let unit_m =
        unit.map_or(Ok(1.0), |unit| metres_in(unit).ok_or_else(|| DemProblem::Unit(unit.to_owned())))?;
    let calibration = Calibration {
        scale: label.number(IMAGE, "SCALING_FACTOR")?.unwrap_or(1.0) * unit_m,
        offset: label.number(IMAGE, "OFFSET")?.unwrap_or(0.0) * unit_m,
        nodata: format.nodata(&label)?,
    };

    let prefix = label.count(IMAGE, "LINE_PREFIX_BYTES", Some(0))?;
    let line_bytes = prefix + width * format.bytes + label.count(IMAGE, "LINE_SUFFIX_BYTES", Some(0))?;
    let band_bytes = line_bytes as u64 * height as u64;
    let (image_path, start) = find_image(&label, &label_path)?;
    let start = start.saturating_add(band_bytes.saturating_mul(band as u64));
    let mut file = inputs::open(&image_path).map_err(DemProblem::Unreadable)?;
    let (found, needed) =
        (file.metadata().map_err(DemProblem::Unreadable)?.len(), start.saturating_add(band_bytes));
    if found < needed {
        return Err(DemProblem::Truncated { found, needed });
    }
    file.seek(SeekFrom::Start(start)).map_err(DemProblem::Unreadable)?;
    let (mut file, mut line) = (BufReader::new(file), vec![0; line_bytes]);
    for _ in 0..height {
        file.read_exact(&mut line).map_err(DemProblem::Unreadable)?;
        let samples = line[prefix..].chunks_exact(format.bytes).take(width);
        values.extend(samples.map(|bytes| calibration.height(format.value(format.bits(bytes)))));
    }
    let principal =
        label.text(MAP, "COORDINATE_SYSTEM_NAME").filter(|name| name.to_uppercase().contains("PRINCIPAL"));
    let other_frame = principal.map(|_| "is in the principal-axes frame, up to 875 m from the mean-Earth frame used here; prefer the mean-Earth product".to_owned());
    // An OFFSET of a radius makes the values radii, which need no sphere.
    let radius_m = grid.keys.radius_m()?;
    let other_sphere = ((radius_m - MOON_RADIUS_M).abs() > 1.0 && calibration.offset < radius_m / 2.0).then(|| {
        format!("is mapped on a {radius_m} m sphere, but its heights are taken as above 1,737,400 m; if they are not, correct its OFFSET")
    });
    let warnings = other_frame.into_iter().chain(other_sphere).collect();
    Ok(Band { grid, values, declares_metres: unit.is_some(), bands, warnings })
}

/// The label at the head of this file, or else in the `.LBL` beside it.
fn find_label(path: &Path) -> Result<(PathBuf, Label), DemProblem> {
    let beside =
        path.with_extension("lbl").file_name().and_then(|name| sibling(path, &name.to_string_lossy()));
    for candidate in std::iter::once(path.to_owned()).chain(beside) {
        let mut head = Vec::new();
        inputs::open(&candidate)
            .and_then(|file| file.take(LABEL_BYTES).read_to_end(&mut head))
            .map_err(DemProblem::Unreadable)?;
        let text = text::decode(&head);
        if text.contains("PDS_VERSION_ID") {
            return Ok((candidate, Label::parse(&text)));
        }
    }
    Err(DemProblem::UnknownFormat)
}

/// The file of this name beside `path`, in any case: archives write capitals and serve lower case.
fn sibling(path: &Path, name: &str) -> Option<PathBuf> {
    let exact = path.with_file_name(name);
    if exact.is_file() {
        return Some(exact);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let entries = folder.read_dir().ok()?.flatten();
    entries.filter(|entry| entry.file_name().eq_ignore_ascii_case(name)).map(|entry| entry.path()).min()
}

/// Follows `^IMAGE`: a file, a position, or both. A position counts records or `<BYTES>` from 1.
fn find_image(label: &Label, label_path: &Path) -> Result<(PathBuf, u64), DemProblem> {
    let pointer = label.text(None, "^IMAGE").ok_or_else(|| missing("^IMAGE"))?;
    let (mut path, mut start) = (label_path.to_owned(), 0);
    for part in pointer.trim_matches(['(', ')']).split(',').map(unquoted) {
        if let Some(position) = Quantity::parse(part) {
            let unit = if position.unit == "BYTES" { 1 } else { label.count(None, "RECORD_BYTES", None)? };
            start = (position.number as u64).saturating_sub(1).saturating_mul(unit as u64);
        } else {
            path = sibling(label_path, part).ok_or_else(|| {
                DemProblem::Label(format!("names the image {part}, which is not beside it; put it there"))
            })?;
        }
    }
    Ok((path, start))
}

fn read_grid(label: &Label, width: usize, height: usize) -> Result<Grid, DemProblem> {
    let name = (label.text(MAP, "MAP_PROJECTION_TYPE"))
        .ok_or(DemProblem::NoGeoreferencing("its label has no IMAGE_MAP_PROJECTION"))?;
    let required = |key| label.number(MAP, key)?.ok_or_else(|| missing(key));
    // Lengths are kilometres unless they say otherwise.
    let length_m = |key| {
        let Quantity { number, unit } = label.quantity(MAP, key)?.ok_or_else(|| missing(key))?;
        Ok::<_, DemProblem>(number * unit.split('/').next().and_then(metres_in).unwrap_or(1000.0))
    };
    if label.number(MAP, "MAP_PROJECTION_ROTATION")?.is_some_and(|angle| angle != 0.0) {
        return Err(DemProblem::Projection("a MAP_PROJECTION_ROTATION".to_owned()));
    }
    let west =
        label.text(MAP, "POSITIVE_LONGITUDE_DIRECTION").is_some_and(|it| it.eq_ignore_ascii_case("WEST"));
    let longitude = required("CENTER_LONGITUDE")? * if west { -1.0 } else { 1.0 };
    let (latitude, radius_m) = (required("CENTER_LATITUDE")?, length_m("A_AXIS_RADIUS")?);
    let (method, latitude_key, longitude_key) = match name.to_uppercase().replace('_', " ").as_str() {
        "SIMPLE CYLINDRICAL" | "EQUIRECTANGULAR" => {
            (code::EQUIRECTANGULAR, key::STANDARD_PARALLEL, key::CENTRE_LONGITUDE)
        }
        "POLAR STEREOGRAPHIC" => (code::POLAR_STEREOGRAPHIC, key::ORIGIN_LATITUDE, key::POLE_LONGITUDE),
        "STEREOGRAPHIC" => (code::STEREOGRAPHIC, key::CENTRE_LATITUDE, key::CENTRE_LONGITUDE),
        "ORTHOGRAPHIC" => (code::ORTHOGRAPHIC, key::CENTRE_LATITUDE, key::CENTRE_LONGITUDE),
        _ => return Err(DemProblem::Projection(format!("the {name} projection"))),
    };
    let mut pixel_m = length_m("MAP_SCALE")?;
    // A whole number of pixels a degree is exact, and the scale beside it is rounded.
    if let Some(per_degree) = label.number(MAP, "MAP_RESOLUTION")?.filter(|count| count.fract() == 0.0) {
        let exact_m = radius_m.to_radians() / per_degree;
        if method == code::EQUIRECTANGULAR && (exact_m / pixel_m - 1.0).abs() < 1e-3 {
            pixel_m = exact_m;
        }
    }
    let left_m = -(required("SAMPLE_PROJECTION_OFFSET")? + 0.5) * pixel_m;
    let top_m = (required("LINE_PROJECTION_OFFSET")? + 0.5) * pixel_m;

    let user_defined =
        [key::GEOGRAPHIC_SYSTEM, key::DATUM, key::ELLIPSOID, key::PROJECTED_SYSTEM, key::PROJECTION];
    let codes = [
        (key::MODEL, code::PROJECTED),
        (key::RASTER, code::PIXEL_IS_AREA),
        (key::ANGULAR_UNIT, code::DEGREE),
        (key::LINEAR_UNIT, code::METRE),
        (key::METHOD, method),
    ];
    let numbers = [
        (key::SEMI_MAJOR_AXIS, radius_m),
        (key::SEMI_MINOR_AXIS, radius_m),
        (latitude_key, latitude),
        (longitude_key, longitude),
    ];
    let keys = (user_defined.map(|key| (key, code::USER_DEFINED)).into_iter().chain(codes))
        .map(|(key, code)| (key, Value::Code(code)))
        .chain(numbers.map(|(key, number)| (key, Value::Numbers(vec![number]))))
        .chain([(
            key::GEOGRAPHIC_CITATION,
            Value::Text("GCS Name = Moon|Datum = Moon|Ellipsoid = Moon|".to_owned()),
        )]);
    Grid::new(
        width,
        height,
        GeoKeys(keys.collect()),
        DAffine2::from_cols_array(&[pixel_m, 0.0, 0.0, -pixel_m, left_m, top_m]),
    )
}

#[derive(Clone, Copy)]
enum Kind {
    Signed,
    Unsigned,
    Real,
}

struct SampleFormat {
    kind: Kind,
    bytes: usize,
    little_endian: bool,
}

impl SampleFormat {
    fn new(label: &Label) -> Result<Self, DemProblem> {
        let name = label
            .text(IMAGE, "SAMPLE_TYPE")
            .ok_or_else(|| missing("SAMPLE_TYPE"))?
            .to_uppercase()
            .replace(' ', "_");
        let bits = label.count(IMAGE, "SAMPLE_BITS", None)?;
        let kind = match bits {
            8 | 16 | 32 if name.ends_with("UNSIGNED_INTEGER") => Kind::Unsigned,
            8 | 16 | 32 if name.ends_with("INTEGER") => Kind::Signed,
            32 | 64
                if ["PC_REAL", "IEEE_REAL", "SUN_REAL", "MAC_REAL", "REAL", "FLOAT"]
                    .contains(&name.as_str()) =>
            {
                Kind::Real
            }
            _ => return Err(DemProblem::Encoding(format!("SAMPLE_TYPE {name} of {bits} bits"))),
        };
        Ok(Self {
            kind,
            bytes: bits / 8,
            little_endian: ["LSB", "PC", "VAX"].iter().any(|start| name.starts_with(start)),
        })
    }

    #[inline]
    fn bits(&self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, byte: &u8| (bits << 8) | u64::from(*byte);
        if self.little_endian { bytes.iter().rev().fold(0, append) } else { bytes.iter().fold(0, append) }
    }

    #[inline]
    fn value(&self, bits: u64) -> f64 {
        let spare = 64 - 8 * self.bytes;
        match self.kind {
            Kind::Unsigned => bits as f64,
            Kind::Signed => ((bits << spare) as i64 >> spare) as f64,
            Kind::Real if self.bytes == 4 => f32::from_bits(bits as u32).into(),
            Kind::Real => f64::from_bits(bits),
        }
    }

    /// The stored value that marks missing data, given as a number or as bits: `16#FF7FFFFB#`.
    fn nodata(&self, label: &Label) -> Result<f64, DemProblem> {
        let keys = ["MISSING_CONSTANT", "MISSING", "CORE_NULL", "NULL"];
        let Some((key, text)) = keys.into_iter().find_map(|key| Some((key, label.text(IMAGE, key)?))) else {
            return Ok(f64::NAN);
        };
        if let Some(bits) =
            text.strip_prefix("16#").and_then(|hex| u64::from_str_radix(hex.trim_end_matches('#'), 16).ok())
        {
            return Ok(self.value(bits));
        }
        let number = label.number(IMAGE, key)?.unwrap_or(f64::NAN);
        Ok(if matches!((self.kind, self.bytes), (Kind::Real, 4)) { f64::from(number as f32) } else { number })
    }
}
