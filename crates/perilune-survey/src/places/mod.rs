//! A table of places, such as candidate sites or waypoints, as a spreadsheet saves it.

mod header;

use csv::StringRecord;
use perilune_frames::LatLon;

use self::header::Header;

pub(crate) const DELIMITERS: [u8; 3] = [b'\t', b';', b','];

/// The header of a table that has columns of latitude and longitude, and the rows beneath it.
pub struct Table {
    pub headings: Vec<String>,
    pub rows: Vec<Row>,
}

/// A row of a [`Table`]. One that gives no place says why, and does not spoil the others.
pub struct Row {
    pub line: usize,
    pub name: String,
    pub place: Result<LatLon, String>,
    pub cells: Vec<String>,
}

impl Table {
    /// Finds the delimiter and the header. `noun` is what a row stands for, in messages.
    pub fn parse(text: &str, noun: &str) -> Result<Self, String> {
        if text.contains(char::REPLACEMENT_CHARACTER) {
            return Err("this is not UTF-8 text; save it as \"CSV UTF-8\"".into());
        }
        // A title can look like a header under the wrong delimiter, but the true header comes after it.
        let sheets = DELIMITERS.into_iter().filter_map(|delimiter| Sheet::split(text, delimiter));
        let sheet = sheets.max_by_key(|sheet| (sheet.numeric_rows(), line_of(&sheet.rows[0])));
        let absent = "no row has the headings `latitude` and `longitude`; add a header such as name,latitude,longitude";
        sheet.ok_or(absent)?.table(text, noun)
    }
}

/// The rows that are not blank, from the header on.
struct Sheet {
    delimiter: u8,
    rows: Vec<StringRecord>,
}

impl Sheet {
    /// None if no row could be the header.
    fn split(text: &str, delimiter: u8) -> Option<Self> {
        let mut rows = rows(text, delimiter);
        let mut header = rows.iter().position(Header::is_like)?;
        // Titles may name latitude and longitude too, so the header is the last such row before the numbers.
        for (index, row) in rows.iter().enumerate().skip(header + 1) {
            if Header::is_like(row) && !Header::is_filled_by(&rows[header], row) {
                header = index;
            } else if has_angles(row) {
                break;
            }
        }
        Some(Self { delimiter, rows: rows.split_off(header) })
    }

    fn numeric_rows(&self) -> usize {
        self.rows.iter().filter(|row| has_angles(row)).count()
    }

    fn table(&self, text: &str, noun: &str) -> Result<Table, String> {
        let (headings, rest) = (&self.rows[0], &self.rows[1..]);
        // Lists that were joined end to end repeat their header.
        let mut body: Vec<_> = rest.iter().filter(|row| *row != headings).collect();
        let header = Header::new(headings, &mut body)?;
        if let Some(pair) = body
            .windows(2)
            .find(|pair| Header::is_like(pair[0]) && !has_angles(pair[0]) && has_angles(pair[1]))
        {
            let (first, second) = (line_of(headings), line_of(pair[0]));
            return Err(format!(
                "lines {first} and {second} both head latitude and longitude; keep one header"
            ));
        }
        for (index, row) in self.rows.iter().enumerate() {
            let start = |row: &StringRecord| row.position().map_or(0, |position| position.byte() as usize);
            let end = self.rows.get(index + 1).map_or(text.len(), start);
            if self.swallows_sites(&header, row, text.get(start(row)..end).unwrap_or_default()) {
                let line = line_of(row);
                return Err(format!(
                    "a quote on line {line} is not closed, and would take in the {noun}s after it; close it or remove it"
                ));
            }
        }
        if body.is_empty() {
            return Err(format!("no {noun} follows the header"));
        }
        let rows = body.iter().map(|row| Row {
            line: line_of(row),
            name: header.name(row).to_owned(),
            place: header.place(row),
            cells: cells(row),
        });
        Ok(Table { headings: cells(headings), rows: rows.collect() })
    }

    /// Whether a row, which is `source` in the file, has a quoted cell that runs on over other rows. A note
    /// may span lines, but its quotes are paired and none of its lines is a site.
    fn swallows_sites(&self, header: &Header, row: &StringRecord, source: &str) -> bool {
        let is_site = |line: &str| {
            rows(&line.replace('"', ""), self.delimiter).iter().any(|row| header.angles_of(row).is_ok())
        };
        let mut long_cells = row.iter().filter(|cell| cell.contains(['\n', '\r']));
        long_cells.any(|cell| source.matches('"').count() % 2 == 1 || cell.split(['\n', '\r']).any(is_site))
    }
}

pub(crate) fn rows(text: &str, delimiter: u8) -> Vec<StringRecord> {
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    let rows = reader.from_reader(text.as_bytes()).into_records().map_while(Result::ok);
    rows.filter(|row| row.iter().any(|cell| !cell.is_empty())).collect()
}

pub(crate) fn line_of(row: &StringRecord) -> usize {
    row.position().map_or(0, |position| position.line() as usize)
}

/// Whether two of its cells are numbers, with or without a hemisphere's letter.
fn has_angles(row: &StringRecord) -> bool {
    let is_angle = |cell: &&str| {
        cell.contains(|character: char| character.is_ascii_digit())
            && cell
                .chars()
                .all(|character| character.is_ascii_digit() || "+-\u{2212}., °NSEWnsew".contains(character))
    };
    row.iter().filter(is_angle).count() >= 2
}

pub(crate) fn cells(row: &StringRecord) -> Vec<String> {
    row.iter().map(str::to_owned).collect()
}
