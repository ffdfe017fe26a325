//! Sky and terrain together: what a place sees, and when.
