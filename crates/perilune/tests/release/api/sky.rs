//! `perilune::sky` in release 0.1.

use std::{
    error::Error,
    fmt::{Debug, Display},
    path::PathBuf,
    str::FromStr,
};

use glam::DVec3;
use perilune::{
    frames::{BodyId, Motion},
    sky::*,
};

literals! {
    Body { id: BodyId, radius_m: f64, gm_m3_s2: Option<f64> }
    Disc { direction: DVec3, distance_m: f64, angular_radius_rad: f64 }
    Observation { sun: SunState, earth: Disc, earth_unocculted: f64, eclipser: Option<(BodyId, Disc)> }
    SunState {
        direction: DVec3, distance_m: f64, angular_radius_rad: f64, irradiance_w_m2: f64, unocculted: f64,
    }
}

enums! {
    SkyError {
        Kernel { path: PathBuf, problem: String }, OutOfSpan { epoch: Epoch, covered: String },
        UnknownObject(BodyId), NotCovered { what: String, epoch: Epoch, covered: String }, Unusable(String),
    }
    TimeError { Epoch { text: String, cause: String }, Duration { text: String, cause: String }, Rate(f64) }
}

traits! {
    Ephemeris, SkySample: Clone, Debug;
    SkyError, TimeError: Clone, Error, PartialEq;
    Epoch: Copy, Debug, Default, Display, FromStr<Err = TimeError>, PartialEq, PartialOrd;
    WorldTime: Copy, Debug, Default, Eq;
    Body, Disc, Observation, SunState, CelestialTime: Copy, Debug, PartialEq;
}

members! {
    Ephemeris {
        load: fn(&[PathBuf]) -> Result<Ephemeris, SkyError>,
        warnings: fn(&Ephemeris) -> &[String],
        sources: fn(&Ephemeris) -> Vec<String>,
        span: fn(&Ephemeris) -> (Epoch, Epoch),
        check_span: fn(&Ephemeris, Epoch, Epoch) -> Result<(), SkyError>,
        bodies: fn(&Ephemeris) -> &[Body],
        body: fn(&Ephemeris, BodyId) -> Option<&Body>,
        state: fn(&Ephemeris, BodyId, BodyId, Epoch) -> Result<(DVec3, DVec3), SkyError>,
        objects: fn(&Ephemeris) -> Vec<BodyId>,
        object_span: fn(&Ephemeris, BodyId) -> Option<(Epoch, Epoch)>,
        sample: fn(&Ephemeris, Epoch) -> Result<SkySample, SkyError>,
    }
    Disc {
        of_sphere: fn(DVec3, f64) -> Disc,
        separation_rad: fn(&Disc, &Disc) -> f64,
        share_clear_of: fn(&Disc, &Disc) -> f64,
    }
    SunState { disc: fn(&SunState) -> Disc }
    SkySample {
        epoch: fn(&SkySample) -> Epoch,
        body: fn(&SkySample, BodyId) -> Option<Motion>,
        observe: fn(&SkySample, BodyId, DVec3) -> Option<Observation>,
        position_and_velocity: fn(&SkySample, BodyId) -> Option<(DVec3, DVec3)>,
    }
    CelestialTime {
        new: fn(Epoch, f64) -> Result<CelestialTime, TimeError>,
        rate: fn(&CelestialTime) -> f64,
        set_rate: fn(&mut CelestialTime, &WorldTime, f64) -> Result<(), TimeError>,
        seek: fn(&mut CelestialTime, &WorldTime, Epoch),
        epoch: fn(&CelestialTime, &WorldTime) -> Epoch,
        elapsed_s: fn(&CelestialTime, &WorldTime) -> f64,
        elapsed_at: fn(&CelestialTime, f64) -> f64,
        world_s_at: fn(&CelestialTime, f64) -> Option<f64>,
        epoch_at: fn(&CelestialTime, f64) -> Epoch,
    }
    Epoch {
        from_et_s: fn(f64) -> Epoch,
        et_s: fn(Epoch) -> f64,
        plus_s: fn(Epoch, f64) -> Epoch,
        since_s: fn(Epoch, Epoch) -> f64,
    }
    WorldTime {
        ticks: fn(&WorldTime) -> u64,
        seconds: fn(&WorldTime) -> f64,
        advance: fn(&mut WorldTime, u64),
        is_paused: fn(&WorldTime) -> bool,
        set_paused: fn(&mut WorldTime, bool),
    }
}

items! {
    ASTRONOMICAL_UNIT_M: f64,
    SOLAR_CONSTANT_W_M2: f64,
    SPEED_OF_LIGHT_MPS: f64,
    MAX_RATE: f64,
    TICKS_PER_SECOND: u64,
    format_duration: fn(f64) -> String,
    parse_duration: fn(&str) -> Result<f64, TimeError>,
}

// These can be called in a constant.
const _: f64 = Epoch::from_et_s(0.0).et_s();

mod trajectory {
    use std::{error::Error, fmt::Debug, path::PathBuf};

    use glam::DVec3;
    use perilune::{
        frames::{BodyId, ReferenceFrame},
        sky::{Ephemeris, Epoch, SkyError, trajectory::*},
    };

    enums! {
        TrajectoryError { Line { line: usize, problem: String }, File(String), NotCovered(Epoch), Sky(SkyError) }
    }

    traits! {
        TrajectoryError: Clone, Error, From<SkyError>, PartialEq;
        Trajectory: Debug;
    }

    members! {
        Trajectory {
            from_oem: fn(&str, &Ephemeris) -> Result<Trajectory, TrajectoryError>,
            from_kernels: fn(BodyId, &Ephemeris) -> Result<Trajectory, TrajectoryError>,
            from_spk: fn(PathBuf, Option<BodyId>, &[PathBuf]) -> Result<Trajectory, TrajectoryError>,
            span: fn(&Trajectory) -> (Epoch, Epoch),
            warnings: fn(&Trajectory) -> &[String],
            state: fn(&Trajectory, BodyId, Epoch) -> Result<(DVec3, DVec3), TrajectoryError>,
            state_in: fn(&Trajectory, ReferenceFrame, Epoch) -> Result<(DVec3, DVec3), TrajectoryError>,
            path: fn(&Trajectory, ReferenceFrame, Epoch, Epoch) -> Vec<(Epoch, DVec3)>,
        }
    }
}
