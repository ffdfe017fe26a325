//! `perilune::scene` in release 0.1.

use std::{
    borrow::Cow,
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    io,
    ops::Range,
    path::{Path, PathBuf},
    str::FromStr,
    sync::Arc,
};

use glam::{Affine2, DAffine3, DMat4, DQuat, DVec3};
use perilune::{
    frames::{BodyId, LatLon, Pose},
    scene::*,
};

literals! {
    Camera {
        aim: DQuat, projection: Projection, focal_length_mm: f64, horizontal_aperture_mm: f64,
        vertical_aperture_mm: f64, near_m: f64, far_m: f64,
    }
    Geometry { shape: Shape, materials: Vec<Arc<Material>>, double_sided: bool }
    InstanceBatch { source: PrimId, geometry: Geometry, transforms: Vec<DAffine3> }
    Instancer { batches: Vec<InstanceBatch> }
    Light { aim: DQuat, kind: LightKind, colour: [f32; 3], intensity: f64, shadows: bool }
    Material {
        name: String, base_colour: [f32; 4], base_colour_texture: Option<Texture>, metallic: f32,
        metallic_texture: Option<Texture>, roughness: f32, roughness_texture: Option<Texture>,
        emissive: [f32; 3], emissive_texture: Option<Texture>, normal_texture: Option<Texture>,
        occlusion_texture: Option<Texture>, ior: f32, alpha: AlphaMode, double_sided: bool,
    }
    Mesh {
        positions: Vec<[f32; 3]>, normals: Vec<[f32; 3]>, uvs: Vec<[f32; 2]>, colours: Vec<[f32; 4]>,
        indices: Vec<u32>, subsets: Vec<Subset>,
    }
    Subset { name: String, indices: Range<usize> }
    Texture { image: Image, srgb: bool, channel: Channel, wrap: [Wrap; 2], uv_transform: Affine2 }
    SceneError { file: String, prim: Option<String>, message: String }
    LoadOptions { asset_roots: Vec<(String, PathBuf)>, overrides: Vec<Override>, bundle: Bundle }
    Override { prim: String, attribute: String, value: String }
    Edits { moved: Vec<(String, DAffine3)>, removed: Vec<String>, spawned: Vec<Spawned<'static>> }
    Spawned { path: String, entity: &'static Scene, transform: DAffine3 }
    Track { path: String, samples: Vec<(f64, DAffine3)> }
    SiteAnchor {
        prim: PrimId, body: BodyId, place: LatLon, height_m: Option<f64>, epoch: Option<String>,
        duration: Option<String>, rate: Option<f64>, dems: Vec<PathBuf>, base: Option<String>,
        detail_seed: Option<i64>,
    }
    SpawnPoint { name: String, prim: PrimId, pose: Pose }
}

newtypes! {
    PrimId(usize),
}

fields! {
    Prim {
        path: String, type_name: String, parent: Option<PrimId>, api_schemas: Vec<String>, visible: bool,
        content: Content, entity: Option<String>, imported: bool, instance_proxy: bool,
    }
    Scene {
        prims: Vec<Prim>, warnings: Vec<String>, source: Asset, files: Vec<PathBuf>, up_axis: UpAxis,
        meters_per_unit: f64, kilograms_per_unit: f64, time_codes_per_second: f64,
        start_time_code: Option<f64>, end_time_code: Option<f64>, default_prim: Option<String>,
        site: Option<SiteAnchor>, script: Option<Asset>, spawn_points: Vec<SpawnPoint>,
    }
}

enums! {
    Asset {
        File(PathBuf), Packaged { package: Box<Asset>, member: String },
        Bundled { bundle: Bundle, name: String },
    }
    UpAxis { Y, Z }
    AlphaMode { Opaque, Mask(f32), Blend }
    Channel { Red, Green, Blue, Alpha }
    Content { None, Geometry(Geometry), Instancer(Instancer), Camera(Camera), Light(Light) }
    Image { Asset(Asset), Embedded { name: String, bytes: Arc<[u8]> } }
    LightKind {
        Distant { angle_deg: f64 }, Sphere { radius_m: f64 },
        Spot { radius_m: f64, inner_angle_deg: f64, outer_angle_deg: f64 },
    }
    Projection { Perspective, Orthographic { width_m: f64, height_m: f64 } }
    Shape {
        Mesh(Arc<Mesh>), Cube { size_m: f64 }, Sphere { radius_m: f64 },
        Cylinder { radius_m: f64, height_m: f64, axis: DVec3 },
        Cone { radius_m: f64, height_m: f64, axis: DVec3 },
        Capsule { radius_m: f64, height_m: f64, axis: DVec3 },
        Plane { width_m: f64, length_m: f64, axis: DVec3, width_axis: DVec3 },
    }
    Wrap { Repeat, Mirror, Clamp }
}

traits! {
    Geometry, InstanceBatch, Shape, Prim, Spawned<'static>, Scene: Clone, Debug;
    Content, Instancer, LoadOptions, Edits<'static>, Track: Clone, Debug, Default;
    Subset: Clone, Debug, Default, Eq;
    Material, Mesh: Clone, Debug, Default, PartialEq;
    Asset: Clone, Debug, Display, Eq, From<PathBuf>, Hash;
    Override: Clone, Debug, Display, Eq, FromStr<Err = String>;
    Image, Texture, SiteAnchor, SpawnPoint: Clone, Debug, PartialEq;
    SceneError: Clone, Eq, Error;
    UpAxis: Copy, Debug, Default, Display, Eq;
    Channel, Wrap: Copy, Debug, Eq, Hash;
    PrimId: Copy, Debug, Hash, Ord;
    AlphaMode, Camera, Light, LightKind, Projection: Copy, Debug, PartialEq;
}

members! {
    Asset {
        bundled: fn(Bundle, &str) -> Option<Asset>,
        read: fn(&Asset) -> io::Result<Cow<'static, [u8]>>,
        exists: fn(&Asset) -> bool,
        path: fn(&Asset) -> Option<&Path>,
    }
    Camera { horizontal_fov_rad: fn(&Camera) -> f64, vertical_fov_rad: fn(&Camera) -> f64 }
    Image { name: fn(&Image) -> String, read: fn(&Image) -> io::Result<Cow<'_, [u8]>> }
    LoadOptions { locate: fn(&LoadOptions, &str, &Asset) -> Result<Asset, String> }
    Prim {
        name: fn(&Prim) -> &str,
        has_api: fn(&Prim, &str) -> bool,
        is_xformable: fn(&Prim) -> bool,
        targets: for<'a> fn(&'a Prim, &str) -> &'a [String],
        connections: for<'a> fn(&'a Prim, &str) -> &'a [String],
        number: fn(&Prim, &str) -> Result<Option<f64>, SceneError>,
        flag: fn(&Prim, &str) -> Result<Option<bool>, SceneError>,
        text: for<'a> fn(&'a Prim, &str) -> Result<Option<&'a str>, SceneError>,
        texts: for<'a> fn(&'a Prim, &str) -> Result<Option<&'a [String]>, SceneError>,
        vector: fn(&Prim, &str) -> Result<Option<DVec3>, SceneError>,
        quaternion: fn(&Prim, &str) -> Result<Option<DQuat>, SceneError>,
        numbers: fn(&Prim, &str) -> Result<Option<Vec<f64>>, SceneError>,
        asset: fn(&Prim, &str) -> Result<Option<Asset>, SceneError>,
        assets: fn(&Prim, &str) -> Result<Option<Vec<Asset>>, SceneError>,
    }
    Scene {
        load_entity: fn(&str, &Asset, &LoadOptions) -> Result<Scene, SceneError>,
        from_shape: fn(Shape, [f32; 3]) -> Scene,
        load: fn(&Asset, &LoadOptions) -> Result<Scene, SceneError>,
        save_edits: fn(&Scene, &Edits<'_>, &Path) -> Result<(), SceneError>,
        export_motion: fn(&Scene, &Edits<'_>, &[Track], &Path) -> Result<Vec<String>, SceneError>,
        unused_edits_path: fn(&Scene) -> PathBuf,
        empty: fn(Asset) -> Scene,
        find: fn(&Scene, &str) -> Option<PrimId>,
        is_path_taken: fn(&Scene, &str) -> bool,
        prim: fn(&Scene, PrimId) -> &Prim,
        children: fn(&Scene, PrimId) -> &[PrimId],
        transform_parent: fn(&Scene, PrimId) -> Option<PrimId>,
        local_transform: fn(&Scene, PrimId, Option<f64>) -> DAffine3,
        site_transform: fn(&Scene, PrimId, Option<f64>) -> DAffine3,
        is_animated: fn(&Scene, PrimId) -> bool,
        animation_end: fn(&Scene, PrimId) -> Option<f64>,
        stage_matrices: fn(&Scene, Option<f64>) -> Vec<DMat4>,
        convert_point: fn(&Scene, DVec3) -> DVec3,
        convert_direction: fn(&Scene, DVec3) -> DVec3,
        convert_rotation: fn(&Scene, DQuat) -> DQuat,
    }
    SpawnPoint { canonical_pose: fn(DAffine3) -> Pose }
}

items! {
    ATTRIBUTES: &[&str],
}

fn asset_sibling(asset: &Asset, relative: impl AsRef<str>) -> Asset {
    Asset::sibling(asset, relative)
}

fn mesh_triangles(mesh: &Mesh) -> impl Iterator<Item = [u32; 3]> + '_ {
    Mesh::triangles(mesh)
}

fn prim_error(prim: &Prim, message: impl Display) -> SceneError {
    Prim::error(prim, message)
}

fn prim_attribute_names(prim: &Prim) -> impl Iterator<Item = &str> {
    Prim::attribute_names(prim)
}

fn prim_relationship_names(prim: &Prim) -> impl Iterator<Item = &str> {
    Prim::relationship_names(prim)
}

fn scene_ids(scene: &Scene) -> impl DoubleEndedIterator<Item = PrimId> + ExactSizeIterator + Clone + use<> {
    Scene::ids(scene)
}

fn scene_ancestry(scene: &Scene, id: PrimId) -> impl Iterator<Item = PrimId> {
    Scene::ancestry(scene, id)
}

const _: fn(&'static [(&'static str, &'static [u8])]) -> Bundle = |files| files;

mod limits {
    use perilune::scene::limits::*;

    items! {
        PRIMS: usize,
        NESTING: usize,
        INSTANCES: usize,
        PACKAGE_MEMBER_BYTES: u64,
    }
}
