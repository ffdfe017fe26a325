//! PDS3 elevation models: an image with a detached or attached label.

mod bounds;
mod image;
mod label;
mod map;
mod samples;

use std::{
    io::Read,
    path::{Path, PathBuf},
};

use perilune_frames::{inputs, text};

use super::{
    OnDisk,
    band::{self, Band, BandMetadata},
    sidecars::Sidecars,
    units::{Calibration, metres_in},
};
use crate::DemProblem;
use image::Image;
use label::{IMAGE, Label, Quantity, items, missing};
use samples::SampleFormat;

/// Labels run to tens of kilobytes.
const LABEL_BYTES: u64 = 1 << 20;
/// As many as a TIFF can have.
const MOST_BANDS: usize = u16::MAX as usize;

pub(super) fn open(path: &Path, chosen: Option<usize>) -> Result<Band, DemProblem> {
    let (label_path, label) = find_label(path)?;
    if let Some(target) = label.text(None, "TARGET_NAME").filter(|name| !name.to_uppercase().contains("MOON"))
    {
        return Err(DemProblem::OtherBody(format!("its TARGET_NAME is {target}")));
    }
    let size = (label.count(IMAGE, "LINE_SAMPLES", None)?, label.count(IMAGE, "LINES", None)?);
    band::check_size(size.into())?;
    let mut warnings = Vec::new();
    let grid = map::read_grid(&label, size, &mut warnings)?;
    let count = check_layout(&label, &mut warnings)?;
    let (image_path, start) = find_image(&label, &label_path)?;
    let sidecars = Sidecars::of(&[path, &label_path, &image_path])?;
    let mut names = label.text(IMAGE, "BAND_NAME").into_iter().flat_map(items).map(str::to_owned);
    let own = std::iter::repeat_with(|| BandMetadata { name: names.next(), ..BandMetadata::default() });
    let bands: Vec<_> = (0..count).zip(own).map(|(index, own)| sidecars.band(index).or(own)).collect();
    let index = band::choose(&bands, chosen)?;

    let unit = bands[index].unit.as_deref().or(label.text(IMAGE, "UNIT"));
    let unit_m =
        unit.map_or(Ok(1.0), |unit| metres_in(unit).ok_or_else(|| DemProblem::Unit(unit.to_owned())))?;
    // Each of the two may name a unit of its own.
    let in_metres = |key, default: f64| {
        let convert = |it: Quantity| it.number * metres_in(&it.unit).unwrap_or(unit_m);
        Ok::<_, DemProblem>(label.quantity(IMAGE, key)?.map_or(default * unit_m, convert))
    };
    let (scale, offset) = match bands[index].scale_and_offset {
        Some((scale, offset)) => (scale * unit_m, offset * unit_m),
        None => (in_metres("SCALING_FACTOR", 1.0)?, in_metres("OFFSET", 0.0)?),
    };
    let format = SampleFormat::new(&label)?;
    let nodata = bands[index].nodata.map_or(f64::NAN, |nodata| format.as_stored(nodata));
    let calibration = Calibration { scale, offset, nodata };
    let (marks, valid) = (format.missing_values(&label)?, format.valid_range(&label)?);

    let prefix = label.count(IMAGE, "LINE_PREFIX_BYTES", Some(0))? as u64;
    let suffix = label.count(IMAGE, "LINE_SUFFIX_BYTES", Some(0))? as u64;
    let line_bytes = prefix + (size.0 * format.bytes) as u64 + suffix;
    let band_bytes = line_bytes.saturating_mul(size.1 as u64);
    let start = start.saturating_add(band_bytes.saturating_mul(index as u64));
    let (bytes, needed) = (OnDisk::input(&image_path)?, start.saturating_add(band_bytes));
    if bytes.length() < needed {
        return Err(DemProblem::Truncated { found: bytes.length(), needed });
    }
    let (size, start) = (size.into(), start + prefix);
    let mask = sidecars.mask(index, size)?;
    let source = Box::new(Image { bytes, size, start, line_bytes, format, calibration, marks, valid, mask });

    warnings.extend(calibration.other_sphere_warning(grid.keys.radius_m()?, |offset_m| {
        format!("make them radii with `OFFSET = {}` in its label", offset_m / unit_m)
    }));
    Ok(Band { grid, source, declares_metres: unit.is_some(), warnings })
}

/// The number of bands, if they are stored plainly and one after another.
fn check_layout(label: &Label, warnings: &mut Vec<String>) -> Result<usize, DemProblem> {
    let count = label.count(IMAGE, "BANDS", Some(1))?;
    let other_than = |key, usual: &[&str]| {
        let value = label.text(IMAGE, key)?;
        (!usual.contains(&value.to_uppercase().replace(' ', "_").as_str())).then(|| format!("{key} {value}"))
    };
    let refused = (other_than("BAND_STORAGE_TYPE", &["BAND_SEQUENTIAL"]).filter(|_| count > 1))
        .or_else(|| other_than("ENCODING_TYPE", &["NONE", "DCT_DECOMPRESSED"]))
        .or_else(|| (count > MOST_BANDS).then(|| format!("an image of {count} bands")));
    if let Some(what) = refused {
        return Err(DemProblem::encoding(what));
    }
    let directions =
        [other_than("LINE_DISPLAY_DIRECTION", &["DOWN"]), other_than("SAMPLE_DISPLAY_DIRECTION", &["RIGHT"])];
    warnings.extend(directions.into_iter().flatten().map(|what| {
        format!("has {what}, which is not applied; check that its first pixel is the map's top left")
    }));
    Ok(count)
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
    if inputs::is_file(&exact) {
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
    for part in items(pointer) {
        if let Some(position) = Quantity::parse(part) {
            let unit = if position.unit == "BYTES" { 1 } else { label.count(None, "RECORD_BYTES", None)? };
            start = (position.number as u64).saturating_sub(1).saturating_mul(unit as u64);
        } else {
            path = sibling(label_path, part).ok_or_else(|| {
                let remedy = match label.text(Some("COMPRESSED_FILE"), "FILE_NAME") {
                    Some(packed) => format!("convert {packed} with `gdal_translate -of GTiff`"),
                    None => "put it there".to_owned(),
                };
                DemProblem::Label(format!("names the image {part}, which is not beside it; {remedy}"))
            })?;
        }
    }
    Ok((path, start))
}
