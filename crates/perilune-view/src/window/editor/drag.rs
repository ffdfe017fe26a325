//! What holding a handle proposes. It follows from where the drag began and where the pointer is
//! now, so nothing adds up from frame to frame.

use bevy::prelude::World;
use glam::{DQuat, DVec2, DVec3};

use super::{
    Tool,
    gizmo::{Gizmo, Handle},
    proposal::{Eye, Proposal},
};

const SNAP_M: f64 = 0.1;
const SNAP_DEG: f64 = 5.0;
const SNAP_FACTOR: f64 = 0.1;
const SMALLEST_FACTOR: f64 = 0.01;
/// A ring seen more nearly edge-on than this sine is dragged along its tangent.
const EDGE_ON: f64 = 0.2;
/// Near its vanishing line, a pixel of a plane or an axis is too long to aim with.
const GRAZING: f64 = 0.01;

/// What the pointer's ray is met with. Both pass through the gizmo's centre.
#[derive(Clone, Copy)]
enum Rail {
    Line(DVec3),
    /// By its normal.
    Plane(DVec3),
}

pub(super) struct Drag {
    tool: Tool,
    handle: Handle,
    from: Proposal,
    from_pixel: DVec2,
    /// The handle's axis in the proposal's frame.
    axis: DVec3,
    reach_m: f64,
    rail: Rail,
    /// Where on the rail it was grabbed, from the centre.
    grabbed_m: DVec3,
}

impl Rail {
    /// The point of the rail that a pixel aims at, from `centre_m`.
    fn aim(self, eye: Eye, centre_m: DVec3, pixel: DVec2) -> Option<DVec3> {
        let (origin, direction) = eye.lens.ray(pixel);
        let (origin, direction) =
            (eye.pose.transform_point(origin) - centre_m, eye.pose.rotation * direction);
        let normal = match self {
            Self::Plane(normal) => normal,
            // The plane through the line that faces the camera.
            Self::Line(along) => direction.reject_from_normalized(along).try_normalize()?,
        };
        let distance_m = -origin.dot(normal) / direction.dot(normal);
        let point_m = (distance_m > 0.0 && direction.dot(normal).abs() > GRAZING)
            .then(|| origin + direction * distance_m)?;
        Some(if let Self::Line(along) = self { point_m.project_onto_normalized(along) } else { point_m })
    }
}

impl Drag {
    pub fn begin(gizmo: &Gizmo, from: Proposal, pixel: DVec2) -> Option<Self> {
        let (handle, tool, eye) = (gizmo.handle_at(pixel)?, gizmo.tool, gizmo.eye);
        let axis = match (handle, tool) {
            (Handle::Axis(index), _) => gizmo.axes * DVec3::AXES[index],
            (Handle::Centre, Tool::Scale) => eye.pose.rotation * DVec3::X,
            (Handle::Centre, _) => DVec3::Y,
        };
        let to_eye = (eye.pose.translation - from.pose.translation).try_normalize()?;
        let rail = match (tool, handle) {
            (Tool::Turn, _) if axis.dot(to_eye).abs() < EDGE_ON => Rail::Line(axis.cross(to_eye).normalize()),
            (Tool::Turn, _) | (Tool::Move, Handle::Centre) => Rail::Plane(axis),
            _ => Rail::Line(axis),
        };
        let grabbed_m = rail.aim(eye, from.pose.translation, pixel)?;
        Some(Self { tool, handle, from, from_pixel: pixel, axis, reach_m: gizmo.reach_m, rail, grabbed_m })
    }

    pub fn handle(&self) -> Handle {
        self.handle
    }

    /// Whether the pointer has moved at all. A click on a handle is no edit.
    pub fn has_left(&self, pixel: DVec2) -> bool {
        pixel != self.from_pixel
    }

    /// None while the pointer aims at no part of the rail.
    pub fn follow(&self, world: &World, pixel: DVec2, snaps: bool) -> Option<Proposal> {
        let aimed_m = self.rail.aim(self.from.view(world)?, self.from.pose.translation, pixel)?;
        let round = |value: f64, step: f64| if snaps { (value / step).round() * step } else { value };
        let (moved_m, mut to) = (aimed_m - self.grabbed_m, self.from);
        match (self.tool, self.handle) {
            (Tool::Move, handle) => {
                to.pose.translation += moved_m.map(|length_m| round(length_m, SNAP_M));
                if handle == Handle::Centre {
                    to = to.at_clearance_of(world, &self.from);
                }
            }
            (Tool::Turn, _) => {
                let angle_rad = match self.rail {
                    Rail::Line(tangent) => moved_m.dot(tangent) / self.reach_m,
                    Rail::Plane(_) => {
                        self.grabbed_m.cross(aimed_m).dot(self.axis).atan2(self.grabbed_m.dot(aimed_m))
                    }
                };
                let turn = DQuat::from_axis_angle(self.axis, round(angle_rad, SNAP_DEG.to_radians()));
                to.pose.rotation = (turn * to.pose.rotation).normalize();
            }
            (Tool::Scale, Handle::Axis(index)) => {
                let factor = aimed_m.dot(self.axis) / self.grabbed_m.dot(self.axis);
                to.scale[index] *= round(factor, SNAP_FACTOR).max(SMALLEST_FACTOR);
            }
            (Tool::Scale, Handle::Centre) => {
                let factor = (moved_m.dot(self.axis) / self.reach_m).exp2();
                to.scale *= round(factor, SNAP_FACTOR).max(SMALLEST_FACTOR);
            }
        }
        (to.pose.is_finite() && to.scale.is_finite()).then_some(to)
    }
}
