//! openusd's values to ours.

use std::sync::Arc;

use openusd::gf::f16;
use openusd::sdf::Value as Usd;

use super::token::unescape_string;
use crate::value::{AssetPath, Precision, Value};
use crate::xform::Sample;
use crate::{Asset, LoadOptions};

/// Converts the values of one layer.
pub(super) struct Converter<'a> {
    pub layer: &'a Asset,
    pub options: &'a LoadOptions,
    pub is_text: bool,
}

impl Converter<'_> {
    /// A value of the type `type_name`; none if it is blocked, or of no use to a scene.
    pub fn value(&self, value: Usd, type_name: &str) -> Option<Value> {
        Some(match value {
            Usd::Bool(flag) => Value::Flag(flag),
            Usd::Token(token) => self.text(&token, type_name),
            Usd::String(text) | Usd::PathExpression(text) => self.text(&text, type_name),
            Usd::TokenVec(tokens) => Value::Texts(tokens.iter().map(|token| self.unescaped(token)).collect()),
            Usd::StringVec(texts) => Value::Texts(texts.iter().map(|text| self.unescaped(text)).collect()),
            Usd::AssetPath(path) => Value::Asset(Arc::new(self.asset_path(path.as_str()))),
            Usd::AssetPathVec(paths) => {
                Value::Assets(paths.iter().map(|path| self.asset_path(path.as_str())).collect())
            }
            // openusd types a text layer's scalar samples by their spelling, as integers or doubles.
            Usd::Int64(number) => typed_number(number as f64, type_name),
            Usd::Double(number) => typed_number(number, type_name),
            other => return numeric(other),
        })
    }

    /// Samples in order of time. Of two at one time the later wins. Only transforms are animated,
    /// so an array keeps just its first.
    pub fn samples(&self, mut samples: Vec<(f64, Usd)>, type_name: &str) -> Arc<[Sample]> {
        samples.reverse();
        samples.sort_by(|a, b| a.0.total_cmp(&b.0));
        samples.dedup_by(|a, b| a.0 == b.0);
        let is_array = type_name.ends_with("[]");
        let convert = |(index, (time_code, value))| Sample {
            time_code,
            value: (index == 0 || !is_array).then(|| self.value(value, type_name)).flatten(),
        };
        samples.into_iter().enumerate().map(convert).collect()
    }

    fn text(&self, text: &str, type_name: &str) -> Value {
        match (type_name, text.parse()) {
            ("asset", _) => Value::Asset(Arc::new(self.asset_path(&self.unescaped(text)))),
            ("bool", _) => Value::Flag(text.eq_ignore_ascii_case("true")),
            ("half" | "float" | "double", Ok(number)) => typed_number(number, type_name),
            _ => Value::Text(self.unescaped(text).into()),
        }
    }

    fn unescaped(&self, text: &str) -> String {
        if self.is_text { unescape_string(text).into_owned() } else { text.to_owned() }
    }

    fn asset_path(&self, authored: &str) -> AssetPath {
        AssetPath { authored: authored.to_owned(), located: self.options.locate(authored, self.layer) }
    }
}

fn typed_number(number: f64, type_name: &str) -> Value {
    match type_name {
        "bool" => Value::Flag(number != 0.0),
        _ => Value::Number(Precision::of(type_name).map_or(number, |precision| precision.round(number))),
    }
}

fn tuple<T: Into<f64>, const N: usize>(numbers: [T; N]) -> Value {
    Value::Tuple(numbers.map(Into::into).into())
}

fn array<E, T: Into<f64>, const N: usize>(elements: Vec<E>, numbers: impl Fn(E) -> [T; N]) -> Value {
    Value::Array {
        width: N,
        numbers: elements.into_iter().flat_map(numbers).map(Into::into).collect::<Vec<_>>().into(),
    }
}

fn numeric(value: Usd) -> Option<Value> {
    macro_rules! by_shape {
        (scalars: $($scalar:ident $scalars:ident $to_number:expr),*; tuples: $($tuple:ident $tuples:ident $to_numbers:expr),*) => {
            match value {
                $(Usd::$scalar(one) => Some(Value::Number($to_number(one))),
                  Usd::$scalars(many) => Some(array(many, |one| [$to_number(one)])),)*
                $(Usd::$tuple(one) => Some(tuple($to_numbers(one))),
                  Usd::$tuples(many) => Some(array(many, $to_numbers)),)*
                _ => None,
            }
        };
    }
    use openusd::gf::{Mat2d, Mat3d, Matrix4d};
    by_shape! {
        scalars: Bool BoolVec f64::from, Uchar UcharVec f64::from, Int IntVec f64::from, Uint UintVec f64::from,
            Int64 Int64Vec |number| number as f64, Uint64 Uint64Vec |number| number as f64, Half HalfVec f64::from,
            Float FloatVec f64::from, Double DoubleVec f64::from, TimeCode TimeCodeVec openusd::sdf::TimeCode::value;
        tuples: Vec2h Vec2hVec <[f16; 2]>::from, Vec3h Vec3hVec <[f16; 3]>::from, Vec4h Vec4hVec <[f16; 4]>::from,
            Vec2f Vec2fVec <[f32; 2]>::from, Vec3f Vec3fVec <[f32; 3]>::from, Vec4f Vec4fVec <[f32; 4]>::from,
            Vec2d Vec2dVec <[f64; 2]>::from, Vec3d Vec3dVec <[f64; 3]>::from, Vec4d Vec4dVec <[f64; 4]>::from,
            Vec2i Vec2iVec <[i32; 2]>::from, Vec3i Vec3iVec <[i32; 3]>::from, Vec4i Vec4iVec <[i32; 4]>::from,
            Quath QuathVec <[f16; 4]>::from, Quatf QuatfVec <[f32; 4]>::from, Quatd QuatdVec <[f64; 4]>::from,
            Matrix2d Matrix2dVec |Mat2d(rows)| rows, Matrix3d Matrix3dVec |Mat3d(rows)| rows,
            Matrix4d Matrix4dVec |Matrix4d(rows)| rows
    }
}
