//! One band of a raster, what its metadata says of it, and which band holds the heights.

use super::Source;
use crate::{DemProblem, Grid};

/// The most pixels in a DEM that is read by tile: 262,144 squared.
const MOST_TILED_PIXELS: usize = 1 << 36;

/// Parts of a name that mark a band of heights, such as `Elevation (m)` or `qts_demstack`,
const HEIGHT_WORDS: [&str; 9] =
    ["height", "elev", "altitude", "dem", "dtm", "dsm", "topo", "radius", "radii"];
/// and parts that mark something derived from heights, such as `dem_slope` or `height error`.
const DERIVED_WORDS: [&str; 24] = [
    "slope",
    "aspect",
    "shade",
    "rough",
    "curv",
    "gradient",
    "err",
    "uncert",
    "sigma",
    "std",
    "rms",
    "varian",
    "precision",
    "accuracy",
    "confid",
    "quality",
    "count",
    "mask",
    "flag",
    "diff",
    "resid",
    "horizon",
    "sun",
    "solar",
];

/// One band of a file, before its values are judged.
pub(crate) struct Band {
    pub grid: Grid,
    pub source: Box<dyn Source>,
    /// Whether the file itself says that the values are metres.
    pub declares_metres: bool,
    /// Each follows "DEM NAME", and has the form `cause; remedy`.
    pub warnings: Vec<String>,
}

/// What a file or its sidecar says of one band.
#[derive(Clone, Debug, Default)]
pub(super) struct BandMetadata {
    pub name: Option<String>,
    pub unit: Option<String>,
    /// From stored numbers to values. GDAL keeps the two as a pair.
    pub scale_and_offset: Option<(f64, f64)>,
    /// As stored.
    pub nodata: Option<f64>,
    /// Whether it is an alpha band, which is zero where the others have no data.
    pub is_alpha: bool,
}

impl BandMetadata {
    /// This metadata, with `weaker` filling in what it leaves unsaid.
    pub fn or(self, weaker: Self) -> Self {
        Self {
            name: self.name.or(weaker.name),
            unit: self.unit.or(weaker.unit),
            scale_and_offset: self.scale_and_offset.or(weaker.scale_and_offset),
            nodata: self.nodata.or(weaker.nodata),
            is_alpha: self.is_alpha || weaker.is_alpha,
        }
    }

    fn is_named_as_height(&self) -> bool {
        let name = self.name.as_deref().unwrap_or_default().trim().to_lowercase();
        let has = |word: &&str| name.replace("terrain", "").contains(word);
        (HEIGHT_WORDS.iter().any(has) || ["z", "h", "alt", "terrain"].contains(&name.as_str()))
            && !DERIVED_WORDS.iter().any(has)
    }
}

/// The index of the band to read: number `chosen` from 1, or the only one, or the one named as a height.
pub(super) fn choose(bands: &[BandMetadata], chosen: Option<usize>) -> Result<usize, DemProblem> {
    const MOST_LISTED: usize = 12;
    let count = bands.len();
    if let Some(wanted) = chosen.or((count <= 1).then_some(1)) {
        return (1..=count).contains(&wanted).then(|| wanted - 1).ok_or(DemProblem::Band { wanted, count });
    }
    let only = |fits: fn(&BandMetadata) -> bool| {
        let mut fitting = (0..count).filter(|&index| !bands[index].is_alpha && fits(&bands[index]));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    only(|_| true).or_else(|| only(BandMetadata::is_named_as_height)).ok_or_else(|| {
        let entry = |(band, number): (&BandMetadata, usize)| match &band.name {
            Some(name) => format!("{number} `{name}`"),
            None if band.is_alpha => format!("{number} alpha"),
            None => format!("{number} unnamed"),
        };
        let list = bands.iter().zip(1..).take(MOST_LISTED).map(entry).collect::<Vec<_>>().join(", ");
        let more = if count > MOST_LISTED { ", ..." } else { "" };
        DemProblem::Encoding(format!(
            "it has {count} bands ({list}{more}), and their names do not single out the heights; choose one with FILE#BAND, such as `dem.tif#1`"
        ))
    })
}

/// Refuses a raster whose size is not within the limits.
pub(super) fn check_size([width, height]: [usize; 2]) -> Result<(), DemProblem> {
    let fits = |side: usize| (2..i32::MAX as usize / 2).contains(&side);
    (fits(width) && fits(height) && width * height <= MOST_TILED_PIXELS)
        .then_some(())
        .ok_or(DemProblem::Size { width, height })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_is_chosen_only_when_one_name_means_heights() {
        for (names, expected) in [
            (["slope", "Elevation (m)", "count"], Some(1)),
            (["height_error", "DEM slope", "Terrain height"], Some(2)),
            (["qts_demstack", "qts_demstack_slope", "dlre_ra"], Some(0)),
            (["sun elevation", "azimuth", "Z"], Some(2)),
            (["height 2019", "height 2023", "slope"], None),
            (["a", "b", "c"], None),
        ] {
            let bands = names.map(|name| BandMetadata { name: Some(name.to_owned()), ..Default::default() });
            assert_eq!(choose(&bands, None).ok(), expected, "{names:?}");
        }
    }
}
