//! What a place sees, held to CSPICE and to slow, plain counts.

mod events;
mod lookout;
mod raster;
mod report;
mod route;
mod sites;
