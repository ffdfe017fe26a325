//! SPICE's reference frames: inertial ones, those that PCKs spin, and fixed offsets from either.

use std::{collections::BTreeMap, f64::consts::PI, sync::LazyLock};

use glam::{DMat3, DQuat, DVec3};
use perilune_frames::{Motion, Pose, Setting};

use super::{coverage::Coverage, iau::RotationModel, pool::Pool, segment::Segment};
use crate::{Epoch, SkyError};

pub(super) const J2000: i32 = 1;
pub(super) const ECLIPJ2000: i32 = 17;
/// The class id of NAIF's high-precision Earth PCKs.
const EARTH_ORIENTATION: i32 = 3000;
const ARCSECOND_RAD: f64 = PI / 648_000.0;
const DEEPEST_CHAIN: usize = 32;

/// From the J2000 equator's axes to its ecliptic's.
pub(crate) static EQUATOR: LazyLock<DQuat> =
    LazyLock::new(|| DQuat::from_rotation_x(-84_381.448 * ARCSECOND_RAD));

/// The spinning frames that SPICE knows without an FK: name, frame id and PCK class id.
const BUILT_IN: [(&str, i32, i32); 14] = [
    ("IAU_SUN", 10010, 10),
    ("IAU_MERCURY", 10011, 199),
    ("IAU_VENUS", 10012, 299),
    ("IAU_EARTH", 10013, 399),
    ("IAU_MARS", 10014, 499),
    ("IAU_JUPITER", 10015, 599),
    ("IAU_SATURN", 10016, 699),
    ("IAU_URANUS", 10017, 799),
    ("IAU_NEPTUNE", 10018, 899),
    ("IAU_PLUTO", 10019, 999),
    ("IAU_MOON", 10020, 301),
    ("IAU_PHOBOS", 10021, 401),
    ("IAU_DEIMOS", 10022, 402),
    ("ITRF93", 13000, EARTH_ORIENTATION),
];

/// Segments by subject, in the order loaded.
pub(super) type Segments = BTreeMap<i32, Vec<Segment>>;

/// A frame whose chain of definitions has been followed to its end.
#[derive(Clone)]
pub(super) struct Frame {
    base: Base,
    /// From this frame's axes to its base's.
    offset: DQuat,
}

#[derive(Clone)]
enum Base {
    Ecliptic,
    Binary { class: i32 },
    Model(RotationModel),
}

impl Frame {
    pub(super) fn inertial(to_ecliptic: DQuat) -> Self {
        Self { base: Base::Ecliptic, offset: to_ecliptic }
    }

    /// The class id of the binary PCK that spins it.
    pub(super) fn binary_class(&self) -> Option<i32> {
        if let Base::Binary { class } = self.base { Some(class) } else { None }
    }

    /// Its attitude and spin in ecliptic J2000.
    pub(super) fn axes(&self, orientations: &Segments, epoch: Epoch) -> Result<Motion, SkyError> {
        let (inertial, (angles, rates)) = match &self.base {
            Base::Ecliptic => return Ok(Motion::at_rest(Pose::from_rotation(self.offset))),
            Base::Model(model) => (*EQUATOR, model.euler_angles(epoch.et_s())),
            Base::Binary { class } => {
                let segments = orientations.get(class).map_or(&[][..], Vec::as_slice);
                let segment =
                    segments.iter().rfind(|segment| segment.covers(epoch.et_s())).ok_or_else(|| {
                        let covered = Coverage::of(segments).to_string();
                        SkyError::NotCovered {
                            what: format!("the orientation of frame {class}"),
                            epoch,
                            covered,
                        }
                    })?;
                let unusable =
                    |why: String| SkyError::Unusable(format!("{}, frame {class}: {why}", segment.source));
                let inertial =
                    inertial_axes(segment.frame).ok_or_else(|| unusable(unknown_frame(segment.frame)))?;
                (inertial, segment.evaluate(epoch.et_s()).map_err(unusable)?)
            }
        };
        let node = inertial * DQuat::from_rotation_z(angles.x);
        let pole = node * DQuat::from_rotation_x(angles.y);
        Ok(Motion {
            pose: Pose::from_rotation(pole * DQuat::from_rotation_z(angles.z) * self.offset),
            velocity: DVec3::ZERO,
            angular_velocity: node * DVec3::new(rates.y, 0.0, rates.x) + pole * DVec3::new(0.0, 0.0, rates.z),
        })
    }
}

/// From an inertial frame's axes to the ecliptic's.
#[inline]
pub(super) fn inertial_axes(frame: i32) -> Option<DQuat> {
    match frame {
        J2000 => Some(*EQUATOR),
        ECLIPJ2000 => Some(DQuat::IDENTITY),
        _ => None,
    }
}

fn unknown_frame(frame: i32) -> String {
    format!(
        "frame {frame} is not J2000 or ECLIPJ2000, and no FK defines it; add its FK with {}",
        Setting::Kernels
    )
}

/// Follows frames' definitions through the text kernels.
pub(super) struct Definitions<'a> {
    pub pool: &'a Pool,
    pub orientations: &'a Segments,
}

impl Definitions<'_> {
    pub(super) fn id_of(&self, name: &str) -> Option<i32> {
        let name = name.to_uppercase();
        let built_in = BUILT_IN.iter().map(|(name, id, _)| (*name, *id));
        let mut known = built_in.chain([("J2000", J2000), ("ECLIPJ2000", ECLIPJ2000)]);
        known
            .find(|(known, _)| *known == name)
            .map(|(_, id)| id)
            .or_else(|| self.pool.integer(&format!("FRAME_{name}")))
    }

    pub(super) fn named(&self, name: &str) -> Result<Frame, String> {
        self.frame(self.id_of(name).ok_or_else(|| format!("no FK defines frame {name}"))?)
    }

    pub(super) fn frame(&self, mut id: i32) -> Result<Frame, String> {
        let mut offset = DQuat::IDENTITY;
        for _ in 0..DEEPEST_CHAIN {
            if let Some(inertial) = inertial_axes(id) {
                return Ok(Frame::inertial(inertial * offset));
            }
            let item = |item: &str| self.pool.integer(&format!("FRAME_{id}_{item}"));
            let built_in = BUILT_IN.iter().find(|(_, known, _)| *known == id).map(|(.., class)| (2, *class));
            match built_in.or_else(|| item("CLASS").zip(item("CLASS_ID"))).ok_or_else(|| unknown_frame(id))? {
                (2, EARTH_ORIENTATION) if !self.orientations.contains_key(&EARTH_ORIENTATION) => {
                    return Err(format!(
                        "frame ITRF93 needs a binary PCK of the Earth; add one with {}",
                        Setting::Kernels
                    ));
                }
                (2, class) => return self.spinning(class).map(|frame| Frame { offset, ..frame }),
                (4, class) => {
                    let (parent, turn) = self.fixed_offset(id, class)?;
                    (id, offset) = (parent, turn * offset);
                }
                (class, _) => {
                    return Err(format!(
                        "frame {id} is of class {class}; only PCK and fixed-offset frames are supported"
                    ));
                }
            }
        }
        Err(format!("frame {id} is defined in terms of itself"))
    }

    /// The frame of a PCK class id. Binary data has priority over a text model.
    pub(super) fn spinning(&self, class: i32) -> Result<Frame, String> {
        let base = if self.orientations.contains_key(&class) {
            Base::Binary { class }
        } else {
            Base::Model(
                RotationModel::from_pool(self.pool, class)
                    .map_err(|why| format!("{why}; add one with {}", Setting::Kernels))?,
            )
        };
        Ok(Frame { base, offset: DQuat::IDENTITY })
    }

    /// A class 4 frame's parent, and the rotation to the parent's axes.
    fn fixed_offset(&self, id: i32, class: i32) -> Result<(i32, DQuat), String> {
        let by_id = format!("TKFRAME_{class}_");
        let by_name = self.pool.text(&format!("FRAME_{id}_NAME")).map(|name| format!("TKFRAME_{name}_"));
        let prefix =
            by_name.filter(|prefix| self.pool.text(&format!("{prefix}SPEC")).is_some()).unwrap_or(by_id);
        let text = |item: &str| self.pool.text(&format!("{prefix}{item}")).map(str::to_uppercase);
        let numbers = |item: &str| self.pool.numbers(&format!("{prefix}{item}"));

        let parent = text("RELATIVE").and_then(|name| self.id_of(&name));
        let parent = parent.ok_or_else(|| format!("{prefix}RELATIVE names no known frame"))?;
        let turn = match text("SPEC").as_deref() {
            Some("ANGLES") => from_angles(&numbers("ANGLES"), &numbers("AXES"), text("UNITS").as_deref()),
            Some("MATRIX") => numbers("MATRIX").try_into().ok().and_then(|columns| from_matrix(&columns)),
            Some("QUATERNION") => {
                numbers("Q").try_into().ok().map(|[w, x, y, z]: [f64; 4]| DQuat::from_xyzw(x, y, z, w))
            }
            _ => None,
        };
        let turn = turn.filter(|turn| (turn.length() - 1.0).abs() < 1e-3);
        let turn =
            turn.ok_or_else(|| format!("{prefix}SPEC and its ANGLES, MATRIX or Q do not give a rotation"))?;
        Ok((parent, turn.normalize()))
    }
}

fn from_angles(angles: &[f64], axes: &[f64], units: Option<&str>) -> Option<DQuat> {
    let unit_rad = match units.unwrap_or("RADIANS") {
        "RADIANS" => 1.0,
        "DEGREES" => 3600.0 * ARCSECOND_RAD,
        "ARCMINUTES" => 60.0 * ARCSECOND_RAD,
        "ARCSECONDS" => ARCSECOND_RAD,
        _ => return None,
    };
    // SPICE's angles turn the axes, and so turn vectors the other way.
    let turn = |(angle, axis): (&f64, &f64)| {
        Some(DQuat::from_axis_angle(*DVec3::AXES.get((*axis as usize).checked_sub(1)?)?, -angle * unit_rad))
    };
    (angles.len() == 3 && axes.len() == 3).then(|| angles.iter().zip(axes).map(turn).product())?
}

fn from_matrix(columns: &[f64; 9]) -> Option<DQuat> {
    let matrix = DMat3::from_cols_array(columns);
    let rigid =
        matrix.determinant() > 0.0 && (matrix * matrix.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-3);
    rigid.then(|| DQuat::from_mat3(&matrix))
}
