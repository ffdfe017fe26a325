//! Which columns of a list of sites give the place, and in which hemispheres.

use csv::StringRecord;
use perilune_frames::LatLon;

/// The words for one of the two angles.
struct Axis {
    headings: &'static [&'static str],
    /// The letters of its positive and negative hemispheres.
    letters: [char; 2],
}

const AXES: [Axis; 2] = [
    Axis { headings: &["lat", "latitude"], letters: ['N', 'S'] },
    Axis { headings: &["lon", "long", "lng", "longitude"], letters: ['E', 'W'] },
];
/// Words that head a column of hemispheres wherever they stand.
const HEMISPHERE_WORDS: [&str; 7] = ["hem", "hemi", "hemisphere", "hemispheres", "ns", "ew", "quadrant"];
/// Words that do so beside `lat` or `lon`.
const DIRECTION_WORDS: [&str; 5] = ["dir", "direction", "ref", "sign", "cardinal"];

/// Where the header has each column.
pub(super) struct Header {
    /// Those of the latitude and of the longitude.
    angles: [usize; 2],
    hemispheres: [Option<usize>; 2],
    name: Option<usize>,
    width: usize,
}

impl Header {
    /// Whether a row names latitude and longitude, in different cells.
    pub fn is_like(row: &StringRecord) -> bool {
        let [latitudes, longitudes] = angle_columns(row);
        !latitudes.is_empty() && !longitudes.is_empty() && latitudes != longitudes
    }

    /// Whether `row` has numbers wherever `headings` names an angle.
    pub fn is_filled_by(headings: &StringRecord, row: &StringRecord) -> bool {
        let is_number = |column: &usize| {
            cell(row, *column).trim_start_matches(['-', '+', '\u{2212}']).starts_with(char::is_numeric)
        };
        angle_columns(headings).concat().iter().all(is_number)
    }

    /// Reads the headings, and takes from `body` a row of units that continues them.
    pub fn new(row: &StringRecord, body: &mut Vec<&StringRecord>) -> Result<Self, String> {
        let angles = match angle_columns(row).each_ref().map(Vec::as_slice) {
            [[latitude], [longitude]] => [*latitude, *longitude],
            _ => {
                return Err(
                    "several columns are headed latitude or longitude; rename all but one of each".into()
                );
            }
        };
        let is_unit = |text: &str| {
            text.contains(|letter: char| letter == '°' || letter.is_alphabetic())
                && words(text).iter().all(|word| is_unit(word))
        };
        let is_units = |row: &StringRecord| {
            angles
                .iter()
                .all(|column| is_unit(cell(row, *column)) && !cell(row, *column).contains(char::is_numeric))
        };
        let units = body.first().copied().filter(|row| is_units(row));
        body.drain(..usize::from(units.is_some()));

        let headed = |names: &'static [&str]| {
            (0..row.len())
                .filter(move |column| words(&row[*column]).iter().any(|word| names.contains(&&**word)))
        };
        let name =
            headed(&["name"]).chain(headed(&["site", "id", "label"])).find(|column| !angles.contains(column));
        let mut header = Self { angles, hemispheres: [None; 2], name, width: row.len() };
        for (index, axis) in AXES.iter().enumerate() {
            header.hemispheres[index] = header.find_hemispheres(axis, angles[index], row, body)?;
            let (column, next) = (angles[index], cell(row, angles[index] + 1));
            let mut said = [&row[column], units.map_or("", |units| cell(units, column))].map(words).concat();
            if let [word] = &words(next)[..] {
                if ["min", "mins", "minute", "minutes", "arcmin"].contains(&&**word) {
                    return Err(format!(
                        "`{next}` follows `{}`; give the angles in decimal degrees",
                        &row[column]
                    ));
                }
                said.extend(compass(word).map(|_| word.clone()));
            }
            let is_negated = said.iter().any(|word| compass(word) == Some(axis.letters[1]));
            let is_lettered = |row: &&StringRecord| cell(row, column).to_uppercase().ends_with(axis.letters);
            let is_spelt_out = header.hemispheres[index].is_some() || body.iter().all(is_lettered);
            if (is_negated && !is_spelt_out) || said.iter().any(|word| is_radians(word)) {
                let (latitude, longitude) = (&row[angles[0]], &row[angles[1]]);
                return Err(format!(
                    "`{latitude}` and `{longitude}` must be degrees north and east; \
                     head them so, and give south and west as negative numbers"
                ));
            }
        }
        Ok(header)
    }

    /// The column that gives each row's hemisphere for the angle in column `angle`, if one does.
    fn find_hemispheres(
        &self,
        axis: &Axis,
        angle: usize,
        headings: &StringRecord,
        body: &[&StringRecord],
    ) -> Result<Option<usize>, String> {
        let others =
            || (0..self.width).filter(|column| !self.angles.contains(column) && Some(*column) != self.name);
        let is_headed = |column: &usize| {
            let heading = &headings[*column];
            heads_hemispheres(heading)
                || (*column == angle + 1
                    && words(heading).iter().all(|word| is_unit(word) || DIRECTION_WORDS.contains(&&**word)))
        };
        let has_letters =
            |column: &usize| body.iter().any(|row| hemisphere(cell(row, *column), axis).is_some());
        if let Some(column) = others().filter(is_headed).find(has_letters) {
            return Ok(Some(column));
        }
        // A column of nothing but this angle's hemispheres may be that, or the way that a slope faces.
        let would_negate = |column: &usize| {
            let cells = body
                .iter()
                .map(|row| (cell(row, *column), cell(row, angle)))
                .filter(|(text, _)| !text.is_empty());
            let mut cells = cells.map(|(text, angle)| (hemisphere(text, axis), own_hemisphere(angle, axis)));
            cells.clone().all(|(letter, own)| letter.is_some() && own.is_none())
                && cells.any(|(letter, _)| letter == Some(axis.letters[1]))
        };
        others().find(would_negate).map_or(Ok(None), |column| {
            let (heading, [positive, negative]) = (&headings[column], axis.letters);
            Err(format!(
                "the column `{heading}` holds only {positive} or {negative}; \
                 head it `hemisphere` if it is one, or else remove it"
            ))
        })
    }

    pub fn name<'a>(&self, row: &'a StringRecord) -> &'a str {
        self.name.map_or("", |column| cell(row, column))
    }

    pub fn place(&self, row: &StringRecord) -> Result<LatLon, String> {
        if row.iter().skip(self.width).any(|cell| !cell.is_empty()) {
            return Err("it has more cells than the header; put quotes around a cell with a comma".to_owned());
        }
        self.angles_of(row)
    }

    /// The place in a row, however many cells the row has.
    pub fn angles_of(&self, row: &StringRecord) -> Result<LatLon, String> {
        let angle = |index: usize| {
            // No angle reaches 1,000, so a comma in one is a decimal comma.
            let (axis, text) = (&AXES[index], cell(row, self.angles[index]).replace(',', "."));
            let Some(given) = self.hemispheres[index].map(|column| cell(row, column)) else {
                return Ok(text);
            };
            match (hemisphere(given, axis), own_hemisphere(&text, axis)) {
                (Some(letter), None) => Ok(format!("{text}{letter}")),
                (Some(letter), Some(own)) if letter != own => Err(format!("`{text}` and `{given}` disagree")),
                (None, None) if text.parse() != Ok(0.0) => Err(match given {
                    "" => "its hemisphere is blank; fill it in".to_owned(),
                    _ => format!("`{given}` is not {} or {}", axis.letters[0], axis.letters[1]),
                }),
                _ => Ok(text),
            }
        };
        format!("{},{}", angle(0)?, angle(1)?).parse::<LatLon>().map_err(|error| error.to_string())
    }
}

fn cell(row: &StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default()
}

/// The words of a heading in lower case, however they are joined: `LatS`, `lat_s` and `Lat (ºS)` are alike.
fn words(heading: &str) -> Vec<String> {
    let letters: Vec<char> = heading.replace("'s", "").chars().collect();
    let mut spaced = String::new();
    for (index, letter) in letters.iter().enumerate() {
        let is_lower = |index: Option<usize>| {
            index.and_then(|index| letters.get(index)).is_some_and(|letter| letter.is_lowercase())
        };
        if letter.is_uppercase() && (is_lower(index.checked_sub(1)) || is_lower(Some(index + 1))) {
            spaced.push(' ');
        }
        spaced.push(if letter.is_alphabetic() && *letter != 'º' { *letter } else { ' ' });
    }
    spaced.to_lowercase().split_whitespace().map(str::to_owned).collect()
}

/// The columns that are headed as the latitude, and as the longitude.
fn angle_columns(row: &StringRecord) -> [Vec<usize>; 2] {
    AXES.map(|axis| {
        let is_named =
            |column: &usize| words(&row[*column]).iter().any(|word| axis.headings.contains(&&**word));
        let named: Vec<_> = (0..row.len()).filter(is_named).collect();
        // `Latitude (N/S)` heads the angle itself, unless another column does.
        let plain: Vec<_> =
            named.iter().copied().filter(|column| !heads_hemispheres(&row[*column])).collect();
        if plain.is_empty() { named } else { plain }
    })
}

fn heads_hemispheres(heading: &str) -> bool {
    let words = words(heading);
    let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&&**word));
    let names_both = |axis: &Axis| {
        axis.letters.iter().all(|letter| words.iter().any(|word| compass(word) == Some(*letter)))
    };
    has(&HEMISPHERE_WORDS)
        || AXES.iter().any(|axis| names_both(axis) || (has(axis.headings) && has(&DIRECTION_WORDS)))
}

/// The letter of the point of the compass that a word in lower case names, as `s`, `degs` and `southern` do.
fn compass(word: &str) -> Option<char> {
    let word = ["degrees", "deg"].iter().find_map(|unit| word.strip_prefix(unit)).unwrap_or(word);
    let names = [
        ('N', ["n", "nth", "north"]),
        ('S', ["s", "sth", "south"]),
        ('E', ["e", "est", "east"]),
        ('W', ["w", "wst", "west"]),
    ];
    names
        .iter()
        .find(|(_, names)| names.contains(&word) || word.starts_with(names[2]))
        .map(|(letter, _)| *letter)
}

fn is_radians(word: &str) -> bool {
    ["rad", "rads", "radian", "radians"].contains(&word)
}

fn is_unit(word: &str) -> bool {
    ["deg", "degree", "degrees", "decimal", "dd"].contains(&word)
        || is_radians(word)
        || compass(word).is_some()
}

/// The hemisphere of this axis that a cell such as `S`, `south` or `SW` names.
fn hemisphere(cell: &str, axis: &Axis) -> Option<char> {
    let letters = |word: &String| match word.as_str() {
        "ne" | "nw" | "se" | "sw" => Some(word.to_uppercase()),
        word => compass(word).map(String::from),
    };
    let letters: String = words(cell)
        .iter()
        .map(letters)
        .collect::<Option<_>>()
        .filter(|_| !cell.contains(char::is_numeric))?;
    letters.chars().find(|letter| axis.letters.contains(letter))
}

/// The hemisphere that an angle gives by its own minus sign or letter.
fn own_hemisphere(angle: &str, axis: &Axis) -> Option<char> {
    let letter =
        angle.chars().last().map(|last| last.to_ascii_uppercase()).filter(|last| axis.letters.contains(last));
    letter.or(angle.starts_with(['-', '\u{2212}']).then_some(axis.letters[1]))
}
