//! Binary layers, in the crate format.

use std::io::Cursor;

use openusd::sdf::{self, SpecData};
use openusd::usdc::CrateFile;

use super::layer::{RawLayer, is_wanted_field};
use super::lifted::{LIFTED_DEFAULT, LIFTED_SPLINE, Lifted};

/// Where the major and minor version lie in the header.
const VERSION_AT: usize = 8;
/// openusd panics on anything older.
const OLDEST_MINOR_VERSION: u8 = 4;
/// openusd refuses anything newer, though later versions only add the values that are lifted here.
const OPENUSD_MINOR_VERSION: u8 = 12;
const NEWEST_MINOR_VERSION: u8 = 15;

// A value's representation: four flags, its type at bit 48, and its place in the file.
const ARRAY_EDIT_FLAG: u64 = 1 << 60;
const PLACE_MASK: u64 = (1 << 48) - 1;
const SPLINE_TYPE: u8 = 59;
const ANIMATION_BLOCK_TYPE: u8 = 60;

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(openusd::usdc::MAGIC)
}

/// Reads the fields of a usdc layer that a scene needs.
pub(super) fn read(mut bytes: Vec<u8>) -> Result<RawLayer, String> {
    match bytes.get_mut(VERSION_AT..VERSION_AT + 3) {
        Some([0, minor @ OLDEST_MINOR_VERSION..=NEWEST_MINOR_VERSION, patch]) => {
            (*minor, *patch) = ((*minor).min(OPENUSD_MINOR_VERSION), 0);
        }
        Some([major, minor, _]) => {
            return Err(format!(
                "usdc version {major}.{minor} is outside 0.{OLDEST_MINOR_VERSION} to 0.{NEWEST_MINOR_VERSION}; convert it with `usdcat -o FILE.usda`"
            ));
        }
        _ => {}
    }
    let damaged = |error: &dyn std::fmt::Display| {
        format!("this usdc file is cut short or damaged ({error}); copy or export it again")
    };
    let mut file = CrateFile::open(Cursor::new(bytes.as_slice())).map_err(|error| damaged(&error))?;
    file.validate().map_err(|error| damaged(&error))?;

    let mut layer = RawLayer {
        specs: Vec::with_capacity(file.specs.len()),
        lifted: Vec::new(),
        is_text: false,
        unportable_line: None,
    };
    let fieldsets = std::mem::take(&mut file.fieldsets);
    // `validate` has checked every index below.
    for spec in std::mem::take(&mut file.specs) {
        let mut data = SpecData::new(spec.spec_type);
        for field in fieldsets[spec.fieldset_index..].iter().map_while(|&field| field) {
            let mut representation = file.fields[field].value_rep;
            let name = file.tokens[file.fields[field].token_index].clone();
            if !is_wanted_field(&name) {
                continue;
            }
            let stored = bytes.get((representation.0 & PLACE_MASK) as usize..).unwrap_or_default();
            let (name, lifted) = match (representation.0 >> 48) as u8 {
                SPLINE_TYPE => (LIFTED_SPLINE, Lifted::binary_spline(stored)),
                ANIMATION_BLOCK_TYPE => (LIFTED_DEFAULT, Lifted::AnimationBlock),
                _ if representation.0 & ARRAY_EDIT_FLAG != 0 => {
                    let parts = stored.as_chunks().0.iter().take(2).map(|&part| {
                        representation.0 = u64::from_le_bytes(part);
                        file.value(representation).ok()
                    });
                    (LIFTED_DEFAULT, array_edit(&parts.flatten().collect::<Vec<_>>()))
                }
                _ => {
                    data.fields.push((name, file.value(representation).map_err(|error| damaged(&error))?));
                    continue;
                }
            };
            data.fields.push((name.to_owned(), sdf::Value::Int64(layer.lifted.len() as i64)));
            layer.lifted.push(lifted);
        }
        layer.specs.push((file.paths[spec.path_index].clone(), data));
    }
    Ok(layer)
}

fn array_edit(parts: &[sdf::Value]) -> Lifted {
    match parts {
        [sdf::Value::TokenVec(tokens), sdf::Value::Int64Vec(words)] => {
            Lifted::binary_array_edit(&tokens.iter().map(ToString::to_string).collect::<Vec<_>>(), words)
        }
        _ => Lifted::ArrayEdit(Err("an edit of an array that does not hold tokens")),
    }
}
