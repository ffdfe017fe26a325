//! One layer, as a tree of prim specs.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use openusd::sdf::{self, SpecData, SpecType, Specifier, Value as Usd};
use openusd::tf::Token;

use super::convert::Converter;
use super::lifted::{Edit, LIFTED_DEFAULT, LIFTED_SPLINE, Lifted};
use super::{binary, skeleton, text, token};
use crate::value::Value;
use crate::xform::Curve;
use crate::{Asset, LoadOptions};

/// A layer as its format's reader leaves it.
pub(super) struct RawLayer {
    pub specs: Vec<(sdf::Path, SpecData)>,
    pub lifted: Vec<Lifted>,
    pub is_text: bool,
    pub unportable_line: Option<usize>,
}

/// Whether a scene depends on the field. The rest, such as `customData`, need not be decoded.
pub(super) fn is_wanted_field(name: &str) -> bool {
    #[rustfmt::skip]
    const FIELDS: [&str; 19] = [
        "default", "typeName", "timeSamples", "spline", "targetPaths", "connectionPaths", "interpolation",
        "bindMaterialAs", "active", "instanceable", "apiSchemas", "clips", "upAxis", "metersPerUnit",
        "kilogramsPerUnit", "startTimeCode", "endTimeCode", "fallbackPrimTypes", "inactiveIds",
    ];
    FIELDS.contains(&name) || skeleton::shapes_composition(name)
}

pub(super) struct Layer {
    pub asset: Asset,
    /// Prims, variants, variant sets and the pseudo-root.
    pub specs: Vec<PrimSpec>,
    pub spec_by_path: HashMap<sdf::Path, usize>,
    pub root: usize,
    /// The first line that Pixar's parser would refuse for want of a line break or a `;`.
    pub unportable_line: Option<usize>,
}

pub(super) struct PrimSpec {
    pub data: SpecData,
    pub children: Vec<(Token, usize)>,
    /// In order of name.
    pub properties: Vec<PropertySpec>,
}

/// What one layer says about one attribute or relationship.
#[derive(Clone)]
pub(super) struct PropertySpec {
    pub name: Arc<str>,
    /// Empty for a relationship.
    pub type_name: Arc<str>,
    pub default: DefaultSpec,
    pub curve: Option<Curve>,
    pub links: Option<Box<sdf::PathListOp>>,
    pub qualifier: Option<Arc<str>>,
    /// Something in it that cannot be honoured.
    pub unsupported: Option<&'static str>,
}

/// What a layer says about an attribute's default value.
#[derive(Clone)]
pub(super) enum DefaultSpec {
    Unauthored,
    Value(Value),
    /// Hides every weaker opinion.
    Block,
    /// Hides weaker animation, but not weaker defaults.
    AnimationBlock,
    /// Changes the next weaker default.
    Edit(Vec<Edit>),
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

pub(super) fn as_text(value: &Usd) -> Option<&str> {
    match value {
        Usd::Token(token) => Some(token),
        Usd::String(text) => Some(text),
        Usd::AssetPath(path) => Some(path.as_str()),
        _ => None,
    }
}

pub(super) fn as_number(value: &Usd) -> Option<f64> {
    match *value {
        Usd::Double(number) => Some(number),
        Usd::Float(number) => Some(number.into()),
        Usd::Int(number) => Some(number.into()),
        Usd::Int64(number) => Some(number as f64),
        _ => None,
    }
}

impl Layer {
    /// Reads a text or binary layer, whatever its name ends in.
    pub fn read(asset: &Asset, options: &LoadOptions) -> Result<Self, String> {
        let bytes = asset.read().map_err(|error| format!("it cannot be read: {error}"))?;
        let raw = match binary::is_binary(&bytes) {
            true => binary::read(bytes.into_owned())?,
            false => text::read(&perilune_frames::text::decode(&bytes))?,
        };
        Self::from_raw(raw, asset, options)
    }

    pub fn from_raw(raw: RawLayer, asset: &Asset, options: &LoadOptions) -> Result<Self, String> {
        let mut layer = Self {
            asset: asset.clone(),
            specs: Vec::new(),
            spec_by_path: HashMap::new(),
            root: 0,
            unportable_line: raw.unportable_line,
        };
        let mut properties = Vec::new();
        for (path, data) in raw.specs {
            match data.ty {
                SpecType::Attribute | SpecType::Relationship => properties.push((path, data)),
                SpecType::PseudoRoot | SpecType::Prim | SpecType::Variant | SpecType::VariantSet => {
                    layer.spec_by_path.insert(path, layer.specs.len());
                    layer.specs.push(PrimSpec { data, children: Vec::new(), properties: Vec::new() });
                }
                _ => {}
            }
        }
        layer.root = *layer.spec_by_path.get(&sdf::Path::abs_root()).ok_or("it has no root")?;
        layer.link_children()?;

        let converter = Converter { layer: asset, options, is_text: raw.is_text };
        let mut reader = PropertyReader { converter, lifted: &raw.lifted, names: HashSet::new() };
        for (path, data) in properties {
            if let Some((owner, name)) = path.as_str().rsplit_once('.')
                && let Some(&owner) = layer.spec_by_path.get(&owner.into())
            {
                layer.specs[owner].properties.push(reader.read(name, data));
            }
        }
        for spec in &mut layer.specs {
            spec.properties.sort_by(|a, b| a.name.cmp(&b.name));
        }
        Ok(layer)
    }

    pub fn root(&self) -> &PrimSpec {
        &self.specs[self.root]
    }

    pub fn spec_at(&self, path: &str) -> Option<&PrimSpec> {
        self.spec_by_path.get(&path.into()).map(|&index| &self.specs[index])
    }

    /// openusd takes any prim name, and lets the second of two equal ones replace the first.
    fn link_children(&mut self) -> Result<(), String> {
        let mut is_linked = vec![false; self.specs.len()];
        let mut problems = Vec::new();
        for (path, &parent) in &self.spec_by_path {
            let mut children = Vec::new();
            for name in self.specs[parent].tokens("primChildren") {
                let child =
                    path.append_path(name.as_str()).ok().and_then(|path| self.spec_by_path.get(&path));
                match child {
                    _ if !is_prim_name(name) => problems.push(format!(
                        "\"{name}\" in {path} is not a prim name; use letters, digits and `_`, and no digit first"
                    )),
                    Some(&child) if std::mem::replace(&mut is_linked[child], true) => {
                        problems.push(format!("{path} holds two prims called \"{name}\"; rename one"));
                    }
                    Some(&child) => children.push((name.clone(), child)),
                    None => {}
                }
            }
            self.specs[parent].children = children;
        }
        problems.into_iter().min().map_or(Ok(()), Err)
    }
}

pub(crate) fn is_prim_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || letter == '_' || !letter.is_ascii();
    name.starts_with(|first: char| !first.is_ascii_digit()) && name.chars().all(is_allowed)
}

struct PropertyReader<'a> {
    converter: Converter<'a>,
    lifted: &'a [Lifted],
    names: HashSet<Arc<str>>,
}

impl PropertyReader<'_> {
    fn read(&mut self, name: &str, data: SpecData) -> PropertySpec {
        let type_name = self.intern(data.get("typeName").and_then(as_text).unwrap_or_default());
        let mut spec = PropertySpec {
            name: self.intern(&token::unescape_name(name)),
            type_name: type_name.clone(),
            default: DefaultSpec::Unauthored,
            curve: None,
            links: None,
            qualifier: None,
            unsupported: None,
        };
        let mut lifted = Vec::new();
        for (field, value) in data.fields {
            match (field.as_str(), value) {
                ("default", value) => {
                    spec.default = self
                        .converter
                        .value(value, &type_name)
                        .map_or(DefaultSpec::Block, DefaultSpec::Value);
                }
                ("timeSamples", Usd::TimeSamples(samples)) if !samples.is_empty() => {
                    spec.curve = Some(Curve::Samples(self.converter.samples(samples, &type_name)));
                }
                ("targetPaths" | "connectionPaths", Usd::PathListOp(links)) => {
                    spec.links = Some(Box::new(links))
                }
                ("interpolation" | "bindMaterialAs", value) => {
                    spec.qualifier = as_text(&value).map(|text| self.intern(text))
                }
                (LIFTED_DEFAULT | LIFTED_SPLINE, Usd::Int64(index)) => {
                    lifted.extend(self.lifted.get(index as usize).cloned())
                }
                _ => {}
            }
        }
        for lifted in lifted {
            match lifted {
                Lifted::AnimationBlock => spec.default = DefaultSpec::AnimationBlock,
                Lifted::ArrayEdit(Ok(edits)) => spec.default = DefaultSpec::Edit(edits),
                Lifted::ArrayEdit(Err(what)) => {
                    (spec.default, spec.unsupported) = (DefaultSpec::Unauthored, Some(what))
                }
                Lifted::Spline(Ok(spline)) if spec.curve.is_none() => {
                    spec.curve = Some(Curve::Spline(Arc::new(spline)))
                }
                Lifted::Spline(spline) => spec.unsupported = spline.err(),
            }
        }
        spec
    }

    fn intern(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name = Arc::from(name);
            self.names.insert(Arc::clone(&name));
            name
        })
    }
}
