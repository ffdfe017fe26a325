//! Elevation models, ground height and skylines.
