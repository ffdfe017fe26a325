//! Turns the loss of the device, which wgpu reports with a panic, into an error.

use std::{
    cell::Cell,
    panic::{self, AssertUnwindSafe},
    sync::Once,
};

use crate::RenderError;

thread_local! {
    static IS_GUARDED: Cell<bool> = const { Cell::new(false) };
}

/// Does work on the device. A panic in it is not printed, and becomes the error's cause.
pub(super) fn guarded<T>(work: impl FnOnce() -> Result<T, RenderError>) -> Result<T, RenderError> {
    static HOOKED: Once = Once::new();
    HOOKED.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |report| {
            if !IS_GUARDED.get() {
                usual(report);
            }
        }));
    });
    IS_GUARDED.set(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(false);
    outcome.unwrap_or_else(|payload| {
        let cause = payload
            .downcast_ref::<String>()
            .map_or("", String::as_str)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        Err(RenderError::Driver(format!(
            "the device was lost ({cause}); run again, with a smaller picture or fewer samples if it recurs"
        )))
    })
}
