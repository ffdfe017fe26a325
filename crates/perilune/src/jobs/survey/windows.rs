//! A site's windows of light, darkness, Earth view and eclipse, as a table.

use perilune_frames::Diagnostic;
use perilune_survey::{EventKind, Window, WindowKind, WindowTotals};
use serde::Serialize;

use super::ground::csv_rows;
use crate::jobs::context::as_text;

/// The windows that a [`SkyJob`](super::SkyJob) found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SkyWindows {
    /// Every window.
    pub windows: Vec<SkyWindow>,
    /// The totals of each kind that has any.
    pub shares: Vec<WindowShare>,
    /// What the windows should be weighed by.
    pub warnings: Vec<Diagnostic>,
}

/// An unbroken span of light, darkness, Earth view or eclipse.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct SkyWindow {
    /// What holds during it.
    #[serde(serialize_with = "as_text")]
    pub window: WindowKind,
    /// When it begins, or the search did.
    pub start_utc: String,
    /// When it ends, or the search did.
    pub end_utc: String,
    /// Its start in TDB seconds past J2000.
    pub start_et_s: f64,
    /// Its end in TDB seconds past J2000.
    pub end_et_s: f64,
    /// Its length, to the millisecond.
    pub duration_s: f64,
    /// The event that began it, unless it was open when the search began.
    pub opened_by: Option<String>,
    /// The event that ended it, unless it was open when the search ended.
    pub closed_by: Option<String>,
}

/// The windows of one kind, summed up.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct WindowShare {
    /// The kind.
    #[serde(serialize_with = "as_text")]
    pub window: WindowKind,
    /// How many there are.
    pub count: usize,
    /// The share of the time that they cover, from 0 to 1.
    pub share: f64,
    /// The length of the longest.
    pub longest_s: f64,
}

impl SkyWindows {
    pub(super) fn new(windows: &[Window], duration_s: f64, warnings: Vec<Diagnostic>) -> Self {
        let cause = |event: Option<EventKind>| event.map(|kind| kind.to_string());
        let row = |window: &Window| SkyWindow {
            window: window.kind,
            start_utc: window.start.to_string(),
            end_utc: window.end.to_string(),
            start_et_s: window.start.et_s(),
            end_et_s: window.end.et_s(),
            duration_s: (window.duration_s() * 1e3).round() / 1e3,
            opened_by: cause(window.opened_by),
            closed_by: cause(window.closed_by),
        };
        let share = |window| {
            let WindowTotals { count, total_s, longest_s } = WindowTotals::of(window, windows);
            (total_s > 0.0).then_some(WindowShare { window, count, share: total_s / duration_s, longest_s })
        };
        let shares = WindowKind::ALL.into_iter().filter_map(share).collect();
        Self { windows: windows.iter().map(row).collect(), shares, warnings }
    }

    /// The windows as CSV, with a column for each field of [`SkyWindow`].
    pub fn csv(&self) -> String {
        let header = "window,start_utc,end_utc,start_et_s,end_et_s,duration_s,opened_by,closed_by\n";
        header.to_owned() + csv_rows(&self.windows).as_str()
    }
}
