//! Rigid f64 poses, reference frames and geodesy.
