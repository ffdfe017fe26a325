//! Spans of a run, as figures and as a timeline drawn in characters.

use std::ops::Range;

use perilune_sky::format_duration;

const TIMELINE_CELLS: usize = 60;

/// What a timeline's characters mean.
pub fn legend(run_s: f64) -> String {
    format!(
        "{} a character: █ throughout, ▓▒░ in part, · never",
        format_duration(run_s / TIMELINE_CELLS as f64)
    )
}

/// When something was to be had, in celestial seconds run: in order, and not overlapping.
pub struct Availability {
    pub spans_s: Vec<Range<f64>>,
    pub run_s: f64,
}

impl Availability {
    fn covered_s(&self, within_s: Range<f64>) -> f64 {
        let overlap_s =
            |span: &Range<f64>| (span.end.min(within_s.end) - span.start.max(within_s.start)).max(0.0);
        self.spans_s.iter().map(overlap_s).fold(0.0, |sum_s, part_s| sum_s + part_s)
    }

    pub fn share(&self) -> f64 {
        self.covered_s(0.0..self.run_s) / self.run_s
    }

    pub fn longest_gap_s(&self) -> f64 {
        let starts_s = [0.0].into_iter().chain(self.spans_s.iter().map(|span| span.end));
        let ends_s = self.spans_s.iter().map(|span| span.start).chain([self.run_s]);
        // Shorter than this is the rounding of an epoch.
        starts_s
            .zip(ends_s)
            .map(|(start_s, end_s)| end_s - start_s)
            .filter(|gap_s| *gap_s > 1e-3)
            .fold(0.0, f64::max)
    }

    /// One character for each equal part of the run. A gap or a glimpse shows, however short.
    fn timeline(&self) -> String {
        let cell_s = self.run_s / TIMELINE_CELLS as f64;
        let character =
            |cell: usize| match self.covered_s(cell as f64 * cell_s..(cell + 1) as f64 * cell_s) / cell_s {
                ..1e-5 => '·',
                ..0.33 => '░',
                ..0.67 => '▒',
                ..0.999_99 => '▓',
                _ => '█',
            };
        (0..TIMELINE_CELLS).map(character).collect()
    }

    /// The timeline, and its figures beneath.
    pub fn lines(&self, name: &str, state: &str, gap: &str) -> String {
        let longest = match self.longest_gap_s() {
            0.0 => format!("no {gap}"),
            gap_s => format!("longest {gap} {}", format_duration(gap_s)),
        };
        format!(
            "  {name:<6}{}\n        {state} {:.1}% of the time, {longest}\n",
            self.timeline(),
            100.0 * self.share()
        )
    }
}
