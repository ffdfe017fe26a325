//! The places that a scene marks: its site, and its spawn points.

use std::path::PathBuf;

use glam::DAffine3;
use perilune_frames::{BodyId, LatLon, Pose};

use crate::PrimId;

/// The place, time and terrain authored on the site root.
#[derive(Clone, Debug, PartialEq)]
pub struct SiteAnchor {
    /// The site root.
    pub prim: PrimId,
    /// The body that the site is on.
    pub body: BodyId,
    /// The site's latitude and longitude.
    pub place: LatLon,
    /// The origin's height above the reference sphere; none puts it on the ground.
    pub height_m: Option<f64>,
    /// When a run starts, as typed.
    pub epoch: Option<String>,
    /// How long a run lasts, as typed.
    pub duration: Option<String>,
    /// Celestial seconds to a world second.
    pub rate: Option<f64>,
    /// Elevation models to lay over the base.
    pub dems: Vec<PathBuf>,
    /// The ground outside the elevation models, as typed.
    pub base: Option<String>,
    /// Seeds synthetic detail below the DEMs' resolution.
    pub detail_seed: Option<i64>,
}

/// A named place at which scripts create entities.
#[derive(Clone, Debug, PartialEq)]
pub struct SpawnPoint {
    /// The spawn point's name. Instances of one asset repeat it; their prims' paths tell them apart.
    pub name: String,
    /// The prim or glTF node that marks the spawn point.
    pub prim: PrimId,
    /// The spawn point's pose in the site frame, with no scale and no mirror.
    pub pose: Pose,
}

impl SpawnPoint {
    /// The canonical pose of a spawn point whose prim is drawn with `site_transform`.
    ///
    /// It stands where the prim is drawn and faces along the prim's drawn -Z, with no scale. Under
    /// a mirror M = diag(-1, 1, 1) its own X is mirrored back, so a node at p, R gives M p, M R M.
    pub fn canonical_pose(site_transform: DAffine3) -> Pose {
        let axes = site_transform.matrix3;
        Pose::looking_to(site_transform.translation, -axes.z_axis, axes.y_axis)
    }
}
