//! Reads a prim's attributes, and keeps account of those of physics that nothing has read.
//!
//! There is no list of what is unsupported. A property belongs to physics by its namespace, and it is
//! struck off when it is asked for, so whatever is left at the end had no effect.

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
};

use glam::{DQuat, DVec3};
use perilune_core::PrimRef;
use perilune_frames::{Code, Diagnostic};
use perilune_scene::{Prim, PrimId, Scene};

type Lookup<T> = Result<Option<T>, Diagnostic>;

/// The properties of physics that have yet to be read.
pub struct Ledger<'a> {
    pub unread: BTreeMap<PrimId, Vec<&'a str>>,
    /// Every name that has been asked for, among which a misspelt one finds its like.
    pub asked: BTreeSet<String>,
}

impl<'a> Ledger<'a> {
    pub fn new(scene: &'a Scene, ids: impl Iterator<Item = PrimId>) -> Self {
        let names = |prim: &'a Prim| {
            let names = prim.attribute_names().chain(prim.relationship_names());
            let has_value =
                |name: &&str| !matches!(prim.numbers(name), Ok(None)) || !prim.targets(name).is_empty();
            names.filter(|name| is_physical(prim, name)).filter(has_value).collect::<Vec<_>>()
        };
        let unread = ids.map(|id| (id, names(scene.prim(id)))).filter(|(_, names)| !names.is_empty());
        Self { unread: unread.collect(), asked: BTreeSet::new() }
    }
}

/// Whether a property is in a namespace of UsdPhysics, or of the engines that extend it.
fn is_physical(prim: &Prim, name: &str) -> bool {
    let mut namespaces = name.split(':');
    namespaces.next_back();
    match namespaces.clone().next() {
        Some("mjc" | "newton") => true,
        // A binding counts for whatever is beneath it, but a part of a mesh is no collider.
        Some("material") => prim.type_name == "GeomSubset" && name == "material:binding:physics",
        Some("perilune" | "inputs" | "outputs" | "primvars" | "collection" | "xformOp") => false,
        _ => namespaces.any(|namespace| namespace == "physics" || namespace.starts_with("physx")),
    }
}

/// One prim's attributes, in the stage's own axes and units.
#[derive(Clone, Copy)]
pub struct Attributes<'s, 'a> {
    pub prim: &'a Prim,
    id: PrimId,
    /// None for a prim that has been removed.
    spawned: Option<&'a PrimRef>,
    ledger: &'s RefCell<Ledger<'a>>,
}

impl<'s, 'a> Attributes<'s, 'a> {
    pub fn new(
        scene: &'a Scene,
        id: PrimId,
        spawned: Option<&'a PrimRef>,
        ledger: &'s RefCell<Ledger<'a>>,
    ) -> Self {
        Self { prim: scene.prim(id), id, spawned, ledger }
    }

    /// Counts as read the properties that rightly have no effect, such as those of a disabled joint.
    pub fn pass_over(&self, matches: impl Fn(&str) -> bool) {
        if let Some(names) = self.ledger.borrow_mut().unread.get_mut(&self.id) {
            names.retain(|name| !matches(name));
        }
    }

    /// Counts a flag as read if it asks for what physics does anyway.
    pub fn accept(&self, name: &str, value: bool) {
        if matches!(self.prim.flag(name), Ok(Some(given)) if given == value) {
            self.strike_off(name);
        }
    }

    fn strike_off(&self, name: &str) -> &'a Prim {
        let Ledger { unread, asked } = &mut *self.ledger.borrow_mut();
        if let Some(names) = unread.get_mut(&self.id) {
            names.retain(|unread| *unread != name);
            if !asked.contains(name) {
                asked.insert(name.to_owned());
            }
        }
        self.prim
    }

    /// An error in an attribute's value, as in `` `name` is value; remedy ``.
    pub fn invalid(&self, name: &str, value: impl Display, remedy: &str) -> Diagnostic {
        let text = format!("`{name}` is {value}; {remedy}");
        match self.spawned {
            Some(prim) => prim.attribute_diagnostic(Code::InvalidValue, name, text),
            None => self.prim.diagnostic(Code::InvalidValue, text),
        }
    }

    pub fn number(&self, name: &str) -> Lookup<f64> {
        Ok(self.strike_off(name).number(name)?)
    }

    pub fn flag(&self, name: &str) -> Lookup<bool> {
        Ok(self.strike_off(name).flag(name)?)
    }

    pub fn text(&self, name: &str) -> Lookup<&'a str> {
        Ok(self.strike_off(name).text(name)?)
    }

    pub fn vector(&self, name: &str) -> Lookup<DVec3> {
        Ok(self.strike_off(name).vector(name)?)
    }

    /// A rotation. A quaternion of zeros, which is how the schemas say that there is none, gives none.
    pub fn rotation(&self, name: &str) -> Lookup<DQuat> {
        let rotation = self.strike_off(name).quaternion(name)?;
        let is_given = self.prim.numbers(name)?.is_some_and(|parts| parts.iter().any(|part| *part != 0.0));
        Ok(rotation.filter(|_| is_given))
    }

    pub fn targets(&self, name: &str) -> &'a [String] {
        self.strike_off(name).targets(name)
    }

    /// A number that must be finite.
    pub fn finite(&self, name: &str) -> Lookup<f64> {
        match self.number(name)? {
            Some(value) if !value.is_finite() => Err(self.invalid(name, value, "give it a finite value")),
            value => Ok(value),
        }
    }

    /// A number that must be finite and not negative.
    pub fn amount(&self, name: &str) -> Lookup<f64> {
        match self.number(name)? {
            Some(value) if !(0.0..f64::INFINITY).contains(&value) => {
                Err(self.invalid(name, value, "give it a finite value of 0 or more"))
            }
            value => Ok(value),
        }
    }

    /// A number that must be finite and not negative, and for which 0 means that it is not set.
    pub fn positive(&self, name: &str) -> Lookup<f64> {
        Ok(self.amount(name)?.filter(|value| *value > 0.0))
    }
}
