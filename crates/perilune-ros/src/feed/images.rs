//! Cameras' pictures and calibrations, under the topics that `image_transport` and `stereo_image_proc` expect.

use std::f64::consts::PI;

use bevy::prelude::*;
use glam::DQuat;
use image::{ExtendedColorType, codecs::jpeg::JpegEncoder};
use perilune_core::PrimRef;
use perilune_frames::Diagnostic;
use perilune_scene::{Content, Distortion, Intrinsics};
use perilune_sim::sensors::{Exposure, Imager, Pixels, Sampled, take_image};

use super::{Sent, devices::fresh};
use crate::{
    layout::{Device, Placed},
    live::failure,
    messages::{CameraInfo, CompressedImage, Header, Image},
    ports::Ports,
};

const JPEG_QUALITY: u8 = 90;

/// An imager's optical frame, which has z ahead, x to the right and y down.
pub(super) fn optical(world: &World, frame: &Placed) -> Option<Placed> {
    match &world.get::<Sampled<Imager>>(frame.prim).and(world.get::<PrimRef>(frame.prim))?.content {
        Content::Camera(camera) => Some(frame.turned("optical", camera.aim * DQuat::from_rotation_x(PI))),
        _ => None,
    }
}

pub(super) fn send(
    world: &mut World,
    Device { topic, frame }: &Device,
    sent: &mut Sent,
    ports: &mut Ports,
) -> Result<(), Diagnostic> {
    let Some(held) = fresh::<Imager>(world, frame.prim, sent) else { return Ok(()) };
    let Some((optical, prim)) = optical(world, frame).zip(world.get::<PrimRef>(frame.prim)) else {
        return Ok(());
    };
    let (header, path) = (Header::new(held.world_s, &optical.name), prim.path.clone());
    let Imager { size, has_depth, baseline_m, intrinsics, .. } = held.sensor;
    let views = [
        Some((topic.clone(), Exposure::default(), 0.0)),
        has_depth.then(|| (format!("{topic}/depth"), Exposure { is_right: false, is_depth: true }, 0.0)),
        baseline_m.map(|baseline_m| {
            (format!("{topic}/right"), Exposure { is_right: true, is_depth: false }, baseline_m)
        }),
    ];
    for (topic, exposure, baseline_m) in views.into_iter().flatten() {
        ports.send(
            &format!("{topic}/camera_info"),
            camera_info(header.clone(), size, &intrinsics, baseline_m),
        );
        let (raw, compressed) = (format!("{topic}/image_raw"), format!("{topic}/image_raw/compressed"));
        let (wants_raw, wants_jpeg) = (
            ports.wants::<Image>(&raw),
            !exposure.is_depth && ports.is_heard::<CompressedImage>(&compressed),
        );
        if !(wants_raw || wants_jpeg) {
            continue;
        }
        let (encoding, data) = match take_image(world, &path, exposure)?.1 {
            Pixels::Colour(bytes) => ("rgb8", bytes),
            // REP 118: what is too far to measure is infinite.
            Pixels::Depth(depths_m) => (
                "32FC1",
                depths_m
                    .into_iter()
                    .flat_map(|it| if it > 0.0 { it } else { f32::INFINITY }.to_le_bytes())
                    .collect(),
            ),
        };
        if wants_jpeg {
            let mut jpeg = CompressedImage {
                header: header.clone(),
                format: "rgb8; jpeg compressed bgr8".into(),
                data: Vec::new(),
            };
            JpegEncoder::new_with_quality(&mut jpeg.data, JPEG_QUALITY)
                .encode(&data, size.x, size.y, ExtendedColorType::Rgb8)
                .map_err(failure)?;
            ports.publish(&compressed, jpeg);
        }
        if wants_raw {
            let (bytes, step) = (data.len(), data.len() as u32 / size.y);
            let image = Image {
                header: header.clone(),
                height: size.y,
                width: size.x,
                encoding: encoding.into(),
                is_bigendian: 0,
                step,
                data,
            };
            ports.send_large(&raw, bytes, image);
        }
    }
    Ok(())
}

fn camera_info(header: Header, size: UVec2, intrinsics: &Intrinsics, baseline_m: f64) -> CameraInfo {
    // ROS puts pixels' centres on whole numbers.
    let [fx, fy, cx, cy] =
        [intrinsics.fx_px, intrinsics.fy_px, intrinsics.cx_px - 0.5, intrinsics.cy_px - 0.5];
    let is_unused = |terms: &[f64]| terms.iter().all(|term| *term == 0.0);
    let (model, d) = match intrinsics.distortion {
        Some(Distortion::OpencvFisheye(terms)) => ("equidistant", terms.to_vec()),
        Some(Distortion::OpencvPinhole(terms)) if is_unused(&terms[5..]) => {
            ("plumb_bob", terms[..5].to_vec())
        }
        Some(Distortion::OpencvPinhole(terms)) => {
            ("rational_polynomial", terms[..if is_unused(&terms[8..]) { 8 } else { 12 }].to_vec())
        }
        _ => ("plumb_bob", vec![0.0; 5]),
    };
    CameraInfo {
        header,
        height: size.y,
        width: size.x,
        distortion_model: model.into(),
        d,
        k: [fx, 0.0, cx, 0.0, fy, cy, 0.0, 0.0, 1.0],
        r: [1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0],
        p: [fx, 0.0, cx, 0.0 - fx * baseline_m, 0.0, fy, cy, 0.0, 0.0, 0.0, 1.0, 0.0],
        ..default()
    }
}
