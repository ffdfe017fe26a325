//! One named number of a feature's results.

use perilune_sky::format_duration;
use serde::Serialize;

/// The unit of a [`Quantity`], which decides how it is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Unit {
    /// From 0 to 1, and written as a percentage.
    Share,
    /// 1 for yes and 0 for no.
    Flag,
    /// Watts.
    Watts,
    /// Watts into something if positive, and out of it if negative.
    NetWatts,
    /// Watt-hours.
    WattHours,
    /// Metres.
    Metres,
    /// Watt-hours for each kilometre.
    WattHoursPerKilometre,
    /// Kilograms.
    Kilograms,
    /// Degrees of angle.
    Degrees,
    /// Kelvins.
    Kelvins,
    /// Seconds.
    Seconds,
    /// A number in units that Perilune does not know, such as a model's output.
    Unknown,
}

/// Where a total is shown. Every total is in the summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Role {
    /// It is a detail, which the report gives beneath the headline.
    Detail,
    /// It is the feature's headline figure in the report, under this label.
    Headline(&'static str),
}

/// A named number, with the words that put it in a sentence.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Quantity {
    /// Its name among its prim's columns, such as `lowest_charge`.
    pub name: String,
    /// Its value.
    pub value: f64,
    /// The unit of the value.
    pub unit: Unit,
    /// Where it is shown.
    pub role: Role,
    /// Whether a sweep's table gives it a column. Those that are also signals have one already.
    pub is_column: bool,
    /// Whether it says that something went wrong, such as a battery running empty.
    pub is_alert: bool,
    /// The words before and after the value.
    #[serde(skip)]
    words: (String, String),
}

impl Quantity {
    /// A detail whose phrase is its value alone.
    pub fn new(name: impl Into<String>, value: f64, unit: Unit) -> Self {
        let (name, words) = (name.into(), Default::default());
        Self { name, value, unit, role: Role::Detail, is_column: false, is_alert: false, words }
    }

    /// Puts words before and after the value, as in `("lowest ", "")`. A flag's are its yes and its no.
    pub fn worded(self, before: impl Into<String>, after: impl Into<String>) -> Self {
        Self { words: (before.into(), after.into()), ..self }
    }

    /// Makes it the feature's headline figure, under this label.
    pub fn headline(self, label: &'static str) -> Self {
        Self { role: Role::Headline(label), ..self }
    }

    /// Gives it a column in a sweep's table.
    pub fn column(self) -> Self {
        Self { is_column: true, ..self }
    }

    /// Marks it as a sign that something went wrong.
    pub fn alert(self) -> Self {
        Self { is_alert: true, ..self }
    }

    /// The value and its unit: `20.0%`, or `1500.0 Wh`.
    pub fn figure(&self) -> String {
        let value = self.value;
        match self.unit {
            Unit::Share => format!("{:.1}%", 100.0 * value),
            Unit::Flag => if value != 0.0 { &self.words.0 } else { &self.words.1 }.clone(),
            Unit::Watts => format!("{value:.1} W"),
            Unit::NetWatts => format!("{value:+.1} W"),
            Unit::WattHours => format!("{value:.1} Wh"),
            Unit::Metres => format!("{value:.1} m"),
            Unit::WattHoursPerKilometre => format!("{value:.1} Wh/km"),
            Unit::Kilograms => format!("{value:.1} kg"),
            Unit::Degrees => format!("{value:.1}°"),
            Unit::Kelvins => format!("{value:.1} K"),
            Unit::Seconds => format_duration(value),
            Unit::Unknown => format!("{value:.6}"),
        }
    }

    /// The value and its unit for a headline, where large energies are in kWh.
    pub fn short_figure(&self) -> String {
        match self.unit {
            Unit::WattHours if self.value >= 1000.0 => format!("{:.1} kWh", self.value / 1e3),
            _ => self.figure(),
        }
    }

    /// The figure in its words: `lowest 20.0%`.
    pub fn phrase(&self) -> String {
        self.phrase_with(&self.figure())
    }

    /// The quantity's words around a figure that the caller has written in a style of its own.
    pub fn phrase_with(&self, figure: &str) -> String {
        match self.unit {
            Unit::Flag => self.figure(),
            _ => format!("{}{figure}{}", self.words.0, self.words.1),
        }
    }
}

/// A number of any size to six significant figures, with no trailing zeros.
pub fn significant(value: f64) -> String {
    // Adding zero turns -0 into 0.
    let rounded = format!("{value:.5e}").parse().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}
