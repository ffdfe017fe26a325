//! Routes over the ground: their waypoints, the files that hold them, and their timetables.

mod areas;
mod file;
mod geojson;
mod table;
mod timetable;
mod waypoint;

#[doc(hidden)]
pub use areas::{Area, read_areas};
pub use file::{MAX_WAYPOINTS, Route};
pub use timetable::{Passage, Timetable};
pub use waypoint::Waypoint;
