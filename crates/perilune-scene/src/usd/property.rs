//! What one layer says about one property.

use std::collections::HashSet;
use std::sync::Arc;

use openusd::sdf::{self, SpecData, Value as Usd};

use super::convert::Converter;
use super::lifted::{Edit, LIFTED_DEFAULT, LIFTED_SPLINE, Lifted};
use super::raw::as_text;
use super::token;
use crate::value::Value;
use crate::xform::Curve;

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

pub(super) struct PropertyReader<'a> {
    converter: Converter<'a>,
    lifted: &'a [Lifted],
    names: HashSet<Arc<str>>,
}

impl<'a> PropertyReader<'a> {
    pub fn new(converter: Converter<'a>, lifted: &'a [Lifted]) -> Self {
        Self { converter, lifted, names: HashSet::new() }
    }

    pub fn read(&mut self, name: &str, data: SpecData) -> PropertySpec {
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
