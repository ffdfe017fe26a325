//! The warnings of one reading of a scene.

use std::{collections::BTreeMap, sync::Arc};

use perilune_core::{PrimRef, Warnings};
use perilune_frames::{Code, Diagnostic, text};

use super::stage::Stage;

const PATHS_SHOWN: usize = 4;

struct Note {
    code: Code,
    attribute: Option<String>,
    paths: Vec<Arc<str>>,
}

/// Warnings gathered so that one cause gives one line, however many prims share it.
#[derive(Default)]
pub struct Notes(BTreeMap<String, Note>);

impl Notes {
    pub fn add(&mut self, prim: &PrimRef, code: Code, message: impl Into<String>) {
        let note = self.0.entry(message.into()).or_insert(Note { code, attribute: None, paths: Vec::new() });
        note.paths.push(prim.path.clone());
    }

    /// Names each property of physics that nothing has read. Those of the same prims share a line.
    pub fn add_unread(&mut self, stage: &Stage) {
        let ledger = stage.ledger.borrow();
        let mut holders: BTreeMap<&str, Vec<Arc<str>>> = BTreeMap::new();
        for (id, names) in &ledger.unread {
            names
                .iter()
                .for_each(|name| holders.entry(name).or_default().push(stage.node(*id).prim.path.clone()));
        }
        let mut lines: BTreeMap<_, Vec<&str>> = BTreeMap::new();
        for (name, paths) in holders {
            let intended =
                text::nearest(name, &ledger.asked).filter(|like| *like != name && is_slip(name, like));
            lines.entry((paths, intended)).or_default().push(name);
        }
        for ((paths, intended), names) in lines {
            let (verb, pronoun) = if names.len() == 1 {
                ("is not read, and has", "it")
            } else {
                ("are not read, and have", "them")
            };
            let remedy = match intended {
                Some(intended) => format!("did you mean `{intended}`?"),
                None => {
                    format!("check that the right schema is applied to the right prim, or remove {pronoun}")
                }
            };
            let message = format!("`{}` {verb} no effect; {remedy}", names.join("`, `"));
            self.0.insert(message, Note { code: Code::Ignored, attribute: Some(names[0].to_owned()), paths });
        }
    }

    pub fn report(self, stage: &Stage, warnings: &mut Warnings) {
        let file = &stage.scene.source;
        for (message, Note { code, attribute, mut paths }) in self.0 {
            paths.dedup();
            let more = match paths.len().saturating_sub(PATHS_SHOWN) {
                0 => String::new(),
                hidden => format!(" and {hidden} more"),
            };
            paths.truncate(PATHS_SHOWN);
            let line = format!("{file}: {}{more}: {message}", paths.join(", "));
            let warning = Diagnostic::new(code, message).in_file(file).at_prim(&paths[0]).worded(line);
            warnings.add(attribute.into_iter().fold(warning, Diagnostic::at_attribute));
        }
    }
}

/// Whether a name is a slip for another, rather than the same field of another axis.
fn is_slip(name: &str, intended: &str) -> bool {
    let [(space, field), (intended_space, intended_field)] =
        [name, intended].map(|name| name.rsplit_once(':').unwrap_or_default());
    space == intended_space && text::is_misspelling(field, intended_field)
}
