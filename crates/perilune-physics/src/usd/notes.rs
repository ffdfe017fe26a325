//! The warnings of one reading of a scene.

use std::collections::BTreeMap;

use perilune_core::{PrimRef, Warnings};
use perilune_frames::{Code, Diagnostic};
use perilune_scene::Scene;

const PATHS_SHOWN: usize = 4;

/// Warnings gathered so that one cause gives one line, however many prims share it.
#[derive(Default)]
pub struct Notes(BTreeMap<String, Vec<String>>);

impl Notes {
    pub fn add(&mut self, prim: &PrimRef, message: impl Into<String>) {
        self.0.entry(message.into()).or_default().push(prim.path.to_string());
    }

    pub fn report(self, scene: &Scene, warnings: &mut Warnings) {
        for (message, mut paths) in self.0 {
            paths.dedup();
            let more = match paths.len().saturating_sub(PATHS_SHOWN) {
                0 => String::new(),
                hidden => format!(" and {hidden} more"),
            };
            paths.truncate(PATHS_SHOWN);
            let line = format!("{}: {}{more}: {message}", scene.source, paths.join(", "));
            warnings.add(
                Diagnostic::new(Code::Ignored, message)
                    .in_file(&scene.source)
                    .at_prim(&paths[0])
                    .worded(line),
            );
        }
    }
}
