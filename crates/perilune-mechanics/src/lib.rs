//! The machinery beneath `perilune-physics`, which alone uses it. It knows bodies, and nothing of USD or the Moon.
//!
//! | module | is |
//! | --- | --- |
//! | `parts` | bodies, colliders and joints as plain data |
//! | `engine` | Avian, in a world of its own |
//! | `joint` | the solver that takes the place of Avian's joints |
//! | `footing` | the forces of the soil on a wheel or a pad, which that solver applies |

#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod footing;
#[doc(hidden)]
pub mod joint;
#[doc(hidden)]
pub mod parts;
mod screw;
#[doc(hidden)]
pub mod substeps;
