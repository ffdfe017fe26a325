//! The pictures of the ground's temperature.

use std::io;

use perilune_sky::format_duration;

use super::{Sheet, colour_bar, legend::Legend, to_the_minute};
use crate::raster::TemperatureKind;

impl Sheet<'_> {
    /// A PNG file's bytes.
    pub fn draw_temperature(&self, kind: TemperatureKind, values: &[f32]) -> io::Result<Vec<u8>> {
        let (legend, request) = (Legend::of_temperature(kind, values), &self.maps.request);
        let (duration, start) = (format_duration(request.duration_s), to_the_minute(request.start));
        let mut canvas = self.coloured(values, &legend);
        self.annotate(
            &mut canvas,
            legend.title,
            &format!("{duration} from {start}; {}", self.caption(false)),
        );
        colour_bar(&mut canvas, self.key_corner(), self.frame.y.min(520), &legend);
        canvas.png()
    }
}
