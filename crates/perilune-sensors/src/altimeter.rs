//! A laser altimeter: one ray, at the terrain itself and at whatever is drawn on it.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::PrimRef;
use perilune_frames::Diagnostic;
use perilune_physics::ray_on_ground;
use serde::Serialize;

use crate::{
    ranging::Ranging,
    sampling::{Adoption, Moment, Sensor, Surroundings, if_flagged},
};

/// A prim with `perilune:altimeter`, which looks along its own down.
pub struct Altimeter(pub Ranging);

/// One sample of an [`Altimeter`].
#[derive(Clone, Copy, Serialize)]
pub struct AltimeterSample {
    /// The distance along the beam, unless nothing lies within range.
    pub range_m: Option<f64>,
}

impl Sensor for Altimeter {
    type Sample = AltimeterSample;
    const FAMILY: &'static str = "altimeter";

    fn usual_rate_hz(prim: &PrimRef, _: Entity, _: &Surroundings) -> Result<Option<f64>, Diagnostic> {
        if_flagged::<Self>(prim, 10.0)
    }

    fn read(at: Adoption, add: &mut dyn FnMut(&str, &str)) -> Result<Self, Diagnostic> {
        add(&at.prim.path, "range_m");
        Ranging::read(at.prim, "perilune:altimeter:", [0.0, 20_000.0], at.rate_hz).map(Self)
    }

    fn measure(&self, at: &Moment, _: Option<&AltimeterSample>, around: &Surroundings) -> AltimeterSample {
        let ([near_m, far_m], down) = (self.0.span_m, at.pose.rotation * DVec3::NEG_Y);
        let ground =
            ray_on_ground(&around.mission, at.pose.translation + down * near_m, down, far_m - near_m);
        let solids = around.solids.shapes.solids(&around.solids.around(at, &around.poses), far_m);
        let hits = solids.iter().filter_map(|solid| solid.cast(DVec3::NEG_Y, self.0.span_m));
        let mut range_m = [hits.chain(ground.map(|hit| near_m + hit.distance_m)).fold(f64::NAN, f64::min)];
        self.0.blur(&mut range_m, at.count);
        AltimeterSample { range_m: Some(range_m[0]).filter(|range_m| !range_m.is_nan()) }
    }

    fn columns(sample: &AltimeterSample) -> Vec<f64> {
        vec![sample.range_m.unwrap_or(f64::NAN)]
    }
}
