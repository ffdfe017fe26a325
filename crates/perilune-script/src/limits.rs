//! How much a script may do. Rhai itself limits nothing.

use std::time::Duration;

/// Rhai operations between two waits.
pub const OPERATIONS_PER_TURN: u64 = 20_000_000;

/// How many operations a command, a query or a `print` counts as.
pub const OPERATIONS_PER_CALL: u64 = 50;

/// A script's own computing between two waits. Operations on large values outlast their count.
pub const TIME_PER_TURN: Duration = Duration::from_secs(10);

/// Waits that bring the end of an unattended run no nearer: it has no duration, or its clock is stopped.
pub const OPEN_ENDED_WAITS: u64 = 1_000_000;

/// World seconds of one wait: three centuries.
pub const LONGEST_WAIT_S: f64 = 1e10;

/// Elements of an array, or entries of a map, nested ones included. Rhai recounts them at each
/// `push`, so the time to reach this limit grows with its square.
///
/// In a test that takes rows of telemetry, a value may nest this many for each column.
pub const ELEMENTS: usize = 50_000;

/// Bytes of text in one value.
pub const STRING_BYTES: usize = 1 << 20;

/// Nested function calls.
pub const CALL_DEPTH: usize = 200;

/// Nested expressions and blocks.
pub const EXPRESSION_DEPTH: usize = 128;

/// Bytes of a script or module.
pub const SOURCE_BYTES: usize = 4 << 20;

/// Days ahead in which `wait_for_sunrise` and its kin look: every season, and then some.
pub const EVENT_SEARCH_DAYS: f64 = 400.0;
