//! The directory of a binary kernel, NAIF's Double precision Array File.
//!
//! ANISE's reader copies the file, refuses big-endian ones and lets truncated ones load.

use std::{borrow::Cow, ops::Range, sync::Arc};

const RECORD_BYTES: usize = 1024;
/// Two doubles and five or six integers, in both kinds.
const SUMMARY_BYTES: usize = 40;
const MOST_SUMMARIES: usize = 25;
/// Written into every DAF, so that a transfer in text mode shows.
const TRANSFER_TEST: &[u8] = b"FTPSTR:\r:\n:\r\n:\r\0:\x81:\x10\xce:ENDFTP";

/// What a binary kernel describes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Positions,
    Orientations,
}

/// One array of a file, with its summary.
pub(super) struct Array {
    pub first_et_s: f64,
    pub last_et_s: f64,
    /// The target of an SPK, or the frame class id of a PCK.
    pub subject: i32,
    /// The centre of an SPK.
    pub centre: i32,
    pub frame: i32,
    pub data_type: i32,
    pub words: Words,
}

/// Little-endian doubles within a file that stays where it is.
#[derive(Clone)]
pub(super) struct Words {
    file: Arc<Cow<'static, [u8]>>,
    range: Range<usize>,
}

impl Words {
    #[inline]
    pub(super) fn raw(&self) -> &[[u8; 8]] {
        self.file.as_chunks().0.get(self.range.clone()).unwrap_or_default()
    }

    pub(super) fn values(&self) -> impl DoubleEndedIterator<Item = f64> {
        self.raw().iter().map(|word| f64::from_le_bytes(*word))
    }
}

/// The file's kind and its arrays, in order.
pub(super) fn read(mut file: Cow<'static, [u8]>) -> Result<(Kind, Vec<Array>), String> {
    let header = file.get(..RECORD_BYTES).ok_or_else(|| truncated(file.len(), RECORD_BYTES))?;
    let test = header.windows(7).position(|window| window == b"FTPSTR:");
    if test.is_some_and(|at| !header[at..].starts_with(TRANSFER_TEST)) {
        return Err("it was damaged by a transfer in text mode; copy it again as binary".into());
    }
    // Files older than the byte order field show their order by the count of doubles, which is 2.
    let numbers = Numbers { big_endian: header[8..12] == [0, 0, 0, 2] };
    let kind = match (numbers.integer(header, 8), numbers.integer(header, 12)) {
        (2, 6) => Kind::Positions,
        (2, 5) => Kind::Orientations,
        _ => return Err(damaged("its header")),
    };
    let summaries = summaries(&file, numbers, numbers.integer(header, 76))?;
    if numbers.big_endian {
        file.to_mut().as_chunks_mut::<8>().0.iter_mut().for_each(|word| word.reverse());
    }

    let file = Arc::new(file);
    let array = |summary: &[u8; SUMMARY_BYTES]| {
        let integers = [0, 1, 2, 3, 4, 5].map(|index| numbers.integer(summary, 16 + 4 * index));
        let [subject, centre, frame, data_type, begin, end] = match (kind, integers) {
            (Kind::Positions, integers) => integers,
            (Kind::Orientations, [class, frame, data_type, begin, end, _]) => {
                [class, 0, frame, data_type, begin, end]
            }
        };
        let (first_et_s, last_et_s) = (numbers.double(summary, 0), numbers.double(summary, 8));
        if begin < 1 || end < begin || !(first_et_s <= last_et_s && (last_et_s - first_et_s).is_finite()) {
            return Err(damaged("its directory"));
        }
        if end as usize * 8 > file.len() {
            return Err(truncated(file.len(), end as usize * 8));
        }
        let words = Words { file: Arc::clone(&file), range: begin as usize - 1..end as usize };
        Ok(Array { first_et_s, last_et_s, subject, centre, frame, data_type, words })
    };
    // From the end, so that a truncated file is told the whole size it should have.
    let mut arrays = summaries.iter().rev().map(array).collect::<Result<Vec<_>, _>>()?;
    arrays.reverse();
    if arrays.is_empty() {
        return Err("it holds no segments; write or download it again".into());
    }
    Ok((kind, arrays))
}

/// Follows the chain of summary records.
fn summaries(file: &[u8], numbers: Numbers, first_record: i32) -> Result<Vec<[u8; SUMMARY_BYTES]>, String> {
    let (mut found, mut next) = (Vec::new(), f64::from(first_record));
    // A chain longer than the file has records is a loop.
    for _ in 0..=file.len() / RECORD_BYTES {
        if next == 0.0 {
            return Ok(found);
        }
        if !(2.0..=f64::from(i32::MAX)).contains(&next) {
            break;
        }
        let end = next as usize * RECORD_BYTES;
        let record = file.get(end - RECORD_BYTES..end).ok_or_else(|| truncated(file.len(), end))?;
        let count = numbers.double(record, 16);
        if !(0.0..=MOST_SUMMARIES as f64).contains(&count) {
            break;
        }
        found.extend(record[24..].as_chunks().0.iter().take(count as usize));
        next = numbers.double(record, 0);
    }
    Err(damaged("its directory"))
}

#[derive(Clone, Copy)]
struct Numbers {
    big_endian: bool,
}

impl Numbers {
    fn integer(self, bytes: &[u8], at: usize) -> i32 {
        i32::from_le_bytes(self.little_endian(bytes, at))
    }

    fn double(self, bytes: &[u8], at: usize) -> f64 {
        f64::from_le_bytes(self.little_endian(bytes, at))
    }

    fn little_endian<const N: usize>(self, bytes: &[u8], at: usize) -> [u8; N] {
        std::array::from_fn(|index| bytes[at + if self.big_endian { N - 1 - index } else { index }])
    }
}

fn truncated(has: usize, needs: usize) -> String {
    format!("it is truncated, with {has} of at least {needs} bytes; download it again")
}

pub(super) fn damaged(part: &str) -> String {
    format!("{part} is damaged; download it again")
}
