//! `assert` and its kin. A failed one ends the script, whatever `try` surrounds it.

use std::sync::{Arc, atomic::Ordering::Relaxed};

use rhai::{Dynamic, Engine, FnPtr, NativeCallContext};

use crate::{
    ScriptError,
    difference::difference,
    explain::message_of,
    lockstep::{Answer, Session},
    modules::Sources,
    values::{amount, to_json},
};

pub(super) const NAMES: &[&str] = &["assert", "assert_eq", "assert_near", "assert_throws"];

/// Counts assertions, and ends the script at the first that fails.
#[derive(Clone)]
pub(super) struct Asserter {
    pub session: Arc<Session>,
    pub sources: Sources,
}

impl Asserter {
    pub fn record(&self, context: &NativeCallContext, failure: Option<String>) -> Answer<()> {
        self.session.assertions.fetch_add(1, Relaxed);
        let Some(failure) = failure else { return Ok(()) };
        let place = self.sources.place(context.call_source().unwrap_or_default(), context.call_position());
        let message = format!("assertion failed: {failure}");
        Err(self.session.halt(ScriptError {
            is_assertion: true,
            message,
            trace: place.into_iter().collect(),
        }))
    }

    fn holds(&self, context: &NativeCallContext, condition: &Dynamic, message: String) -> Answer<()> {
        let holds =
            condition.as_bool().map_err(|_| format!("assert() needs true or false, not {condition:?}"))?;
        self.record(context, (!holds).then_some(message))
    }

    fn near(
        &self,
        context: &NativeCallContext,
        values: [Dynamic; 2],
        tolerance: &Dynamic,
        message: &str,
    ) -> Answer<()> {
        let (tolerance, [actual, expected]) = (amount("the tolerance", tolerance)?, values);
        let expected = to_json("the expected value", &expected)?;
        let failure = match to_json("the value", &actual) {
            Ok(actual) => difference(&actual, &expected, tolerance),
            // NaN is a wrong result, and not a mistake in the script.
            Err(_) => Some(format!("the values differ\n  expected: {expected}\n    actual: {actual:?}")),
        };
        let lead = if message.is_empty() { String::new() } else { format!("{message}: ") };
        self.record(context, failure.map(|failure| lead + failure.as_str()))
    }

    fn throws(&self, context: &NativeCallContext, action: &FnPtr, expected: &str) -> Answer<()> {
        let actual = match action.call_within_context::<Dynamic>(context, ()) {
            Err(error) if !error.unwrap_inner().is_catchable() => return Err(error),
            Err(error) => Some(message_of(&error)),
            Ok(_) => None,
        };
        let failed = !actual.as_ref().is_some_and(|actual| actual.contains(expected));
        let actual = actual.unwrap_or_else(|| "no error".to_owned());
        let failure =
            format!("the expected error was not thrown\n  expected: {expected}\n    actual: {actual}");
        self.record(context, failed.then_some(failure))
    }
}

pub(super) fn register(engine: &mut Engine, asserter: &Asserter) {
    type Context<'a> = NativeCallContext<'a>;
    let [a, b, c, d, e, f, g] = std::array::from_fn(|_| asserter.clone());
    engine
        .register_fn("assert", move |context: Context, condition: Dynamic| {
            a.holds(&context, &condition, "the condition is false".to_owned())
        })
        .register_fn("assert", move |context: Context, condition: Dynamic, message: Dynamic| {
            b.holds(&context, &condition, message.to_string())
        })
        .register_fn("assert_eq", move |context: Context, actual: Dynamic, expected: Dynamic| {
            c.near(&context, [actual, expected], &Dynamic::ZERO, "")
        })
        .register_fn(
            "assert_eq",
            move |context: Context, actual: Dynamic, expected: Dynamic, message: &str| {
                d.near(&context, [actual, expected], &Dynamic::ZERO, message)
            },
        )
        .register_fn(
            "assert_near",
            move |context: Context, actual: Dynamic, expected: Dynamic, tolerance: Dynamic| {
                e.near(&context, [actual, expected], &tolerance, "")
            },
        )
        .register_fn(
            "assert_near",
            move |context: Context, actual: Dynamic, expected: Dynamic, tolerance: Dynamic, message: &str| {
                f.near(&context, [actual, expected], &tolerance, message)
            },
        )
        .register_fn("assert_throws", move |context: Context, action: FnPtr, expected: &str| {
            g.throws(&context, &action, expected)
        });
}
