//! A composed prim and its attributes.

use std::fmt::Display;
use std::sync::Arc;

use glam::{DQuat, DVec3};
use perilune_frames::{Code, Diagnostic};

use crate::error::Problem;
use crate::value::{AssetPath, Value};
use crate::xform::OpStack;
use crate::{Asset, Content, PrimId, SceneError};

/// An active, defined prim, or a node of a glTF file.
///
/// Attributes are raw: in the stage's own axes and units, at USD's default time or else at their
/// first sample, and with no schema fallbacks. Each getter gives `None` for an attribute with no
/// value, and an error for one of another type, for NaN, and for an infinite `perilune:*` value.
#[derive(Clone, Debug)]
pub struct Prim {
    /// The prim's absolute path, such as `/Site/Mast`.
    pub path: String,
    /// The prim's schema, such as `Xform`; empty if it has none.
    pub type_name: String,
    /// The prim that this one lies in; none at the top level.
    pub parent: Option<PrimId>,
    /// The API schemas applied to the prim.
    pub api_schemas: Vec<String>,
    /// Whether the prim is drawn: not hidden, a guide, a proxy or a prototype, nor inside one.
    pub visible: bool,
    /// The geometry, camera or light that the prim holds.
    pub content: Content,
    /// The name on the prim's entity marker, if it carries one.
    pub entity: Option<String>,
    /// Whether the prim comes from a glTF file, and so has no place in a USD layer.
    pub imported: bool,
    /// Whether the prim lies inside a USD instance, where a stronger layer cannot change it.
    pub instance_proxy: bool,
    /// False for a prim that is only here, while loading, for an instancer to copy.
    pub(crate) defined: bool,
    pub(crate) children: Vec<PrimId>,
    pub(crate) ops: OpStack,
    /// In order of name.
    pub(crate) properties: Vec<Property>,
    pub(crate) file: Arc<str>,
}

/// A composed attribute or relationship.
#[derive(Clone, Debug)]
pub(crate) struct Property {
    pub name: Arc<str>,
    /// Empty for a relationship.
    pub type_name: Arc<str>,
    pub value: Option<Value>,
    /// A relationship's targets or an attribute's connections.
    pub links: Vec<String>,
    /// A primvar's `interpolation` or a binding's `bindMaterialAs`.
    pub qualifier: Option<Arc<str>>,
    /// Whether its value changes with time.
    pub animated: bool,
}

impl Property {
    /// An attribute with nothing but a value.
    pub fn plain(name: &str, type_name: &str, value: Value) -> Self {
        Self {
            name: name.into(),
            type_name: type_name.into(),
            value: Some(value),
            links: Vec::new(),
            qualifier: None,
            animated: false,
        }
    }
}

type Lookup<T> = Result<Option<T>, SceneError>;

impl Prim {
    pub(crate) fn new(path: String, type_name: &str, parent: Option<PrimId>, file: &Arc<str>) -> Self {
        Self {
            path,
            type_name: type_name.to_owned(),
            parent,
            api_schemas: Vec::new(),
            visible: true,
            content: Content::None,
            entity: None,
            imported: false,
            instance_proxy: false,
            defined: true,
            children: Vec::new(),
            ops: OpStack::default(),
            properties: Vec::new(),
            file: file.clone(),
        }
    }

    /// The prim's own name, which is the last part of its path.
    pub fn name(&self) -> &str {
        self.path.rsplit('/').next().unwrap_or_default()
    }

    /// Whether the API schema `name` is applied, under any instance name.
    pub fn has_api(&self, name: &str) -> bool {
        let mut instances = self.api_schemas.iter().filter_map(|schema| schema.strip_prefix(name));
        instances.any(|instance| instance.is_empty() || instance.starts_with(':'))
    }

    /// Whether the prim's type takes a transform. Ops on any other prim are ignored.
    pub fn is_xformable(&self) -> bool {
        crate::xform::is_xformable(&self.type_name)
    }

    /// An error that names the scene and this prim.
    pub fn error(&self, message: impl Display) -> SceneError {
        SceneError {
            file: self.file.to_string(),
            prim: Some(self.path.clone()),
            message: message.to_string(),
        }
    }

    /// A diagnostic of the given kind that names the scene and this prim. `text` is `cause; remedy`.
    pub fn diagnostic(&self, code: Code, text: impl Display) -> Diagnostic {
        Problem::new(code, text).at_prim(&self.file, &self.path)
    }

    /// The names of the prim's authored attributes, in alphabetical order.
    pub fn attribute_names(&self) -> impl Iterator<Item = &str> {
        self.properties
            .iter()
            .filter(|property| !property.type_name.is_empty())
            .map(|property| &*property.name)
    }

    /// The names of the prim's authored relationships, in alphabetical order.
    pub fn relationship_names(&self) -> impl Iterator<Item = &str> {
        self.properties
            .iter()
            .filter(|property| property.type_name.is_empty())
            .map(|property| &*property.name)
    }

    /// The paths that a relationship points to.
    pub fn targets(&self, relationship: &str) -> &[String] {
        self.property(relationship).map_or(&[], |property| &property.links)
    }

    /// The properties that an attribute is connected to, such as `/Mast.outputs:sun_visible`.
    pub fn connections(&self, attribute: &str) -> &[String] {
        self.targets(attribute)
    }

    /// The attribute `name` as a number. It may be of any precision, or an integer.
    pub fn number(&self, name: &str) -> Lookup<f64> {
        self.get(name, "a number, such as a `double`", |value| match value {
            Value::Number(number) => Some(*number),
            _ => None,
        })
    }

    /// The attribute `name` as a flag. It may be a `bool`, or a number that is 0 or 1.
    pub fn flag(&self, name: &str) -> Lookup<bool> {
        self.get(name, "a `bool`", |value| match value {
            Value::Flag(flag) => Some(*flag),
            Value::Number(number @ (0.0 | 1.0)) => Some(*number == 1.0),
            _ => None,
        })
    }

    /// The text of the attribute `name`, which is a `string` or a `token`.
    pub fn text(&self, name: &str) -> Lookup<&str> {
        self.get(name, "a `string` or a `token`", |value| match value {
            Value::Text(text) => Some(&**text),
            _ => None,
        })
    }

    /// The texts of the attribute `name`, which is a `string[]` or a `token[]`.
    pub fn texts(&self, name: &str) -> Lookup<&[String]> {
        self.get(name, "a `string[]` or a `token[]`", |value| match value {
            Value::Texts(texts) => Some(&**texts),
            _ => None,
        })
    }

    /// The attribute `name` as three numbers, such as a `double3`, in the stage's own axes and units.
    pub fn vector(&self, name: &str) -> Lookup<DVec3> {
        Ok(self.tuple(name, "three numbers, such as a `double3`")?.map(DVec3::from))
    }

    /// The attribute `name` as a quaternion, made unit. One of zero length is the identity.
    pub fn quaternion(&self, name: &str) -> Lookup<DQuat> {
        Ok(self.tuple(name, "a quaternion, such as a `quatd`")?.map(crate::xform::unit_quaternion))
    }

    /// The numbers of the attribute `name`, of any numeric type, with tuples laid end to end.
    pub fn numbers(&self, name: &str) -> Lookup<Vec<f64>> {
        self.get(name, "numbers, such as a `double[]`", |value| value.numbers().map(<[f64]>::to_vec))
    }

    /// The `asset` attribute `name`, anchored to the layer that authors it. An empty path counts as no value.
    pub fn asset(&self, name: &str) -> Lookup<Asset> {
        let path = self.get(name, "an `asset`, written between @ signs", |value| match value {
            Value::Asset(path) => Some(path),
            _ => None,
        })?;
        path.filter(|path| !path.authored.is_empty()).map(|path| self.located(name, path)).transpose()
    }

    /// The `asset[]` attribute `name`, anchored to the layer that authors it. One `asset` is a list of one.
    pub fn assets(&self, name: &str) -> Lookup<Vec<Asset>> {
        let paths = self.get(name, "an `asset[]`, written between @ signs", |value| match value {
            Value::Asset(path) => Some(std::slice::from_ref(&**path)),
            Value::Assets(paths) => Some(&**paths),
            _ => None,
        })?;
        paths.map(|paths| paths.iter().map(|path| self.located(name, path)).collect()).transpose()
    }

    /// A size or strength: finite, and not below zero.
    pub(crate) fn magnitude(&self, name: &str) -> Lookup<f64> {
        match self.number(name)? {
            Some(number) if !(0.0..f64::INFINITY).contains(&number) => {
                Err(self.error(format!("`{name}` is {number}; it must be finite and not below 0")))
            }
            number => Ok(number),
        }
    }

    pub(crate) fn property(&self, name: &str) -> Option<&Property> {
        self.properties.get(self.properties.binary_search_by(|property| (*property.name).cmp(name)).ok()?)
    }

    pub(crate) fn value(&self, name: &str) -> Option<&Value> {
        self.property(name)?.value.as_ref()
    }

    pub(crate) fn tuple<const N: usize>(&self, name: &str, wanted: &str) -> Lookup<[f64; N]> {
        self.get(name, wanted, |value| match value {
            Value::Tuple(numbers) => (**numbers).try_into().ok(),
            _ => None,
        })
    }

    /// An array of `N`-tuples, without copying it. Unlike the other getters, it lets NaN through.
    pub(crate) fn array<const N: usize>(&self, name: &str) -> Lookup<&[[f64; N]]> {
        match self.value(name) {
            None => Ok(None),
            Some(Value::Array { width, numbers }) if *width == N => Ok(Some(numbers.as_chunks().0)),
            Some(Value::Tuple(numbers)) if numbers.len() == N => Ok(Some(numbers.as_chunks().0)),
            Some(number @ Value::Number(_)) if N == 1 => {
                Ok(number.numbers().map(|number| number.as_chunks().0))
            }
            Some(_) => Err(self.error(format!("`{name}` must be an array with {N} numbers to each element"))),
        }
    }

    fn get<'a, T>(
        &'a self,
        name: &str,
        wanted: &str,
        read: impl FnOnce(&'a Value) -> Option<T>,
    ) -> Lookup<T> {
        let Some(Property { value: Some(value), type_name, .. }) = self.property(name) else {
            return Ok(None);
        };
        // UsdPhysics gives meaning to infinities, as in a joint that never breaks.
        let unusable =
            |number: &&f64| number.is_nan() || number.is_infinite() && name.starts_with("perilune:");
        if let Some(number) = value.numbers().unwrap_or_default().iter().find(unusable) {
            return Err(self.error(format!("`{name}` holds {number}; give it a finite value")));
        }
        read(value)
            .map(Some)
            .ok_or_else(|| self.error(format!("`{name}` is a `{type_name}`, but must be {wanted}")))
    }

    fn located(&self, name: &str, path: &AssetPath) -> Result<Asset, SceneError> {
        path.located
            .clone()
            .map_err(|reason| self.error(format!("`{name}` names @{}@, but {reason}", path.authored)))
    }
}
