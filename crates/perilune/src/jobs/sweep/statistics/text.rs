//! A sweep's statistics in words and columns.

use std::fmt;

use perilune_core::significant;
use perilune_frames::Setting;

use super::{CaseStatistics, SweepStatistics};

const MOST_LISTED_GROUPS: usize = 12;
const MOST_LISTED_FIGURES: usize = 40;

impl CaseStatistics {
    /// What its cases share, as in `site Ridge, utc 2028-06-10T00:00:00.000Z`.
    pub(in crate::jobs::sweep) fn title(&self) -> String {
        self.varied.iter().map(|(heading, cell)| format!("{heading} {cell}")).collect::<Vec<_>>().join(", ")
    }

    /// What a case had to do in order to count as kept.
    pub(in crate::jobs::sweep) fn aim(&self) -> &'static str {
        if self.broken.is_empty() { "finished" } else { "kept every flight rule" }
    }

    /// A share as a percentage, which is 100% only of all and 0% only of none.
    pub(in crate::jobs::sweep) fn percent(share: f64) -> String {
        let is_end = !(1e-9..=1.0 - 1e-9).contains(&share);
        format!("{:.1}%", if is_end { 100.0 * share } else { (100.0 * share).clamp(0.1, 99.9) })
    }

    fn write_odds(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} of {} cases {}: {}",
            self.kept,
            self.cases,
            self.aim(),
            Self::percent(self.kept_share)
        )?;
        if let Some([least, most]) =
            self.kept_interval.filter(|_| !self.broken.is_empty() || self.unfinished > 0)
        {
            write!(f, ", or {} to {} with 95% confidence", Self::percent(least), Self::percent(most))?;
        }
        writeln!(f)?;
        for (rule, count) in self.broken.iter().filter(|(_, count)| **count > 0) {
            writeln!(f, "  {count} broke {rule}")?;
        }
        match self.unfinished {
            0 => Ok(()),
            count => writeln!(f, "  {count} did not finish"),
        }
    }

    fn write_figures(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |spread: &super::Spread| match spread.cases == self.cases {
            true => spread.figure.clone(),
            false => format!("{}, in {}", spread.figure, spread.cases),
        };
        let rows: Vec<_> = self
            .telling()
            .into_iter()
            .take(MOST_LISTED_FIGURES)
            .map(|it| (name(it), it.five().map(significant)))
            .collect();
        let Some(longest) = rows.iter().map(|(name, _)| name.chars().count()).max() else {
            return writeln!(f, "No figure differs between the cases");
        };
        let header = (
            "Figures that differ".to_owned(),
            ["least", "5%", "median", "95%", "greatest"].map(String::from),
        );
        for (name, cells) in [&header].into_iter().chain(&rows) {
            write!(f, "{name:<0$}", longest.max(header.0.len()))?;
            cells.iter().try_for_each(|cell| write!(f, " {cell:>12}"))?;
            writeln!(f)?;
        }
        match self.telling().len() - rows.len() {
            0 => Ok(()),
            count => writeln!(f, "and {count} more, which {} lists", Setting::Percentiles),
        }
    }
}

impl fmt::Display for SweepStatistics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.sampling.is_empty() {
            writeln!(f, "Sampled: {}\n", self.sampling.join("; "))?;
        }
        if self.groups.is_empty() {
            self.all.write_figures(f)?;
            writeln!(f)?;
        }
        for group in self.groups.iter().take(MOST_LISTED_GROUPS) {
            writeln!(f, "{}", group.title())?;
            group.write_figures(f)?;
            group.write_odds(f)?;
            writeln!(f)?;
        }
        if let Some(count @ 1..) = self.groups.len().checked_sub(MOST_LISTED_GROUPS) {
            writeln!(f, "and {count} more groups of samples, which {} lists\n", Setting::Percentiles)?;
        }
        write!(f, "{}", if self.groups.is_empty() { "" } else { "In all, " })?;
        self.all.write_odds(f)
    }
}
