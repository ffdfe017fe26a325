//! A Rhai engine that is shut in: limited, and with no way to the files or the wall clock.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::{Arc, LazyLock, Mutex},
};

use bevy::prelude::World;
use perilune_scene::Asset;
use rhai::{
    AST, Engine, Module, OptimizationLevel, Scope,
    packages::{Package, StandardPackage},
};
use serde_json::Value;

use crate::{
    ScriptError, api,
    explain::Explainer,
    limits,
    lockstep::{Answer, Session, lock},
    modules::Sources,
    sizes::SizeLimits,
    standard,
    values::{from_json, to_json},
};

/// Building it takes longer than a small test does.
static STANDARD_LIBRARY: LazyLock<Arc<Module>> = LazyLock::new(|| StandardPackage::new().as_shared_module());

/// A compiled script, ready for a thread.
pub(crate) struct Program {
    engine: Engine,
    ast: Arc<AST>,
    session: Arc<Session>,
    explainer: Explainer,
}

/// What a script's variable `arguments` holds, and then the value of its last expression.
pub(crate) type Exchange = Arc<Mutex<Value>>;

impl Program {
    /// Compiles `source`, or else `text` under its name.
    pub fn compile(
        world: &World,
        (source, text): (&Asset, Option<String>),
        session: &Arc<Session>,
        print: impl FnMut(&str) + Send + 'static,
    ) -> Result<Self, ScriptError> {
        let (mut engine, sources) = (Engine::new_raw(), Sources::default());
        engine.register_global_module(STANDARD_LIBRARY.clone()).set_module_resolver(sources.clone());
        restrict(&mut engine, session);
        SizeLimits::of(world).enforce(&mut engine);
        standard::register(&mut engine, &sources);
        route_printing(&mut engine, session, print);
        api::register(&mut engine, world, session, &sources);

        let functions = api::function_names(world);
        let explainer = Explainer { main: source.to_string(), sources, functions, session: session.clone() };
        let ast = match text {
            Some(text) => explainer.sources.compile_text(&engine, source, (text, None)),
            None => explainer.sources.compile(&engine, source),
        };
        let ast = ast.map_err(|error| explainer.explain(&error))?;
        Ok(Self { engine, ast, session: session.clone(), explainer })
    }

    /// The files that it has read, and those that it will go on to import.
    pub fn sources(&self) -> Sources {
        self.explainer.sources.clone()
    }

    /// Runs the script, from its first turn to its end.
    pub fn run(self, exchange: Option<Exchange>) {
        let run = || {
            self.session.await_turn()?;
            let Some(exchange) = &exchange else { return self.engine.run_ast(&self.ast) };
            let mut scope = Scope::new();
            scope.push_dynamic("arguments", from_json(lock(exchange).take(), &mut Default::default()));
            let last = self.engine.eval_ast_with_scope(&mut scope, &self.ast)?;
            // A script may well end in something that has no JSON, such as a closure.
            *lock(exchange) = to_json("its value", &last).unwrap_or_default();
            Ok(())
        };
        // The simulation is blocked until it hears back, so it must hear even of a panic.
        self.session.finish(match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(())) => self.session.halt_reason(),
            Ok(Err(error)) => Some(self.explainer.explain(&error)),
            Err(_) => {
                Some(ScriptError::new(format!("{}: the script crashed the Rhai engine", self.explainer.main)))
            }
        });
    }
}

fn restrict(engine: &mut Engine, session: &Arc<Session>) {
    let session = session.clone();
    engine
        .set_max_call_levels(limits::CALL_DEPTH)
        .set_max_expr_depths(limits::EXPRESSION_DEPTH, limits::EXPRESSION_DEPTH)
        // A misspelt field would otherwise read as `()`, and compare false with everything.
        .set_fail_on_invalid_map_property(true)
        // The optimiser drops a statement such as `camera().mdoe;` with its error, and moves positions.
        .set_optimization_level(OptimizationLevel::None)
        .disable_symbol("eval")
        .on_progress(move |operations| session.is_spent(operations).then(Default::default));

    // Rhai's own `sleep` blocks the thread, where no limit can reach it.
    let refuse =
        || -> Answer<()> { Err("there is no sleep(); let simulated time pass with wait(seconds)".into()) };
    engine.register_fn("sleep", move |_: i64| refuse()).register_fn("sleep", move |_: f64| refuse());
}

fn route_printing(engine: &mut Engine, session: &Arc<Session>, sink: impl FnMut(&str) + Send + 'static) {
    let (sink, session) = (Mutex::new(sink), session.clone());
    let print = Arc::new(move |line: &str| session.outside_turn(|| lock(&sink)(line)));
    let debug = print.clone();
    engine.on_print(move |line| print(line)).on_debug(move |text, file, position| {
        debug(&format!("{}:{}: {text}", file.unwrap_or_default(), position.line().unwrap_or_default()));
    });
}
