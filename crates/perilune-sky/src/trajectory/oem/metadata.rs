//! What a segment's metadata says about its states.

use perilune_frames::{BodyId, Code, Diagnostic, Setting, text::did_you_mean};

use super::{TrajectoryError, at, syntax::Block};
use crate::{
    Epoch,
    kernels::{Catalogue, EQUATOR, Frame},
    trajectory::interpolation::{Interpolation, MOST_TERMS},
    warnings::Warnings,
};

/// For a file that names no method. A wider window would ring around an unmarked manoeuvre.
const DEFAULT_INTERPOLATION: Interpolation = Interpolation::Hermite { samples: 2 };
const DEFAULT_DEGREE: usize = 7;
/// The keywords that are read, or that cannot change a state.
const KEYWORDS: [&str; 12] = [
    "COMMENT",
    "OBJECT_NAME",
    "OBJECT_ID",
    "CENTER_NAME",
    "REF_FRAME",
    "TIME_SYSTEM",
    "START_TIME",
    "USEABLE_START_TIME",
    "USEABLE_STOP_TIME",
    "STOP_TIME",
    "INTERPOLATION",
    "INTERPOLATION_DEGREE",
];

pub(super) struct Metadata {
    pub object: String,
    pub centre: BodyId,
    pub axes: Axes,
    pub time_system: TimeSystem,
    pub interpolation: Interpolation,
    pub usable_et_s: (f64, f64),
}

/// The axes that states are given in.
#[derive(Clone, Debug)]
pub(super) enum Axes {
    /// Those of a frame that the kernels know.
    Frame(Frame),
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
    pub(super) fn read(
        block: &Block,
        catalogue: &Catalogue,
        warnings: &mut Warnings,
    ) -> Result<Self, TrajectoryError> {
        let time_system = block.required("TIME_SYSTEM", TimeSystem::named)?;
        let epoch = |name| block.optional(name, |text| time_system.et_s(text));
        let axes = block.required("REF_FRAME", |name| axes(name, catalogue))?;
        block.warn_of_unread(warnings);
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
            centre: block.required("CENTER_NAME", |name| centre(name, catalogue))?,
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
    fn warn_of_unread(&self, warnings: &mut Warnings) {
        let given = || self.keywords.iter().filter(|keyword| !keyword.value.is_empty());
        for keyword in given() {
            let problem = match keyword.name.as_str() {
                "REF_FRAME_EPOCH" => "REF_FRAME_EPOCH is not used, so each state is taken in REF_FRAME as that is at the \
                                      state's own time; if the frame was frozen, export the file in EME2000 or ICRF".to_owned(),
                "INTERPOLATION_DEGREE" if given().all(|other| other.name != "INTERPOLATION") => {
                    "INTERPOLATION_DEGREE is not used without INTERPOLATION; add INTERPOLATION = HERMITE or LAGRANGE".to_owned()
                }
                known if KEYWORDS.contains(&known) => continue,
                other => format!("`{other}` is not a keyword of an OEM's metadata, and is not used{}", did_you_mean(other, KEYWORDS)),
            };
            // Without the line in its text, it is given once however many segments repeat it.
            warnings.push(Diagnostic::new(Code::Ignored, problem).on_line(keyword.line));
        }
    }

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

fn centre(name: &str, catalogue: &Catalogue) -> Result<BodyId, String> {
    catalogue.object_named(name).map_or_else(|| name.parse::<BodyId>().map_err(|error| error.to_string()), Ok)
}

fn axes(name: &str, catalogue: &Catalogue) -> Result<Axes, String> {
    let known = |name| catalogue.frame_named(name).map(|frame| frame.map(Axes::Frame));
    let found = match name {
        // SPICE takes these as one frame, and so do the tools that turn OEMs into SPKs.
        "EME2000" | "GCRF" | "ICRF" | "ICRF1" | "ICRF2" | "ICRF3" => {
            Some(Ok(Axes::Frame(Frame::inertial(*EQUATOR))))
        }
        "MOON_ME" => Some(Ok(Axes::Fixed(BodyId::MOON))),
        // The mean-Earth frames of different ephemerides are within a metre of each other.
        _ if name.starts_with("MOON_ME_") => {
            known(name).filter(Result::is_ok).or(Some(Ok(Axes::Fixed(BodyId::MOON))))
        }
        "MOON_PA" => known(name).or_else(|| known("MOON_PA_DE440")),
        _ if name.starts_with("ITRF") => Some(Ok(Axes::Fixed(BodyId::EARTH))),
        _ => known(name),
    };
    found.unwrap_or_else(|| {
        Err(format!(
            "no kernel defines that frame; add its FK with {}, or export the file in EME2000, ICRF, GCRF, ECLIPJ2000, \
             ITRF, MOON_ME or MOON_PA",
            Setting::Kernels
        ))
    })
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
