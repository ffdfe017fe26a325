//! A composed scene, as data and as text.

mod tree;

use std::{fmt, sync::Arc};

use glam::DMat4;
use perilune_core::read_scene;
use perilune_frames::Diagnostic;
use perilune_scene::{Asset, LoadOptions, Prim, Scene, SpawnPoint};
use perilune_sim::physics::{Description, describe};
use serde::Serialize;

/// Composes a scene and says what is in it. It opens no DEM, kernel, script or model, and runs nothing.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InspectJob {
    /// A USD or glTF file, or a built-in scene.
    pub scene: Asset,
    /// Asset roots and attribute overrides.
    pub options: LoadOptions,
    /// The time code to look at. By default it is USD's default time.
    pub time_code: Option<f64>,
}

/// What an [`InspectJob`] found. It prints as a tree and tables of physics, and
/// serialises as `perilune inspect --json` does.
#[derive(Clone, Serialize)]
#[non_exhaustive]
pub struct Inspection {
    /// The stage's up axis: `Y` or `Z`.
    pub up_axis: String,
    /// The metres in one of the stage's units.
    pub meters_per_unit: f64,
    /// The warnings that a run would give, as they are printed.
    pub warnings: Vec<String>,
    /// Every prim, parents first.
    pub prims: Vec<InspectedPrim>,
    /// The places where entities can be spawned.
    pub spawn_points: Vec<InspectedSpawnPoint>,
    /// What physics reads, unless a run would refuse it. The warnings then say why.
    pub physics: Option<Description>,
    /// The warnings, each with its code, place and remedy.
    pub diagnostics: Vec<Diagnostic>,
    /// The scene itself, which is not serialised.
    #[serde(skip)]
    pub scene: Arc<Scene>,
    #[serde(skip)]
    time_code: Option<f64>,
}

/// One prim of an [`Inspection`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InspectedPrim {
    /// Its path.
    pub path: String,
    /// Its USD type, such as `Xform`.
    #[serde(rename = "type")]
    pub type_name: String,
    /// Its world matrix in the stage's own axes and units, in USD's order, with the translation at 12 to 14.
    pub world: [f64; 16],
    /// The entity that it is marked as.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub entity: Option<String>,
}

/// One spawn point of an [`Inspection`].
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct InspectedSpawnPoint {
    /// Its name.
    pub name: String,
    /// The path of its prim.
    pub path: String,
    /// Its position in the site frame.
    pub position_m: [f64; 3],
    /// Its rotation in the site frame, as a quaternion with the real part last.
    pub rotation: [f64; 4],
}

impl InspectJob {
    /// An inspection of this scene as it is authored.
    pub fn new(scene: Asset) -> Self {
        Self { scene, options: LoadOptions::default(), time_code: None }
    }

    /// Reads the scene. Physics that a run would refuse is a warning, and not an error.
    pub fn run(&self) -> Result<Inspection, Diagnostic> {
        let (scene, time_code) = (Arc::new(read_scene(&self.scene, &self.options)?), self.time_code);
        let matrices = scene.stage_matrices(time_code);
        if let Some((prim, _)) = scene.prims.iter().zip(&matrices).find(|(_, matrix)| !matrix.is_finite()) {
            return Err(prim.error("its transform is not finite at this time; correct its ops").into());
        }
        let prim = |(prim, matrix): (&Prim, &DMat4)| InspectedPrim {
            path: prim.path.clone(),
            type_name: prim.type_name.clone(),
            world: matrix.to_cols_array(),
            entity: prim.entity.clone(),
        };
        let spawn_point = |point: &SpawnPoint| {
            let pose = SpawnPoint::canonical_pose(scene.site_transform(point.prim, time_code));
            InspectedSpawnPoint {
                name: point.name.clone(),
                path: scene.prim(point.prim).path.clone(),
                position_m: pose.translation.into(),
                rotation: pose.rotation.into(),
            }
        };
        let diagnostics = perilune_sim::diagnose(&scene);
        Ok(Inspection {
            up_axis: scene.up_axis.to_string(),
            meters_per_unit: scene.meters_per_unit,
            warnings: diagnostics.iter().map(ToString::to_string).collect(),
            prims: scene.prims.iter().zip(&matrices).map(prim).collect(),
            spawn_points: scene.spawn_points.iter().map(spawn_point).collect(),
            physics: describe(&scene).ok(),
            diagnostics,
            scene,
            time_code,
        })
    }
}

impl fmt::Display for Inspection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        tree::write_heading(f, &self.scene)?;
        tree::write_tree(f, &self.scene, self.time_code)?;
        let mut physics = self.physics.iter().filter(|physics| !physics.is_empty());
        physics.try_for_each(|physics| write!(f, "\n{physics}"))
    }
}
