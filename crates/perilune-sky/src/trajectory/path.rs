//! A trajectory as a line to draw.

use std::collections::VecDeque;

use glam::DVec3;
use perilune_frames::{BodyId, Motion, Pose, ReferenceFrame};

use super::{Trajectory, TrajectoryError, not_a_gap};
use crate::Epoch;

const FIRST_PIECES: usize = 256;
const MOST_POINTS: usize = 20_000;
/// A piece is halved while the path turns through more than this along it.
const WIDEST_TURN_DEG: f64 = 2.0;
const SHORTEST_PIECE_S: f64 = 1.0;

impl Trajectory {
    /// The position and velocity in a named frame, as an observer at rest in it sees them.
    pub fn state_in(&self, frame: ReferenceFrame, epoch: Epoch) -> Result<(DVec3, DVec3), TrajectoryError> {
        match frame {
            ReferenceFrame::World => self.state(BodyId::BARYCENTRE, epoch),
            ReferenceFrame::EclipticJ2000 { center } => self.state(center, epoch),
            ReferenceFrame::BodyFixed { body } => {
                let (position_m, velocity) = self.state(body, epoch)?;
                let inertial = Motion { velocity, ..Motion::at_rest(Pose::from_translation(position_m)) };
                let fixed =
                    inertial.relative_to(self.ephemeris.catalogue().axes(body, epoch).map_err(not_a_gap)?);
                Ok((fixed.pose.translation, fixed.velocity))
            }
        }
    }

    /// Positions in `frame` over what it covers of `from` to `to`, closer together where it bends.
    pub fn path(&self, frame: ReferenceFrame, from: Epoch, to: Epoch) -> Vec<(Epoch, DVec3)> {
        let (first, last) = self.span();
        let (first_s, last_s) = (from.et_s().max(first.et_s()), to.et_s().min(last.et_s()));
        if first_s > last_s {
            return Vec::new();
        }
        let point = |et_s: f64| Some((et_s, self.state_in(frame, Epoch::from_et_s(et_s)).ok()?));
        let even =
            |index: usize| (first_s + (last_s - first_s) * index as f64 / FIRST_PIECES as f64).min(last_s);
        let mut points: Vec<_> = (0..=FIRST_PIECES).filter_map(|index| point(even(index))).collect();
        // Breadth first, so that a path with more bends than points is coarse evenly.
        let mut pieces: VecDeque<_> = points.array_windows().map(|&[start, end]| (start, end)).collect();
        while let Some((start, end)) = pieces.pop_front().filter(|_| points.len() < MOST_POINTS) {
            let chord_m = end.1.0 - start.1.0;
            let turn_rad = start.1.1.angle_between(chord_m) + chord_m.angle_between(end.1.1);
            if turn_rad.to_degrees() > WIDEST_TURN_DEG
                && end.0 - start.0 > SHORTEST_PIECE_S
                && let Some(middle) = point((start.0 + end.0) / 2.0)
            {
                points.push(middle);
                pieces.extend([(start, middle), (middle, end)]);
            }
        }
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        points.into_iter().map(|(et_s, (position_m, _))| (Epoch::from_et_s(et_s), position_m)).collect()
    }
}
