//! The variables that define one frame.

use glam::{DQuat, DVec3};
use perilune_frames::BodyId;

use super::{built_in_frames::ARCSECOND_RAD, pool::Pool};
use crate::Epoch;

/// Variables such as `FRAME_31008_CLASS`, which may hold the frame's name in place of its number.
pub(super) struct Keywords<'a> {
    pool: &'a Pool,
    by_number: String,
    by_name: Option<String>,
}

impl<'a> Keywords<'a> {
    /// The variables of frame `id` that begin with `family`, and then `number` or its name.
    pub(super) fn of_frame(pool: &'a Pool, family: &str, id: i32, number: i32) -> Self {
        let name = pool.text(&format!("FRAME_{id}_NAME")).or((id == 10081).then_some("EARTH_FIXED"));
        Self {
            pool,
            by_number: format!("{family}_{number}_"),
            by_name: name.map(|name| format!("{family}_{name}_")),
        }
    }

    /// The full name under which an item is set, or else would be.
    pub(super) fn variable(&self, item: &str) -> String {
        let by_name = self.by_name.as_ref().map(|prefix| format!("{prefix}{item}"));
        by_name.filter(|name| self.pool.has(name)).unwrap_or_else(|| format!("{}{item}", self.by_number))
    }

    pub(super) fn has(&self, item: &str) -> bool {
        self.pool.has(&self.variable(item))
    }

    /// What `read` makes of an item, or else a complaint that names it.
    pub(super) fn required<T>(
        &self,
        item: &str,
        read: impl Fn(&Self, &str) -> Option<T>,
    ) -> Result<T, String> {
        read(self, item).ok_or_else(|| {
            format!("{} is missing, or has a value that is not supported", self.variable(item))
        })
    }

    /// A string, in upper case.
    pub(super) fn text(&self, item: &str) -> Option<String> {
        self.pool.text(&self.variable(item)).map(str::to_uppercase)
    }

    pub(super) fn numbers(&self, item: &str) -> Vec<f64> {
        self.pool.numbers(&self.variable(item))
    }

    pub(super) fn number(&self, item: &str) -> Option<f64> {
        self.pool.number(&self.variable(item))
    }

    pub(super) fn integer(&self, item: &str) -> Option<i32> {
        self.pool.integer(&self.variable(item))
    }

    /// Seconds past J2000, or an `@` date in TDB.
    pub(super) fn epoch(&self, item: &str) -> Option<Epoch> {
        let date = || format!("{} TDB", self.text(item)?.strip_prefix('@')?).parse().ok();
        self.number(item).map(Epoch::from_et_s).or_else(date)
    }

    /// An object's id, or its name: a built-in one, or one that a kernel gives it.
    pub(super) fn object(&self, item: &str) -> Option<i32> {
        self.integer(item).or_else(|| self.pool.object_named(&self.text(item)?).map(|BodyId(id)| id))
    }

    /// The size of the unit of angle that an item names, which is the radian if it is not set.
    pub(super) fn unit_rad(&self, item: &str) -> Option<f64> {
        let arcseconds = match self.text(item).as_deref() {
            None | Some("RADIANS") => return Some(1.0),
            Some("DEGREES") => 3600.0,
            Some("ARCMINUTES") => 60.0,
            Some("ARCSECONDS") => 1.0,
            Some("HOURANGLE") => 15.0 * 3600.0,
            Some("MINUTEANGLE") => 15.0 * 60.0,
            Some("SECONDANGLE") => 15.0,
            Some(_) => return None,
        };
        Some(arcseconds * ARCSECOND_RAD)
    }

    /// The three axes of its Euler angles.
    pub(super) fn axes(&self) -> Option<[DVec3; 3]> {
        let axis = |number: f64| DVec3::AXES.get((number as usize).checked_sub(1)?).copied();
        self.numbers("AXES").into_iter().map(axis).collect::<Option<Vec<_>>>()?.try_into().ok()
    }
}

/// The rotation from a frame's axes to its parent's, from the Euler angles that define it.
pub(super) fn turns(axes: [DVec3; 3], angles_rad: DVec3) -> DQuat {
    // SPICE's angles turn the axes, and so turn vectors the other way.
    axes.into_iter()
        .zip(angles_rad.to_array())
        .map(|(axis, angle)| DQuat::from_axis_angle(axis, -angle))
        .product()
}
