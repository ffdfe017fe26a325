//! Routes over the ground: their waypoints, the files that hold them, and their timetables.

mod file;
mod geojson;
mod table;
mod timetable;
mod waypoint;

pub use file::{MAX_WAYPOINTS, Route};
pub use timetable::{Passage, Timetable};
pub use waypoint::Waypoint;
