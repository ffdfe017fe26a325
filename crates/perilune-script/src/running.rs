//! One script on its thread, as the simulation sees it.

use std::{sync::Arc, thread};

use bevy::prelude::World;
use perilune_frames::inputs::Inputs;
use perilune_scene::Asset;
use perilune_sim::{Clock, Warnings, physics};

use crate::{
    ScriptError,
    engine::{Exchange, Program},
    lockstep::{Alarm, HostEnd, Request, Session},
    modules::Sources,
};

/// Rhai walks nested values recursively. Unused stack costs nothing.
const STACK_BYTES: usize = 256 << 20;

/// Dropping it stops the script where it waits.
pub(crate) struct Running {
    pub source: Asset,
    pub session: Arc<Session>,
    line: HostEnd,
    sources: Sources,
    alarm: Option<Alarm>,
}

impl Running {
    /// Compiles `source`, or else `text` under its name, and has it wait for its first turn.
    pub fn launch(
        world: &World,
        (source, text): (&Asset, Option<String>),
        exchange: Option<Exchange>,
        print: impl FnMut(&str) + Send + 'static,
    ) -> Result<Self, ScriptError> {
        let (session, line) = Session::open();
        let program = Program::compile(world, (source, text), &session, print)?;
        let sources = program.sources();
        let thread = thread::Builder::new().name("perilune-script".into()).stack_size(STACK_BYTES);
        let inputs = Inputs::current();
        let run = move || {
            // Modules are read on this thread, when the script reaches their `import`.
            let _entered = inputs.as_ref().map(Inputs::enter);
            program.run(exchange);
        };
        thread.spawn(run).map_err(|error| ScriptError::new(format!("{source}: {error}")))?;
        Ok(Self { source: source.clone(), session, line, sources, alarm: None })
    }

    /// Serves the script until it waits, and gives the most ticks that may then pass; or until it
    /// ends, and gives its error if it has one.
    pub fn take_turn(&mut self, world: &mut World) -> Result<u64, Option<ScriptError>> {
        let mut turn = self.serve(world);
        for warning in self.sources.take_warnings() {
            world.resource_mut::<Warnings>().add(warning);
        }
        if let Err(Some(failure @ ScriptError { is_assertion: true, .. })) = &mut turn {
            failure.message += &circumstances(world);
        }
        turn
    }

    fn serve(&mut self, world: &mut World) -> Result<u64, Option<ScriptError>> {
        if let Some(ticks) = self.alarm.as_mut().and_then(|alarm| alarm(world)) {
            return Ok(ticks);
        }
        let _ = self.line.resume.send(());
        loop {
            match self.line.requests.recv() {
                Ok(Request::Call(job)) => job(world),
                Ok(Request::Wait(alarm)) => return Ok(self.alarm.insert(alarm)(world).unwrap_or(1)),
                Ok(Request::Finish(error)) => return Err(error),
                Err(closed) => return Err(Some(ScriptError::new(format!("{}: {closed}", self.source)))),
            }
        }
    }
}

/// The lines that a failed assertion ends with: the time, and how each vehicle stands.
fn circumstances(world: &World) -> String {
    let clock = world.resource::<Clock>();
    let time = format!("at {:.2} s of world time, {}", clock.world.seconds(), clock.epoch());
    [time]
        .into_iter()
        .chain(physics::vehicle_states(world))
        .flat_map(|line| ["\n  ".to_owned(), line])
        .collect()
}
