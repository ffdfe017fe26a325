//! The TIFF tag in which GDAL keeps names, units, scales and free text, as a list of XML items.

use tiff::tags::Tag;

use super::{band::BandMetadata, units::gdal_number};
use crate::DemProblem;

pub(super) const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// What the tag says of each of `count` bands. Items are picked out one by one, as other writers'
/// are often not strict XML.
pub(super) fn read(tag: &str, count: usize) -> Result<Vec<BandMetadata>, DemProblem> {
    let mut bands = vec![BandMetadata::default(); count];
    for (attributes, rest) in tag.split("<Item").filter_map(|item| item.split_once('>')) {
        let attribute = |name: &str| attributes.split_once(&format!("{name}="))?.1.split(['"', '\'']).nth(1);
        let text = rest.split('<').next().unwrap_or_default().trim();
        let number = |what: &str, text: &str| {
            gdal_number(text).ok_or_else(|| DemProblem::damaged(format!("its {what} is `{text}`")))
        };
        if attribute("name") == Some("NODATA_VALUES") {
            for (band, text) in bands.iter_mut().zip(text.split_whitespace()) {
                band.nodata = Some(number("nodata value", text)?);
            }
        }
        let band = attribute("sample").and_then(|index| bands.get_mut(index.parse::<usize>().ok()?));
        let Some(band) = band.filter(|_| !text.is_empty()) else { continue };
        match attribute("role").unwrap_or_default() {
            "description" => band.name = Some(text.to_owned()),
            "unittype" => band.unit = Some(text.to_owned()),
            "scale" => band.scale_and_offset.get_or_insert((1.0, 0.0)).0 = number("scale", text)?,
            "offset" => band.scale_and_offset.get_or_insert((1.0, 0.0)).1 = number("offset", text)?,
            "colorinterp" => band.is_alpha = text.eq_ignore_ascii_case("alpha"),
            _ => {}
        }
    }
    Ok(bands)
}

/// The tag for a raster with these items of its own, and a band in `unit` for each description.
pub(super) fn write(items: &[(&str, &str)], descriptions: &[String], unit: &str) -> String {
    let own =
        items.iter().map(|(name, text)| format!("<Item name=\"{}\">{}</Item>\n", escaped(name), value(text)));
    let item = |band: usize, role: &str, text: &str| {
        let (name, text) = (role.to_uppercase(), value(text));
        format!("<Item name=\"{name}\" sample=\"{band}\" role=\"{role}\">{text}</Item>\n")
    };
    let of_bands = (descriptions.iter().enumerate())
        .map(|(band, text)| item(band, "description", text) + &item(band, "unittype", unit));
    format!("<GDALMetadata>\n{}</GDALMetadata>", own.chain(of_bands).collect::<String>())
}

/// GDAL unescapes an item's value a second time, after it has parsed the XML.
fn value(text: &str) -> String {
    escaped(&text.replace('&', "&amp;"))
}

/// XML text in ASCII, which is all that a TIFF tag may hold.
fn escaped(text: &str) -> String {
    let escape = |letter: char| match letter {
        '&' => "&amp;".to_owned(),
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '"' => "&quot;".to_owned(),
        _ if letter.is_control() => " ".to_owned(),
        _ if letter.is_ascii() => letter.to_string(),
        _ => format!("&#x{:X};", u32::from(letter)),
    };
    text.chars().map(escape).collect()
}
