//! Named numbers that prims publish: the telemetry's columns, and what models and scripts read.

use bevy::{
    platform::collections::{HashMap, HashSet},
    prelude::*,
};
use perilune_frames::{Code, Diagnostic, text::did_you_mean};

use crate::{AppExt, PrimRef, SimAppExt, refresh_signals};

/// One signal of [`Signals`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SignalId(pub(crate) usize);

impl SignalId {
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

/// Every signal, as of the last [`Instant`](crate::Instant) visited. Those there once the scene has
/// loaded are recorded.
#[derive(Resource, Default, Debug)]
pub struct Signals {
    names: Vec<String>,
    values: Vec<f64>,
    /// Whether each has been given a value, and so no longer holds the 0 that it was made with.
    is_published: Vec<bool>,
    by_name: HashMap<String, SignalId>,
    /// Those that change only at the points of a grid.
    stepwise: HashSet<SignalId>,
    pub(crate) is_in_visit: bool,
    /// The values published between visits that the watch has still to count.
    pub(crate) uncounted: Vec<(SignalId, f64)>,
}

impl Signals {
    /// The signal `<prim path>.<quantity>`, made if it is new, with the value 0.
    pub fn add(&mut self, prim: &str, quantity: &str) -> SignalId {
        self.add_named(format!("{prim}.{quantity}"))
    }

    pub(crate) fn add_named(&mut self, name: String) -> SignalId {
        *self.by_name.entry(name).or_insert_with_key(|name| {
            self.names.push(name.clone());
            self.values.push(0.0);
            self.is_published.push(false);
            SignalId(self.names.len() - 1)
        })
    }

    /// Adds a signal that changes only at the points of a grid and holds between them, as a model's
    /// output does. Only such a signal can be integrated exactly.
    #[doc(hidden)]
    pub fn add_stepwise(&mut self, prim: &str, quantity: &str) -> SignalId {
        let signal = self.add(prim, quantity);
        self.stepwise.insert(signal);
        signal
    }

    /// The signal of this name, or an error that offers the nearest.
    pub fn require(&self, name: &str) -> Result<SignalId, Diagnostic> {
        self.by_name.get(name).copied().ok_or_else(|| {
            Diagnostic::new(
                Code::UnknownName,
                format!("nothing records `{name}`{}", did_you_mean(name, &self.names)),
            )
        })
    }

    /// A signal's value.
    pub fn get(&self, signal: SignalId) -> f64 {
        self.values[signal.0]
    }

    /// Publishes a value. One that is published outside a visit, as by a script or at the end of a tick, always
    /// counts toward the signal's extremes and is held to the flight rules.
    pub fn set(&mut self, signal: SignalId, value: f64) {
        self.values[signal.0] = value;
        self.is_published[signal.0] = true;
        if !self.is_in_visit && !value.is_nan() {
            self.uncounted.push((signal, value));
        }
    }

    /// The names, oldest first.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The values, in the order of the names.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// Every signal, in the order of the names.
    pub(crate) fn ids(&self) -> impl Iterator<Item = SignalId> + use<> {
        (0..self.names.len()).map(SignalId)
    }

    /// A signal's value, if it has been given one that is a number.
    pub(crate) fn published(&self, signal: SignalId) -> Option<f64> {
        Some(self.get(signal)).filter(|value| self.is_published[signal.0] && !value.is_nan())
    }

    pub(crate) fn named(&self, name: &str) -> Option<SignalId> {
        self.by_name.get(name).copied()
    }

    pub(crate) fn is_stepwise(&self, signal: SignalId) -> bool {
        self.stepwise.contains(&signal)
    }
}

/// A USD connection from an attribute to another prim's signal, written `</Prim.outputs:QUANTITY>`.
#[derive(Clone, Copy)]
pub struct Connection {
    /// The signal that it reads.
    pub signal: SignalId,
    /// Whether that signal holds its value between the points of a grid.
    pub is_stepwise: bool,
}

impl Connection {
    /// The connection of an attribute, if it has one.
    pub fn of(prim: &PrimRef, attribute: &str, signals: &Signals) -> Result<Option<Self>, Diagnostic> {
        let refusal = |code, problem: &str| {
            prim.attribute_diagnostic(code, attribute, format!("{attribute}: {problem}"))
        };
        let target = match prim.connections(attribute) {
            [] => return Ok(None),
            [target] => target,
            _ => return Err(refusal(Code::Conflict, "it has several connections; keep one")),
        };
        let (path, quantity) = target.split_once(".outputs:").ok_or_else(|| {
            refusal(
                Code::WrongKind,
                &format!("<{target}> is not an output; connect to </Prim.outputs:QUANTITY>"),
            )
        })?;
        let signal = signals
            .require(&format!("{}.{quantity}", prim.resolve(path)))
            .map_err(|error| refusal(error.code(), &error.to_string()))?;
        Ok(Some(Self { signal, is_stepwise: signals.stepwise.contains(&signal) }))
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.init_scene_resource::<Signals>().add_function("signal", |world, (name,): (String,)| {
        refresh_signals(world);
        let signals = world.resource::<Signals>();
        Ok(signals.get(signals.require(&name)?))
    });
}
