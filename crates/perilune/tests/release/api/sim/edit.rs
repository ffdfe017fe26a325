//! `perilune::sim::edit` in release 0.1.

use std::{
    fmt::Debug,
    path::{Path, PathBuf},
};

use bevy::{
    ecs::component::Mutable,
    prelude::{Resource, World},
};
use perilune::sim::{SimCommand, SimError, edit::*};
use serde::de::DeserializeOwned;

literals! {
    Redo {}
    Undo {}
    SaveEdits {}
    RemoveEntity { path: String }
    SpawnEntity {
        name: String, at: Option<String>, asset: Option<String>, shape: Option<ShapeName>,
        size_m: Option<f64>, colour: Option<[f32; 3]>, position_m: Option<[f64; 3]>,
        rotation: Option<[f64; 4]>,
    }
    TransformEntity {
        path: String, position_m: Option<[f64; 3]>, rotation: Option<[f64; 4]>, scale: Option<[f64; 3]>,
        snap_to_ground: bool,
    }
}

enums! {
    ShapeName { Cube, Sphere, Cylinder, Cone, Capsule }
}

traits! {
    Redo, Undo, SaveEdits, RemoveEntity, SpawnEntity, TransformEntity: Clone, Debug, Default, SimCommand;
    ShapeName: Copy, Debug, DeserializeOwned, Eq;
    Edits: Default, Resource<Mutability = Mutable>;
}

members! {
    Edits {
        is_unsaved: fn(&Edits) -> bool,
        can_undo: fn(&Edits) -> bool,
        can_redo: fn(&Edits) -> bool,
        count: fn(&Edits) -> usize,
    }
}

items! {
    export_motion: fn(&mut World, &Path) -> Result<(), SimError>,
    record_motion: fn(&mut World, f64),
    layer_path: fn(&World) -> PathBuf,
    save: fn(&mut World, &Path) -> Result<(), SimError>,
}
