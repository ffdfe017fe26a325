//! The handles, on a proxy: the proposal as the camera sees it, with no parent and no scale.

use std::f64::consts::TAU;

use bevy_egui::egui::{self, Color32, Pos2, Shape, Stroke, pos2, vec2};
use glam::{DQuat, DVec2, DVec3};

use super::{
    Tool,
    proposal::{Eye, Proposal},
};

const REACH_POINTS: f64 = 90.0;
/// How near the pointer must come to a handle.
const GRAB_POINTS: f64 = 9.0;
const RING_SEGMENTS: usize = 48;
const COLOURS: [Color32; 3] =
    [Color32::from_rgb(255, 96, 96), Color32::from_rgb(120, 226, 110), Color32::from_rgb(90, 160, 255)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Handle {
    /// Moves along, turns about or scales along X, Y or Z.
    Axis(usize),
    /// Slides over the ground, or scales evenly.
    Centre,
}

pub(super) struct Gizmo {
    pub eye: Eye,
    pub tool: Tool,
    /// The handles' axes in the proposal's frame: the frame's own, or the prim's for scaling.
    pub axes: DQuat,
    /// The length of a handle, which is always the same on screen.
    pub reach_m: f64,
    /// Each handle as a line through pixels, the foremost first.
    handles: Vec<(Handle, Vec<DVec2>)>,
    pixels_per_point: f64,
}

impl Gizmo {
    /// There is none behind the camera.
    pub fn new(eye: Eye, proposal: &Proposal, tool: Tool, pixels_per_point: f32) -> Option<Self> {
        let axes = if tool == Tool::Scale { proposal.pose.rotation } else { DQuat::IDENTITY };
        let proxy = perilune_frames::Pose::new(proposal.pose.translation, axes).relative_to(eye.pose);
        let pixels_per_point = f64::from(pixels_per_point);
        let reach_m = eye.lens.pixel_m(-proxy.translation.z) * REACH_POINTS * pixels_per_point;
        let project = |offset: DVec3| eye.lens.project(proxy.transform_point(offset * reach_m));
        let centre = project(DVec3::ZERO)?;

        let mut handles = Vec::from_iter((tool != Tool::Turn).then(|| (Handle::Centre, vec![centre; 2])));
        for (index, axis) in DVec3::AXES.into_iter().enumerate() {
            let line: Option<Vec<DVec2>> = match tool {
                Tool::Turn => (0..=RING_SEGMENTS)
                    .map(|step| DQuat::from_axis_angle(axis, TAU * step as f64 / RING_SEGMENTS as f64))
                    .map(|turn| project(turn * axis.any_orthonormal_vector() * 0.8))
                    .collect(),
                // An axis that points at the camera cannot be dragged along.
                _ => [0.15, 1.0]
                    .map(|share| project(axis * share))
                    .into_iter()
                    .collect::<Option<Vec<_>>>()
                    .filter(|ends| ends[1].distance(centre) > 1.5 * GRAB_POINTS * pixels_per_point),
            };
            handles.extend(line.map(|line| (Handle::Axis(index), line)));
        }
        Some(Self { eye, tool, axes, reach_m, handles, pixels_per_point })
    }

    /// The nearest handle within reach of a pixel.
    pub fn handle_at(&self, pixel: DVec2) -> Option<Handle> {
        let distances = self.handles.iter().map(|(handle, line)| {
            let nearest = line.windows(2).map(|ends| distance_to_segment(pixel, ends[0], ends[1]));
            (*handle, nearest.fold(f64::INFINITY, f64::min))
        });
        let near = distances.filter(|(_, distance)| *distance <= GRAB_POINTS * self.pixels_per_point);
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(handle, _)| handle)
    }

    pub fn paint(&self, ctx: &egui::Context, held: Option<Handle>) {
        let pointer =
            ctx.pointer_hover_pos().map(|at| DVec2::new(at.x.into(), at.y.into()) * self.pixels_per_point);
        let lit = held.or_else(|| self.handle_at(pointer?));
        let painter = ctx.layer_painter(egui::LayerId::background());
        for (handle, line) in
            self.handles.iter().rev().filter(|(handle, _)| held.is_none_or(|held| held == *handle))
        {
            let points: Vec<Pos2> = line
                .iter()
                .map(|pixel| (*pixel / self.pixels_per_point).as_vec2())
                .map(|at| pos2(at.x, at.y))
                .collect();
            let (&[from, .., to], is_lit) = (&points[..], lit == Some(*handle)) else { continue };
            let colour = match handle {
                _ if is_lit => Color32::from_rgb(255, 226, 110),
                Handle::Axis(index) => COLOURS[*index],
                Handle::Centre => Color32::WHITE,
            };
            let outline = Stroke::new(1.0, Color32::from_black_alpha(200));
            if *handle == Handle::Centre {
                painter.circle(to, 6.0, colour, outline);
                continue;
            }
            painter.line(points.clone(), Stroke::new(4.5, outline.color));
            painter.line(points, Stroke::new(2.5, colour));
            let along = (to - from).normalized();
            let tip: &[egui::Vec2] = match self.tool {
                Tool::Move => &[vec2(8.0, 0.0), vec2(-7.0, 6.0), vec2(-7.0, -6.0)],
                Tool::Scale => &[vec2(5.0, 5.0), vec2(-5.0, 5.0), vec2(-5.0, -5.0), vec2(5.0, -5.0)],
                Tool::Turn => continue,
            };
            let corners = tip.iter().map(|corner| to + along * corner.x - along.rot90() * corner.y);
            painter.add(Shape::convex_polygon(corners.collect(), colour, outline));
        }
    }
}

fn distance_to_segment(point: DVec2, from: DVec2, to: DVec2) -> f64 {
    let share = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
    point.distance(from.lerp(to, share.clamp(0.0, 1.0)))
}
