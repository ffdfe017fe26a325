//! The promises of release 0.1, which docs/compatibility.md states.

mod api;
