//! An array's elements by index, and its functions that take a callback by name.

use rhai::{Array, Dynamic, Engine, FnPtr, FuncRegistration, ImmutableString, NativeCallContext};

use crate::{lockstep::Answer, modules::Sources};

type Context<'a> = NativeCallContext<'a>;

/// A negative index counts from the end. Rhai's `get` and `set` take one that is too far back as 0.
fn place(array: &Array, index: i64) -> Option<usize> {
    let from_start = if index < 0 { index + array.len() as i64 } else { index };
    usize::try_from(from_start).ok().filter(|&place| place < array.len())
}

fn set(array: &mut Array, index: i64, value: Dynamic) -> Answer<()> {
    let outside =
        || format!("set() has no index {index} in an array of {}; add an element with push()", array.len());
    let place = place(array, index).ok_or_else(outside)?;
    array[place] = value;
    Ok(())
}

/// Rhai takes the text for the name of a test whenever a function has that name, so that
/// `["pose", "sky"].index_of("sky")` would call `sky`. Among texts, only a script's own function is one.
fn index_of_text(
    context: &Context,
    sources: &Sources,
    array: &Array,
    text: &ImmutableString,
    start: i64,
) -> Answer<i64> {
    let skipped = if start < 0 { place(array, start).unwrap_or(0) } else { start as usize };
    let is_it = |element: &Dynamic| element.as_immutable_string_ref().is_ok_and(|other| *other == *text);
    if array.iter().any(is_it) {
        return Ok(array.iter().skip(skipped).position(is_it).map_or(-1, |index| (skipped + index) as i64));
    }
    let is_own = || sources.functions().iter().any(|(name, _)| name == text.as_str());
    match FnPtr::new(text) {
        Ok(test) if is_own() => context.call_native_fn("index_of", (array.clone(), test, start)),
        // One of Rhai's, such as `is_odd`; or no function at all.
        Ok(test) if !array.iter().any(Dynamic::is_string) => {
            Ok(context.call_native_fn("index_of", (array.clone(), test, start)).unwrap_or(-1))
        }
        _ => Ok(-1),
    }
}

pub(super) fn register(engine: &mut Engine, sources: &Sources) {
    engine.register_fn("get", |array: &mut Array, index: i64| {
        place(array, index).map_or(Dynamic::UNIT, |place| array[place].clone())
    });
    FuncRegistration::new("set").with_purity(false).register_into_engine(engine, set);

    let [a, b] = [sources.clone(), sources.clone()];
    engine
        .register_fn("index_of", move |context: Context, array: &mut Array, text: ImmutableString| {
            index_of_text(&context, &a, array, &text, 0)
        })
        .register_fn(
            "index_of",
            move |context: Context, array: &mut Array, text: ImmutableString, start: i64| {
                index_of_text(&context, &b, array, &text, start)
            },
        );

    // Rhai's own forms of these go straight to its faulty ones.
    let by_name = [
        ("filter", true),
        ("some", true),
        ("all", true),
        ("sort", false),
        ("dedup", false),
        ("drain", false),
        ("retain", false),
    ];
    for (name, is_pure) in by_name {
        let call = move |context: Context, array: &mut Array, callback: &str| -> Answer<Dynamic> {
            let mut held = Dynamic::from_array(std::mem::take(array));
            let answer = FnPtr::new(callback).and_then(|callback| {
                context.call_native_fn_raw(name, true, &mut [&mut held, &mut callback.into()])
            });
            *array = held.into_array()?;
            answer
        };
        FuncRegistration::new(name).with_purity(is_pure).register_into_engine(engine, call);
    }
}
