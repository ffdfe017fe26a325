//! Every pixel of a DEM.
