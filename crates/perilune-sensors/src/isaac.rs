//! Isaac Sim's IMU and lidar prims. Our own attributes override theirs.

use glam::{DMat3, DQuat, DVec3};
use perilune_core::PrimRef;
use perilune_frames::Diagnostic;

/// What a lidar is, where no `perilune:lidar:*` attribute says otherwise. Angles are in degrees.
pub struct LidarDefaults {
    pub rate_hz: f64,
    pub elevations: Vec<f64>,
    pub samples: f64,
    pub azimuths: [f64; 2],
    pub span_m: [f64; 2],
    /// Turns a lidar that spins about +Y and faces -Z into the prim's axes.
    pub axes: DQuat,
}

impl Default for LidarDefaults {
    fn default() -> Self {
        let (azimuths, span_m) = ([-180.0, 180.0], [0.1, 100.0]);
        Self {
            rate_hz: 10.0,
            elevations: vec![-15.0, 15.0],
            samples: 1800.0,
            azimuths,
            span_m,
            axes: DQuat::IDENTITY,
        }
    }
}

pub fn imu_rate_hz(prim: &PrimRef) -> Result<Option<f64>, Diagnostic> {
    if prim.type_name != "IsaacImuSensor" || prim.flag("enabled")? == Some(false) {
        return Ok(None);
    }
    // A period of 0 or less means every step.
    Ok(Some(prim.number("sensorPeriod")?.filter(|period_s| *period_s > 0.0).map_or(60.0, f64::recip)))
}

/// PhysX's `Lidar` or RTX's `OmniLidar`, if the prim is one. Both spin about the prim's Z, and face its X.
pub fn lidar(prim: &PrimRef) -> Result<Option<LidarDefaults>, Diagnostic> {
    let number = |name: &str, usual: f64| {
        Ok::<_, Diagnostic>(prim.number(name)?.filter(|it| *it > 0.0).unwrap_or(usual))
    };
    let [forward, up] = [DVec3::X, DVec3::Z].map(|axis| prim.scene.convert_direction(axis));
    let axes = DQuat::from_mat3(&DMat3::from_cols(forward.cross(up), up, -forward));
    Ok(match &*prim.type_name {
        "Lidar" if prim.flag("enabled")? != Some(false) => {
            let (across, tall) = (number("horizontalFov", 360.0)?, number("verticalFov", 30.0)?);
            let rows = if prim.flag("highLod")? == Some(true) {
                (tall / number("verticalResolution", 4.0)?) as u16
            } else {
                0
            };
            let elevation = |row: u16| tall * (f64::from(row) / f64::from(rows) - 0.5);
            Some(LidarDefaults {
                rate_hz: number("rotationRate", 20.0)?,
                elevations: if rows == 0 { vec![0.0] } else { (0..=rows).map(elevation).collect() },
                samples: (across / number("horizontalResolution", 0.4)?).round(),
                azimuths: [-across / 2.0, across / 2.0],
                span_m: [number("minRange", 0.4)?, number("maxRange", 100.0)?]
                    .map(|it| it * prim.scene.meters_per_unit),
                axes,
            })
        }
        "OmniLidar" => {
            let core = |name, usual| number(&format!("omni:sensor:Core:{name}"), usual);
            let mut elevations =
                prim.numbers("omni:sensor:Core:emitterState:s001:elevationDeg")?.unwrap_or(vec![0.0]);
            elevations.sort_by(f64::total_cmp);
            let rate_hz = core("scanRateBaseHz", 10.0)?;
            let span_m = [core("nearRangeM", 0.3)?, core("farRangeM", 200.0)?];
            let samples = (core("reportRateBaseHz", 36_000.0)? / rate_hz).round();
            Some(LidarDefaults { rate_hz, elevations, samples, span_m, axes, ..LidarDefaults::default() })
        }
        _ => None,
    })
}
