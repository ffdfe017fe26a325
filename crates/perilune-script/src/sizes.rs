//! Holds a script's values to their size limits, where Rhai does not.
//!
//! Rhai measures a value when one of its functions returns or changes it. It misses a map that grows by
//! `map[key] = value`, and everything that a closure has captured. So the variables in scope are
//! measured every so often as well.

use std::{
    collections::HashSet,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use bevy::prelude::World;
use perilune_sim::{Mission, QueryRegistry, Signals};
use rhai::{Dynamic, Engine, EvalAltResult, FnPtr, Position};

use crate::{limits, lockstep::Answer};

/// Variable reads between two measurements. A prime does not keep falling on one read of a loop.
const READS_BETWEEN: usize = 251;

/// How many full values the closures that one variable holds may have captured between them.
const CAPTURED_VALUES: usize = 20;

/// The most that one value may hold, nested values included.
#[derive(Clone, Copy)]
pub(crate) struct SizeLimits {
    pub elements: usize,
    pub text_bytes: usize,
}

impl SizeLimits {
    /// The usual limits, or those that hold `telemetry()` in a test that takes rows.
    pub fn of(world: &World) -> Self {
        /// `utc`, `et_s` and `world_s`.
        const TIME_COLUMNS: usize = 3;
        let has_telemetry = world.resource::<QueryRegistry>().names().any(|name| name == "telemetry")
            && world.get_resource::<Mission>().is_some_and(|mission| mission.every_s.is_some());
        if !has_telemetry {
            return Self { elements: limits::ELEMENTS, text_bytes: limits::STRING_BYTES };
        }
        let columns = world.resource::<Signals>().names().len() + TIME_COLUMNS;
        // A full column of UTC is a little over one value's text.
        Self { elements: columns * limits::ELEMENTS, text_bytes: 2 * limits::STRING_BYTES }
    }

    pub fn enforce(self, engine: &mut Engine) {
        engine
            .set_max_string_size(self.text_bytes)
            .set_max_array_size(self.elements)
            .set_max_map_size(limits::ELEMENTS);
        let (reads_left, last_pause) = (AtomicUsize::new(READS_BETWEEN), AtomicUsize::new(READS_BETWEEN));
        #[expect(deprecated, reason = "Rhai marks `on_var` so to say that it may change")]
        engine.on_var(move |_, _, context| {
            if reads_left.fetch_sub(1, Relaxed) > 1 {
                return Ok(None);
            }
            reads_left.store(READS_BETWEEN, Relaxed);
            let mut pause = READS_BETWEEN;
            for value in context.scope().iter_raw().map(|(_, _, value)| value).chain(context.this_ptr()) {
                let mut gauge =
                    Gauge { limits: self, seen: HashSet::new(), total: Size::default(), met_lock: false };
                // The time spent on a table of telemetry stays in proportion to the script's own.
                pause += gauge.measure(value)?.elements.saturating_sub(limits::ELEMENTS) / 4;
                // Rhai waits 50 ms for a locked value before it gives up.
                if gauge.met_lock {
                    pause = pause.max(last_pause.load(Relaxed).saturating_mul(2));
                }
            }
            last_pause.store(pause, Relaxed);
            reads_left.store(pause, Relaxed);
            Ok(None)
        });
    }
}

/// What a value holds, counted as Rhai counts it.
#[derive(Default)]
struct Size {
    elements: usize,
    entries: usize,
    text_bytes: usize,
}

impl Size {
    fn exceeds(&self, limits: SizeLimits, times: usize) -> bool {
        self.elements > times * limits.elements
            || self.entries > times * limits::ELEMENTS
            || self.text_bytes > times * limits.text_bytes
    }
}

/// Measures one variable, and each value that its closures have captured.
struct Gauge {
    limits: SizeLimits,
    /// The captured values met so far, by address: closures can share one, or capture themselves.
    seen: HashSet<*const Dynamic>,
    total: Size,
    /// Whether a value was out of reach, since a call under way is changing it.
    met_lock: bool,
}

impl Gauge {
    /// The size of a value, without what its closures have captured.
    fn measure(&mut self, value: &Dynamic) -> Answer<Size> {
        let mut size = Size::default();
        if !value.is_shared() {
            self.add(value, &mut size)?;
        } else if let Some(inner) = value.read_lock::<Dynamic>() {
            if self.seen.insert(&raw const *inner) {
                check(self.seen.len() <= limits::ELEMENTS)?;
                self.add(&inner, &mut size)?;
            }
        } else {
            self.met_lock = true;
        }
        self.total.elements += size.elements;
        self.total.entries += size.entries;
        self.total.text_bytes += size.text_bytes;
        check(!size.exceeds(self.limits, 1) && !self.total.exceeds(self.limits, CAPTURED_VALUES))?;
        Ok(size)
    }

    fn add(&mut self, value: &Dynamic, size: &mut Size) -> Answer<()> {
        if value.is_shared() {
            self.measure(value)?;
        } else if let Ok(array) = value.as_array_ref() {
            check(array.len() <= limits::ELEMENTS)?;
            size.elements += array.len();
            array
                .iter()
                .filter(|element| !element.is_float())
                .try_for_each(|element| self.add(element, size))?;
        } else if let Ok(map) = value.as_map_ref() {
            size.entries += map.len();
            map.values().try_for_each(|element| self.add(element, size))?;
        } else if let Ok(text) = value.as_immutable_string_ref() {
            size.text_bytes += text.len();
        } else if let Ok(blob) = value.as_blob_ref() {
            size.elements += blob.len();
        } else if let Some(closure) = value.read_lock::<FnPtr>() {
            self.total.elements += closure.curry().len();
            closure.iter_curry().try_for_each(|captured| self.measure(captured).map(drop))?;
        }
        Ok(())
    }
}

fn check(is_within_limits: bool) -> Answer<()> {
    match is_within_limits {
        true => Ok(()),
        false => {
            Err(EvalAltResult::ErrorDataTooLarge("Size of a variable".to_owned(), Position::NONE).into())
        }
    }
}
