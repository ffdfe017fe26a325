//! How a script's thread and the simulation take turns. One of the two is always blocked.

use std::{
    collections::BTreeSet,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
        mpsc::{Receiver, Sender, channel},
    },
    time::Instant,
};

use bevy::prelude::World;
use rhai::{Dynamic, EvalAltResult, Position};

use crate::{ScriptError, limits};

/// What a script function gives back to Rhai.
pub(crate) type Answer<T> = Result<T, Box<EvalAltResult>>;

/// Asked at each tick boundary: the most ticks that may pass before it is asked again, or `None`
/// once the wait is over.
pub(crate) type Alarm = Box<dyn FnMut(&World) -> Option<u64> + Send>;

/// Reading the wall clock costs as much as an operation, so only every so many do.
const OPERATIONS_PER_CLOCK_READ: u64 = 16;

/// What a script asks of the simulation.
pub(crate) enum Request {
    /// To run this now, and hand the turn straight back.
    Call(Box<dyn FnOnce(&mut World) + Send>),
    /// To be resumed when this says so.
    Wait(Alarm),
    /// Nothing more.
    Finish(Option<ScriptError>),
}

/// The simulation's end of the line. Dropping it stops the script.
pub(crate) struct HostEnd {
    pub requests: Receiver<Request>,
    pub resume: Sender<()>,
}

/// The script's end of the line, with what its functions share.
pub(crate) struct Session {
    requests: Sender<Request>,
    resumed: Mutex<Receiver<()>>,
    operations: AtomicU64,
    /// When the turn began, moved on by the time that the simulation has taken since.
    turn_began: Mutex<Instant>,
    halted: AtomicBool,
    halt_reason: Mutex<Option<ScriptError>>,
    /// How many assertions have been made.
    pub assertions: AtomicU64,
    /// How many waits have counted towards [`limits::OPEN_ENDED_WAITS`].
    pub open_ended_waits: AtomicU64,
    /// The keys of the maps that queries have answered with, to offer for a misspelt one.
    pub known_keys: Mutex<BTreeSet<String>>,
}

/// Locks data that a panic cannot leave half written.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    pub fn open() -> (Arc<Self>, HostEnd) {
        let ((request, requests), (resume, resumed)) = (channel(), channel());
        let session = Self {
            requests: request,
            resumed: Mutex::new(resumed),
            operations: AtomicU64::new(0),
            turn_began: Mutex::new(Instant::now()),
            halted: AtomicBool::new(false),
            halt_reason: Mutex::default(),
            assertions: AtomicU64::new(0),
            open_ended_waits: AtomicU64::new(0),
            known_keys: Mutex::default(),
        };
        (Arc::new(session), HostEnd { requests, resume })
    }

    /// Runs `job` on the simulation's thread, which alone touches the world.
    pub fn call<T: Send + 'static>(&self, job: impl FnOnce(&mut World) -> T + Send + 'static) -> Answer<T> {
        let (reply, replied) = channel();
        self.outside_turn(|| {
            let _ = self.requests.send(Request::Call(Box::new(move |world| _ = reply.send(job(world)))));
            replied.recv().map_err(|_| self.abandon())
        })
    }

    /// Does work that is not the script's own, at a fixed charge however long it takes.
    pub fn outside_turn<T>(&self, work: impl FnOnce() -> T) -> T {
        self.operations.fetch_add(limits::OPERATIONS_PER_CALL, Relaxed);
        let began = Instant::now();
        let result = work();
        *lock(&self.turn_began) += began.elapsed();
        result
    }

    /// Gives up the turn for at least one tick.
    pub fn wait(&self, alarm: impl FnMut(&World) -> Option<u64> + Send + 'static) -> Answer<()> {
        let _ = self.requests.send(Request::Wait(Box::new(alarm)));
        self.await_turn()
    }

    pub fn await_turn(&self) -> Answer<()> {
        lock(&self.resumed).recv().map_err(|_| self.abandon())?;
        self.operations.store(0, Relaxed);
        *lock(&self.turn_began) = Instant::now();
        Ok(())
    }

    pub fn finish(&self, error: Option<ScriptError>) {
        let _ = self.requests.send(Request::Finish(error));
    }

    /// Counts an operation, and says whether the script must stop.
    pub fn is_spent(&self, operations_so_far: u64) -> bool {
        let remedy = "a loop needs an end, or a wait() in it";
        if self.operations.fetch_add(1, Relaxed) > limits::OPERATIONS_PER_TURN {
            let limit = limits::OPERATIONS_PER_TURN;
            _ = self.halt(ScriptError::new(format!(
                "the script ran {limit} operations without waiting; {remedy}"
            )));
        } else if operations_so_far.is_multiple_of(OPERATIONS_PER_CLOCK_READ)
            && lock(&self.turn_began).elapsed() > limits::TIME_PER_TURN
        {
            let limit_s = limits::TIME_PER_TURN.as_secs();
            _ = self.halt(ScriptError::new(format!(
                "the script computed for {limit_s} s without waiting; {remedy}"
            )));
        }
        self.halted.load(Relaxed)
    }

    /// Stops the script in a way that `try` cannot catch. The first reason stands.
    pub fn halt(&self, reason: ScriptError) -> Box<EvalAltResult> {
        lock(&self.halt_reason).get_or_insert(reason);
        self.halted.store(true, Relaxed);
        EvalAltResult::ErrorTerminated(Dynamic::UNIT, Position::NONE).into()
    }

    pub fn halt_reason(&self) -> Option<ScriptError> {
        lock(&self.halt_reason).clone()
    }

    fn abandon(&self) -> Box<EvalAltResult> {
        self.halt(ScriptError::new("the run ended before the script did"))
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::{Session, lock};

    /// The turn's start is moved back, so that the test need not last that long.
    #[test]
    fn a_turn_that_computes_for_too_long_is_stopped() {
        let (session, _host) = Session::open();
        *lock(&session.turn_began) -= Duration::from_secs(11);
        assert!((1..=100).any(|operations| session.is_spent(operations)));
        let message = session.halt_reason().map(|reason| reason.message).unwrap_or_default();
        assert!(message.contains("computed for 10 s without waiting"), "{message}");
    }
}
