//! How a PDS3 image stores its numbers, and which of them mean no data.

use std::ops::RangeInclusive;

use super::label::{IMAGE, Label, Quantity, items, missing, not_a_number};
use crate::DemProblem;

/// The keys under which archives list the values of pixels that have no data.
const MISSING_KEYS: [&str; 20] = [
    "MISSING_CONSTANT",
    "MISSING",
    "CORE_NULL",
    "NULL",
    "NULL_CONSTANT",
    "DUMMY",
    "DUMMY_DATA",
    "INVALID_CONSTANT",
    "INVALID_VALUE",
    "UNKNOWN_CONSTANT",
    "NOT_APPLICABLE_CONSTANT",
    "OUT_OF_IMAGE_BOUNDS_VALUE",
    "CORE_LOW_REPR_SATURATION",
    "CORE_LOW_INSTR_SATURATION",
    "CORE_HIGH_REPR_SATURATION",
    "CORE_HIGH_INSTR_SATURATION",
    "LOW_REPR_SATURATION",
    "LOW_INSTR_SATURATION",
    "HIGH_REPR_SATURATION",
    "HIGH_INSTR_SATURATION",
];

#[derive(Clone, Copy, Debug)]
enum Kind {
    Signed,
    Unsigned,
    Real,
}

#[derive(Debug)]
pub(super) struct SampleFormat {
    kind: Kind,
    pub bytes: usize,
    little_endian: bool,
}

impl SampleFormat {
    pub fn new(label: &Label) -> Result<Self, DemProblem> {
        let name = label
            .text(IMAGE, "SAMPLE_TYPE")
            .ok_or_else(|| missing("SAMPLE_TYPE"))?
            .to_uppercase()
            .replace(' ', "_");
        let bits = label.count(IMAGE, "SAMPLE_BITS", None)?;
        let kind = match bits {
            8 | 16 | 32 if name.ends_with("UNSIGNED_INTEGER") => Kind::Unsigned,
            8 | 16 | 32 if name.ends_with("INTEGER") => Kind::Signed,
            32 | 64
                if ["PC_REAL", "IEEE_REAL", "SUN_REAL", "MAC_REAL", "REAL", "FLOAT"]
                    .contains(&name.as_str()) =>
            {
                Kind::Real
            }
            _ => return Err(DemProblem::encoding(format!("SAMPLE_TYPE {name} of {bits} bits"))),
        };
        Ok(Self {
            kind,
            bytes: bits / 8,
            little_endian: ["LSB", "PC", "VAX"].iter().any(|start| name.starts_with(start)),
        })
    }

    #[inline]
    pub fn bits(&self, bytes: &[u8]) -> u64 {
        let append = |bits: u64, byte: &u8| (bits << 8) | u64::from(*byte);
        if self.little_endian { bytes.iter().rev().fold(0, append) } else { bytes.iter().fold(0, append) }
    }

    #[inline]
    pub fn value(&self, bits: u64) -> f64 {
        let spare = 64 - 8 * self.bytes;
        match self.kind {
            Kind::Unsigned => bits as f64,
            Kind::Signed => ((bits << spare) as i64 >> spare) as f64,
            Kind::Real if self.bytes == 4 => f32::from_bits(bits as u32).into(),
            Kind::Real => f64::from_bits(bits),
        }
    }

    /// The nearest number that a sample can hold to one given in decimal.
    pub fn as_stored(&self, number: f64) -> f64 {
        if matches!((self.kind, self.bytes), (Kind::Real, 4)) { f64::from(number as f32) } else { number }
    }

    /// The stored values that mean no data. Where the label names none, they are the archives' usual
    /// null, as in GDAL.
    pub fn missing_values(&self, label: &Label) -> Result<Vec<f64>, DemProblem> {
        let mut values = Vec::new();
        for key in MISSING_KEYS {
            values.extend(self.stated(label, key)?);
        }
        match (self.kind, self.bytes) {
            _ if !values.is_empty() => {}
            (Kind::Unsigned, 1 | 2) => values.push(0.0),
            (Kind::Signed, 2) => values.push(i16::MIN.into()),
            _ => {}
        }
        Ok(values)
    }

    /// The stored values that the label calls valid.
    pub fn valid_range(&self, label: &Label) -> Result<RangeInclusive<f64>, DemProblem> {
        let limit =
            |key, default| Ok::<_, DemProblem>(self.stated(label, key)?.first().copied().unwrap_or(default));
        Ok(limit("VALID_MINIMUM", f64::NEG_INFINITY)?..=limit("VALID_MAXIMUM", f64::INFINITY)?)
    }

    /// The stored values under a key: one or a list, each a number or bits such as `16#FF7FFFFB#`.
    fn stated(&self, label: &Label, key: &str) -> Result<Vec<f64>, DemProblem> {
        let parse = |text: &str| {
            if let [radix, digits, ..] = text.split('#').collect::<Vec<_>>()[..] {
                let radix = radix.parse().ok().filter(|radix| (2..=16).contains(radix))?;
                return Some(self.value(u64::from_str_radix(digits, radix).ok()?));
            }
            let number =
                if text.eq_ignore_ascii_case("NAN") { f64::NAN } else { Quantity::parse(text)?.number };
            Some(self.as_stored(number))
        };
        let list =
            label.text(IMAGE, key).into_iter().flat_map(items).filter(|text| !["N/A", ""].contains(text));
        list.map(|text| parse(text).ok_or_else(|| not_a_number(key, text))).collect()
    }
}
