//! Resolves each property of a prim from its opinions.

use openusd::sdf::Value as Usd;
use openusd::tf::Token;

use super::composer::Site;
use super::property::{DefaultSpec, PropertySpec};
use crate::prim::Property;
use crate::value::Value;
use crate::xform::{Animation, Curve, Timing};

/// One spec of a property, and the site it lies in. An override lies in none.
#[derive(Clone, Copy)]
pub(super) struct Opinion<'a> {
    pub spec: &'a PropertySpec,
    pub site: Option<&'a Site>,
}

/// Every opinion on a prim's properties, by name and then strongest first.
pub(super) struct Opinions<'a>(Vec<Opinion<'a>>);

impl<'a> Opinions<'a> {
    pub fn gather(overrides: &'a [PropertySpec], sites: &'a [Site]) -> Self {
        let overriding = overrides.iter().rev().map(|spec| Opinion { spec, site: None });
        let authored = sites.iter().flat_map(|site| {
            site.spec().properties.iter().map(move |spec| Opinion { spec, site: Some(site) })
        });
        let mut opinions: Vec<_> = overriding.chain(authored).collect();
        opinions.sort_by_key(|opinion| &opinion.spec.name);
        Self(opinions)
    }

    pub fn on(&self, name: &str) -> &[Opinion<'a>] {
        let from_first = &self.0[self.0.partition_point(|opinion| &*opinion.spec.name < name)..];
        &from_first[..from_first.partition_point(|opinion| &*opinion.spec.name == name)]
    }

    /// The composed properties, in order of name.
    pub fn properties(&self) -> Vec<Property> {
        let mut properties = Vec::with_capacity(self.0.len());
        properties.extend(self.0.chunk_by(|a, b| a.spec.name == b.spec.name).filter_map(property));
        properties
    }

    /// Each attribute that holds something unsupported, and what that is.
    pub fn unsupported(&self) -> impl Iterator<Item = (&str, &'static str)> {
        self.0.iter().filter_map(|opinion| Some((&*opinion.spec.name, opinion.spec.unsupported?)))
    }
}

fn property(opinions: &[Opinion<'_>]) -> Option<Property> {
    let strongest = opinions.first()?.spec;
    let animation = animation(opinions);
    let at_start = |animation: &Animation| match &animation.curve {
        Curve::Samples(samples) => samples.first()?.value.clone(),
        Curve::Spline(spline) => spline.knots.first().map(|knot| Value::Number(knot.value)),
    };
    Some(Property {
        name: strongest.name.clone(),
        type_name: strongest.type_name.clone(),
        value: default_value(opinions).or_else(|| at_start(animation.as_ref()?)),
        links: links(opinions),
        qualifier: opinions.iter().find_map(|opinion| opinion.spec.qualifier.clone()),
        animated: animation.is_some_and(|animation| animation.is_spline() || animation.samples().len() > 1),
    })
}

/// The value at USD's default time.
pub(super) fn default_value(opinions: &[Opinion<'_>]) -> Option<Value> {
    let says_something = |opinion: &Opinion<'_>| {
        !matches!(opinion.spec.default, DefaultSpec::Unauthored | DefaultSpec::AnimationBlock)
    };
    let (strongest, weaker) = opinions[opinions.iter().position(says_something)?..].split_first()?;
    match &strongest.spec.default {
        DefaultSpec::Value(value) => Some(value.clone()),
        DefaultSpec::Edit(edits) => {
            let mut tokens = if let Some(Value::Texts(tokens)) = default_value(weaker) {
                tokens.to_vec()
            } else {
                Vec::new()
            };
            edits.iter().for_each(|edit| edit.apply(&mut tokens));
            Some(Value::Texts(tokens.into()))
        }
        _ => None,
    }
}

/// Whether the opinion settles what happens over time. A default does, which openusd forgets.
pub(super) fn settles_animation(opinion: &Opinion<'_>) -> bool {
    opinion.spec.curve.is_some() || !matches!(opinion.spec.default, DefaultSpec::Unauthored)
}

/// The animation in force, unless a stronger default or block hides it.
pub(super) fn animation(opinions: &[Opinion<'_>]) -> Option<Animation> {
    let strongest = opinions.iter().find(|opinion| settles_animation(opinion))?;
    let timing = strongest.site.map_or(Timing::UNCHANGED, |site| site.timing);
    Some(Animation { curve: strongest.spec.curve.clone()?, timing })
}

/// Targets or connections as stage paths. One that points out of a referenced prim is dropped.
fn links(opinions: &[Opinion<'_>]) -> Vec<String> {
    let mut paths = Vec::new();
    for opinion in opinions.iter().rev() {
        let Some(edit) = &opinion.spec.links else { continue };
        let on_stage =
            (**edit).clone().filter_map(|path| match opinion.site.and_then(|site| site.mapping.as_ref()) {
                Some(mapping) => mapping.translate_to_target(&path),
                None => Some(path),
            });
        paths = on_stage.compose_over(&paths);
    }
    paths.iter().map(|path| path.strip_all_variant_selections().to_string()).collect()
}

pub(super) fn api_schemas(sites: &[Site]) -> Vec<String> {
    let mut schemas: Vec<Token> = Vec::new();
    for site in sites.iter().rev() {
        if let Some(Usd::TokenListOp(edit)) = site.spec().data.get("apiSchemas") {
            schemas = edit.compose_over(&schemas);
        }
    }
    schemas.into_iter().map(String::from).collect()
}

/// Adds an instancer's `inactiveIds` metadata to its properties, as if it were an attribute.
pub(super) fn add_inactive_ids(properties: &mut Vec<Property>, sites: &[Site]) {
    const NAME: &str = "inactiveIds";
    let ids = sites.iter().rev().fold(Vec::new(), |weaker, site| match site.spec().data.get(NAME) {
        Some(Usd::Int64ListOp(edit)) => edit.compose_over(&weaker),
        Some(Usd::Int64Vec(ids)) => ids.clone(),
        _ => weaker,
    });
    if !ids.is_empty() {
        let value = Value::Array { width: 1, numbers: ids.into_iter().map(|id| id as f64).collect() };
        properties.push(Property::plain(NAME, "int64[]", value));
        properties.sort_by(|a, b| a.name.cmp(&b.name));
    }
}
