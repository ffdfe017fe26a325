//! GeoTIFF elevation models.

use std::io::{Read, Seek, SeekFrom};

use glam::{DAffine2, DVec2};
use perilune_frames::MOON_RADIUS_M;
use tiff::{
    ColorType,
    decoder::{ChunkType, Decoder, DecodingResult, Limits, ifd::Value},
    tags::Tag,
};

use super::{
    Band, GeoKeys, band_index,
    geokeys::{self, code, key},
    reserve,
    units::{Calibration, metres_in},
};
use crate::{DemProblem, Grid, MAX_PIXELS};

pub(super) const GDAL_METADATA: Tag = Tag::Unknown(42112);

pub(super) fn read(mut file: impl Read + Seek, band: usize) -> Result<Band, DemProblem> {
    let length = file
        .seek(SeekFrom::End(0))
        .and_then(|end| file.rewind().and(Ok(end)))
        .map_err(DemProblem::Unreadable)?;
    let mut decoder = Decoder::new(file)?;
    let (width, height) = decoder.dimensions()?;
    let (width, height) = (width as usize, height as usize);
    let mut values = reserve(width, height)?;
    let bands = match decoder.colortype()? {
        ColorType::Gray(8 | 16 | 32 | 64) => 1,
        ColorType::Multiband { bit_depth: 8 | 16 | 32 | 64, num_samples } => usize::from(num_samples),
        other => return Err(DemProblem::Encoding(format!("a picture ({other:?}) in place of heights"))),
    };
    let band = band_index(band, bands)?;
    let grid = read_grid(&mut decoder, width, height)?;
    let metadata = text(&mut decoder, GDAL_METADATA)?;
    let declares_metres = check_unit(&grid.keys, metadata_item(&metadata, "unittype", band))?;
    let calibration = calibration(&mut decoder, &metadata, band)?;
    let byte_counts = chunk_byte_counts(&mut decoder, length)?;

    // One strip may hold the whole raster, which is past the decoder's default limits.
    let mut limits = Limits::default();
    limits.intermediate_buffer_size = usize::MAX;
    limits.decoding_buffer_size =
        (8 * width * height * bands).clamp(limits.decoding_buffer_size, 8 * MAX_PIXELS);
    let mut decoder = decoder.with_limits(limits);
    let planar = decoder.find_tag_unsigned::<u16>(Tag::PlanarConfiguration)? == Some(2);
    let (chunk_width, chunk_height) = decoder.chunk_dimensions();
    let (chunk_width, chunk_height) = (chunk_width as usize, chunk_height as usize);
    if chunk_width > width.max(1 << 14) {
        return Err(DemProblem::Damaged(format!("its tiles are {chunk_width} pixels wide")));
    }
    let (across, down) = (width.div_ceil(chunk_width), height.div_ceil(chunk_height));
    let (first_chunk, first_sample, stride) =
        if planar { (band * across * down, 0, 1) } else { (0, band, bands) };
    for index in 0..across * down {
        let (left, top) = (index % across * chunk_width, index / across * chunk_height);
        // GDAL leaves out the chunks of a sparse file that hold only nodata.
        let present = byte_counts.get(first_chunk + index) != Some(&0);
        let chunk = present.then(|| decoder.read_chunk((first_chunk + index) as u32)).transpose()?;
        values.resize(height.min(top + chunk_height) * width, f32::NAN);
        let columns = left..width.min(left + chunk_width);
        let rows = values[top * width..].chunks_mut(width).map(|row| &mut row[columns.clone()]);
        if let Some(chunk) = chunk {
            copy_chunk(&chunk, rows, (first_sample, stride), calibration);
        }
    }
    let radius_m = grid.keys.radius_m()?;
    let warnings = ((radius_m - MOON_RADIUS_M).abs() > 1.0).then(|| {
        format!("is mapped on a {radius_m} m sphere, but its heights are taken as above 1,737,400 m; if they are not, correct them with `gdal_edit -offset`")
    });
    Ok(Band { grid, values, declares_metres, bands, warnings: warnings.into_iter().collect() })
}

fn copy_chunk<'a>(
    chunk: &DecodingResult,
    rows: impl Iterator<Item = &'a mut [f32]>,
    (first, stride): (usize, usize),
    calibration: Calibration,
) {
    macro_rules! copy {
        ($samples:expr, $to_f64:expr) => {{
            let mut rest = $samples.get(first..).unwrap_or_default();
            for row in rows {
                let convert = |(value, &stored): (&mut f32, _)| *value = calibration.height($to_f64(stored));
                match stride {
                    1 => row.iter_mut().zip(rest).for_each(convert),
                    _ => row.iter_mut().zip(rest.iter().step_by(stride)).for_each(convert),
                }
                rest = rest.get(row.len() * stride..).unwrap_or_default();
            }
        }};
    }
    match chunk {
        DecodingResult::U8(samples) => copy!(samples, f64::from),
        DecodingResult::I8(samples) => copy!(samples, f64::from),
        DecodingResult::U16(samples) => copy!(samples, f64::from),
        DecodingResult::I16(samples) => copy!(samples, f64::from),
        DecodingResult::U32(samples) => copy!(samples, f64::from),
        DecodingResult::I32(samples) => copy!(samples, f64::from),
        DecodingResult::U64(samples) => copy!(samples, |stored: u64| stored as f64),
        DecodingResult::I64(samples) => copy!(samples, |stored: i64| stored as f64),
        DecodingResult::F16(samples) => copy!(samples, f64::from),
        DecodingResult::F32(samples) => copy!(samples, f64::from),
        DecodingResult::F64(samples) => copy!(samples, f64::from),
    }
}

fn read_grid(
    decoder: &mut Decoder<impl Read + Seek>,
    width: usize,
    height: usize,
) -> Result<Grid, DemProblem> {
    let (matrix, tie, scale) = (
        numbers(decoder, Tag::ModelTransformationTag)?,
        numbers(decoder, Tag::ModelTiepointTag)?,
        numbers(decoder, Tag::ModelPixelScaleTag)?,
    );
    let mut corner_to_map = match (matrix.as_slice(), tie.as_slice(), scale.as_slice()) {
        (&[a, b, _, x, c, d, _, y, ..], ..) => DAffine2::from_cols_array(&[a, c, b, d, x, y]),
        (_, &[column, row, _, x, y, ..], &[across, down, ..]) => {
            DAffine2::from_cols_array(&[across, 0.0, 0.0, -down, x - column * across, y + row * down])
        }
        _ => return Err(DemProblem::NoGeoreferencing("it gives no origin and pixel size")),
    };
    let directory = decoder.find_tag_unsigned_vec(Tag::GeoKeyDirectoryTag)?.unwrap_or_default();
    let doubles = numbers(decoder, Tag::GeoDoubleParamsTag)?;
    let mut keys = GeoKeys::decode(&directory, &doubles, &text(decoder, Tag::GeoAsciiParamsTag)?);
    let raster_type = keys.0.insert(key::RASTER, geokeys::Value::Code(code::PIXEL_IS_AREA));
    if raster_type == Some(geokeys::Value::Code(code::PIXEL_IS_POINT)) {
        corner_to_map *= DAffine2::from_translation(DVec2::splat(-0.5));
    }
    Grid::new(width, height, keys, corner_to_map)
}

/// Whether the file says that its heights are metres. Another unit is an error.
fn check_unit(keys: &GeoKeys, unit: Option<&str>) -> Result<bool, DemProblem> {
    let vertical = match keys.code(key::VERTICAL_UNIT) {
        Some(code::METRE) => Some("m"),
        Some(code::KILOMETRE) => Some("km"),
        _ => None,
    };
    let unit =
        unit.filter(|unit| !["", "unknown", "none", "unspecified"].contains(&unit.to_lowercase().as_str()));
    match unit.or(vertical).map(|unit| (unit, metres_in(unit))) {
        None => Ok(false),
        Some((_, Some(1.0))) => Ok(true),
        Some((_, Some(_))) => Err(DemProblem::Kilometres("its unit says so")),
        Some((unit, None)) => Err(DemProblem::Unit(unit.to_owned())),
    }
}

fn calibration(
    decoder: &mut Decoder<impl Read + Seek>,
    metadata: &str,
    band: usize,
) -> Result<Calibration, DemProblem> {
    let parse = |what: &str, text: Option<&str>, default: f64| match text.map(str::trim) {
        None | Some("") => Ok(default),
        Some(text) => text.parse().map_err(|_| DemProblem::Damaged(format!("its {what} is `{text}`"))),
    };
    let mut nodata = parse("nodata value", Some(&text(decoder, Tag::GdalNodata)?), f64::NAN)?;
    let mut first =
        |tag| decoder.find_tag_unsigned_vec::<u16>(tag).map(|all| all.and_then(|all| all.first().copied()));
    if (first(Tag::SampleFormat)?, first(Tag::BitsPerSample)?) == (Some(3), Some(32)) {
        // The tag is decimal text, and the pixels hold its nearest f32.
        nodata = f64::from(nodata as f32);
    }
    Ok(Calibration {
        scale: parse("scale", metadata_item(metadata, "scale", band), 1.0)?,
        offset: parse("offset", metadata_item(metadata, "offset", band), 0.0)?,
        nodata,
    })
}

/// Each strip's or tile's size, once they are known to lie within the file.
fn chunk_byte_counts(decoder: &mut Decoder<impl Read + Seek>, found: u64) -> Result<Vec<u64>, DemProblem> {
    let (offsets, counts) = match decoder.get_chunk_type() {
        ChunkType::Strip => (Tag::StripOffsets, Tag::StripByteCounts),
        ChunkType::Tile => (Tag::TileOffsets, Tag::TileByteCounts),
    };
    let (offsets, counts) = (decoder.get_tag_u64_vec(offsets)?, decoder.get_tag_u64_vec(counts)?);
    let needed =
        offsets.iter().zip(&counts).map(|(offset, count)| offset.saturating_add(*count)).max().unwrap_or(0);
    if needed > found { Err(DemProblem::Truncated { found, needed }) } else { Ok(counts) }
}

/// The text of `<Item sample="BAND" role="ROLE">` in GDAL's metadata.
fn metadata_item<'a>(metadata: &'a str, role: &str, band: usize) -> Option<&'a str> {
    let wanted = [format!("role=\"{role}\""), format!("sample=\"{band}\"")];
    metadata.split("<Item").filter_map(|item| item.split_once('>')).find_map(|(attributes, rest)| {
        wanted
            .iter()
            .all(|attribute| attributes.contains(attribute))
            .then(|| rest.split('<').next())
            .flatten()
    })
}

fn numbers(decoder: &mut Decoder<impl Read + Seek>, tag: Tag) -> Result<Vec<f64>, DemProblem> {
    Ok(decoder.find_tag(tag)?.map(Value::into_f64_vec).transpose()?.unwrap_or_default())
}

fn text(decoder: &mut Decoder<impl Read + Seek>, tag: Tag) -> Result<String, DemProblem> {
    Ok(decoder.find_tag(tag)?.map(Value::into_string).transpose()?.unwrap_or_default())
}
