//! A list of candidate sites, as a spreadsheet saves it.

use std::path::Path;

use csv::StringRecord;
use perilune_frames::{LatLon, text};

use crate::cli::{Failure, Outcome};

/// A row of the list. One that gives no place is a failed case, and does not stop the others.
pub struct Candidate {
    pub name: String,
    pub place: Result<LatLon, String>,
}

/// Where the header has each column.
struct Header {
    latitude: usize,
    longitude: usize,
    name: Option<usize>,
    width: usize,
}

pub fn read(path: &Path) -> Outcome<Vec<Candidate>> {
    let refuse = |problem: &dyn std::fmt::Display| Failure::input(format!("{}: {problem}", path.display()));
    let text = text::read(path).map_err(|error| refuse(&error))?;
    if text.contains(char::REPLACEMENT_CHARACTER) {
        return Err(refuse(&"this is not UTF-8 text; save it as \"CSV UTF-8\""));
    }
    for delimiter in [b',', b';', b'\t'] {
        let mut reader = csv::ReaderBuilder::new();
        reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
        let mut rows = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
        // A title may stand above the header.
        let Some(header) = rows.find_map(|row| Header::of(&row).transpose()) else { continue };
        let header = header.map_err(|problem| refuse(&problem))?;
        let sites: Vec<_> = rows
            .filter(|row| row.iter().any(|cell| !cell.is_empty()))
            .map(|row| header.candidate(&row))
            .collect();
        return if sites.is_empty() { Err(refuse(&"no site follows the header")) } else { Ok(sites) };
    }
    Err(refuse(
        &"no row has the headings `latitude` and `longitude`; add a header such as name,latitude,longitude",
    ))
}

impl Header {
    fn of(row: &StringRecord) -> Result<Option<Self>, String> {
        let headings: Vec<String> = row.iter().map(str::to_lowercase).collect();
        let words = |column: usize| headings[column].split(|letter: char| !letter.is_alphabetic());
        let headed = |names: &[&str]| {
            (0..row.len())
                .filter(|column| words(*column).any(|word| names.contains(&word)))
                .collect::<Vec<_>>()
        };
        let (latitudes, longitudes) =
            (headed(&["lat", "latitude"]), headed(&["lon", "long", "lng", "longitude"]));
        let (latitude, longitude) = match (&latitudes[..], &longitudes[..]) {
            ([], _) | (_, []) => return Ok(None),
            _ if latitudes == longitudes => return Ok(None),
            ([latitude], [longitude]) => (*latitude, *longitude),
            _ => {
                return Err(
                    "several columns are headed latitude or longitude; rename all but one of each".into()
                );
            }
        };
        if words(latitude)
            .chain(words(longitude))
            .any(|word| ["s", "south", "w", "west", "rad", "radians"].contains(&word))
        {
            return Err(format!(
                "`{}` and `{}` must be degrees north and east",
                &row[latitude], &row[longitude]
            ));
        }
        let mut names = headed(&["name"]).into_iter().chain(headed(&["site", "id", "label"]));
        let name = names.find(|column| ![latitude, longitude].contains(column));
        Ok(Some(Self { latitude, longitude, name, width: row.len() }))
    }

    fn candidate(&self, row: &StringRecord) -> Candidate {
        let line = row.position().map_or(0, csv::Position::line);
        // No angle reaches 1,000, so a comma in one is a decimal comma.
        let angle = |column: usize| row.get(column).unwrap_or_default().replace(',', ".");
        let place = if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            Err("it has more cells than the header; put quotes around a cell with a comma".to_owned())
        } else {
            format!("{},{}", angle(self.latitude), angle(self.longitude))
                .parse::<LatLon>()
                .map_err(|error| error.to_string())
        };
        let name = self.name.and_then(|column| row.get(column)).unwrap_or_default().to_owned();
        Candidate { name, place: place.map_err(|problem| format!("line {line} of the sites: {problem}")) }
    }
}
