//! The functions of arrays and maps that take a test. Rhai's own read any answer but `true` as
//! false, and its `dedup` does the same with an error.

use rhai::{Array, Dynamic, Engine, EvalAltResult, FnPtr, FuncRegistration, Map, NativeCallContext};

use crate::lockstep::Answer;

type Context<'a> = NativeCallContext<'a>;

/// Names the standard function in the trace of an error that its callback gave.
pub(super) fn within_call(context: &Context, error: Box<EvalAltResult>) -> Box<EvalAltResult> {
    let (name, source) = (context.fn_name().to_owned(), context.call_source().unwrap_or_default().to_owned());
    EvalAltResult::ErrorInFunctionCall(name, source, error, context.call_position()).into()
}

/// A script's test of one element at a time.
struct Predicate<'a> {
    context: &'a Context<'a>,
    function: FnPtr,
    /// Which of the ways to pass an element it takes, as far as is known.
    form: usize,
}

impl<'a> Predicate<'a> {
    fn new(context: &'a Context<'a>, function: FnPtr) -> Self {
        Self { context, function, form: 0 }
    }

    /// Passes the element as Rhai does: as `this`, else as a parameter, else with its index too, else as
    /// `this` with its index. A map's key comes first.
    fn holds(&mut self, key: Option<&str>, element: &mut Dynamic, index: usize) -> Answer<bool> {
        const FORMS: [(bool, bool); 4] = [(true, false), (false, false), (false, true), (true, true)];
        let mut refusal = Ok(Dynamic::UNIT);
        for form in (0..FORMS.len()).map(|step| (self.form + step) % FORMS.len()) {
            let (as_this, with_index) = FORMS[form];
            let arguments = [
                key.map(Into::into),
                (!as_this).then(|| element.clone()),
                with_index.then(|| Dynamic::from_int(index as i64)),
            ];
            let arguments: Vec<_> = arguments.into_iter().flatten().collect();
            match self.function.call_raw(self.context, as_this.then_some(&mut *element), arguments) {
                Err(error) if self.is_refused_call(&error) => refusal = Err(error),
                answer => {
                    self.form = form;
                    return verdict(self.context, answer);
                }
            }
        }
        verdict(self.context, refusal)
    }

    fn is_refused_call(&self, error: &EvalAltResult) -> bool {
        matches!(error, EvalAltResult::ErrorFunctionNotFound(call, _) if call.starts_with(self.function.fn_name()))
    }
}

/// `()` counts as false, since it is what an `if` with no `else` gives.
fn verdict(context: &Context, answer: Answer<Dynamic>) -> Answer<bool> {
    match answer.map_err(|error| within_call(context, error))? {
        answer if answer.is_unit() => Ok(false),
        answer => answer.as_bool().map_err(|_| {
            format!("the test given to {}() must give true or false, not {answer:?}", context.fn_name())
                .into()
        }),
    }
}

/// The first index from `start` at which the test gives `wanted`. A negative start counts from the end.
fn position(
    context: &Context,
    array: &mut Array,
    test: FnPtr,
    start: i64,
    wanted: bool,
) -> Answer<Option<usize>> {
    let start =
        if start < 0 { array.len().saturating_sub(start.unsigned_abs() as usize) } else { start as usize };
    let mut test = Predicate::new(context, test);
    for (index, element) in array.iter_mut().enumerate().skip(start) {
        if test.holds(None, element, index)? == wanted {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn index_of(context: Context, array: &mut Array, test: FnPtr, start: i64) -> Answer<i64> {
    Ok(position(&context, array, test, start, true)?.map_or(-1, |index| index as i64))
}

fn find(context: Context, array: &mut Array, test: FnPtr, start: i64) -> Answer<Dynamic> {
    Ok(position(&context, array, test, start, true)?.map_or(Dynamic::UNIT, |index| array[index].clone()))
}

/// The test's answer for every element. All are asked before any is moved, so an error loses nothing.
fn answers<'a>(
    context: &Context,
    elements: impl Iterator<Item = (Option<&'a str>, &'a mut Dynamic)>,
    test: FnPtr,
) -> Answer<std::vec::IntoIter<bool>> {
    let mut test = Predicate::new(context, test);
    let answers = elements.enumerate().map(|(index, (key, element))| test.holds(key, element, index));
    Ok(answers.collect::<Answer<Vec<_>>>()?.into_iter())
}

fn array_answers(context: &Context, array: &mut Array, test: FnPtr) -> Answer<std::vec::IntoIter<bool>> {
    answers(context, array.iter_mut().map(|element| (None, element)), test)
}

fn map_answers(context: &Context, map: &mut Map, test: FnPtr) -> Answer<std::vec::IntoIter<bool>> {
    answers(context, map.iter_mut().map(|(key, element)| (Some(key.as_str()), element)), test)
}

/// Keeps the first of each run of elements that the test calls equal to it.
fn dedup(context: Context, array: &mut Array, test: FnPtr) -> Answer<()> {
    let mut kept = Array::new();
    for element in array.iter() {
        let are_equal = |last: &Dynamic| {
            verdict(&context, test.call_raw(&context, None, [last.clone(), element.clone()]))
        };
        if !kept.last().map_or(Ok(false), are_equal)? {
            kept.push(element.clone());
        }
    }
    *array = kept;
    Ok(())
}

pub(super) fn register(engine: &mut Engine) {
    engine
        .register_fn("index_of", index_of)
        .register_fn("index_of", |context: Context, array: &mut Array, test: FnPtr| {
            index_of(context, array, test, 0)
        })
        .register_fn("find", find)
        .register_fn("find", |context: Context, array: &mut Array, test: FnPtr| find(context, array, test, 0))
        .register_fn("some", |context: Context, array: &mut Array, test: FnPtr| {
            position(&context, array, test, 0, true).map(|found| found.is_some())
        })
        .register_fn("all", |context: Context, array: &mut Array, test: FnPtr| {
            position(&context, array, test, 0, false).map(|found| found.is_none())
        })
        .register_fn("filter", |context: Context, array: &mut Array, test: FnPtr| -> Answer<Array> {
            let mut answers = array_answers(&context, array, test)?;
            Ok(array.iter().filter(|_| answers.next() == Some(true)).cloned().collect())
        })
        .register_fn("filter", |context: Context, map: &mut Map, test: FnPtr| -> Answer<Map> {
            let mut answers = map_answers(&context, map, test)?;
            let kept = map.iter().filter(|_| answers.next() == Some(true));
            Ok(kept.map(|(key, element)| (key.clone(), element.clone())).collect())
        });

    // An impure function is refused for a constant. These two give what they take out.
    let changing = |name| FuncRegistration::new(name).with_purity(false);
    for (name, is_taken) in [("drain", true), ("retain", false)] {
        changing(name).register_into_engine(
            engine,
            move |context: Context, array: &mut Array, test: FnPtr| -> Answer<Array> {
                let mut answers = array_answers(&context, array, test)?;
                Ok(array.extract_if(.., |_| answers.next() == Some(is_taken)).collect())
            },
        );
        changing(name).register_into_engine(
            engine,
            move |context: Context, map: &mut Map, test: FnPtr| -> Answer<Map> {
                let mut answers = map_answers(&context, map, test)?;
                Ok(map.extract_if(.., |_, _| answers.next() == Some(is_taken)).collect())
            },
        );
    }
    changing("dedup").register_into_engine(engine, dedup);
}
