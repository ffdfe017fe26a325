//! Tests of `perilune-scene`.
