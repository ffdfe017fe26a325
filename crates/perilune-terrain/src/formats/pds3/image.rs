//! The heights in any window of one band of a PDS3 image.

use std::{ops::RangeInclusive, sync::Arc};

use super::samples::SampleFormat;
use crate::{
    DemProblem,
    formats::{ByteSource, Layout, Pixels, Source, mask::Mask, units::Calibration},
    window::Window,
};

pub(super) struct Image {
    pub bytes: Arc<dyn ByteSource>,
    pub size: [usize; 2],
    /// Where the first line's samples begin.
    pub start: u64,
    pub line_bytes: u64,
    pub format: SampleFormat,
    pub calibration: Calibration,
    /// The stored values that mean no data,
    pub marks: Vec<f64>,
    /// and those that the label calls valid.
    pub valid: RangeInclusive<f64>,
    pub mask: Option<Mask>,
}

impl Source for Image {
    fn layouts(&self) -> Vec<Layout> {
        vec![Layout { size: self.size, chunk: [1, 1] }]
    }

    fn read(&self, _: usize, window: Window) -> Result<Pixels, DemProblem> {
        let (format, mut pixels, mut invalid) = (&self.format, Pixels::default(), 0);
        let mut line = vec![0; window.width * format.bytes];
        for (row, values) in window.rows().zip(pixels.allocate(window)?.chunks_mut(window.width)) {
            let offset = self.start + row as u64 * self.line_bytes + (window.left * format.bytes) as u64;
            self.bytes.read_at(offset, &mut line).map_err(DemProblem::Unreadable)?;
            for (value, bytes) in values.iter_mut().zip(line.chunks_exact(format.bytes)) {
                let stored = format.value(format.bits(bytes));
                let height =
                    if self.marks.contains(&stored) { f32::NAN } else { self.calibration.height(stored) };
                invalid += usize::from(!height.is_nan() && !self.valid.contains(&stored));
                *value = if self.valid.contains(&stored) { height } else { f32::NAN };
            }
        }
        pixels.invalid = invalid;
        self.mask.iter().try_for_each(|mask| mask.apply(window, &mut pixels))?;
        Ok(pixels)
    }

    fn version(&self) -> String {
        let Self { size, start, line_bytes, format, calibration, marks, valid, .. } = self;
        let (file, mask) = (self.bytes.version(), self.mask.as_ref().map(Mask::version));
        format!("{file} {:?}", (size, start, line_bytes, format, calibration, marks, valid, mask))
    }
}
