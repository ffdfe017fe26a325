//! What a segment's metadata says about its states.

use glam::DQuat;
use perilune_frames::{BodyId, Code, Diagnostic, Setting};

use super::{TrajectoryError, at, syntax::Block};
use crate::{
    Epoch,
    kernels::EQUATOR,
    trajectory::interpolation::{Interpolation, MOST_TERMS},
    warnings::Warnings,
};

/// For a file that names no method. A wider window would ring around an unmarked manoeuvre.
const DEFAULT_INTERPOLATION: Interpolation = Interpolation::Hermite { samples: 2 };
const DEFAULT_DEGREE: usize = 7;

pub(super) struct Metadata {
    pub object: String,
    pub centre: BodyId,
    pub axes: Axes,
    pub time_system: TimeSystem,
    pub interpolation: Interpolation,
    pub usable_et_s: (f64, f64),
}

/// The axes that states are given in.
#[derive(Clone, Copy, Debug)]
pub(super) enum Axes {
    /// With the rotation from them to the ecliptic's.
    Inertial(DQuat),
    /// They turn with a body.
    Fixed(BodyId),
}

/// A time scale, by the name that epochs take.
#[derive(Clone, Copy)]
pub(super) struct TimeSystem(&'static str);

impl TimeSystem {
    fn named(name: &str) -> Result<Self, String> {
        let known = ["UTC", "TAI", "TT", "TDB", "GPS"].into_iter().find(|known| *known == name);
        known
            .map(Self)
            .ok_or_else(|| "it is not supported; export the file in UTC, TAI, TT, TDB or GPS".into())
    }

    pub(super) fn et_s(self, text: &str) -> Result<f64, String> {
        // In an OEM a final Z only ends the time, whatever the scale.
        let epoch = format!("{} {}", text.trim_end_matches(['Z', 'z']), self.0).parse::<Epoch>();
        epoch.map(Epoch::et_s).map_err(|error| error.to_string())
    }
}

impl Metadata {
    pub(super) fn read(block: &Block, warnings: &mut Warnings) -> Result<Self, TrajectoryError> {
        let time_system = block.required("TIME_SYSTEM", TimeSystem::named)?;
        let epoch = |name| block.optional(name, |text| time_system.et_s(text));
        let axes = block.required("REF_FRAME", axes)?;
        if matches!(axes, Axes::Fixed(BodyId::EARTH)) {
            let caution = format!(
                "its ITRF states turn with the kernels' Earth, which is up to 0.17 degrees off unless \
                           {} adds an ITRF93 orientation",
                Setting::Kernels
            );
            warnings.add(Code::Doubtful, caution);
        }
        if let Some(stop_s) = epoch("USEABLE_STOP_TIME")?.or(epoch("STOP_TIME")?)
            && let Some(last) = block.states.last()
            && let Some(Ok(last_s)) = last.text.split_whitespace().next().map(|text| time_system.et_s(text))
            && last_s < stop_s - 1.0
        {
            let doubt =
                format!("its states end at line {}, before its stop time; is the file cut short?", last.line);
            warnings.push(Diagnostic::new(Code::Doubtful, doubt).on_line(last.line));
        }
        let degree = block.optional("INTERPOLATION_DEGREE", degree)?.unwrap_or(DEFAULT_DEGREE);
        Ok(Self {
            object: block.optional("OBJECT_NAME", |name| Ok(name.to_owned()))?.unwrap_or_default(),
            centre: block.required("CENTER_NAME", centre)?,
            axes,
            time_system,
            interpolation: block
                .optional("INTERPOLATION", |name| method(name, degree))?
                .unwrap_or(DEFAULT_INTERPOLATION),
            usable_et_s: (
                epoch("USEABLE_START_TIME")?.unwrap_or(f64::MIN),
                epoch("USEABLE_STOP_TIME")?.unwrap_or(f64::MAX),
            ),
        })
    }
}

impl Block {
    fn optional<T>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, TrajectoryError> {
        let found = self.keywords.iter().find(|keyword| keyword.name == name && !keyword.value.is_empty());
        let read = found.map(|keyword| {
            read(&keyword.value.to_uppercase())
                .map_err(|why| at(keyword.line, format!("{name} is `{}`: {why}", keyword.value)))
        });
        read.transpose()
    }

    fn required<T>(
        &self,
        name: &str,
        read: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, TrajectoryError> {
        self.optional(name, read)?
            .ok_or_else(|| at(self.line, format!("this segment's metadata has no {name}; add it")))
    }
}

fn centre(name: &str) -> Result<BodyId, String> {
    let name = name.replace(['-', '_'], " ");
    match name.strip_suffix(" BARYCENTER") {
        Some("SOLAR SYSTEM") => Ok(BodyId::BARYCENTRE),
        Some("EARTH MOON") => Ok(BodyId(3)),
        Some(planet) => planet.parse().map(|BodyId(id)| BodyId(id / 100)),
        None if name == "SSB" => Ok(BodyId::BARYCENTRE),
        None => name.parse(),
    }
    .map_err(|error| error.to_string())
}

fn axes(name: &str) -> Result<Axes, String> {
    match name {
        // SPICE takes these as one frame, and so do the tools that turn OEMs into SPKs.
        "EME2000" | "J2000" | "GCRF" | "ICRF" | "ICRF2" | "ICRF3" => Ok(Axes::Inertial(*EQUATOR)),
        "ECLIPJ2000" => Ok(Axes::Inertial(DQuat::IDENTITY)),
        // MOON_MEIAUE is another frame, and does not turn with the Moon.
        _ if name == "MOON_ME" || name.starts_with("MOON_ME_") => Ok(Axes::Fixed(BodyId::MOON)),
        _ if name.starts_with("ITRF") => Ok(Axes::Fixed(BodyId::EARTH)),
        _ => {
            Err("it is not supported; export the file in EME2000, ICRF, GCRF, ECLIPJ2000, ITRF or MOON_ME"
                .into())
        }
    }
}

fn degree(text: &str) -> Result<usize, String> {
    let degree = text.parse().ok().filter(|degree| (1..MOST_TERMS).contains(degree));
    degree.ok_or_else(|| format!("give a whole number from 1 to {}", MOST_TERMS - 1))
}

fn method(name: &str, degree: usize) -> Result<Interpolation, String> {
    match name {
        "HERMITE" => Ok(Interpolation::Hermite { samples: (degree / 2 + 1).max(2) }),
        "LAGRANGE" => Ok(Interpolation::Lagrange { samples: degree + 1 }),
        "LINEAR" => Ok(Interpolation::Lagrange { samples: 2 }),
        _ => Err("use HERMITE, LAGRANGE or LINEAR".into()),
    }
}
