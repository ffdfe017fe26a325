//! The camera that a still is taken with: where it is, and how its lens bends rays.

use bevy::prelude::*;
use glam::DVec3;
use perilune_frames::{Code, Diagnostic, Pose, text::did_you_mean};
use perilune_render::{Lens, LensProjection};
use perilune_scene::{Camera, Content, Intrinsics};
use perilune_sim::{ActiveCamera, FramePose, Frames, PrimRef, SitePose, camera};

use super::Take;
use crate::{ViewPoint, view_point::fit_lens};

/// A camera as a still uses it.
pub(super) struct Mount {
    /// Its lens is the ideal one of the prim's focal length.
    pub view: ViewPoint,
    /// None for the rigs' own camera.
    pub prim: Option<PrimRef>,
    /// None unless they differ from those of the ideal lens.
    pub intrinsics: Option<Intrinsics>,
}

/// The `Camera` prim at a path, and its pose in the site frame, which looks along -Z.
pub(super) fn authored(world: &mut World, path: &str) -> Result<(PrimRef, Camera, Pose), Diagnostic> {
    let mut prims = world.query::<(&PrimRef, &SitePose)>();
    let cameras = prims.iter(world).filter_map(|(prim, pose)| match &prim.content {
        Content::Camera(camera) => Some((prim, camera, pose.now.pose)),
        _ => None,
    });
    let mut cameras: Vec<_> = cameras.collect();
    cameras.sort_by_key(|(prim, ..)| &prim.path);
    let Some(&(prim, camera, pose)) = cameras.iter().find(|(prim, ..)| *prim.path == *path.trim()) else {
        let paths: Vec<&str> = cameras.iter().map(|(prim, ..)| &*prim.path).collect();
        let remedy = match did_you_mean(path, &paths) {
            hint if !hint.is_empty() => hint,
            _ if paths.is_empty() => "; the scene has none".to_owned(),
            _ => format!("; the scene has {}", paths.join(", ")),
        };
        return Err(Diagnostic::new(Code::UnknownName, format!("there is no camera at `{path}`{remedy}")));
    };
    Ok((prim.clone(), *camera, pose * Pose::from_rotation(camera.aim)))
}

/// A camera prim's calibration for the picture of `lens`, if that ideal lens does not already have it.
pub(crate) fn calibration(prim: &PrimRef, lens: &Lens) -> Result<Option<Intrinsics>, Diagnostic> {
    let (Content::Camera(camera), LensProjection::Pinhole { focal_px }) = (&prim.content, lens.projection)
    else {
        return Ok(None);
    };
    let (own, ideal) = (Intrinsics::of(prim, camera, lens.size)?, Intrinsics::centred(focal_px, lens.size));
    let misses =
        [own.fx_px - focal_px, own.fy_px - focal_px, own.cx_px - ideal.cx_px, own.cy_px - ideal.cy_px];
    Ok((own.distortion.is_some() || misses.iter().any(|miss_px| miss_px.abs() > 1e-3)).then_some(own))
}

impl Mount {
    pub fn of(world: &mut World, take: &Take) -> Result<Self, Diagnostic> {
        let (size, site) = (take.shot.size, world.resource::<Frames>().site);
        let (mut placed, lens, prim) = match &take.shot.camera {
            Some(path) => {
                let (prim, camera, pose) = authored(world, path)?;
                (FramePose { frame: site, pose }, Lens::of_camera(size, &camera), Some(prim))
            }
            None => {
                let mut active = world.query_filtered::<(&FramePose, &camera::Lens), With<ActiveCamera>>();
                let (&placed, lens) = active
                    .single(world)
                    .map_err(|_| Diagnostic::new(Code::Missing, "the scene has no active camera"))?;
                (placed, fit_lens(lens, size), lens.prim.and_then(|prim| world.get::<PrimRef>(prim)).cloned())
            }
        };
        placed = take.pose.map_or(placed, |pose| FramePose { frame: site, pose });
        // Parallel rays have no axis, so an aperture's offset only moves the camera.
        if let (Some(prim), LensProjection::Orthographic { pixel_m, .. }) = (&prim, lens.projection)
            && let Content::Camera(camera) = &prim.content
        {
            let own = Intrinsics::of(prim, camera, size)?;
            let shift_px =
                DVec3::new(0.5 * f64::from(size.x) - own.cx_px, own.cy_px - 0.5 * f64::from(size.y), 0.0);
            placed.pose = placed.pose * Pose::from_translation(shift_px * pixel_m);
        }
        let intrinsics = prim.as_ref().map(|prim| calibration(prim, &lens)).transpose()?.flatten();
        Ok(Self { view: ViewPoint::new(world, placed, lens)?, prim, intrinsics })
    }
}
