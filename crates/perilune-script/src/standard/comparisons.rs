//! The comparison operators. Rhai's own find `1.0 < inf` and `NaN != 1.0` false, and likewise every
//! ordering of a number against a map, an array or a text, as when a field's name is forgotten.

use std::{any::TypeId, cmp::Ordering};

use rhai::{Array, Engine, FnPtr, ImmutableString, Map};

use crate::lockstep::Answer;

/// Whether an operator holds for an order; none stands for NaN.
type Holds = fn(Option<Ordering>) -> bool;

const ORDERINGS: [(&str, Holds); 4] = [
    ("<", |order| order.is_some_and(Ordering::is_lt)),
    ("<=", |order| order.is_some_and(Ordering::is_le)),
    (">", |order| order.is_some_and(Ordering::is_gt)),
    (">=", |order| order.is_some_and(Ordering::is_ge)),
];
const EQUALITIES: [(&str, Holds); 2] =
    [("==", |order| order.is_some_and(Ordering::is_eq)), ("!=", |order| !order.is_some_and(Ordering::is_eq))];

/// As in Rhai, finite floats that differ only in their last bit are equal, so `0.1 + 0.2 == 0.3`.
fn order(a: f64, b: f64) -> Option<Ordering> {
    let scale = if a == 0.0 || b == 0.0 { 1.0 } else { a.abs().max(b.abs()) };
    if (a - b).abs() / scale <= f64::EPSILON { Some(Ordering::Equal) } else { a.partial_cmp(&b) }
}

pub(super) fn register(engine: &mut Engine) {
    // Otherwise Rhai uses its own operators without looking for others.
    engine.set_fast_operators(false);
    for (operator, holds) in ORDERINGS.into_iter().chain(EQUALITIES) {
        engine
            .register_fn(operator, move |a: f64, b: f64| holds(order(a, b)))
            .register_fn(operator, move |a: i64, b: f64| holds(order(a as f64, b)))
            .register_fn(operator, move |a: f64, b: i64| holds(order(a, b as f64)));
    }

    // `()` is not among these: it is how a query says that it has no number, and is unordered as NaN is.
    let others = [
        (TypeId::of::<Map>(), "a map; name one of its fields"),
        (TypeId::of::<Array>(), "an array; take one of its elements"),
        (TypeId::of::<ImmutableString>(), "a text; turn that into a number with parse_float()"),
        (TypeId::of::<bool>(), "true or false; join two comparisons with &&"),
        (TypeId::of::<FnPtr>(), "a function; call it"),
    ];
    for (operator, _) in ORDERINGS {
        for (other, what) in others {
            let [integer, float] = [TypeId::of::<i64>(), TypeId::of::<f64>()];
            for types in [[integer, other], [float, other], [other, integer], [other, float]] {
                engine.register_raw_fn(operator, types, move |_, _| -> Answer<bool> {
                    Err(format!("`{operator}` cannot compare a number with {what}").into())
                });
            }
        }
    }
}
