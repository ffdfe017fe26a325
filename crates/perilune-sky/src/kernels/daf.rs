//! Binary kernels, NAIF's Double precision Array Files, whose directories ANISE reads.
//!
//! ANISE copies whatever it parses, so it is given a file only as far as the end of its directory,
//! and the segments' data stay where they are. It also refuses big-endian files and lets truncated
//! ones load, so byte order and length are seen to here.

use std::{borrow::Cow, ops::Range, sync::Arc};

use anise::naif::{
    daf::{DAF, NAIFSummaryRecord},
    pck::BPCSummaryRecord,
    spk::summary::SPKSummaryRecord,
};

const RECORD_BYTES: usize = 1024;
/// Where the file record keeps the sizes of a summary, the first and last directory records, and the byte order.
const SIZES: Range<usize> = 8..16;
const LINKS: Range<usize> = 76..84;
const BYTE_ORDER: Range<usize> = 88..96;
/// Written into every DAF, so that a transfer in text mode shows.
const TRANSFER_TEST: &[u8] = b"FTPSTR:\r:\n:\r\n:\r\0:\x81:\x10\xce:ENDFTP";

/// What a binary kernel describes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Positions,
    Orientations,
}

/// A segment's numbers, within a file that is built in or has been read into memory.
pub(super) struct Words {
    file: Arc<Cow<'static, [f64]>>,
    range: Range<usize>,
}

impl Words {
    #[inline]
    pub(super) fn values(&self) -> &[f64] {
        self.file.get(self.range.clone()).unwrap_or_default()
    }
}

/// The segments of a file of `length` bytes, in order. A PCK's summary is put in an SPK's form,
/// with its frame class id as the target.
pub(super) fn read(
    mut file: Cow<'static, [f64]>,
    length: usize,
) -> Result<(Kind, Vec<(SPKSummaryRecord, Words)>), String> {
    let within = |needs: usize| if needs <= length { Ok(needs) } else { Err(truncated(length, needs)) };
    within(RECORD_BYTES)?;
    if let Cow::Owned(words) = &mut file {
        check_transfer(&bytemuck::cast_slice(words)[..RECORD_BYTES])?;
        make_little_endian(bytemuck::cast_slice_mut(words));
    }
    let bytes: &[u8] = bytemuck::cast_slice(&file);
    let integers = |at: Range<usize>| bytemuck::pod_read_unaligned::<[u32; 2]>(&bytes[at]);
    let [first_record, last_record] = integers(LINKS);
    // Each record of summaries is followed by one of names.
    let directory =
        || within((first_record.max(last_record) as usize + 1) * RECORD_BYTES).map(|end| &bytes[..end]);
    let (kind, summaries) = match integers(SIZES) {
        [2, 6] => (Kind::Positions, summaries(directory()?)),
        [2, 5] => (Kind::Orientations, summaries(directory()?).map(|all| all.iter().map(as_spk).collect())),
        _ => return Err(damaged("its header")),
    };
    let is_sound = |summary: &SPKSummaryRecord| {
        let span_s = summary.end_epoch_et_s - summary.start_epoch_et_s;
        (1..=summary.end_idx).contains(&summary.start_idx) && (0.0..f64::INFINITY).contains(&span_s)
    };
    let summaries =
        summaries.filter(|all| all.iter().all(is_sound)).ok_or_else(|| damaged("its directory"))?;
    let last_word = summaries.iter().map(NAIFSummaryRecord::end_index).max();
    within(8 * last_word.ok_or("it holds no segments; write or download it again")?)?;

    let file = Arc::new(file);
    let words = |summary: &SPKSummaryRecord| Words {
        file: Arc::clone(&file),
        range: summary.start_index() - 1..summary.end_index(),
    };
    Ok((kind, summaries.iter().map(|summary| (*summary, words(summary))).collect()))
}

/// Every summary in the order written, unless the directory is damaged.
fn summaries<R: NAIFSummaryRecord>(directory: &[u8]) -> Option<Vec<R>> {
    // Parsing refuses a chain of records that loops.
    let daf = DAF::<R>::parse(directory).ok()?;
    let (mut found, mut record) = (Vec::new(), None);
    loop {
        let control = daf.daf_summary(record).ok().filter(|control| !control.is_corrupt())?;
        found.extend(daf.data_summaries(record).ok()?.get(..control.num_summaries())?);
        if control.is_final_record() {
            return Some(found);
        }
        record = Some(control.next_record());
    }
}

fn as_spk(summary: &BPCSummaryRecord) -> SPKSummaryRecord {
    SPKSummaryRecord {
        start_epoch_et_s: summary.start_epoch_et_s,
        end_epoch_et_s: summary.end_epoch_et_s,
        target_id: summary.frame_id,
        center_id: 0,
        frame_id: summary.inertial_frame_id,
        data_type_i: summary.data_type_i,
        start_idx: summary.start_idx,
        end_idx: summary.end_idx,
    }
}

fn check_transfer(header: &[u8]) -> Result<(), String> {
    let test = header.windows(7).position(|window| window == b"FTPSTR:");
    if test.is_some_and(|at| !header[at..].starts_with(TRANSFER_TEST)) {
        return Err("it was damaged by a transfer in text mode; copy it again as binary".into());
    }
    Ok(())
}

/// Turns a big-endian file's numbers round, and names the byte order, which old files leave out.
fn make_little_endian(bytes: &mut [u8]) {
    let (header, rest) = bytes.split_at_mut(RECORD_BYTES);
    header[BYTE_ORDER].copy_from_slice(b"LTL-IEEE");
    // The count of doubles in a summary, which is 2, shows the order.
    if header[SIZES][..4] != [0, 0, 0, 2] {
        return;
    }
    for integers in [SIZES, LINKS] {
        header[integers].chunks_mut(4).for_each(<[u8]>::reverse);
    }
    rest.chunks_mut(8).for_each(<[u8]>::reverse);
    // That has also exchanged the two integers in each of the last three words of a summary.
    let mut record = bytemuck::pod_read_unaligned::<[u32; 2]>(&header[LINKS])[0] as usize;
    let records = rest.as_chunks_mut::<RECORD_BYTES>().0;
    for _ in 0..records.len() {
        let Some(summaries) = record.checked_sub(2).and_then(|index| records.get_mut(index)) else { break };
        for summary in summaries[24..].chunks_mut(40) {
            summary[16..].chunks_mut(8).for_each(|pair| pair.rotate_left(4));
        }
        record = bytemuck::pod_read_unaligned::<f64>(&summaries[..8]) as usize;
    }
}

fn truncated(has: usize, needs: usize) -> String {
    format!("it is truncated, with {has} of at least {needs} bytes; download it again")
}

pub(super) fn damaged(part: &str) -> String {
    format!("{part} is damaged; download it again")
}
