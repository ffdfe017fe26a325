//! Creating and removing entities.

use std::{path::Path, sync::Arc};

use bevy::{platform::collections::HashMap, prelude::*};
use glam::{DAffine3, DQuat, DVec3};
use perilune_core::{
    BUNDLE, Clock, Mission, Placement, PrimIndex, PrimRef, PrimSpawn, TypedCommand, Warnings,
};
use perilune_frames::{Code, Diagnostic, Pose, split_affine};
use perilune_scene::{LoadOptions, Scene, Shape, limits};
use serde::Deserialize;

use super::{
    checked_position, checked_rotation, entities,
    history::{self, Edit},
    placing::placement_for,
    subtree::{is_root_spawned_into, is_spawned_root},
};
use crate::fmu;

const ASSET_EXTENSIONS: [&str; 8] = ["usda", "usdc", "usd", "usdz", "gltf", "glb", "urdf", "xacro"];
/// Each spawn looks over all the prims, so the time to reach this limit grows with its square.
const MOST_SPAWNED: usize = 10_000;
const GREY: [f32; 3] = [0.5; 3];

/// A primitive that fits a cube. Those with an axis stand upright.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ShapeName {
    /// The cube itself.
    Cube,
    /// As wide as the cube.
    Sphere,
    /// As wide and as tall.
    Cylinder,
    /// As wide and as tall.
    Cone,
    /// Half as wide, and as tall.
    Capsule,
}

impl ShapeName {
    fn sized(self, size_m: f64) -> Shape {
        let (radius_m, height_m, axis) = (size_m / 2.0, size_m, DVec3::Y);
        match self {
            Self::Cube => Shape::Cube { size_m },
            Self::Sphere => Shape::Sphere { radius_m },
            Self::Cylinder => Shape::Cylinder { radius_m, height_m, axis },
            Self::Cone => Shape::Cone { radius_m, height_m, axis },
            Self::Capsule => Shape::Capsule { radius_m: radius_m / 2.0, height_m: height_m / 2.0, axis },
        }
    }
}

/// Creates an entity directly under the site, from an asset or a shape.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct SpawnEntity {
    /// The last part of its path.
    pub name: String,
    /// The name or path of the spawn point at which it stands, facing that point's way.
    pub at: Option<String>,
    /// A USD or glTF file as the scene would name it, or a part of one such as `rover.glb#Wheel`.
    pub asset: Option<String>,
    /// A primitive, in place of an asset.
    pub shape: Option<ShapeName>,
    /// The shape's size. By default 1 m.
    pub size_m: Option<f64>,
    /// The shape's linear red, green and blue.
    pub colour: Option<[f32; 3]>,
    /// From the spawn point and along its axes or, with none, in the site frame.
    pub position_m: Option<[f64; 3]>,
    /// Its rotation as x, y, z, w: from the spawn point's or, with none, in the site frame.
    pub rotation: Option<[f64; 4]>,
}

/// Each asset that has been spawned, so that it is read once and its meshes are shared.
#[derive(Resource, Default)]
pub(super) struct LoadedAssets(HashMap<String, Arc<Scene>>);

fn load_asset(world: &mut World, reference: &str) -> Result<Arc<Scene>, Diagnostic> {
    if let Some(loaded) = world.resource::<LoadedAssets>().0.get(reference) {
        return Ok(loaded.clone());
    }
    let names_model = |file: &str| {
        let extension = Path::new(file).extension().unwrap_or_default();
        ASSET_EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
    };
    // A parser's complaint can quote the file, and scripts may not read files.
    if !names_model(
        reference.rsplit_once('#').filter(|(file, _)| names_model(file)).map_or(reference, |(file, _)| file),
    ) {
        return Err(Diagnostic::new(Code::WrongKind, format!("`{reference}` is not a USD or glTF file")));
    }
    let mission = world.resource::<Mission>();
    let options = LoadOptions { bundle: BUNDLE, ..mission.options.scene.clone() };
    let asset = Arc::new(Scene::open_entity(reference, &mission.scene.source, &options)?);
    fmu::check_named_by(&mission.scene, &asset)?;
    asset.diagnostics().iter().for_each(|warning| world.resource_mut::<Warnings>().add(warning.clone()));
    world.resource_mut::<LoadedAssets>().0.insert(reference.to_owned(), asset.clone());
    Ok(asset)
}

fn site_root(scene: &Scene) -> Option<&str> {
    scene.site.as_ref().map(|site| scene.prim(site.prim).path.as_str())
}

fn check_room(world: &mut World, asset: &Scene) -> Result<(), Diagnostic> {
    if world.resource::<PrimIndex>().count() + asset.prims.len() > limits::PRIMS {
        return Err(Diagnostic::new(
            Code::Limit,
            format!("the scene would pass the limit of {} prims", limits::PRIMS),
        ));
    }
    let mut prims = world.query::<&PrimRef>();
    let home = &world.resource::<Mission>().scene;
    if prims.iter(world).filter(|prim| is_root_spawned_into(home, prim)).count() >= MOST_SPAWNED {
        return Err(Diagnostic::new(
            Code::Limit,
            format!(
                "{MOST_SPAWNED} spawned entities are the limit; remove some, or scatter copies with a `PointInstancer`"
            ),
        ));
    }
    Ok(())
}

impl SpawnEntity {
    fn path(&self, world: &World) -> Result<String, Diagnostic> {
        let (name, scene) = (&self.name, &world.resource::<Mission>().scene);
        if name.is_empty()
            || name.starts_with(char::is_numeric)
            || !name.chars().all(|c| c.is_alphanumeric() || c == '_')
        {
            return Err(Diagnostic::new(
                Code::InvalidValue,
                format!("`{name}` is not a prim's name: letters, digits and `_`, with no digit first"),
            ));
        }
        let path = format!("{}/{name}", site_root(scene).unwrap_or_default());
        // A removed prim of the scene keeps its name, as the saved layer must switch it off.
        if world.resource::<PrimIndex>().get(&path).is_some() || scene.is_path_taken(&path) {
            return Err(Diagnostic::new(
                Code::Conflict,
                format!("the name `{path}` is taken; choose another"),
            ));
        }
        Ok(path)
    }

    fn pose(&self, world: &mut World) -> Result<Pose, Diagnostic> {
        let offset = Pose::new(
            self.position_m.map_or(Ok(DVec3::ZERO), checked_position)?,
            self.rotation.map_or(Ok(DQuat::IDENTITY), checked_rotation)?,
        );
        Ok(self.at.as_deref().map_or(Ok(Pose::IDENTITY), |at| entities::spawn_pose(world, at))? * offset)
    }

    fn content(&self, world: &mut World) -> Result<Arc<Scene>, Diagnostic> {
        let (size_m, colour) = (self.size_m.unwrap_or(1.0), self.colour.unwrap_or(GREY));
        let problem = match (&self.asset, self.shape) {
            (Some(asset), None) if self.size_m.is_none() && self.colour.is_none() => {
                return load_asset(world, asset);
            }
            (Some(_), None) => "size_m and colour are for a shape; scale an asset with TransformEntity",
            (None, Some(_)) if !(1e-6..=1e6).contains(&size_m) => "size_m must be from 1e-6 to 1e6",
            (None, Some(_)) if !colour.iter().all(|part| (0.0..=1.0).contains(part)) => {
                "colour's parts must be from 0 to 1"
            }
            (None, Some(shape)) => return Ok(Arc::new(Scene::from_shape(shape.sized(size_m), colour))),
            _ => "give either an asset or a shape",
        };
        Err(Diagnostic::new(Code::InvalidValue, problem))
    }
}

impl TypedCommand for SpawnEntity {
    const NAME: &'static str = "SpawnEntity";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let (path, pose, asset) = (self.path(world)?, self.pose(world)?, self.content(world)?);
        check_room(world, &asset)?;
        let root_length = asset.prims.first().map_or(0, |root| root.path.len());
        let rename = |own: &str| format!("{path}{}", own.get(root_length..).unwrap_or_default()).into();
        let subtree = PrimSpawn::all(&asset, world.resource::<Clock>().world.seconds(), rename);
        let mut subtree: Vec<_> = subtree.map(|spawn| (spawn, None)).collect();
        if let Some((root, _)) = subtree.first_mut() {
            let site = site_root(&world.resource::<Mission>().scene);
            let parent = site.and_then(|site| world.resource::<PrimIndex>().get(site));
            let wanted = pose.to_affine() * DAffine3::from_mat3(split_affine(root.placement.0).1);
            root.placement = Placement(placement_for(world, &root.prim, parent, wanted)?);
            (root.parent, root.is_animated) = (site.map(Arc::from), false);
        }
        history::commit(world, &Edit::Insert(subtree))
    }
}

/// Removes a prim and all that lie in it.
#[derive(Clone, Debug, Default, Deserialize)]
pub struct RemoveEntity {
    /// The prim.
    pub path: String,
}

impl TypedCommand for RemoveEntity {
    const NAME: &'static str = "RemoveEntity";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let scene = &world.resource::<Mission>().scene;
        if scene
            .site
            .iter()
            .flat_map(|site| scene.ancestry(site.prim))
            .any(|id| scene.prim(id).path == self.path)
        {
            return Err(Diagnostic::new(
                Code::Conflict,
                format!("{} holds the site, which cannot be removed", self.path),
            ));
        }
        let entity = world.resource::<PrimIndex>().require(&self.path)?;
        if let Some(node) =
            world.get::<PrimRef>(entity).filter(|prim| prim.imported && !is_spawned_root(world, prim))
        {
            let warning = node
                .diagnostic(Code::Ignored, "a glTF node's removal cannot be saved; change the model instead");
            world.resource_mut::<Warnings>().add(warning);
        }
        history::commit(world, &Edit::Remove(self.path.into()))
    }
}
