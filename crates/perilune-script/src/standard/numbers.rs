//! Functions of floats, which take integers too and do not lose a NaN.

use std::any::TypeId;

use rhai::{Dynamic, Engine, NativeCallContext};

use crate::{lockstep::Answer, values::as_number};

/// The functions that Rhai has for floats alone, by their number of parameters.
#[rustfmt::skip]
const OF_FLOATS: [(usize, &[&str]); 3] = [
    (1, &[
        "sin", "cos", "tan", "sinh", "cosh", "tanh", "asin", "acos", "atan", "asinh", "acosh", "atanh", "sqrt",
        "exp", "ln", "log", "to_radians", "to_degrees",
    ]),
    (2, &["atan", "hypot", "log"]),
    (3, &["range"]),
];

/// Those that may also be read as a property, as in `x.floor`.
const PROPERTIES: [&str; 8] =
    ["floor", "ceiling", "round", "int", "fraction", "is_nan", "is_finite", "is_infinite"];

pub(super) fn register(engine: &mut Engine) {
    for (count, names) in OF_FLOATS {
        names.iter().for_each(|name| take_integers(engine, name, count));
    }
    for name in PROPERTIES {
        take_integers(engine, name, 1);
        engine.register_get(name, move |context: NativeCallContext, number: &mut i64| {
            context.call_native_fn::<Dynamic>(name, (*number as f64,))
        });
    }

    // Rhai's own give 0 for NaN, and the second of the two if either is NaN.
    engine.register_fn("to_int", |number: f64| -> Answer<i64> {
        match (i64::MIN as f64..i64::MAX as f64).contains(&number) {
            true => Ok(number as i64),
            false => Err(format!("to_int() cannot make an integer of {number:?}").into()),
        }
    });
    for (name, pick) in [("min", f64::min as fn(f64, f64) -> f64), ("max", f64::max)] {
        let pick = move |a: f64, b: f64| if a.is_nan() || b.is_nan() { f64::NAN } else { pick(a, b) };
        engine
            .register_fn(name, pick)
            .register_fn(name, move |a: i64, b: f64| pick(a as f64, b))
            .register_fn(name, move |a: f64, b: i64| pick(a, b as f64));
    }
}

/// Registers `name` for each mix of integers and floats, as the function that Rhai has for floats.
fn take_integers(engine: &mut Engine, name: &'static str, count: usize) {
    // Each bit says whether one parameter is an integer. A range of integers alone is Rhai's own.
    let mixes = 1..(1_usize << count) - usize::from(name == "range");
    for mix in mixes {
        let type_at =
            |place: usize| if mix >> place & 1 == 1 { TypeId::of::<i64>() } else { TypeId::of::<f64>() };
        engine.register_raw_fn(
            name,
            (0..count).map(type_at).collect::<Vec<_>>(),
            move |context, arguments| {
                let floats: Vec<f64> = arguments.iter().filter_map(|argument| as_number(argument)).collect();
                context.call_native_fn::<Dynamic>(name, floats)
            },
        );
    }
}
