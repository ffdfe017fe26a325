//! Celestial bodies, by NAIF id and name.

use std::{fmt, str::FromStr};

use crate::text::did_you_mean;

/// A NAIF integer id. It parses from the id or from a name, in any case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BodyId(pub i32);

const NAMES: [(i32, &str); 14] = [
    (0, "Barycentre"),
    (10, "Sun"),
    (199, "Mercury"),
    (299, "Venus"),
    (301, "Moon"),
    (399, "Earth"),
    (401, "Phobos"),
    (402, "Deimos"),
    (499, "Mars"),
    (599, "Jupiter"),
    (699, "Saturn"),
    (799, "Uranus"),
    (899, "Neptune"),
    (999, "Pluto"),
];

impl BodyId {
    /// The solar system's barycentre.
    pub const BARYCENTRE: Self = Self(0);
    /// The Sun.
    pub const SUN: Self = Self(10);
    /// The Moon.
    pub const MOON: Self = Self(301);
    /// The Earth.
    pub const EARTH: Self = Self(399);

    /// The body's name, if it has a common one.
    pub fn name(self) -> Option<&'static str> {
        NAMES.iter().find(|(id, _)| *id == self.0).map(|(_, name)| *name)
    }
}

impl fmt::Display for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => self.0.fmt(f),
        }
    }
}

/// Text that names no body.
#[derive(Debug, thiserror::Error)]
#[error("`{0}` is not a body's name or NAIF id{hint}", hint = did_you_mean(.0, NAMES.map(|(_, name)| name)))]
pub struct UnknownBody(String);

impl FromStr for BodyId {
    type Err = UnknownBody;

    fn from_str(text: &str) -> Result<Self, UnknownBody> {
        let text = text.trim();
        let named = NAMES.iter().find(|(_, name)| name.eq_ignore_ascii_case(text));
        let id = named.map(|(id, _)| *id).or_else(|| text.parse().ok());
        id.map(Self).ok_or_else(|| UnknownBody(text.to_owned()))
    }
}
