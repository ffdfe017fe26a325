//! Sorting. Rhai's own leaves an array as it was if the comparator gives a float or an error, leaves
//! it part sorted around a NaN, and refuses integers among floats.

use std::{cell::Cell, cmp::Ordering};

use rhai::{Array, Dynamic, Engine, FnPtr, FuncRegistration, NativeCallContext};

use super::predicates::within_call;
use crate::{lockstep::Answer, values::as_number};

type Context<'a> = NativeCallContext<'a>;

/// A stable merge sort. The standard library's cannot pass on an error, and may panic if the order is
/// not a total one.
fn sorted<'a>(
    elements: &'a [Dynamic],
    precedes: &impl Fn(&Dynamic, &Dynamic) -> Answer<bool>,
) -> Answer<Vec<&'a Dynamic>> {
    if elements.len() < 2 {
        return Ok(elements.iter().collect());
    }
    let (front, back) = elements.split_at(elements.len() / 2);
    let (front, back) = (sorted(front, precedes)?, sorted(back, precedes)?);
    let (mut front, mut back, mut merged) = (&front[..], &back[..], Vec::with_capacity(elements.len()));
    while let (Some(earlier), Some(later)) = (front.first(), back.first()) {
        merged.extend(if precedes(later, earlier)? { &mut back } else { &mut front }.split_off_first());
    }
    merged.extend(front.iter().chain(back));
    Ok(merged)
}

/// Sorts by a comparator that gives a number, below 0 if its first argument comes first, or else
/// whether it does.
fn by_comparator(context: &Context, array: &Array, comparator: &FnPtr) -> Answer<Array> {
    let refusal = |answer: &Dynamic| {
        let name = context.fn_name();
        format!("the comparator given to {name}() must give a number, true or false, not {answer:?}").into()
    };
    let has_answered = Cell::new(false);
    let compare = |a: &Dynamic, b: &Dynamic| -> Answer<Ordering> {
        let answer = comparator
            .call_raw(context, None, [a.clone(), b.clone()])
            .map_err(|error| within_call(context, error))?;
        has_answered.update(|before| before || !answer.is_unit());
        let order = match answer.as_bool() {
            Ok(precedes) => Some(if precedes { Ordering::Less } else { Ordering::Greater }),
            // An `if` with no `else` has found neither greater.
            Err(_) if answer.is_unit() => Some(Ordering::Equal),
            Err(_) => as_number(&answer).and_then(|number| number.partial_cmp(&0.0)),
        };
        order.ok_or_else(|| refusal(&answer))
    };
    // A comparator may tell only which is greater, as `if a > b { 1 } else { 0 }` does.
    let precedes = |a: &Dynamic, b: &Dynamic| match compare(a, b)? {
        Ordering::Equal => Ok(compare(b, a)?.is_gt()),
        order => Ok(order.is_lt()),
    };
    let sorted = sorted(array, &precedes)?;
    if !has_answered.get() && array.array_windows().any(|[a, b]| a.to_string() != b.to_string()) {
        return Err(refusal(&Dynamic::UNIT));
    }
    Ok(sorted.into_iter().cloned().collect())
}

/// The order of two numbers, texts, characters or flags.
fn natural_order(a: &Dynamic, b: &Dynamic) -> Option<Ordering> {
    fn both<'a, T: Ord, E>(
        a: &'a Dynamic,
        b: &'a Dynamic,
        read: fn(&'a Dynamic) -> Result<T, E>,
    ) -> Option<Ordering> {
        Some(read(a).ok()?.cmp(&read(b).ok()?))
    }
    both(a, b, Dynamic::as_int)
        .or_else(|| as_number(a)?.partial_cmp(&as_number(b)?))
        .or_else(|| Some(a.as_immutable_string_ref().ok()?.cmp(&*b.as_immutable_string_ref().ok()?)))
        .or_else(|| both(a, b, Dynamic::as_char))
        .or_else(|| both(a, b, Dynamic::as_bool))
        .or_else(|| both(a, b, Dynamic::as_unit))
}

fn by_nature(context: &Context, array: &Array, wanted: Ordering) -> Answer<Array> {
    let precedes = |a: &Dynamic, b: &Dynamic| match natural_order(a, b) {
        Some(order) => Ok(order == wanted),
        None => {
            let [a, b] = [a, b].map(|value| match as_number(value) {
                Some(number) => number.to_string(),
                None => format!("a value of type {}", context.engine().map_type_name(value.type_name())),
            });
            Err(format!(
                "{}() cannot order {b} and {a}; filter the array, or give a comparator",
                context.fn_name()
            )
            .into())
        }
    };
    Ok(sorted(array, &precedes)?.into_iter().cloned().collect())
}

pub(super) fn register(engine: &mut Engine) {
    // `sort` changes an array, and so is refused for a constant; `order` gives a sorted copy.
    let changing = |name| FuncRegistration::new(name).with_purity(false);
    for (sort, order) in [("sort", "order"), ("sort_by", "order_by")] {
        changing(sort).register_into_engine(
            engine,
            |context: Context, array: &mut Array, comparator: FnPtr| {
                by_comparator(&context, array, &comparator).map(|sorted| *array = sorted)
            },
        );
        engine.register_fn(order, |context: Context, array: &mut Array, comparator: FnPtr| {
            by_comparator(&context, array, &comparator)
        });
    }
    for (sort, order, wanted) in
        [("sort", "order", Ordering::Less), ("sort_desc", "order_desc", Ordering::Greater)]
    {
        changing(sort).register_into_engine(engine, move |context: Context, array: &mut Array| {
            by_nature(&context, array, wanted).map(|sorted| *array = sorted)
        });
        engine.register_fn(order, move |context: Context, array: &mut Array| {
            by_nature(&context, array, wanted)
        });
    }
}
