//! A model's nodes, with their cameras, lights and marks.

use std::sync::Arc;

use glam::{DAffine3, DMat4, DQuat, DVec3};
use gltf::Document;
use gltf::khr_lights_punctual::Kind;
use serde::Deserialize;

use crate::xform::unit_quaternion;
use crate::{Camera, CameraProjection, Content, Light, LightKind};

/// The height of full-frame film, which turns a field of view into a focal length.
const FILM_HEIGHT_MM: f64 = 24.0;

pub(super) struct Node {
    pub name: String,
    pub transform: DAffine3,
    pub children: Vec<usize>,
    /// Its mesh, camera and light, those that it has.
    pub contents: Vec<Content>,
    pub spawn: Option<Arc<str>>,
    pub entity: Option<Arc<str>>,
}

/// A node read a second time, because the gltf crate rounds transforms to f32.
#[derive(Deserialize)]
struct PreciseNode {
    matrix: Option<[f64; 16]>,
    translation: Option<[f64; 3]>,
    rotation: Option<[f64; 4]>,
    scale: Option<[f64; 3]>,
    #[serde(default)]
    extras: serde_json::Value,
}

impl Node {
    pub fn read_all(
        document: &Document,
        json: serde_json::Value,
        meshes: &[(String, Content)],
    ) -> Result<Vec<Self>, String> {
        let precise: Option<Vec<PreciseNode>> =
            serde_json::from_value(json).map_err(|error| format!("its nodes are malformed: {error}"))?;
        let read = |(node, precise): (gltf::Node<'_>, PreciseNode)| {
            let name = node
                .name()
                .filter(|name| !name.is_empty())
                .map_or_else(|| format!("Node{}", node.index()), str::to_owned);
            // A mark that is not text, such as `true`, takes its node's name.
            let mark = |key| match &precise.extras[key] {
                serde_json::Value::Null | serde_json::Value::Bool(false) => None,
                value => Some(value.as_str().unwrap_or(&name).into()),
            };
            let mesh =
                node.mesh().and_then(|mesh| meshes.get(mesh.index())).map(|(_, content)| content.clone());
            Self {
                transform: precise.transform(),
                children: node.children().map(|child| child.index()).collect(),
                contents: [mesh, node.camera().map(camera), node.light().map(light)]
                    .into_iter()
                    .flatten()
                    .collect(),
                spawn: mark("spawn"),
                entity: mark("entity"),
                name,
            }
        };
        Ok(document.nodes().zip(precise.unwrap_or_default()).map(read).collect())
    }
}

impl PreciseNode {
    fn transform(&self) -> DAffine3 {
        if let Some(columns) = &self.matrix {
            return DAffine3::from_mat4(DMat4::from_cols_array(columns));
        }
        DAffine3::from_scale_rotation_translation(
            self.scale.map_or(DVec3::ONE, DVec3::from),
            self.rotation.map_or(DQuat::IDENTITY, |[x, y, z, w]| unit_quaternion([w, x, y, z])),
            self.translation.map_or(DVec3::ZERO, DVec3::from),
        )
    }
}

fn camera(camera: gltf::Camera<'_>) -> Content {
    let (projection, half_fov_rad, aspect, near, far) = match camera.projection() {
        gltf::camera::Projection::Perspective(lens) => {
            let far = lens.zfar().unwrap_or(f32::INFINITY);
            (
                CameraProjection::Perspective,
                0.5 * f64::from(lens.yfov()),
                lens.aspect_ratio().unwrap_or(16.0 / 9.0),
                lens.znear(),
                far,
            )
        }
        gltf::camera::Projection::Orthographic(view) => {
            let [width_m, height_m] = [view.xmag(), view.ymag()].map(|half| 2.0 * f64::from(half.abs()));
            (
                CameraProjection::Orthographic { width_m, height_m },
                std::f64::consts::FRAC_PI_4,
                (view.xmag() / view.ymag()).abs(),
                view.znear(),
                view.zfar(),
            )
        }
    };
    Content::Camera(Camera {
        aim: DQuat::IDENTITY,
        projection,
        focal_length_mm: 0.5 * FILM_HEIGHT_MM / half_fov_rad.tan(),
        horizontal_aperture_mm: FILM_HEIGHT_MM * f64::from(aspect),
        vertical_aperture_mm: FILM_HEIGHT_MM,
        near_m: near.into(),
        far_m: far.into(),
    })
}

fn light(light: gltf::khr_lights_punctual::Light<'_>) -> Content {
    let kind = match light.kind() {
        Kind::Directional => LightKind::Distant { angle_deg: 0.0 },
        Kind::Point => LightKind::Sphere { radius_m: 0.0 },
        Kind::Spot { inner_cone_angle, outer_cone_angle } => {
            let [inner_angle_deg, outer_angle_deg] =
                [inner_cone_angle, outer_cone_angle].map(|angle| f64::from(angle).to_degrees().min(90.0));
            LightKind::Spot { radius_m: 0.0, inner_angle_deg, outer_angle_deg }
        }
    };
    Content::Light(Light {
        aim: DQuat::IDENTITY,
        kind,
        colour: light.color(),
        intensity: light.intensity().into(),
        shadows: true,
    })
}
