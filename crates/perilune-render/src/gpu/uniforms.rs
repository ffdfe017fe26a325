//! A frame's numbers, laid out as `frame.wgsl` describes them. They narrow to f32 here, once they
//! are relative to the camera.

use bytemuck::{Pod, Zeroable};
use glam::{DMat3, DQuat, DVec3, UVec2, UVec4, Vec3, Vec4};
use perilune_frames::BodyId;
use perilune_scene::LightKind;

use super::{
    cascades::{Cascade, MOST_CASCADES, light_axes},
    soil,
};
use crate::{
    Drape, Frame, Globe, GroundView, Lamp, LensProjection,
    exposure::Exposure,
    ground::{Chart, Level, MOST_LEVELS},
    measure::{Drawing, Hapke, Quantity},
};

/// The cell within which noise on rocks repeats.
const NOISE_CELL_M: f64 = 8192.0;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Uniforms {
    lens: Vec4,
    size: Vec4,
    sun: Vec4,
    sunlight: Vec4,
    shine: Vec4,
    shine_light: Vec4,
    eclipser: Vec4,
    gains: Vec4,
    body: Vec4,
    body_axes: [Vec4; 3],
    body_offset: Vec4,
    star_axes: [Vec4; 3],
    light_axes: [Vec4; 3],
    counts: UVec4,
    into_camera: [Vec4; 3],
    hapke: [Vec4; 2],
    choices: UVec4,
    levels: [[Vec4; 6]; MOST_LEVELS],
    cascades: [[Vec4; 2]; MOST_CASCADES],
    globes: [[Vec4; 5]; 3],
    lamps: [[Vec4; 4]; 16],
    octaves: [[Vec4; 2]; 8],
    ruts: [Vec4; 3],
    drape_axes: [Vec4; 3],
    drape: [UVec4; Drape::MOST_CELLS * Drape::MOST_CELLS / 16],
}

fn narrow(vector: DVec3, fourth: f64) -> Vec4 {
    vector.extend(fourth).as_vec4()
}

fn columns(matrix: DMat3) -> [Vec4; 3] {
    [0, 1, 2].map(|column| narrow(matrix.col(column), 0.0))
}

/// Fills the first slots, and says how many.
fn fill<T>(slots: &mut [T], items: impl Iterator<Item = T>) -> u32 {
    slots.iter_mut().zip(items).map(|(slot, item)| *slot = item).count() as u32
}

fn map_of(body: BodyId) -> f64 {
    match body {
        BodyId::MOON => 1.0,
        BodyId::EARTH => 2.0,
        _ => 0.0,
    }
}

impl Uniforms {
    /// `size` is in samples; `encode_srgb` is for a target that does not do so itself.
    pub fn new(
        frame: &Frame,
        drawing: Drawing,
        cascades: &[Cascade],
        size: UVec2,
        encode_srgb: bool,
    ) -> Self {
        let (sky, exposure) = (&frame.sky, Exposure::of(frame, drawing));
        let far_m = match frame.lens.projection {
            LensProjection::Pinhole { .. } => 0.0,
            LensProjection::Orthographic { far_m, .. } => far_m,
        };
        let (to_sun, sun_distance_m) = sky.sun.centre_m.normalize_and_length();
        let mut uniforms = Self {
            lens: narrow(frame.lens.half_view_m(1.0).extend(frame.lens.near_m), far_m),
            size: size.extend(size.x / frame.lens.size.x).extend(0).as_vec4(),
            sun: narrow(to_sun, sun_distance_m),
            sunlight: (sky.sun.irradiance * exposure.sunlight as f32).extend(sky.sun.radius_m as f32),
            eclipser: sky
                .eclipser
                .map_or(narrow(sky.up * 1e9, 0.0), |(centre_m, radius_m)| narrow(centre_m, radius_m)),
            gains: glam::dvec4(exposure.objects, exposure.globes, exposure.stars, exposure.glare).as_vec4(),
            body: narrow(sky.up * -1e9, 0.0),
            star_axes: columns(DMat3::from_quat(sky.star_axes.unwrap_or(DQuat::IDENTITY))),
            light_axes: columns(light_axes(frame)),
            into_camera: columns(DMat3::from_quat(drawing.turn)),
            choices: UVec4::new(drawing.quantity.code(), 0, 0, encode_srgb.into()),
            ..Self::zeroed()
        };
        if let Quantity::Radiance(soil) = drawing.quantity {
            let widths = Vec4::new(soil.surge_width, Hapke::ROUGHNESS_DEG.to_radians().tan(), 0.0, 0.0);
            uniforms.hapke = [soil.scattering.into(), widths];
        }
        if let Some((disc, light)) = exposure.shine {
            (uniforms.shine, uniforms.shine_light) =
                (narrow(disc.direction, disc.angular_radius_rad), light.extend(0.0));
        }
        uniforms.shine_light.w = exposure.shade as f32;
        if let Some(view) = &frame.ground {
            uniforms.set_ground(view);
        }
        let cascade = |&Cascade { low, size, .. }: &Cascade| {
            [Vec4::new(low.x, low.y, size.x, size.y), Vec4::new(low.z, size.z, 0.0, 0.0)]
        };
        uniforms.counts.y = fill(&mut uniforms.cascades, cascades.iter().map(cascade));
        uniforms.counts.z =
            fill(&mut uniforms.globes, sky.globes.iter().map(|each| globe(each, sky.sun.centre_m)));
        let mut lamps: Vec<_> = frame.lamps.iter().map(|each| lamp(each, exposure.per_lux)).collect();
        let brightness = |lamp: &[Vec4; 4]| {
            lamp[2].truncate().max_element() / (1.0 + lamp[0].w * lamp[0].truncate().length_squared())
        };
        lamps.sort_by(|a, b| brightness(b).total_cmp(&brightness(a)));
        uniforms.counts.w = fill(&mut uniforms.lamps, lamps.into_iter());
        uniforms
    }

    fn set_ground(&mut self, view: &GroundView) {
        let (camera, terrain, levels) = (view.camera, view.ground.terrain(), &view.ground.levels);
        let into_camera = camera.rotation.conjugate();
        self.body = narrow(camera.inverse_transform_point(DVec3::ZERO), terrain.radius_m());
        self.body_axes = columns(DMat3::from_quat(into_camera));
        self.body_offset = narrow(
            camera.translation - (camera.translation / NOISE_CELL_M).round() * NOISE_CELL_M,
            map_of(view.body),
        );
        self.choices.z = view.ground.has_texture.into();
        self.size.w = levels.first().map_or(0.0, |level| level.plan.texels as f32);
        self.counts.x = fill(
            &mut self.levels,
            levels.iter().enumerate().rev().map(|(layer, each)| level(each, layer, view)),
        );

        if let Some(ruts) = &view.ground.ruts {
            let seen = ruts.pose.relative_to(camera);
            let along =
                |axis: DVec3| narrow(seen.rotation * axis, -seen.translation.dot(seen.rotation * axis));
            self.ruts = [
                along(DVec3::X),
                along(DVec3::Z),
                Vec4::new(ruts.texel_m as f32, ruts.texels as f32, 0.0, 0.0),
            ];
        }

        if let Some(drape) = &view.ground.drape {
            let (seen, cells) =
                (drape.pose.relative_to(camera), drape.shares.len().isqrt().min(Drape::MOST_CELLS) as f64);
            let along = |axis: DVec3| (seen.rotation * axis * cells / drape.side_m, cells / 2.0);
            let [x, z] = [DVec3::X, DVec3::Z]
                .map(along)
                .map(|(axis, middle)| narrow(axis, middle - seen.translation.dot(axis)));
            self.drape_axes = [x, z, narrow(seen.rotation * DVec3::Y, cells)];
            fill(bytemuck::cast_slice_mut(&mut self.drape), drape.bytes());
        }

        let chart = levels.last().map_or_else(|| Chart::nearest(DVec3::Z), |finest| finest.plan.chart);
        for (index, octave) in self.octaves.iter_mut().enumerate() {
            // Each is turned, so that their repeats never line up.
            let turn = DQuat::from_axis_angle(chart.axis, 1.1 * index as f64);
            *octave = [chart.u, chart.v].map(|axis| {
                let repeats_per_m = turn * axis / soil::period_m(index);
                narrow(into_camera * repeats_per_m, repeats_per_m.dot(camera.translation).fract())
            });
        }
    }
}

/// The chart's coordinates as a ratio of linear forms about the level's centre, which f32 can hold.
fn level(level: &Level, layer: usize, view: &GroundView) -> [Vec4; 6] {
    let (plan, terrain, into_camera) = (level.plan, view.ground.terrain(), view.camera.rotation.conjugate());
    let (up, centre) = (plan.centre_up(), plan.centre.as_dvec2());
    let along = |axis: DVec3, centre: f64| {
        narrow(into_camera * (2.0 * axis / plan.spacing - centre * plan.chart.axis), centre)
    };
    let highest_m = terrain.radius_m() + terrain.height_range_m().1 - level.radius_m;
    [
        along(plan.chart.u, centre.x),
        along(plan.chart.v, centre.y),
        narrow(into_camera * plan.chart.axis, level.radius_m * (1.0 + up.dot(plan.chart.axis))),
        narrow(into_camera * up, level.radius_m),
        narrow(view.camera.inverse_transform_point(level.centre_m()), plan.spacing * terrain.radius_m()),
        Vec4::new(layer as f32, highest_m as f32, 0.0, 0.0),
    ]
}

fn globe(globe: &Globe, sun_m: DVec3) -> [Vec4; 5] {
    let (direction, distance_m) = globe.pose.translation.normalize_and_length();
    let [x, y, z] = DVec3::AXES.map(|axis| globe.pose.rotation * axis);
    let to_sun = (sun_m - globe.pose.translation).normalize_or_zero();
    [
        narrow(direction, distance_m),
        narrow(x, globe.radius_m),
        narrow(y, map_of(globe.body)),
        narrow(z, 0.0),
        narrow(to_sun, 1.0),
    ]
}

fn lamp(&Lamp { light, pose }: &Lamp, gain_per_lux: f64) -> [Vec4; 4] {
    let every_way = (-2.0, -1.0);
    let (is_local, radius_m, (gone, whole)) = match light.kind {
        LightKind::Distant { .. } => (0.0, 0.0, every_way),
        LightKind::Sphere { radius_m } => (1.0, radius_m, every_way),
        LightKind::Spot { radius_m, inner_angle_deg, outer_angle_deg } => {
            let gone = outer_angle_deg.to_radians().cos();
            (1.0, radius_m, (gone, inner_angle_deg.to_radians().cos().max(gone + 1e-4)))
        }
    };
    [
        narrow(pose.translation, is_local),
        narrow(pose.rotation * light.aim * DVec3::NEG_Z, radius_m.max(0.01)),
        (Vec3::from(light.colour) * (light.intensity * gain_per_lux) as f32).extend(f32::from(light.shadows)),
        Vec4::new(gone as f32, whole as f32, 0.0, 0.0),
    ]
}
