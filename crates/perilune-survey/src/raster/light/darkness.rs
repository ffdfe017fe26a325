//! The epochs with some of the Sun's disc, or of the Earth's, and those with none.
//!
//! Time is cut into nested intervals, each as long as the disc stays in one sector of azimuth. If its
//! upper limb is above the whole sector's skyline, or below it, the interval is passed over.

use std::ops::Range;

use super::{LANES, Lanes, runs::Runs, track::Pass};
use crate::raster::simd::{higher, lower};

/// Each level's sectors are this many times narrower than the last's.
const BRANCHING: usize = 4;
/// The finest sectors span one step of the skyline, and the widest 64.
const LEVELS: usize = 4;
/// An interval this short is quicker to read epoch by epoch.
const FEW_EPOCHS: usize = 6;

/// The disc's upper limb at one epoch.
#[derive(Clone, Copy)]
struct Limb {
    /// Between this step of the skyline and the next.
    step: u32,
    share: f32,
    /// Minus infinity in a total eclipse.
    elevation_deg: f32,
}

struct Interval {
    epochs: Range<u32>,
    sector: u32,
    lowest_deg: f32,
    highest_deg: f32,
    /// The index past all its parts, which follow it.
    next: u32,
}

pub(super) struct Nights {
    limbs: Vec<Limb>,
    intervals: Vec<Interval>,
    /// Where each level's sectors start, finest first, and where the last end.
    level_starts: [usize; LEVELS + 1],
}

impl Nights {
    pub fn new(track: &[Pass], azimuths: usize) -> Self {
        let limb = |pass: &Pass| Limb {
            step: pass.azimuth as u32,
            share: pass.azimuth - (pass.azimuth as u32) as f32,
            elevation_deg: if pass.unocculted > 0.0 {
                pass.elevation_deg + pass.radius_deg
            } else {
                f32::NEG_INFINITY
            },
        };
        let mut level_starts = [0; LEVELS + 1];
        for level in 0..LEVELS {
            level_starts[level + 1] = level_starts[level] + azimuths.div_ceil(BRANCHING.pow(level as u32));
        }
        let mut nights =
            Self { limbs: track.iter().map(limb).collect(), intervals: Vec::new(), level_starts };
        nights.divide(0..track.len(), LEVELS - 1);
        nights
    }

    fn divide(&mut self, epochs: Range<usize>, level: usize) {
        let sector_of = |limb: &Limb| limb.step / BRANCHING.pow(level as u32) as u32;
        let mut start = epochs.start;
        while start < epochs.end {
            let sector = sector_of(&self.limbs[start]);
            let within = self.limbs[start..epochs.end].iter().take_while(|limb| sector_of(limb) == sector);
            let (count, lowest_deg, highest_deg) =
                within.fold((0, f32::INFINITY, f32::NEG_INFINITY), |(count, low, high), limb| {
                    (count + 1, low.min(limb.elevation_deg), high.max(limb.elevation_deg))
                });
            let (index, end, sector) =
                (self.intervals.len(), start + count, self.level_starts[level] as u32 + sector);
            self.intervals.push(Interval {
                epochs: start as u32..end as u32,
                sector,
                lowest_deg,
                highest_deg,
                next: 0,
            });
            if level > 0 && count > FEW_EPOCHS {
                self.divide(start..end, level - 1);
            }
            self.intervals[index].next = self.intervals.len() as u32;
            start = end;
        }
    }

    /// Replaces `runs` with those of these skylines. `bounds` is room for each sector's lowest and highest skyline.
    #[inline(always)]
    pub fn trace(&self, skyline: &[Lanes], bounds: &mut Vec<[Lanes; 2]>, runs: &mut Runs) {
        self.bound_sectors(skyline, bounds);
        runs.clear();
        let mut index = 0;
        while let Some(interval) = self.intervals.get(index) {
            let [lowest, highest] = &bounds[interval.sector as usize];
            let mut undecided = false;
            for lane in 0..LANES {
                undecided |= (interval.highest_deg > lowest[lane]) & (interval.lowest_deg <= highest[lane]);
            }
            if !undecided {
                runs.add(interval.epochs.start, interval.lowest_deg, highest);
                index = interval.next as usize;
                continue;
            }
            index += 1;
            if interval.next as usize == index {
                for epoch in interval.epochs.clone() {
                    let limb = self.limbs[epoch as usize];
                    let (before, after) = (&skyline[limb.step as usize], &skyline[limb.step as usize + 1]);
                    let mut ridge = [0.0; LANES];
                    for lane in 0..LANES {
                        ridge[lane] = before[lane] + (after[lane] - before[lane]) * limb.share;
                    }
                    runs.add(epoch, limb.elevation_deg, &ridge);
                }
            }
        }
    }

    #[inline(always)]
    fn bound_sectors(&self, skyline: &[Lanes], bounds: &mut Vec<[Lanes; 2]>) {
        #[inline(always)]
        fn join([mut lowest, mut highest]: [Lanes; 2], other: &[Lanes; 2]) -> [Lanes; 2] {
            for lane in 0..LANES {
                (lowest[lane], highest[lane]) =
                    (lower(lowest[lane], other[0][lane]), higher(highest[lane], other[1][lane]));
            }
            [lowest, highest]
        }
        bounds.clear();
        for pair in skyline.windows(2) {
            bounds.push(join([pair[0]; 2], &[pair[1]; 2]));
        }
        for finer in self.level_starts[..LEVELS].windows(2) {
            for first in (finer[0]..finer[1]).step_by(BRANCHING) {
                let mut joined = bounds[first];
                for other in &bounds[first + 1..finer[1].min(first + BRANCHING)] {
                    joined = join(joined, other);
                }
                bounds.push(joined);
            }
        }
    }
}
