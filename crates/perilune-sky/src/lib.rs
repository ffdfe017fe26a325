//! Epochs, clocks, SPICE kernels and the Sun.
