//! When each of some pixels sees a disc, as the epochs at which that changes for any of them.

use super::{LANES, Lanes};

/// A bit for each lane, which is set while that pixel sees some of the disc.
type Mask = u32;

/// Each change, with its epoch, in order. Before the first, no pixel sees the disc.
#[derive(Default)]
pub(super) struct Runs(Vec<(u32, Mask)>);

impl Runs {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    /// Says that from this epoch on the disc is seen by each pixel whose ridge is below its limb.
    #[inline(always)]
    pub fn add(&mut self, epoch: u32, limb_deg: f32, ridge_deg: &Lanes) {
        let mut seen = 0;
        for (lane, ridge_deg) in ridge_deg.iter().enumerate() {
            seen |= Mask::from(limb_deg > *ridge_deg) << lane;
        }
        if seen != self.0.last().map_or(0, |(_, before)| *before) {
            self.0.push((epoch, seen));
        }
    }

    /// Each pixel's longest run without the disc, of so many epochs in all.
    pub fn longest_gaps(&self, epochs: u32) -> [u32; LANES] {
        let (mut hidden_since, mut longest, mut before) = ([0; LANES], [0; LANES], 0);
        for &(epoch, seen) in self.0.iter().chain(&[(epochs, Mask::MAX)]) {
            lanes(before & !seen).for_each(|lane| hidden_since[lane] = epoch);
            lanes(seen & !before)
                .for_each(|lane| longest[lane] = longest[lane].max(epoch - hidden_since[lane]));
            before = seen;
        }
        longest
    }

    /// For each pixel, how many of the epochs have both this disc and the other.
    pub fn together_with(&self, other: &Self, epochs: u32) -> [u32; LANES] {
        let mut changes = [&self.0, &other.0].map(|changes| changes.iter().peekable());
        let (mut seen, mut since, mut totals) = ([0; 2], [0; LANES], [0; LANES]);
        loop {
            let [first, second] =
                changes.each_mut().map(|rest| rest.peek().map_or(u32::MAX, |(epoch, _)| *epoch));
            let (which, before) = (usize::from(second < first), seen[0] & seen[1]);
            let Some(&(epoch, mask)) = changes[which].next() else {
                lanes(before).for_each(|lane| totals[lane] += epochs - since[lane]);
                return totals;
            };
            seen[which] = mask;
            let both = seen[0] & seen[1];
            lanes(both & !before).for_each(|lane| since[lane] = epoch);
            lanes(before & !both).for_each(|lane| totals[lane] += epoch - since[lane]);
        }
    }
}

/// The lanes whose bits are set.
fn lanes(mut mask: Mask) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lane = mask.trailing_zeros() as usize;
        mask &= mask.wrapping_sub(1);
        (lane < LANES).then_some(lane)
    })
}
