//! Decides when the whole scene has come to rest, after which ticks cost nothing and may be skipped.
//!
//! Avian's own sleep goes by speed, and would stop a rover at its cruising speed. This goes by
//! distance covered, which also sees through the solver's noise.

use perilune_frames::Pose;

/// A scene rests once no body has moved this far, or turned this much, for this many ticks.
const STILL_M: f64 = 5e-5;
const STILL_RAD: f64 = 1e-4;
const STILL_TICKS: u32 = 120;

#[derive(Default)]
pub struct Rest {
    /// Where each body was when the count began.
    marks: Vec<Pose>,
    ticks: u32,
}

impl Rest {
    pub fn wake(&mut self) {
        self.ticks = 0;
    }

    pub fn is_resting(&self) -> bool {
        self.ticks >= STILL_TICKS
    }

    /// Counts a tick after which the bodies have these poses.
    pub fn observe(&mut self, poses: impl Iterator<Item = Pose> + Clone) {
        let is_still = |(pose, mark): (Pose, &Pose)| {
            let moved = pose.relative_to(*mark);
            moved.translation.length() < STILL_M && 2.0 * moved.rotation.xyz().length() < STILL_RAD
        };
        if self.ticks == 0 || !poses.clone().zip(&self.marks).all(is_still) {
            self.marks.clear();
            self.marks.extend(poses);
            self.ticks = 0;
        }
        self.ticks += 1;
    }
}
