//! The files beside a raster that change its meaning: `.aux.xml`, `.msk`, a world file and `.prj`.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use glam::{DAffine2, DVec2};
use perilune_frames::{inputs, text};
use roxmltree::{Document, Node};

use super::{OnDisk, band::BandMetadata, mask::Mask, tiff_file::TiffFile, units::gdal_number};
use crate::DemProblem;

/// What a raster's sidecars say. GDAL writes `.aux.xml` when it cannot or may not change the raster,
/// and believes it over the raster.
#[derive(Default)]
pub(super) struct Sidecars {
    /// The names that the raster goes by: a PDS3 product has its label's and its image's.
    rasters: Vec<PathBuf>,
    /// By index, from 0.
    bands: BTreeMap<usize, BandMetadata>,
    /// The coordinate system, as well-known text.
    pub system: Option<String>,
    /// From the outer corner of the first pixel to the coordinate system's own units.
    pub corner_to_map: Option<DAffine2>,
    pub warnings: Vec<String>,
}

impl Sidecars {
    pub fn of(rasters: &[&Path]) -> Result<Self, DemProblem> {
        let mut sidecars = Self { rasters: rasters.iter().map(PathBuf::from).collect(), ..Self::default() };
        if let Some(path) = sidecars.find(|raster| raster.with_added_extension("aux.xml")) {
            sidecars.read_aux(&read(&path)?).map_err(|cause| faulty(&path, cause))?;
        }
        Ok(sidecars)
    }

    /// The first sidecar that exists, with its last extension in either case.
    fn find(&self, name: impl Fn(&Path) -> PathBuf) -> Option<PathBuf> {
        let in_capitals =
            |path: &Path| path.with_extension(path.extension().unwrap_or_default().to_ascii_uppercase());
        let names = self.rasters.iter().map(|raster| name(raster));
        names.flat_map(|path| [path.clone(), in_capitals(&path)]).find(|path| inputs::is_file(path))
    }

    fn read_aux(&mut self, xml: &str) -> Result<(), String> {
        if xml.trim().is_empty() {
            return Ok(());
        }
        let document = Document::parse(xml.trim()).map_err(|error| format!("is not XML ({error})"))?;
        let root = document.root_element();
        let anywhere = |name: &str| root.descendants().find(|node| node.has_tag_name(name));
        // ArcGIS keeps the system in a block of its own.
        self.system = child_text(root, "SRS").or_else(|| anywhere("WKT")?.text()).map(str::to_owned);
        if let Some(list) = child_text(root, "GeoTransform") {
            let [x, a, b, y, c, d] = six_numbers(list.split(',')).ok_or("has a faulty GeoTransform")?;
            self.corner_to_map = Some(DAffine2::from_cols_array(&[a, c, b, d, x, y]));
        }
        if anywhere("GCP").or_else(|| anywhere("SourceGCPs")).is_some() {
            self.warnings.push(
                "has control points in its .aux.xml, which are not applied; if they are meant to move it, apply them with `gdalwarp -to SRC_METHOD=GCP_POLYNOMIAL -r bilinear -ot Float32 -dstnodata nan`".to_owned(),
            );
        }
        for band in root.children().filter(|node| node.has_tag_name("PAMRasterBand")) {
            let index =
                band.attribute("band").and_then(|number| number.trim().parse::<usize>().ok()?.checked_sub(1));
            let number = |name| {
                let parse = |text| gdal_number(text).ok_or_else(|| format!("gives `{text}` for {name}"));
                child_text(band, name).map(parse).transpose()
            };
            let (scale, offset) = (number("Scale")?, number("Offset")?);
            let metadata = BandMetadata {
                name: child_text(band, "Description").map(str::to_owned),
                unit: child_text(band, "UnitType").map(str::to_owned),
                scale_and_offset: scale.or(offset).map(|_| (scale.unwrap_or(1.0), offset.unwrap_or(0.0))),
                nodata: exact_nodata(band).or(number("NoDataValue")?),
                is_alpha: child_text(band, "ColorInterp").is_some_and(|it| it.eq_ignore_ascii_case("alpha")),
            };
            self.bands.insert(index.ok_or("has a PAMRasterBand with no band number")?, metadata);
        }
        Ok(())
    }

    /// What `.aux.xml` says of a band, counted from 0.
    pub fn band(&self, index: usize) -> BandMetadata {
        self.bands.get(&index).cloned().unwrap_or_default()
    }

    /// The mask for a band, if there is a `.msk` file.
    pub fn mask(&self, band: usize, size: [usize; 2]) -> Result<Option<Mask>, DemProblem> {
        let Some(path) = self.find(|raster| raster.with_added_extension("msk")) else { return Ok(None) };
        let title = format!(" of its sidecar {}", path.display());
        let open = || Mask::new(TiffFile::new(OnDisk::input(&path)?)?.image(&title)?, band, size);
        open().map(Some).map_err(|problem| {
            let problem = problem.to_string();
            faulty(
                &path,
                format!("cannot be used: {}", problem.rsplit_once("; ").map_or(&*problem, |it| it.0)),
            )
        })
    }

    /// The placement that a world file gives, from the outer corner of the first pixel.
    pub fn world_file(&self) -> Result<Option<DAffine2>, DemProblem> {
        let found =
            ["tfw", "tifw", "tiffw", "wld"].iter().find_map(|end| self.find(|it| it.with_extension(end)));
        let Some(path) = found else { return Ok(None) };
        let numbers = six_numbers(read(&path)?.replace(',', ".").split_whitespace())
            .ok_or_else(|| faulty(&path, "is not six numbers"))?;
        Ok(Some(DAffine2::from_cols_array(&numbers) * DAffine2::from_translation(DVec2::splat(-0.5))))
    }

    /// The well-known text in a `.prj` file.
    pub fn projection_file(&self) -> Result<Option<String>, DemProblem> {
        self.find(|raster| raster.with_extension("prj")).map(|path| read(&path)).transpose()
    }
}

fn read(path: &Path) -> Result<String, DemProblem> {
    text::read(path).map_err(|error| faulty(path, format!("cannot be read ({error})")))
}

fn faulty(path: &Path, cause: impl std::fmt::Display) -> DemProblem {
    let path = path.display();
    DemProblem::Damaged(format!("its sidecar {path} {cause}; mend that file, or delete it if it is stale"))
}

fn child_text<'a>(node: Node<'a, '_>, name: &str) -> Option<&'a str> {
    let child = node.children().find(|child| child.tag_name().name().eq_ignore_ascii_case(name))?;
    child.text().map(str::trim).filter(|text| !text.is_empty())
}

/// GDAL adds the bytes of a nodata value that its decimal text would round.
fn exact_nodata(band: Node<'_, '_>) -> Option<f64> {
    let hex = band.children().find(|child| child.has_tag_name("NoDataValue"))?.attribute("le_hex_equiv")?;
    Some(f64::from_bits(u64::from_str_radix(hex, 16).ok()?.swap_bytes()))
}

fn six_numbers<'a>(words: impl Iterator<Item = &'a str>) -> Option<[f64; 6]> {
    words.take(6).map(|word| word.trim().parse().ok()).collect::<Option<Vec<f64>>>()?.try_into().ok()
}
