//! `perilune::frames` in release 0.1.

use std::{
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    io::{self, Seek, Write},
    ops::Mul,
    path::Path,
    str::FromStr,
};

use glam::{DAffine3, DMat3, DQuat, DVec3, Quat, Vec3};
use perilune::frames::*;

literals! {
    AzEl { azimuth_deg: f64, elevation_deg: f64 }
    Geodetic { place: LatLon, height_m: f64 }
    LatLon { latitude_deg: f64, longitude_deg: f64 }
    Motion { pose: Pose, velocity: DVec3, angular_velocity: DVec3 }
    Pose { translation: DVec3, rotation: DQuat }
}

newtypes! {
    BodyId(i32),
}

enums! {
    PlaceError { Latitude(f64), Longitude(f64), Syntax(String) }
    ReferenceFrame { World, EclipticJ2000 { center: BodyId }, BodyFixed { body: BodyId } }
    FrameError { Missing(ReferenceFrame), Duplicate(ReferenceFrame), Unknown(FrameId), Cycle(FrameId) }
}

traits! {
    ReferenceFrameIndex<u8>, FrameTree: Clone, Debug, Default;
    PlaceError, FrameError: Clone, Error, PartialEq;
    LatLon: Copy, Debug, Default, Display, FromStr<Err = PlaceError>, PartialEq;
    Motion: Copy, Debug, Default, Mul<Output = Motion>, PartialEq;
    Pose: Copy, Debug, Default, Mul<Output = Pose>, PartialEq;
    AzEl, Geodetic: Copy, Debug, Default, PartialEq;
    BodyId: Copy, Debug, Display, FromStr<Err = UnknownBody>, Hash, Ord;
    ReferenceFrame: Copy, Debug, Display, Hash, Ord;
    FrameId: Copy, Debug, Hash, Ord;
    StagedFile: Debug, Seek, Write;
    UnknownBody: Error;
}

members! {
    BodyId {
        BARYCENTRE: BodyId,
        SUN: BodyId,
        MOON: BodyId,
        EARTH: BodyId,
        name: fn(BodyId) -> Option<&'static str>,
    }
    AzEl { from_local: fn(DVec3) -> AzEl, to_local: fn(AzEl) -> DVec3 }
    Geodetic {
        from_position: fn(DVec3, f64) -> Geodetic,
        position: fn(Geodetic, f64) -> DVec3,
        site_pose: fn(Geodetic, f64) -> Pose,
    }
    LatLon {
        new: fn(f64, f64) -> Result<LatLon, PlaceError>,
        from_direction: fn(DVec3) -> LatLon,
        up: fn(LatLon) -> DVec3,
        east_north_up: fn(LatLon) -> [DVec3; 3],
        local_axes: fn(LatLon) -> DQuat,
    }
    Motion {
        IDENTITY: Motion,
        at_rest: fn(Pose) -> Motion,
        between: fn(Pose, Pose, f64) -> Motion,
        relative_to: fn(Motion, Motion) -> Motion,
        inverse: fn(Motion) -> Motion,
        is_finite: fn(Motion) -> bool,
    }
    Pose {
        IDENTITY: Pose,
        new: fn(DVec3, DQuat) -> Pose,
        from_translation: fn(DVec3) -> Pose,
        from_rotation: fn(DQuat) -> Pose,
        looking_to: fn(DVec3, DVec3, DVec3) -> Pose,
        inverse: fn(Pose) -> Pose,
        relative_to: fn(Pose, Pose) -> Pose,
        transform_point: fn(Pose, DVec3) -> DVec3,
        inverse_transform_point: fn(Pose, DVec3) -> DVec3,
        interpolate: fn(Pose, Pose, f64) -> Pose,
        camera_relative: fn(Pose, DVec3) -> (Vec3, Quat),
        to_affine: fn(Pose) -> DAffine3,
        is_finite: fn(Pose) -> bool,
    }
    ReferenceFrameIndex<u8> {
        insert: fn(&mut ReferenceFrameIndex<u8>, ReferenceFrame, u8) -> Result<(), FrameError>,
        get: fn(&ReferenceFrameIndex<u8>, ReferenceFrame) -> Result<u8, FrameError>,
    }
    StagedFile { create: fn(&Path) -> io::Result<StagedFile>, commit: fn(StagedFile) -> io::Result<()> }
    FrameTree {
        ROOT: FrameId,
        insert: fn(&mut FrameTree, FrameId, Motion) -> Result<FrameId, FrameError>,
        parent: fn(&FrameTree, FrameId) -> Result<Option<FrameId>, FrameError>,
        motion: fn(&FrameTree, FrameId) -> Result<Motion, FrameError>,
        set_motion: fn(&mut FrameTree, FrameId, Motion) -> Result<(), FrameError>,
        reparent: fn(&mut FrameTree, FrameId, FrameId, Motion) -> Result<(), FrameError>,
        convert: fn(&FrameTree, Motion, FrameId, FrameId) -> Result<Motion, FrameError>,
        convert_pose: fn(&FrameTree, Pose, FrameId, FrameId) -> Result<Pose, FrameError>,
        common_ancestor: fn(&FrameTree, FrameId, FrameId) -> Result<FrameId, FrameError>,
    }
}

items! {
    MOON_RADIUS_M: f64,
    split_affine: fn(DAffine3) -> (Pose, DMat3),
}

fn reference_frame_index_iter(index: &ReferenceFrameIndex<u8>) -> impl Iterator<Item = (ReferenceFrame, u8)> {
    ReferenceFrameIndex::iter(index)
}

fn staged_file_write_whole(destination: &Path, bytes: impl AsRef<[u8]>) -> io::Result<()> {
    StagedFile::write_whole(destination, bytes)
}

fn frame_tree_ids(tree: &FrameTree) -> impl Iterator<Item = FrameId> + use<> {
    FrameTree::ids(tree)
}

// These can be called in a constant.
const _: [Motion; 3] = [
    Motion::at_rest(Pose::new(DVec3::ZERO, DQuat::IDENTITY)),
    Motion::at_rest(Pose::from_translation(DVec3::ZERO)),
    Motion::at_rest(Pose::from_rotation(DQuat::IDENTITY)),
];

mod text {
    use std::{borrow::Cow, io, path::Path};

    use perilune::frames::text::*;

    items! {
        decode: fn(&[u8]) -> Cow<'_, str>,
        encoding_problem: fn(&[u8]) -> Option<String>,
        is_invisible: fn(char) -> bool,
        read: fn(&Path) -> io::Result<String>,
        is_misspelling: fn(&str, &str) -> bool,
        spreadsheet_safe: fn(&str) -> Cow<'_, str>,
    }

    fn call_nearest<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
        nearest::<S>(name, candidates)
    }

    fn call_did_you_mean<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> String {
        did_you_mean::<S>(name, candidates)
    }
}
