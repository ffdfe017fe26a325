//! Attribute values, with USD's sixty types reduced to their shapes.

use std::sync::Arc;

use openusd::gf::f16;

use crate::Asset;

/// A value of any type. Cloning shares it, so instances cost no memory.
#[derive(Clone, Debug)]
pub(crate) enum Value {
    Flag(bool),
    Number(f64),
    /// A vector, a matrix by rows, or a quaternion with its real part first.
    Tuple(Arc<[f64]>),
    /// Numbers or tuples end to end, `width` numbers to each.
    Array {
        width: usize,
        numbers: Arc<[f64]>,
    },
    Text(Arc<str>),
    Texts(Arc<[String]>),
    Asset(Arc<AssetPath>),
    Assets(Arc<[AssetPath]>),
}

/// An asset path, as written and as anchored to the layer that holds it.
#[derive(Clone, Debug)]
pub(crate) struct AssetPath {
    pub authored: String,
    pub located: Result<Asset, String>,
}

impl Value {
    /// The numbers in it, end to end; none unless it is numeric.
    pub fn numbers(&self) -> Option<&[f64]> {
        match self {
            Self::Number(number) => Some(std::slice::from_ref(number)),
            Self::Tuple(numbers) | Self::Array { numbers, .. } => Some(numbers),
            _ => None,
        }
    }

    /// The paths in an `asset` or an `asset[]`; none in any other value.
    pub fn asset_paths(&self) -> &[AssetPath] {
        match self {
            Self::Asset(path) => std::slice::from_ref(&**path),
            Self::Assets(paths) => paths,
            _ => &[],
        }
    }
}

/// How many bits a floating-point type keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Precision {
    Half,
    Float,
    Double,
}

impl Precision {
    /// The precision of a type such as `float3` or `quatd`; none for integers, text and arrays.
    pub fn of(type_name: &str) -> Option<Self> {
        match type_name.trim_end_matches(['2', '3', '4']) {
            "half" | "quath" => Some(Self::Half),
            "float" | "quatf" => Some(Self::Float),
            "double" | "quatd" => Some(Self::Double),
            role => match role.as_bytes() {
                [.., b'2'..=b'4', b'h'] => Some(Self::Half),
                [.., b'2'..=b'4', b'f'] => Some(Self::Float),
                [.., b'2'..=b'4', b'd'] => Some(Self::Double),
                _ => None,
            },
        }
    }

    pub fn round(self, number: f64) -> f64 {
        match self {
            Self::Half => f16::from_f64(number).into(),
            Self::Float => (number as f32).into(),
            Self::Double => number,
        }
    }
}
