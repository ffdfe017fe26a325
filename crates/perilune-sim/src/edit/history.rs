//! What has been edited, and undoing it.

use std::{collections::VecDeque, path::PathBuf, sync::Arc};

use bevy::prelude::*;
use perilune_core::TypedCommand;
use perilune_frames::{Code, Diagnostic};
use serde::Deserialize;

use super::{
    attributes::Attributes,
    placing::Placing,
    subtree::{self, Subtree},
};

/// A script that moves a prim at each tick must not fill the memory.
const MOST_UNDOS: usize = 1000;

/// A change that can be made to the world.
#[derive(Clone)]
pub(super) enum Edit {
    Place(Arc<str>, Box<Placing>),
    Insert(Subtree),
    Remove(Arc<str>),
    Attribute((String, String), Option<(String, String)>),
}

impl Edit {
    /// Makes the change, and gives the one that reverses it.
    fn make(&self, world: &mut World) -> Result<Self, Diagnostic> {
        Ok(match self {
            Self::Place(path, placing) => Self::Place(path.clone(), Box::new(placing.apply(world, path)?)),
            Self::Insert(subtree) => Self::Remove(subtree::insert(world, subtree)?),
            Self::Remove(path) => Self::Insert(subtree::remove(world, path)),
            Self::Attribute(key, value) => {
                let attributes = &mut world.resource_mut::<Edits>().into_inner().attributes;
                let earlier = attributes.remove(key);
                attributes.extend(value.clone().map(|value| (key.clone(), value)));
                Self::Attribute(key.clone(), earlier)
            }
        })
    }
}

/// A way to another state of the scene, and that state's number.
type Way = (Edit, u64);

/// The edits made since the scene was loaded.
#[derive(Resource, Default)]
pub struct Edits {
    back: VecDeque<Way>,
    forward: Vec<Way>,
    /// Each new edit numbers the state that it leads to. As loaded, it is 0.
    state: u64,
    newest: u64,
    saved: u64,
    /// The file that [`SaveEdits`](super::SaveEdits) has written.
    pub(super) layer: Option<PathBuf>,
    pub(super) attributes: Attributes,
}

impl Edits {
    /// Whether the scene differs from what was last saved, or loaded.
    pub fn is_unsaved(&self) -> bool {
        self.state != self.saved
    }

    /// Whether there is an edit to undo.
    pub fn can_undo(&self) -> bool {
        !self.back.is_empty()
    }

    /// Whether there is an undone edit to make again.
    pub fn can_redo(&self) -> bool {
        !self.forward.is_empty()
    }

    /// How many edits can be undone.
    pub fn count(&self) -> usize {
        self.back.len()
    }

    /// A number that differs for each state that edits have led to.
    #[doc(hidden)]
    pub fn state(&self) -> u64 {
        self.state
    }

    pub(super) fn mark_saved(&mut self) {
        self.saved = self.state;
    }
}

/// Makes a new edit.
pub(super) fn commit(world: &mut World, edit: &Edit) -> Result<(), Diagnostic> {
    let reverse = edit.make(world)?;
    let edits = world.resource_mut::<Edits>().into_inner();
    edits.newest += 1;
    edits.back.push_back((reverse, std::mem::replace(&mut edits.state, edits.newest)));
    edits.forward.clear();
    if edits.back.len() > MOST_UNDOS {
        edits.back.pop_front();
    }
    Ok(())
}

/// Goes one way through the history, and gives the way back.
fn go(world: &mut World, way: Option<Way>, verb: &str) -> Result<Way, Diagnostic> {
    let (edit, state) =
        way.ok_or_else(|| Diagnostic::new(Code::Conflict, format!("there is nothing to {verb}")))?;
    let reverse = edit.make(world)?;
    Ok((reverse, std::mem::replace(&mut world.resource_mut::<Edits>().state, state)))
}

/// Takes back the last edit.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Undo {}

impl TypedCommand for Undo {
    const NAME: &'static str = "Undo";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let way = go(world, world.resource::<Edits>().back.back().cloned(), "undo")?;
        let mut edits = world.resource_mut::<Edits>();
        edits.back.pop_back();
        edits.forward.push(way);
        Ok(())
    }
}

/// Makes the last undone edit again.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct Redo {}

impl TypedCommand for Redo {
    const NAME: &'static str = "Redo";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let way = go(world, world.resource::<Edits>().forward.last().cloned(), "redo")?;
        let mut edits = world.resource_mut::<Edits>();
        edits.forward.pop();
        edits.back.push_back(way);
        Ok(())
    }
}
