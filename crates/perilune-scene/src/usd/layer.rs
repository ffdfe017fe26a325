//! One layer, as a tree of prim specs.

use std::collections::HashMap;

use openusd::sdf::{self, SpecData, Specifier, Value as Usd};
use openusd::tf::Token;
use perilune_frames::Code;
use perilune_frames::text::{decode, encoding_problem};

use super::convert::Converter;
use super::property::{PropertyReader, PropertySpec};
use super::raw::{RawLayer, as_number, as_text};
use super::{binary, text};
use crate::error::Problem;
use crate::{Asset, LoadOptions, limits};

pub(super) struct Layer {
    pub asset: Asset,
    /// Prims, variants, variant sets and the pseudo-root.
    pub specs: Vec<PrimSpec>,
    pub spec_by_path: HashMap<sdf::Path, usize>,
    /// The first line that Pixar's parser would refuse for want of a line break or a `;`.
    pub unportable_line: Option<usize>,
    /// Why some of its text was misread, if any was.
    pub encoding_problem: Option<String>,
}

pub(super) struct PrimSpec {
    pub data: SpecData,
    pub children: Vec<(Token, usize)>,
    /// In order of name.
    pub properties: Vec<PropertySpec>,
}

impl PrimSpec {
    pub fn specifier(&self) -> Specifier {
        if let Some(Usd::Specifier(specifier)) = self.data.get("specifier") {
            *specifier
        } else {
            Specifier::Over
        }
    }

    pub fn flag(&self, field: &str) -> Option<bool> {
        if let Some(Usd::Bool(flag)) = self.data.get(field) { Some(*flag) } else { None }
    }

    pub fn text(&self, field: &str) -> Option<&str> {
        self.data.get(field).and_then(as_text).filter(|text| !text.is_empty())
    }

    pub fn number(&self, field: &str) -> Option<f64> {
        self.data.get(field).and_then(as_number)
    }

    pub fn tokens(&self, field: &str) -> &[Token] {
        if let Some(Usd::TokenVec(tokens)) = self.data.get(field) { tokens } else { &[] }
    }

    pub fn property(&self, name: &str) -> Option<&PropertySpec> {
        self.properties.get(self.properties.binary_search_by(|property| (*property.name).cmp(name)).ok()?)
    }
}

impl Layer {
    /// The pseudo-root's place in `specs`.
    pub const ROOT: usize = 0;

    /// Reads a text or binary layer, whatever its name ends in.
    pub fn read(asset: &Asset, options: &LoadOptions) -> Result<Self, Problem> {
        let bytes = asset.read().map_err(Problem::unreadable)?;
        if binary::is_binary(&bytes) {
            return Self::from_raw(binary::read(bytes.into_owned())?, asset, options);
        }
        let source = decode(&bytes);
        let layer = text::read(&source).and_then(|raw| Self::from_raw(raw, asset, options));
        match (layer, encoding_problem(&bytes)) {
            (Ok(layer), encoding_problem) => Ok(Self { encoding_problem, ..layer }),
            (Err(error), Some(problem)) if text::has_header(&source) => {
                Err(Problem { text: format!("{}; {problem}", error.text), ..error })
            }
            (Err(error), _) => Err(error),
        }
    }

    pub fn from_raw(raw: RawLayer, asset: &Asset, options: &LoadOptions) -> Result<Self, Problem> {
        let RawLayer { specs, lifted, is_text, unportable_line } = raw;
        let mut builder = TreeBuilder {
            unplaced: specs,
            properties: PropertyReader::new(Converter { layer: asset, options, is_text }, &lifted),
            layer: Self {
                asset: asset.clone(),
                specs: Vec::new(),
                spec_by_path: HashMap::new(),
                unportable_line,
                encoding_problem: None,
            },
        };
        builder.place("/".into(), 0)?.ok_or("it has no root")?;
        Ok(builder.layer)
    }

    pub fn root(&self) -> &PrimSpec {
        &self.specs[Self::ROOT]
    }

    pub fn spec_at(&self, path: &str) -> Option<&PrimSpec> {
        self.spec_by_path.get(&path.into()).map(|&index| &self.specs[index])
    }
}

/// Moves specs into a layer in the order of the file, which keeps neighbours close in memory.
struct TreeBuilder<'a> {
    unplaced: HashMap<sdf::Path, SpecData>,
    properties: PropertyReader<'a>,
    layer: Layer,
}

impl TreeBuilder<'_> {
    /// Places the spec at `path` and all below it, if there is one.
    fn place(&mut self, path: sdf::Path, depth: usize) -> Result<Option<usize>, Problem> {
        let Some(data) = self.unplaced.remove(&path) else { return Ok(None) };
        if depth > limits::NESTING {
            return Err(too_deep());
        }
        let mut spec = PrimSpec { data, children: Vec::new(), properties: Vec::new() };
        let names = spec.data.remove("propertyChildren").and_then(Usd::try_as_token_vec).unwrap_or_default();
        spec.properties.reserve_exact(names.len());
        for name in names {
            let data = self.unplaced.remove(&[path.as_str(), ".", &name].concat().into());
            spec.properties.extend(data.map(|data| self.properties.read(&name, data)));
        }
        spec.properties.sort_by(|a, b| a.name.cmp(&b.name));
        let [children, sets] =
            ["primChildren", "variantSetChildren"].map(|field| spec.tokens(field).to_vec());
        let index = self.layer.specs.len();
        self.layer.specs.push(spec);

        // openusd takes any prim name, and lets the second of two equal ones replace the first.
        for name in children {
            let child_path = path.append_path(name.as_str()).ok().filter(|_| is_prim_name(&name));
            let not_a_name = || {
                format!(
                    "\"{name}\" in {path} is not a prim name; use letters, digits and `_`, and no digit first"
                )
            };
            let child = self.place(child_path.ok_or_else(not_a_name)?, depth + 1)?;
            let child =
                child.ok_or_else(|| format!("{path} holds two prims called \"{name}\"; rename one"))?;
            self.layer.specs[index].children.push((name, child));
        }
        for set in sets {
            let Some(placed) = self.place(path.append_variant_selection(&set, ""), depth)? else { continue };
            for variant in self.layer.specs[placed].tokens("variantChildren").to_vec() {
                self.place(path.append_variant_selection(&set, &variant), depth + 1)?;
            }
        }
        self.layer.spec_by_path.insert(path, index);
        Ok(Some(index))
    }
}

pub(super) fn too_deep() -> Problem {
    Problem::new(Code::Limit, format!("prims nest deeper than the limit of {}", limits::NESTING))
}

pub(crate) fn is_prim_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii();
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_allowed)
}
