//! An image that is zero where a raster has no data.

use super::{Pixels, tiff_image::TiffImage};
use crate::{DemProblem, window::Window};

pub(super) struct Mask {
    image: TiffImage,
    band: usize,
}

impl Mask {
    /// The mask for a `band` of a raster of this size. One band of it serves them all, unless each has its own.
    pub fn new(image: TiffImage, band: usize, size: [usize; 2]) -> Result<Self, DemProblem> {
        let [width, height] = image.size;
        if image.size != size {
            return Err(DemProblem::damaged(format!("its mask has another size, {width} x {height}")));
        }
        Ok(Self { band: if band < image.bands { band } else { 0 }, image })
    }

    /// Makes NaN each of the window's `pixels` that is masked.
    pub fn apply(&self, window: Window, pixels: &mut Pixels) -> Result<(), DemProblem> {
        self.image.mask(self.band, window, pixels)
    }

    pub fn version(&self) -> String {
        self.image.bytes.version()
    }
}
