//! The frames that SPICE knows without a frame kernel.

use std::{f64::consts::PI, sync::LazyLock};

use glam::{DQuat, DVec3};

pub(super) const J2000: i32 = 1;
/// The class id of NAIF's high-precision Earth PCKs.
pub(super) const EARTH_ORIENTATION: i32 = 3000;
pub(super) const ARCSECOND_RAD: f64 = PI / 648_000.0;
/// The class of a frame that a PCK spins.
pub(super) const PCK_CLASS: i32 = 2;
/// The class of a frame at a fixed offset from another.
pub(super) const OFFSET_CLASS: i32 = 4;

const B1950: usize = 2;
const FK4: usize = 3;
const ECLIPJ2000: usize = 17;
const X: DVec3 = DVec3::X;
const Y: DVec3 = DVec3::Y;
const Z: DVec3 = DVec3::Z;

/// From the J2000 equator's axes to its ecliptic's.
pub(crate) static EQUATOR: LazyLock<DQuat> =
    LazyLock::new(|| DQuat::from_rotation_x(-84_381.448 * ARCSECOND_RAD));

/// An axis, and the arcseconds by which a frame is turned about it.
type Turn = (DVec3, f64);

/// The inertial frames by id, from 1: a name, the id of an earlier frame, and the turns that take
/// that frame's axes to this one's, each about an axis that the turns before it have moved.
const INERTIAL: [(&str, usize, &[Turn]); 21] = [
    ("J2000", 1, &[]),
    ("B1950", 1, &[(Z, 1153.0406620033), (Y, -1002.26108439117), (Z, 1152.84248596724)]),
    ("FK4", B1950, &[(Z, 0.525)]),
    ("DE-118", B1950, &[(Z, 0.53155)]),
    ("DE-96", B1950, &[(Z, 0.4107)]),
    ("DE-102", B1950, &[(Z, 0.1359)]),
    ("DE-108", B1950, &[(Z, 0.4775)]),
    ("DE-111", B1950, &[(Z, 0.588)]),
    ("DE-114", B1950, &[(Z, 0.5529)]),
    ("DE-122", B1950, &[(Z, 0.5316)]),
    ("DE-125", B1950, &[(Z, 0.5754)]),
    ("DE-130", B1950, &[(Z, 0.5247)]),
    ("GALACTIC", FK4, &[(Z, 1_016_100.0), (X, 225_360.0), (Z, 1_177_200.0)]),
    ("DE-200", 1, &[]),
    ("DE-202", 1, &[]),
    ("MARSIAU", 1, &[(Z, -152_348.4), (Y, 133_610.4), (Z, 324_000.0)]),
    ("ECLIPJ2000", 1, &[(X, 84_381.448)]),
    ("ECLIPB1950", B1950, &[(X, 84_404.836)]),
    ("DE-140", 1, &[(Z, 1153.75719544491), (Y, -1002.25042010533), (Z, 1152.71013777252)]),
    ("DE-142", 1, &[(Z, 1153.74663857521), (Y, -1002.25052830351), (Z, 1152.72061453864)]),
    ("DE-143", 1, &[(Z, 1153.42900222357), (Y, -1002.24822382286), (Z, 1153.03919093833)]),
];

/// From each inertial frame's axes to the ecliptic's.
static INERTIAL_AXES: LazyLock<Vec<DQuat>> = LazyLock::new(|| {
    let mut axes = vec![*EQUATOR];
    for (_, base, turns) in &INERTIAL[1..] {
        let turn =
            |sum, &(axis, arcseconds): &Turn| sum * DQuat::from_axis_angle(axis, arcseconds * ARCSECOND_RAD);
        axes.push(turns.iter().fold(axes[base - 1], turn));
    }
    axes[ECLIPJ2000 - 1] = DQuat::IDENTITY;
    axes
});

/// The `IAU_` frames, in runs: the first frame id, the first body's id, and the names of the bodies
/// that follow on from both.
#[rustfmt::skip]
const IAU_RUNS: &[(i32, i32, &str)] = &[
    (10010, 10, "SUN"), (10011, 199, "MERCURY"), (10012, 299, "VENUS"), (10013, 399, "EARTH"),
    (10014, 499, "MARS"), (10015, 599, "JUPITER"), (10016, 699, "SATURN"), (10017, 799, "URANUS"),
    (10018, 899, "NEPTUNE"), (10019, 999, "PLUTO"), (10020, 301, "MOON"), (10021, 401, "PHOBOS DEIMOS"),
    (10023, 501, "IO EUROPA GANYMEDE CALLISTO AMALTHEA HIMALIA ELARA PASIPHAE SINOPE LYSITHEA CARME ANANKE \
                  LEDA THEBE ADRASTEA METIS"),
    (10039, 601, "MIMAS ENCELADUS TETHYS DIONE RHEA TITAN HYPERION IAPETUS PHOEBE JANUS EPIMETHEUS HELENE \
                  TELESTO CALYPSO ATLAS PROMETHEUS PANDORA"),
    (10056, 701, "ARIEL UMBRIEL TITANIA OBERON MIRANDA CORDELIA OPHELIA BIANCA CRESSIDA DESDEMONA JULIET \
                  PORTIA ROSALIND BELINDA PUCK"),
    (10071, 801, "TRITON NEREID NAIAD THALASSA DESPINA GALATEA LARISSA PROTEUS"),
    (10079, 901, "CHARON"), (10082, 618, "PAN"), (10083, 9511010, "GASPRA"), (10084, 2431010, "IDA"),
    (10085, 2000433, "EROS"),
    (10086, 517, "CALLIRRHOE THEMISTO MEGACLITE TAYGETE CHALDENE HARPALYKE KALYKE IOCASTE ERINOME ISONOE \
                  PRAXIDIKE"),
    (10097, 1000005, "BORRELLY"), (10098, 1000093, "TEMPEL_1"), (10099, 2000004, "VESTA"),
    (10100, 2025143, "ITOKAWA"), (10101, 2000001, "CERES PALLAS"), (10103, 2000021, "LUTETIA"),
    (10104, 2000511, "DAVIDA"), (10105, 2002867, "STEINS"), (10106, 2101955, "BENNU"),
    (10107, 2000052, "52_EUROPA"), (10108, 902, "NIX HYDRA"), (10110, 2162173, "RYUGU"),
    (10111, 2486958, "ARROKOTH"), (10113, 920065803, "DIDYMOS"), (10114, 120065803, "DIMORPHOS"),
    (10115, 20052246, "DONALDJOHANSON"), (10116, 920003548, "EURYBATES"), (10118, 120003548, "QUETA"),
    (10119, 20015094, "POLYMELE"), (10120, 20011351, "LEUCUS"), (10121, 20021900, "ORUS"),
    (10123, 920000617, "PATROCLUS"), (10124, 120000617, "MENOETIUS"),
];
/// The others: name, frame id, class and class id.
const EARTH_FRAMES: [(&str, i32, i32, i32); 2] =
    [("ITRF93", 13000, PCK_CLASS, EARTH_ORIENTATION), ("EARTH_FIXED", 10081, OFFSET_CLASS, 10081)];

/// From an inertial frame's axes to the ecliptic's.
#[inline]
pub(super) fn inertial_axes(frame: i32) -> Option<DQuat> {
    INERTIAL_AXES.get(usize::try_from(frame).ok()?.checked_sub(1)?).copied()
}

/// The id of a built-in frame, by its name in upper case.
pub(super) fn id_of(name: &str) -> Option<i32> {
    if let Some(body) = name.strip_prefix("IAU_") {
        return iau_frames().find(|(known, ..)| *known == body).map(|(_, id, _)| id);
    }
    let inertial = INERTIAL.iter().map(|(known, ..)| *known).zip(1..);
    inertial
        .chain(EARTH_FRAMES.map(|(known, id, ..)| (known, id)))
        .find(|(known, _)| *known == name)
        .map(|(_, id)| id)
}

/// The class and class id of a built-in frame that is not inertial.
pub(super) fn class_of(frame: i32) -> Option<(i32, i32)> {
    let earth = EARTH_FRAMES.into_iter().map(|(_, id, class, class_id)| (id, (class, class_id)));
    let iau = iau_frames().map(|(_, id, body)| (id, (PCK_CLASS, body)));
    earth.chain(iau).find(|(id, _)| *id == frame).map(|(_, class)| class)
}

/// A body's name, its frame's id and its own.
fn iau_frames() -> impl Iterator<Item = (&'static str, i32, i32)> {
    IAU_RUNS.iter().flat_map(|&(frame, body, names)| {
        names.split(' ').zip(0..).map(move |(name, index)| (name, frame + index, body + index))
    })
}
