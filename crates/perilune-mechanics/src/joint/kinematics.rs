//! A joint's coordinates between steps, from its bodies' motions.

use glam::DVec3;
use perilune_frames::{Motion, Pose};

use super::{
    freedom::{Coordinate, Freedom, Joint},
    geometry::Geometry,
};
use crate::screw::Screw;

/// One coordinate of a joint as it stands.
pub struct Reading {
    pub position: f64,
    pub rate: f64,
    /// The line that the second body slides along, or turns about, to change this coordinate alone.
    pub origin_m: DVec3,
    pub axis: DVec3,
}

impl Joint {
    /// Measures a freedom with the joint's bodies in these motions.
    pub fn read(&self, freedom: &Freedom, bodies: [Motion; 2]) -> Reading {
        let frames = [0, 1].map(|side| bodies[side].pose * self.frames[side]);
        let local = |point_m: DVec3| point_m - frames[1].translation;
        let geometry = Geometry::new(frames.map(|frame| Pose::new(local(frame.translation), frame.rotation)));
        let (position, gradient) = geometry.measure(freedom.coordinate, freedom.position);
        let [first, second] = bodies
            .map(|body| Screw::moving(body.velocity, body.angular_velocity, local(body.pose.translation)));
        Reading {
            position,
            rate: gradient.dot(&(second - first)),
            origin_m: frames[1].translation,
            axis: geometry.axis(freedom.coordinate),
        }
    }

    /// Sets each armature moving with the joint's bodies, after they have been given these motions.
    pub fn reset_armatures(&mut self, bodies: [Motion; 2]) {
        for place in 0..self.freedoms.len() {
            let rate = self.read(&self.freedoms[place], bodies).rate;
            self.freedoms[place].transmission.iter_mut().for_each(|transmission| transmission.rate = rate);
        }
    }
}

/// How far two frames are from what a joint locks, and from a distance that it keeps: a length and an angle.
pub fn misfit(frames: [Pose; 2], freedoms: &[Freedom]) -> [f64; 2] {
    let (geometry, mut squares) = (Geometry::new(frames), [0.0; 2]);
    for freedom in
        freedoms.iter().filter(|freedom| freedom.is_locked() || freedom.coordinate == Coordinate::Distance)
    {
        let (position, _) = geometry.measure(freedom.coordinate, freedom.position);
        let error = freedom.limit.map_or(0.0, |[low, high]| (low - position).max(position - high).max(0.0));
        squares[usize::from(freedom.coordinate.is_angular())] += error * error;
    }
    squares.map(f64::sqrt)
}
