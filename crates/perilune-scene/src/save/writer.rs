//! The text of an override layer.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Debug, Display};
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};

use glam::DAffine3;

use super::spool::{Samples, Spool};
use crate::asset::{slashed, tidy};
use crate::{Asset, Scene};

/// How every saved layer starts, which marks it as safe to replace.
pub(super) const HEADER: &str = "#usda 1.0\n(\n    doc = \"Saved by Perilune, over the layer below.\"\n";

const INDENT: &str = "    ";

/// What the layer says about one prim, as lines of usda.
#[derive(Default)]
pub(super) struct PrimText {
    /// The type of a new prim; none for an `over`.
    pub defined_as: Option<String>,
    pub metadata: BTreeSet<String>,
    pub attributes: Vec<String>,
    /// The op that holds its recorded motion. The samples are too many to keep as text.
    pub sampled_op: Option<String>,
    pub ops: Vec<String>,
}

pub(super) struct LayerWriter {
    folder: PathBuf,
    /// `/` sorts before every letter of a name, so each prim is followed by its descendants.
    prims_by_path: BTreeMap<String, PrimText>,
}

impl LayerWriter {
    pub fn new(destination: &Path) -> Self {
        Self {
            folder: absolute(destination).parent().map(Into::into).unwrap_or_default(),
            prims_by_path: BTreeMap::new(),
        }
    }

    pub fn prim(&mut self, path: &str) -> &mut PrimText {
        if !parent_path(path).is_empty() {
            self.prim(parent_path(path));
        }
        self.prims_by_path.entry(path.to_owned()).or_default()
    }

    /// `asset` between @ signs, relative to the layer so that the two can be moved together.
    pub fn asset_path(&self, asset: &Asset, part: Option<&str>) -> String {
        let path = self.relative(asset) + &part.map_or_else(String::new, |part| format!("#{part}"));
        if path.contains('@') { format!("@@@{path}@@@") } else { format!("@{path}@") }
    }

    fn relative(&self, asset: &Asset) -> String {
        match asset {
            Asset::File(path) => {
                let path = absolute(path);
                let mut shared = self
                    .folder
                    .ancestors()
                    .enumerate()
                    .filter_map(|(up, folder)| Some((up, path.strip_prefix(folder).ok()?)));
                match shared.next() {
                    Some((0, rest)) => format!("./{}", slashed(rest)),
                    Some((up, rest)) => "../".repeat(up) + &slashed(rest),
                    None => slashed(&path),
                }
            }
            Asset::Packaged { package, member } => format!("{}[{member}]", self.relative(package)),
            Asset::Bundled { .. } => asset.to_string(),
        }
    }

    /// Writes the whole layer, with `locals` as its samples. A stage takes its metadata from its root layer alone, so that is repeated.
    pub fn write(
        &self,
        out: &mut impl Write,
        scene: &Scene,
        locals: &Spool,
        end_of_motion: Option<f64>,
    ) -> io::Result<()> {
        let (start, end) = match end_of_motion {
            Some(end) => (scene.start_time_code.or(Some(0.0)), Some(end)),
            None => (scene.start_time_code, scene.end_time_code),
        };
        let numbers = [
            ("metersPerUnit", Some(scene.meters_per_unit)),
            ("kilogramsPerUnit", Some(scene.kilograms_per_unit)),
            ("timeCodesPerSecond", Some(scene.time_codes_per_second)),
            ("startTimeCode", start),
            ("endTimeCode", end),
        ];
        out.write_all(HEADER.as_bytes())?;
        line(out, 1, format_args!("subLayers = [{}]", self.asset_path(&scene.source, None)))?;
        if let Some(path) = &scene.default_prim {
            line(out, 1, format_args!("defaultPrim = {}", quoted(path.trim_start_matches('/'))))?;
        }
        line(out, 1, format_args!("upAxis = \"{}\"", scene.up_axis))?;
        for (field, number) in numbers.into_iter().filter_map(|(field, number)| Some((field, number?))) {
            line(out, 1, format_args!("{field} = {number:?}"))?;
        }
        line(out, 0, ")")?;

        let mut open_count = 0;
        for (path, prim) in &self.prims_by_path {
            let depth = path.matches('/').count().saturating_sub(1);
            (depth..open_count).rev().try_for_each(|depth| line(out, depth, "}"))?;
            open_count = depth + 1;
            let specifier = prim
                .defined_as
                .as_ref()
                .map_or_else(|| "over".to_owned(), |type_name| format!("def {type_name}"));
            let opening = format!("{specifier} {}", quoted(path.rsplit('/').next().unwrap_or_default()));
            if prim.metadata.is_empty() {
                line(out, depth, opening)?;
            } else {
                line(out, depth, format_args!("{opening} ("))?;
                prim.metadata.iter().try_for_each(|entry| line(out, depth + 1, entry))?;
                line(out, depth, ")")?;
            }
            line(out, depth, "{")?;
            prim.attributes.iter().try_for_each(|entry| line(out, depth + 1, entry))?;
            if let Some(name) = &prim.sampled_op {
                write_samples(out, depth + 1, name, locals.read(path))?;
            }
            prim.ops.iter().try_for_each(|entry| line(out, depth + 1, entry))?;
        }
        (0..open_count).rev().try_for_each(|depth| line(out, depth, "}"))
    }
}

/// Writes a matrix op with time samples. The first is also its default.
fn write_samples(out: &mut impl Write, depth: usize, name: &str, mut samples: Samples) -> io::Result<()> {
    let mut next = samples.next()?;
    if let Some((_, first)) = next {
        line(out, depth, format_args!("matrix4d {name} = {}", Matrix(first)))?;
    }
    line(out, depth, format_args!("matrix4d {name}.timeSamples = {{"))?;
    while let Some((time_code, local)) = next {
        line(out, depth + 1, format_args!("{time_code:?}: {},", Matrix(local)))?;
        next = samples.next()?;
    }
    line(out, depth, "}")
}

fn line(out: &mut impl Write, depth: usize, text: impl Display) -> io::Result<()> {
    (0..depth).try_for_each(|_| out.write_all(INDENT.as_bytes()))?;
    writeln!(out, "{text}")
}

/// Prints a transform as a `matrix4d`, with the fewest digits that read back exactly.
pub(super) struct Matrix(pub DAffine3);

impl Display for Matrix {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // USD's rows, for row vectors, are our columns.
        let [x, y, z, translation] = self.0.to_cols_array_2d();
        let row = |[a, b, c]: [f64; 3], last: f64| (a, b, c, last);
        write!(f, "{:?}", (row(x, 0.0), row(y, 0.0), row(z, 0.0), row(translation, 1.0)))
    }
}

fn absolute(path: &Path) -> PathBuf {
    tidy(&path::absolute(path).unwrap_or_else(|_| path.to_owned()))
}

pub(super) fn quoted(text: &str) -> String {
    format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))
}

/// Numbers in brackets, each with the fewest digits that read back exactly.
pub(super) fn tuple<T: Debug, const N: usize>(numbers: [T; N]) -> String {
    format!("({})", numbers.map(|number| format!("{number:?}")).join(", "))
}

pub(super) fn parent_path(path: &str) -> &str {
    path.rsplit_once('/').unwrap_or_default().0
}
