//! The syntax of usda: prims, names and values.

use std::{
    collections::HashSet,
    fmt::{Display, Write},
    path::{Component, Path, PathBuf},
};

use glam::{DAffine3, DMat4, DQuat, DVec3};

/// A layer's text, as it is written.
#[derive(Default)]
pub struct Text {
    pub text: String,
    depth: usize,
}

impl Text {
    pub fn line(&mut self, line: impl Display) {
        let _ = writeln!(self.text, "{:1$}{line}", "", 4 * self.depth);
    }

    /// Opens a prim. `head` is as in `def Xform`, and `metadata` follows its schemas.
    pub fn open(&mut self, head: &str, name: &str, schemas: &[&str], metadata: &str) {
        let applied = format!("prepend apiSchemas = {}", list(schemas.iter().map(|schema| quoted(schema))));
        let parts: Vec<_> = [if schemas.is_empty() { "" } else { &applied }, metadata]
            .into_iter()
            .filter(|it| !it.is_empty())
            .collect();
        let metadata = if parts.is_empty() { String::new() } else { format!(" ({})", parts.join("; ")) };
        self.line(format_args!("{head} \"{name}\"{metadata}"));
        self.line("{");
        self.depth += 1;
    }

    pub fn close(&mut self) {
        self.depth -= 1;
        self.line("}");
    }

    pub fn transform(&mut self, transform: DAffine3) {
        let rows = DMat4::from(transform).to_cols_array_2d().map(|row| tuple(row.map(tidy)));
        self.line(format_args!("matrix4d xformOp:transform = {}", tuple(rows)));
        self.line("uniform token[] xformOpOrder = [\"xformOp:transform\"]");
    }
}

/// Drops the rounding that turning by right angles leaves.
fn tidy(number: f64) -> f64 {
    if number.abs() < 1e-14 { 0.0 } else { number }
}

fn joined(items: impl IntoIterator<Item = impl Display>, [open, close]: [char; 2]) -> String {
    let mut text = String::from(open);
    for (place, item) in items.into_iter().enumerate() {
        let _ = write!(text, "{}{item}", if place == 0 { "" } else { ", " });
    }
    text.push(close);
    text
}

pub fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    joined(items, ['[', ']'])
}

pub fn tuple(items: impl IntoIterator<Item = impl Display>) -> String {
    joined(items, ['(', ')'])
}

pub fn vector(vector: DVec3) -> String {
    tuple(vector.to_array().map(tidy))
}

pub fn quaternion(turn: DQuat) -> String {
    tuple([turn.w, turn.x, turn.y, turn.z].map(tidy))
}

pub fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " "))
}

/// An asset path to `file`, which counts from `folder` if that is given.
pub fn asset(file: &Path, folder: Option<&Path>) -> String {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let file = real(file);
    let path = folder.map(real).map_or_else(
        || file.clone(),
        |folder| {
            let shared = file.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
            let up = folder.components().skip(shared).map(|_| Component::ParentDir);
            [Component::CurDir]
                .into_iter()
                .chain(up)
                .chain(file.components().skip(shared))
                .collect::<PathBuf>()
        },
    );
    let path = path.to_string_lossy().replace('\\', "/").replace(char::is_control, " ");
    if path.contains('@') { format!("@@@{}@@@", path.replace("@@@", "\\@@@")) } else { format!("@{path}@") }
}

/// The names that a prim's children have taken.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// The nearest name to `wanted` that USD allows and no sibling has.
    pub fn take(&mut self, wanted: &str) -> String {
        let mut base = wanted.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
        if !base.starts_with(|first: char| !first.is_ascii_digit()) {
            base.insert(0, '_');
        }
        let numbered = (2..).map(|count| format!("{base}_{count}"));
        std::iter::once(base.clone())
            .chain(numbered)
            .find(|name| self.0.insert(name.clone()))
            .unwrap_or_default()
    }
}
