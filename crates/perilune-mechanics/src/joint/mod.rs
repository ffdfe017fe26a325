//! The joint solver: soft velocity constraints in maximal coordinates, solved directly in each substep.
//!
//! Avian's own joints are positional, and get one Gauss-Seidel pass each, so a heavy body on light
//! links sags; and their motors take gains that can blow a rover up. `docs/physics.md` has the figures,
//! and the tests in `physics/stock_joints.rs` will fail when an Avian no longer needs this module.
//!
//! # The method
//!
//! Every body keeps its six degrees of freedom, and a joint takes some away with impulses, which are
//! its Lagrange multipliers. That is the formulation of David Baraff, *Linear-Time Dynamics using
//! Lagrange Multipliers* (SIGGRAPH 1996). Drives are the soft constraints of Erin Catto, *Soft
//! Constraints: Reinventing the Spring* (GDC 2011), and the substep with its two passes is the one in
//! his *Solver2D* (2024), which Avian's contacts follow too. A substep of length `h` goes so:
//!
//! 1. **Measure** (`geometry`). A joint is a list of coordinates: three slides and three gimbal angles
//!    between its two frames. Each has a value, and a row of the Jacobian `J`, which turns the bodies'
//!    velocities `v` into its rate `J v`.
//! 2. **Make rows** (`rows`). Whatever restrains a coordinate asks that `J v + b + γ λ = 0`, with its
//!    impulse `λ` between two bounds. A lock has a bias `b` that removes half its error in a substep
//!    (Baumgarte stabilisation), and next to no compliance `γ`. A limit is a lock that can only push. A
//!    drive with stiffness `k` and damping `c` has `γ = 1 / (h (h k + c))`, which is the implicit Euler
//!    step of that spring and damper, and so is stable at any gain. The contacts that bear the
//!    mechanism's weight are rows too (`supports`), and so are the soil's forces on its wheels and pads.
//! 3. **Warm start** (`mechanism`). Each row first applies the impulse that it ended the last substep with.
//! 4. **Solve** (`system`). Impulses change the velocities by `M⁻¹ Jᵀ λ`, where `M` holds the masses
//!    and inertias. So the rows together are `(J M⁻¹ Jᵀ + Γ) Δλ = -(J v + b + Γ λ)`. With the bounds
//!    this is a boxed linear complementarity problem, which an active set method solves: solve for the
//!    rows that are not at a bound, clamp those that overshoot, and solve the rest again.
//! 5. **Eliminate** (`tree`). That matrix is never formed. The joints of a spanning tree, with their drives
//!    and all that pushes on the ground, go through Featherstone's articulated-body algorithm in linear
//!    time. Only the few rows that close loops, and those of `gears`, are left for a dense factoring (`cholesky`).
//! 6. **Move, and relax.** The bodies move, and a second solve takes away the speed that the bias added,
//!    which would otherwise stay as energy.
//!
//! Being direct, the solve carries a load through any chain of bodies at once, whatever their masses.

mod cholesky;
mod freedom;
mod gears;
mod geometry;
mod graph;
mod kinematics;
mod link;
mod mechanism;
mod restraints;
mod rows;
mod supports;
mod system;
mod systems;
mod tree;

pub use self::{
    freedom::{Coordinate, Freedom, Joint, Motor, Transmission},
    gears::Gear,
    graph::Joints,
    kinematics::misfit,
    systems::plugin,
};
