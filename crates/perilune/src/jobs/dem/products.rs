//! NASA's polar elevation models, by name.

use serde::Serialize;

/// The Planetary Geodesy Data Archive of NASA's Goddard Space Flight Center.
const ARCHIVE: &str = "https://pgda.gsfc.nasa.gov/data";

/// Each mosaic's name, pixel, northern edge and path.
const MOSAICS: [(&str, f64, u32, &str); 6] = [
    ("60s-240m", 240.0, 60, "LOLA_20mpp/LDEM_60S_240MPP_ADJ.TIF"),
    ("60s-60m", 60.0, 60, "LOLA_20mpp/LDEM_60S_60MPP_ADJ.TIF"),
    ("80s-80m", 80.0, 80, "LOLA_20mpp/LDEM_80S_80MPP_ADJ.TIF"),
    ("80s-20m", 20.0, 80, "LOLA_20mpp/LDEM_80S_20MPP_ADJ.TIF"),
    ("83s-10m", 10.0, 83, "LOLA_20mpp/LDEM_83S_10MPP_ADJ.TIF"),
    ("87s-5m", 5.0, 87, "LOLA_5mpp/87S/ldem_87s_5mpp.tif"),
];

/// Each site's folder, and what it shows.
const SITES: [(&str, &str); 11] = [
    ("Site01", "the Connecting Ridge"),
    ("Site04", "Shackleton's rim"),
    ("Site06", "Nobile's rim"),
    ("Site07", "a peak near Shackleton"),
    ("Site11", "de Gerlache's rim"),
    ("Site20", "Leibnitz Beta"),
    ("Site23", "Malapert Massif"),
    ("Site42", "site 42"),
    ("Haworth", "Haworth"),
    ("Shoemaker", "Shoemaker"),
    ("DM2", "site DM2"),
];

/// One of the LOLA team's elevation models of the south pole.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DemProduct {
    /// What a [`CropJob`](super::CropJob) knows it by.
    pub name: String,
    /// The side of its pixels.
    pub pixel_m: f64,
    /// The ground that it covers.
    pub covers: String,
    /// Its address.
    pub url: String,
}

/// The models that a [`CropJob`](super::CropJob) knows by name. Listing them does not touch the network.
pub fn dem_products() -> Vec<DemProduct> {
    let mosaics = MOSAICS.map(|(name, pixel_m, edge_deg, path)| DemProduct {
        name: name.to_owned(),
        pixel_m,
        covers: format!("south of {edge_deg} S"),
        url: format!("{ARCHIVE}/{path}"),
    });
    let sites = SITES.map(|(folder, covers)| DemProduct {
        name: folder.to_lowercase(),
        pixel_m: 5.0,
        covers: covers.to_owned(),
        url: format!("{ARCHIVE}/LOLA_5mpp/{folder}/{folder}_final_adj_5mpp_surf.tif"),
    });
    mosaics.into_iter().chain(sites).collect()
}
