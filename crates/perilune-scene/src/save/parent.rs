//! Where USD will put a prim's parent, once the layer under way is over the scene.

use std::io;

use glam::{DAffine3, DMat4};

use super::spool::{Sample, Samples};
use crate::xform::OpStack;

/// The local matrix of one ancestor, as time goes on.
pub(super) enum Local<'a> {
    /// As the scene has it.
    Authored(&'a OpStack),
    /// As an edit has left it.
    Edited(DAffine3),
    /// As its own track has it.
    Recorded(Box<Playhead>),
}

/// From the axes that a prim's local matrix leads to, to the stage's. `ancestors` are outermost
/// first, and each call's `time_code` must be no earlier than the last.
pub(super) fn to_world(ancestors: &mut [Local<'_>], time_code: f64) -> io::Result<DMat4> {
    ancestors.iter_mut().try_fold(DMat4::IDENTITY, |outer, ancestor| {
        let local = match ancestor {
            Local::Authored(ops) => ops.matrix(Some(time_code)),
            Local::Edited(local) => DMat4::from(*local),
            Local::Recorded(playhead) => playhead.advance_to(time_code)?,
        };
        Ok(outer * local)
    })
}

/// A place in a track, between two of its samples.
pub(super) struct Playhead {
    earlier: Option<Sample>,
    later: Option<Sample>,
    rest: Samples,
}

impl Playhead {
    pub fn new(mut samples: Samples) -> io::Result<Self> {
        Ok(Self { earlier: None, later: samples.next()?, rest: samples })
    }

    /// USD blends matrices entry by entry, and holds the first and the last.
    fn advance_to(&mut self, time_code: f64) -> io::Result<DMat4> {
        while self.later.is_some_and(|later| later.0 <= time_code) {
            self.earlier = std::mem::replace(&mut self.later, self.rest.next()?);
        }
        Ok(
            match [self.earlier, self.later]
                .map(|sample| sample.map(|(time, local)| (time, DMat4::from(local))))
            {
                [Some(from), Some(to)] => from.1 + (to.1 - from.1) * ((time_code - from.0) / (to.0 - from.0)),
                [end, other_end] => end.or(other_end).map_or(DMat4::IDENTITY, |end| end.1),
            },
        )
    }
}
