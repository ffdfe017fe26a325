//! Rendering, the window and the HUD.
