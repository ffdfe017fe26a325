//! Binary layers, in the crate format.

use std::collections::HashMap;
use std::io::Cursor;

use openusd::sdf::{self, SpecData};
use openusd::usdc::CrateFile;
use perilune_frames::Code;

use super::lifted::{LIFTED_DEFAULT, LIFTED_SPLINE, Lifted};
use super::raw::{RawLayer, is_wanted_field};
use crate::error::Problem;

/// Where the major and minor version lie in the header.
const VERSION_AT: usize = 8;
/// Where the header says that the table of contents is.
const CONTENTS_PLACE_AT: usize = 16;
/// Elements to a byte: LZ4 packs at most 255 to 1, and an integer takes at least two bits.
const MOST_COMPRESSION: usize = 1024;
/// openusd panics on anything older.
const OLDEST_MINOR_VERSION: u8 = 4;
/// openusd refuses anything newer, though later versions only add the values that are lifted here.
const OPENUSD_MINOR_VERSION: u8 = 12;
const NEWEST_MINOR_VERSION: u8 = 15;

// A value's representation: four flags, its type at bit 48, and its place in the file.
const ARRAY_FLAG: u64 = 1 << 63;
const INLINED_FLAG: u64 = 1 << 62;
const ARRAY_EDIT_FLAG: u64 = 1 << 60;
const PLACE_MASK: u64 = (1 << 48) - 1;
const SPLINE_TYPE: u8 = 59;
const ANIMATION_BLOCK_TYPE: u8 = 60;
/// Vectors of paths, tokens, doubles, layer offsets and strings.
const LIST_TYPES: [u8; 5] = [40, 41, 48, 49, 50];

pub(super) fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(openusd::usdc::MAGIC)
}

/// Reads the fields of a usdc layer that a scene needs.
pub(super) fn read(mut bytes: Vec<u8>) -> Result<RawLayer, Problem> {
    match bytes.get_mut(VERSION_AT..VERSION_AT + 3) {
        Some([0, minor @ OLDEST_MINOR_VERSION..=NEWEST_MINOR_VERSION, patch]) => {
            (*minor, *patch) = ((*minor).min(OPENUSD_MINOR_VERSION), 0);
        }
        Some([major, minor, _]) => {
            return Err(Problem::new(
                Code::Unsupported,
                format!(
                    "usdc version {major}.{minor} is outside 0.{OLDEST_MINOR_VERSION} to 0.{NEWEST_MINOR_VERSION}; convert it with `usdcat -o FILE.usda`"
                ),
            ));
        }
        _ => {}
    }
    let damaged = |error: &dyn std::fmt::Display| {
        Problem::from(format!("this usdc file is cut short or damaged ({error}); copy or export it again"))
    };
    check_sections(&bytes).ok_or_else(|| damaged(&"its tables do not fit in it"))?;
    let mut file = CrateFile::open(Cursor::new(bytes.as_slice())).map_err(|error| damaged(&error))?;
    file.validate().map_err(|error| damaged(&error))?;

    let mut layer = RawLayer {
        specs: HashMap::with_capacity(file.specs.len()),
        lifted: Vec::new(),
        is_text: false,
        unportable_line: None,
    };
    // Before version 0.7, an array's length had four bytes.
    let length_bytes = if file.version() < openusd::usdc::version(0, 7, 0) { 4 } else { 8 };
    let fieldsets = std::mem::take(&mut file.fieldsets);
    // `validate` has checked every index below.
    for spec in std::mem::take(&mut file.specs) {
        let mut data = SpecData::new(spec.spec_type);
        for field in fieldsets[spec.fieldset_index..].iter().map_while(|&field| field) {
            let mut representation = file.fields[field].value_rep;
            let name = match file.tokens[file.fields[field].token_index].as_str() {
                "properties" => "propertyChildren".to_owned(),
                name => name.to_owned(),
            };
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
                _ if !has_credible_length(representation.0, stored, length_bytes, bytes.len()) => {
                    return Err(damaged(&"a list is longer than the file"));
                }
                _ => {
                    data.fields.push((name, file.value(representation).map_err(|error| damaged(&error))?));
                    continue;
                }
            };
            data.fields.push((name.to_owned(), sdf::Value::Int64(layer.lifted.len() as i64)));
            layer.lifted.push(lifted);
        }
        layer.specs.insert(file.paths[spec.path_index].clone(), data);
    }
    Ok(layer)
}

/// openusd allocates whatever a length asks for, and a failed allocation cannot be caught. So the
/// lengths that lead each section are checked first.
fn check_sections(bytes: &[u8]) -> Option<()> {
    let length_at = |at: usize| {
        let length = u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?);
        usize::try_from(length).ok().filter(|&length| length / MOST_COMPRESSION <= bytes.len())
    };
    let contents_at = length_at(CONTENTS_PLACE_AT)?;
    for index in 0..length_at(contents_at)? {
        // An entry is a name in 16 bytes, a place and a size.
        let entry_at = contents_at + 8 + 32 * index;
        let (counts, compressed_blocks) = match bytes.get(entry_at..entry_at + 6)? {
            b"TOKENS" => (2, 1),
            b"FIELDS" if bytes.get(entry_at + 6) == Some(&0) => (1, 2),
            b"FIELDS" => (1, 1),
            b"PATHS\0" => (2, 3),
            b"SPECS\0" => (1, 3),
            _ => (1, 0),
        };
        let mut at = length_at(entry_at + 16)?;
        for step in 0..counts + compressed_blocks {
            at += 8 + length_at(at)? * usize::from(step >= counts);
        }
        bytes.get(..at)?;
    }
    Some(())
}

/// Whether the length that a value starts with could fit in the file.
fn has_credible_length(representation: u64, stored: &[u8], length_bytes: usize, file_length: usize) -> bool {
    let has_place = representation & INLINED_FLAG == 0 && representation & PLACE_MASK != 0;
    let is_list = representation & ARRAY_FLAG != 0 || LIST_TYPES.contains(&((representation >> 48) as u8));
    let length = stored.iter().take(length_bytes).rev().fold(0, |high, &low| high << 8 | u64::from(low));
    !(has_place && is_list) || length / MOST_COMPRESSION as u64 <= file_length as u64
}

fn array_edit(parts: &[sdf::Value]) -> Lifted {
    match parts {
        [sdf::Value::TokenVec(tokens), sdf::Value::Int64Vec(words)] => {
            Lifted::binary_array_edit(&tokens.iter().map(ToString::to_string).collect::<Vec<_>>(), words)
        }
        _ => Lifted::ArrayEdit(Err("an edit of an array that does not hold tokens")),
    }
}
