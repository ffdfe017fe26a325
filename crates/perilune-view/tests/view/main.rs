//! Pictures of simulations, and the window. They need a Vulkan driver; Mesa's software one will do.

mod window;
