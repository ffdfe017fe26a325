//! A run as one HTML file that needs no network and runs no script.
//!
//! Fill a [`Report`] with plain data and call [`Report::html`]. Each chart's module turns data into
//! coordinates; all markup is in the template, which escapes every text.

mod axis;
mod page;
mod panorama;
mod plot;
mod relief;
mod timeline;

use std::ops::Range;

use glam::DVec3;
use perilune_frames::{Code, Diagnostic};
use perilune_sky::Epoch;

pub use self::{panorama::Panorama, relief::Relief};
use crate::{SkyReading, Window};

/// What another page needs in order to look like this one.
#[doc(hidden)]
pub mod drawing {
    pub use super::{
        axis::{Scale, Tick, extent, figure, length, path, round_step, tenths},
        page::{fill, to_the_second},
        plot::charts,
        relief::chart as relief_chart,
    };
}

/// All that a run's HTML report shows. What is empty is left out.
#[derive(Clone, Debug, Default)]
pub struct Report {
    /// The scene's name.
    pub title: String,
    /// Where the scene stands, in words.
    pub place: String,
    /// The epoch at the start.
    pub start: Epoch,
    /// The epoch at the end.
    pub end: Epoch,
    /// Celestial seconds run. Every `elapsed_s` counts within it.
    pub duration_s: f64,
    /// Whether the epoch jumped, so that time axes must show elapsed time and not dates.
    pub epoch_jumped: bool,
    /// Whether the ground holds invented detail.
    pub synthetic_terrain: bool,
    /// The fault or the error of a script that ended the run.
    pub failure: Option<String>,
    /// What the reader should weigh the results by.
    pub warnings: Vec<String>,
    /// Headline figures, besides those of the probes.
    pub figures: Vec<Figure>,
    /// The prims that watched the sky.
    pub probes: Vec<Probe>,
    /// Rows of the timeline: the probes' light and Earth view, radio contact and so on.
    pub lanes: Vec<Lane>,
    /// Lists of events and windows, besides those of the probes.
    pub listings: Vec<Listing>,
    /// The ground around the site.
    pub relief: Option<Relief>,
    /// The paths of the prims that moved.
    pub trails: Vec<Trail>,
    /// The time of each telemetry row.
    pub rows_elapsed_s: Vec<f64>,
    /// The telemetry.
    pub columns: Vec<Column>,
    /// What the run was made from: a heading and its lines.
    pub inputs: Vec<(String, Vec<String>)>,
}

/// What a lane, a figure or a plot is about, which gives it its colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    /// Sunlight.
    Sun,
    /// The Earth in view.
    Earth,
    /// Power and charge.
    Power,
    /// A radio link.
    Link,
    /// Something amiss, such as an empty battery or an eclipse.
    Alert,
    /// Anything else.
    Other,
}

/// One headline number.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Figure {
    /// What the figure is about, which gives it its colour.
    pub topic: Topic,
    /// What was measured.
    pub label: String,
    /// The prim at which the figure was measured.
    pub prim: String,
    /// The number and its unit.
    pub value: String,
    /// A second, smaller fact.
    pub note: String,
}

/// A prim that watched the sky.
#[derive(Clone, Debug, Default)]
pub struct Probe {
    /// The path of the probe's prim.
    pub prim: String,
    /// Where the probe ended the run, in words.
    pub place: String,
    /// The probe's position in the site frame at the end.
    pub position_m: DVec3,
    /// The ground as seen from the probe's last position.
    pub panorama: Option<Panorama>,
    /// The sky from the probe's last position, at even steps through the run.
    pub track: Vec<SkyReading>,
    /// The probe's windows, in order.
    pub windows: Vec<Window>,
}

/// One row of the timeline.
#[derive(Clone, Debug)]
pub struct Lane {
    /// The prim that the lane is about.
    pub prim: String,
    /// What holds while the lane is filled.
    pub label: String,
    /// What the lane is about, which gives it its colour.
    pub topic: Topic,
    /// When the lane's state holds at least in part, in elapsed seconds.
    pub partly_s: Vec<Range<f64>>,
    /// When the lane's state holds wholly, in elapsed seconds.
    pub wholly_s: Vec<Range<f64>>,
}

/// What happened to one prim, in order.
#[derive(Clone, Debug, Default)]
pub struct Listing {
    /// The path of the prim that the list is about.
    pub prim: String,
    /// The list's rows, in order.
    pub entries: Vec<Entry>,
}

/// A moment or a span in a [`Listing`].
#[derive(Clone, Debug)]
pub struct Entry {
    /// What happened.
    pub name: String,
    /// What the entry is about, which gives it its colour.
    pub topic: Topic,
    /// When the entry happened, or began.
    pub start: Epoch,
    /// When the entry ended, if it lasted.
    pub end: Option<Epoch>,
}

/// Where a prim went.
#[derive(Clone, Debug, Default)]
pub struct Trail {
    /// The path of the prim that moved.
    pub prim: String,
    /// Positions in the site frame, in order.
    pub points_m: Vec<DVec3>,
    /// The distance travelled, measured before the points were thinned.
    pub length_m: f64,
}

/// One telemetry column.
#[derive(Clone, Debug, Default)]
pub struct Column {
    /// The prim that records the column.
    pub prim: String,
    /// The column's name, which ends in its unit.
    pub quantity: String,
    /// A value for each of [`Report::rows_elapsed_s`].
    pub values: Vec<f64>,
}

/// The page could not be drawn.
#[derive(Debug, thiserror::Error)]
#[error("cannot draw the report: {0}")]
pub struct ReportError(#[doc(hidden)] pub String);

impl From<ReportError> for Diagnostic {
    fn from(error: ReportError) -> Self {
        Self::new(Code::Fault, &error).with_origin(error)
    }
}

impl Report {
    /// Draws the report as one HTML page.
    pub fn html(&self) -> Result<String, ReportError> {
        page::render(self, 0.0)
    }

    /// Draws the report with this azimuth, clockwise from north, at the top of its map. The
    /// [`relief`](Self::relief) must have been surveyed in a frame that is turned so.
    #[doc(hidden)]
    pub fn html_turned(&self, up_azimuth_rad: f64) -> Result<String, ReportError> {
        page::render(self, up_azimuth_rad)
    }
}
