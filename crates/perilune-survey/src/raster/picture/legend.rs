//! What a map's colours mean.

use glam::Vec3;

use crate::raster::{ICE_STABLE_K, MapKind, TemperatureKind};

const EMBER: &[u32] = &[0x14122b, 0x4a1d68, 0x96306a, 0xd95a3f, 0xf7a72b, 0xfff6b8];
const OCEAN: &[u32] = &[0x1c1838, 0x2f4a8a, 0x2585a0, 0x3dba8d, 0xb4e07a, 0xfaf9d2];
const STEEPNESS: &[u32] = &[0x2d8f6f, 0xa6cf6a, 0xf5e483, 0xf09a4a, 0xc8413a, 0x5c1a45];
const FARNESS: &[u32] = &[0x1b2a80, 0x2f74b8, 0x7cbcc9, 0xd5e3c8, 0xe0b878, 0x96602e];
const SHADOW: &[u32] = &[0xd9d5cc, 0x2748c9];

pub(super) struct Legend {
    pub title: &'static str,
    /// Each tick's share of the way up the bar, and its words.
    pub ticks: Vec<(f32, String)>,
    colours: &'static [u32],
    top: f32,
    /// Most nights are far shorter than the longest, and less darkness is brighter.
    is_darkness: bool,
}

impl Legend {
    /// `has_never` says of darkness or a blackout whether some ground has no other state.
    pub fn new(kind: MapKind, values: &[f32], has_never: bool) -> Self {
        let greatest = match kind {
            MapKind::Roughness => nearly_greatest(values).max(1e-3),
            _ => values.iter().copied().fold(1e-3, f32::max),
        };
        let (title, colours, unit, scale) = match kind {
            MapKind::SunMean => ("Mean visibility of the Sun", EMBER, "%", 100.0),
            MapKind::EarthMean => ("Mean visibility of the Earth", OCEAN, "%", 100.0),
            MapKind::LongestDark => ("Longest darkness", EMBER, " h", 1.0),
            MapKind::PermanentShadow => ("Permanent shadow", SHADOW, "", 1.0),
            MapKind::Slope => ("Slope", STEEPNESS, "°", 1.0),
            MapKind::LongestBlackout => ("Longest Earth blackout", OCEAN, " h", 1.0),
            MapKind::SunAndEarth => ("Time with both the Sun and the Earth in view", EMBER, "%", 100.0),
            MapKind::ShadowDistance if greatest < 2000.0 => {
                ("Distance to permanent shadow", FARNESS, " m", 1.0)
            }
            MapKind::ShadowDistance => ("Distance to permanent shadow", FARNESS, " km", 1e-3),
            MapKind::Roughness => {
                ("Roughness: RMS height about a plane through 3 x 3 pixels", STEEPNESS, " m", 1.0)
            }
        };
        let step = round_length(f64::from(greatest * scale) / 4.0) as f32;
        let steps = (greatest * scale / step).ceil();
        let mut legend =
            Self { title, ticks: Vec::new(), colours, top: steps * step / scale, is_darkness: false };
        let labelled: Vec<f32> = match kind {
            MapKind::PermanentShadow => {
                return Self {
                    top: 1.0,
                    ticks: vec![(0.25, "lit".into()), (0.75, "never lit".into())],
                    ..legend
                };
            }
            MapKind::LongestDark | MapKind::LongestBlackout => {
                (legend.top, legend.is_darkness) = (greatest.max(1.0), true);
                let series = (1..7).flat_map(|power| [1.0, 3.0].map(|digit| digit * 10.0_f32.powi(power)));
                std::iter::once(0.0)
                    .chain(series.filter(|hours| *hours < 0.8 * greatest))
                    .chain([legend.top.round()])
                    .collect()
            }
            _ => (0..=steps as u32).map(|index| (index as f32 * step * 1e4).round() / 1e4).collect(),
        };
        legend.ticks = labelled
            .into_iter()
            .map(|value| (legend.share(value / scale), format!("{value}{unit}")))
            .collect();
        if let Some((_, words)) = legend.ticks.last_mut().filter(|_| kind == MapKind::Roughness) {
            words.insert_str(0, "≥ ");
        }
        // Such ground's darkness is as long as the span mapped, and no measure of a night.
        if legend.is_darkness && has_never && legend.top == greatest {
            legend.ticks.pop();
            legend
                .ticks
                .push((1.0, if kind == MapKind::LongestDark { "never lit" } else { "no Earth" }.into()));
        }
        legend
    }

    pub fn of_temperature(kind: TemperatureKind, values: &[f32]) -> Self {
        let title = match kind {
            TemperatureKind::Max => "Greatest temperature of the ground",
            TemperatureKind::Mean => "Mean temperature of the ground",
            TemperatureKind::Min => "Least temperature of the ground",
            TemperatureKind::IceStable => {
                let ticks = vec![(0.25, "warmer".into()), (0.75, format!("< {ICE_STABLE_K} K"))];
                let title = "Where ice is stable at the surface in this span";
                return Self { title, ticks, colours: SHADOW, top: 1.0, is_darkness: false };
            }
        };
        let greatest = values.iter().copied().fold(40.0, f32::max);
        let step = round_length(f64::from(greatest) / 4.0) as f32;
        let steps = (greatest / step).ceil();
        let ticks =
            (0..=steps as u32).map(|index| (index as f32 / steps, format!("{} K", index as f32 * step)));
        Self { title, ticks: ticks.collect(), colours: EMBER, top: steps * step, is_darkness: false }
    }

    /// How far up the bar a value is.
    pub fn share(&self, value: f32) -> f32 {
        const DAY_H: f32 = 24.0;
        if self.is_darkness { (value / DAY_H).ln_1p() / (self.top / DAY_H).ln_1p() } else { value / self.top }
            .clamp(0.0, 1.0)
    }

    pub fn colour(&self, share: f32) -> Vec3 {
        let share = if self.colours == SHADOW { share.round() } else { share };
        let position = if self.is_darkness { 1.0 - share } else { share } * (self.colours.len() - 1) as f32;
        let at = |index: usize| {
            let [_, red, green, blue] = self.colours[index.min(self.colours.len() - 1)].to_be_bytes();
            Vec3::from([red, green, blue].map(f32::from))
        };
        at(position as usize).lerp(at(position as usize + 1), position.fract())
    }
}

/// About the 99th percentile. A few crags would otherwise leave all other ground in one colour.
fn nearly_greatest(values: &[f32]) -> f32 {
    let spread = values.iter().step_by((values.len() / 100_000) | 1);
    let mut sorted: Vec<f32> = spread.copied().filter(|value| !value.is_nan()).collect();
    sorted.sort_unstable_by(f32::total_cmp);
    sorted.get(sorted.len() * 99 / 100).copied().unwrap_or(0.0)
}

/// The greatest 1, 2 or 5 times a power of ten that is no more than `limit`.
pub(super) fn round_length(limit: f64) -> f64 {
    let power = 10.0_f64.powi(limit.log10().floor() as i32);
    [5.0, 2.0].into_iter().map(|digit| digit * power).find(|length| *length <= limit).unwrap_or(power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn darkness_ends_at_never_lit_only_if_some_ground_is() {
        let words = |has_never| -> Vec<String> {
            let legend = Legend::new(MapKind::LongestDark, &[5.0, 48.0], has_never);
            legend.ticks.into_iter().map(|(_, words)| words).collect()
        };
        assert_eq!(words(true), ["0 h", "10 h", "30 h", "never lit"]);
        assert_eq!(words(false), ["0 h", "10 h", "30 h", "48 h"]);
    }
}
