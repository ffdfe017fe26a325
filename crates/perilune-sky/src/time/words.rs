//! The first pass over an epoch's text: its words are taken out, and digits and punctuation remain.

use super::scales::Scale;

/// Stands where the month was named.
pub(super) const MONTH_MARK: char = '@';
/// Stands where ISO 8601's `T` parted date from time.
pub(super) const TIME_MARK: char = 'T';

const MONTHS: [&str; 12] = [
    "JANUARY",
    "FEBRUARY",
    "MARCH",
    "APRIL",
    "MAY",
    "JUNE",
    "JULY",
    "AUGUST",
    "SEPTEMBER",
    "OCTOBER",
    "NOVEMBER",
    "DECEMBER",
];
const WEEKDAYS: [&str; 7] = ["MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"];
/// The zones that SPICE knows, in hours east of Greenwich.
const ZONES: [(&str, i64); 8] =
    [("EST", -5), ("EDT", -4), ("CST", -6), ("CDT", -5), ("MST", -7), ("MDT", -6), ("PST", -8), ("PDT", -7)];

/// What the words said.
#[derive(Default)]
pub(super) struct Words {
    /// The text without them.
    pub rest: String,
    pub month: Option<u32>,
    pub weekday: Option<usize>,
    pub scale: Option<Scale>,
    /// `ET` is ephemeris time before a count of seconds, but may be US Eastern Time after a date.
    pub says_et: bool,
    pub zone_minutes: Option<i64>,
    pub afternoon: Option<bool>,
    /// For a Julian date of either kind, its value at 2000-01-01T00:00.
    pub julian_2000: Option<f64>,
}

impl Words {
    pub(super) fn take_from(text: &str) -> Result<Self, String> {
        let plain =
            (text.trim_matches(|c: char| c.is_whitespace() || "\"'“”‘’\u{feff}".contains(c)).to_uppercase())
                .replace(['\u{2010}', '\u{2011}', '\u{2013}', '\u{2212}'], "-")
                .replace(|c: char| c.is_whitespace() || "()_".contains(c), " ")
                .replace("A.D.", " ")
                .replace("A.M.", "AM")
                .replace("P.M.", "PM");
        let mut words = Self::default();
        let mut unread = plain.as_str();
        while let Some(start) = unread.find(char::is_alphabetic) {
            let (before, tail) = unread.split_at(start);
            let (word, after) = tail.split_at(tail.find(|c: char| !c.is_alphabetic()).unwrap_or(tail.len()));
            words.push_symbols(before)?;
            words.read(word)?;
            unread = after;
        }
        words.push_symbols(unread)?;
        Ok(words)
    }

    fn push_symbols(&mut self, symbols: &str) -> Result<(), String> {
        if let Some(stray) = symbols.chars().find(|c| !c.is_ascii_digit() && !" +-/.,:".contains(*c)) {
            return Err(format!("{stray:?} has no place in a date or a time"));
        }
        self.rest.push_str(symbols);
        Ok(())
    }

    fn read(&mut self, word: &str) -> Result<(), String> {
        let abbreviates = |name: &&str| word.len() >= 3 && name.starts_with(word);
        let mut mark = ' ';
        match word {
            "T" => mark = TIME_MARK,
            "AT" | "OF" | "ST" | "ND" | "RD" | "TH" => {}
            "AM" | "PM" => set(&mut self.afternoon, word == "PM", "half of the day")?,
            "Z" | "UTC" | "UT" | "GMT" => self.set_scale(Scale::Utc)?,
            "TAI" => self.set_scale(Scale::Tai)?,
            "GPS" | "GPST" => self.set_scale(Scale::Gps)?,
            "TT" | "TDT" => self.set_scale(Scale::Tt)?,
            "TDB" | "ET" => {
                self.says_et |= word == "ET";
                self.set_scale(Scale::Tdb)?;
            }
            "JD" => set(&mut self.julian_2000, 2_451_544.5, "kind of Julian date")?,
            "MJD" => set(&mut self.julian_2000, 51_544.0, "kind of Julian date")?,
            "JDUTC" | "JDTDB" | "JDTDT" => {
                self.read("JD")?;
                self.read(word.trim_start_matches("JD"))?;
            }
            _ => {
                if let Some(month) = MONTHS.iter().position(abbreviates) {
                    set(&mut self.month, month as u32 + 1, "month")?;
                    mark = MONTH_MARK;
                } else if let Some(weekday) = WEEKDAYS.iter().position(abbreviates) {
                    set(&mut self.weekday, weekday, "weekday")?;
                } else if let Some((_, hours)) = ZONES.iter().find(|(zone, _)| *zone == word) {
                    set(&mut self.zone_minutes, hours * 60, "time zone")?;
                } else {
                    return Err(format!(
                        "`{word}` is not a month, a time scale (UTC, TDB, TT, TAI, GPS) or a known zone"
                    ));
                }
            }
        }
        self.rest.push(mark);
        Ok(())
    }

    fn set_scale(&mut self, scale: Scale) -> Result<(), String> {
        set(&mut self.scale, scale, "time scale")
    }
}

/// Fills a slot that may be repeated but not contradicted.
pub(super) fn set<T: PartialEq>(slot: &mut Option<T>, value: T, what: &str) -> Result<(), String> {
    if slot.as_ref().is_some_and(|earlier| *earlier != value) {
        return Err(format!("it gives more than one {what}"));
    }
    *slot = Some(value);
    Ok(())
}
