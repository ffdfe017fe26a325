//! GeoTIFF elevation models, with the meaning that GDAL gives to their tags and sidecars.

use std::{cmp::Reverse, sync::Arc};

use glam::{DAffine2, DVec2};
use tiff::tags::Tag;

use super::{
    ByteSource, Layout, Pixels, Source,
    band::{self, Band, BandMetadata},
    gdal_metadata::{self, GDAL_METADATA},
    mask::Mask,
    sidecars::Sidecars,
    tiff_file::{OtherImages, TiffFile},
    tiff_image::TiffImage,
    units::{Calibration, gdal_number, metres_in},
    wkt,
};
use crate::{
    DemProblem, Grid,
    geokeys::{GeoKeys, Value, code, key},
    window::Window,
};

/// Values of `ExtraSamples` and `SampleFormat`, from TIFF 6.0.
const ALPHAS: [u16; 2] = [1, 2];
const FLOAT: u16 = 3;

/// One band of a GeoTIFF.
struct Heights {
    /// The first image, and then its overviews, finest first.
    images: Vec<TiffImage>,
    band: usize,
    calibration: Calibration,
    alphas: Vec<usize>,
    mask: Option<Mask>,
}

impl Source for Heights {
    fn layouts(&self) -> Vec<Layout> {
        self.images.iter().map(TiffImage::layout).collect()
    }

    fn read(&self, image: usize, window: Window) -> Result<Pixels, DemProblem> {
        let (image, calibration, mut pixels) = (&self.images[image], self.calibration, Pixels::default());
        image.read(self.band, window, &mut pixels, |value, stored| *value = calibration.height(stored))?;
        self.alphas.iter().try_for_each(|&alpha| image.mask(alpha, window, &mut pixels))?;
        self.mask.iter().try_for_each(|mask| mask.apply(window, &mut pixels))?;
        Ok(pixels)
    }

    fn version(&self) -> String {
        let (file, mask) = (self.images[0].bytes.version(), self.mask.as_ref().map(Mask::version));
        format!("{file} {:?}", (self.band, self.calibration, &self.alphas, mask))
    }
}

pub(super) fn open(
    bytes: Arc<dyn ByteSource>,
    chosen: Option<usize>,
    sidecars: &Sidecars,
) -> Result<Band, DemProblem> {
    let mut file = TiffFile::new(bytes)?;
    let size = file.size()?;
    band::check_size(size)?;
    let (count, bits) = file.bands_and_bits()?;
    if bits == 1 {
        return Err(DemProblem::Encoding(
            "it is a mask of 1 bit in place of heights; name the DEM".to_owned(),
        ));
    }
    let mut warnings = sidecars.warnings.clone();
    let own_keys = GeoKeys::decode(
        &file.shorts(Tag::GeoKeyDirectoryTag)?,
        &file.numbers(Tag::GeoDoubleParamsTag)?,
        &file.text(Tag::GeoAsciiParamsTag)?,
    );
    let corner_to_map = placement(&mut file, &own_keys, sidecars, &mut warnings)?;
    let bands = band_metadata(&mut file, count, &own_keys, sidecars)?;
    let grid = Grid::new(size[0], size[1], system(own_keys, sidecars)?, corner_to_map)?;
    let index = band::choose(&bands, chosen)?;
    let declares_metres = check_unit(bands[index].unit.as_deref())?;
    let (scale, offset) = bands[index].scale_and_offset.unwrap_or((1.0, 0.0));
    let mut nodata = bands[index].nodata.unwrap_or(f64::NAN);
    if bits == 32 && file.shorts(Tag::SampleFormat)?.first() == Some(&FLOAT) {
        // The tag is decimal text, and the pixels hold its nearest f32.
        nodata = f64::from(nodata as f32);
    }
    let calibration = Calibration { scale, offset, nodata };
    let mut images = vec![file.image("")?];
    let alphas: Vec<_> = (0..count).filter(|&other| other != index && bands[other].is_alpha).collect();
    let others = file.other_images().unwrap_or_else(|_| {
        warnings.push(
            "is damaged after its first image, so a mask may have been lost; download or export it again"
                .to_owned(),
        );
        OtherImages::default()
    });
    let mask = match others.mask {
        Some(image) => Some(Mask::new(file.turn_to(image)?.image(" of its mask")?, index, size)?),
        None => sidecars.mask(index, size)?,
    };
    // Overviews may have averaged the masked pixels in. They are only a short cut, so a faulty one is passed over.
    if mask.is_none() && alphas.is_empty() {
        let overview =
            |index| file.turn_to(index).and_then(|file| file.image(&format!(" of overview {index}"))).ok();
        let is_reduced = |image: &TiffImage| {
            image.bands == count && [0, 1].into_iter().all(|axis| (2..size[axis]).contains(&image.size[axis]))
        };
        images.extend(others.overviews.into_iter().filter_map(overview).filter(is_reduced));
        images.sort_by_key(|image| Reverse(image.size));
    }
    if others.has_pages {
        warnings.push("holds several images, of which only the first is read; take out the one that is wanted, as in `gdal_translate GTIFF_DIR:2:FILE`".to_owned());
    }
    warnings.extend(calibration.other_sphere_warning(grid.keys.radius_m()?, |offset| {
        format!("make them radii with `gdal_translate -a_scale {scale} -a_offset {offset}`")
    }));
    let source = Box::new(Heights { images, band: index, calibration, alphas, mask });
    Ok(Band { grid, source, declares_metres, warnings })
}

/// From the outer corner of the first pixel to the map: by `.aux.xml`, or the tags, or a world file.
fn placement(
    file: &mut TiffFile,
    keys: &GeoKeys,
    sidecars: &Sidecars,
    warnings: &mut Vec<String>,
) -> Result<DAffine2, DemProblem> {
    if let Some(corner_to_map) = sidecars.corner_to_map {
        return Ok(corner_to_map);
    }
    let (matrix, tie, scale) = (
        file.numbers(Tag::ModelTransformationTag)?,
        file.numbers(Tag::ModelTiepointTag)?,
        file.numbers(Tag::ModelPixelScaleTag)?,
    );
    let to_map = match (matrix.as_slice(), tie.as_slice(), scale.as_slice()) {
        (_, &[column, row, _, x, y, ..], &[across, down, ..]) if across != 0.0 && down != 0.0 => {
            if down < 0.0 {
                warnings.push("has a negative pixel height, and is taken as north up, as GDAL takes it; if it is south up, rewrite it with `GTIFF_HONOUR_NEGATIVE_SCALEY=YES gdal_translate`".to_owned());
            }
            let down = down.abs();
            DAffine2::from_cols_array(&[across, 0.0, 0.0, -down, x - column * across, y + row * down])
        }
        (&[a, b, _, x, c, d, _, y, ..], ..) => DAffine2::from_cols_array(&[a, c, b, d, x, y]),
        (_, [_, _, _, _, _, _, _, ..], _) => {
            return Err(DemProblem::Projection("placement by control points".to_owned()));
        }
        _ => {
            return sidecars
                .world_file()?
                .ok_or(DemProblem::NoGeoreferencing("it gives no origin and pixel size"));
        }
    };
    let shift = if keys.code(key::RASTER) == Some(code::PIXEL_IS_POINT) { -0.5 } else { 0.0 };
    Ok(to_map * DAffine2::from_translation(DVec2::splat(shift)))
}

/// The coordinate system: by `.aux.xml`, or the keys, or Esri's text among them, or a `.prj` file.
fn system(own: GeoKeys, sidecars: &Sidecars) -> Result<GeoKeys, DemProblem> {
    let text = match (&sidecars.system, own.coordinate_system()) {
        (Some(text), _) => Some(text.clone()),
        (None, Ok(_)) => None,
        (None, Err(_)) if let Some(text) = own.esri_text() => Some(text.to_owned()),
        (None, Err(DemProblem::NoGeoreferencing(_))) => sidecars.projection_file()?,
        (None, Err(problem)) => return Err(problem),
    };
    let mut keys = text.map_or(Ok(own), |text| wkt::geokeys(&text))?;
    // The keys go on into the rasters that are made on this grid, whose values are not heights.
    keys.0.retain(|&key, _| key < key::VERTICAL_SYSTEM);
    keys.0.insert(key::RASTER, Value::Code(code::PIXEL_IS_AREA));
    Ok(keys)
}

/// What is said of each band: by `.aux.xml`, or GDAL's own tags, or the standard ones.
fn band_metadata(
    file: &mut TiffFile,
    count: usize,
    keys: &GeoKeys,
    sidecars: &Sidecars,
) -> Result<Vec<BandMetadata>, DemProblem> {
    let nodata = file.text(Tag::GdalNodata)?;
    let parse =
        |text| gdal_number(text).ok_or_else(|| DemProblem::damaged(format!("its nodata value is `{text}`")));
    let nodata = Some(nodata.trim()).filter(|text| !text.is_empty()).map(parse).transpose()?;
    let unit = keys.code(key::VERTICAL_UNIT).and_then(|unit| match unit {
        code::METRE => Some("m"),
        code::KILOMETRE => Some("km"),
        code::FOOT | code::SURVEY_FOOT => Some("ft"),
        _ => None,
    });
    // With a vertical system, the third axis of the placement scales the heights.
    let (tie, scale) = (file.numbers(Tag::ModelTiepointTag)?, file.numbers(Tag::ModelPixelScaleTag)?);
    let scale_and_offset = match (tie.as_slice(), scale.as_slice()) {
        (&[_, _, stored, _, _, z, ..], &[_, _, scale, ..])
            if scale != 0.0 && count == 1 && keys.is_vertical() =>
        {
            Some((scale, z - stored * scale))
        }
        _ => None,
    };
    let extras = file.shorts(Tag::ExtraSamples)?;
    let own = gdal_metadata::read(&file.text(GDAL_METADATA)?, count)?;
    let combined = own.into_iter().enumerate().map(|(index, own)| {
        let extra = (index + extras.len()).checked_sub(count).map(|at| extras[at]);
        let is_alpha = extra.is_some_and(|kind| ALPHAS.contains(&kind));
        let standard =
            BandMetadata { name: None, unit: unit.map(str::to_owned), scale_and_offset, nodata, is_alpha };
        sidecars.band(index).or(own).or(standard)
    });
    Ok(combined.collect())
}

/// Whether the file says that its heights are metres. Another unit is an error.
fn check_unit(unit: Option<&str>) -> Result<bool, DemProblem> {
    let unit =
        unit.filter(|unit| !["", "unknown", "none", "unspecified"].contains(&unit.to_lowercase().as_str()));
    match unit.map(|unit| (unit, metres_in(unit))) {
        None => Ok(false),
        Some((_, Some(1.0))) => Ok(true),
        Some((_, Some(_))) => Err(DemProblem::Kilometres("its unit says so")),
        Some((unit, None)) => Err(DemProblem::Unit(unit.to_owned())),
    }
}
