//! What is in view, and the events that change it.

use std::fmt;

/// A moment when a limb crosses the skyline, or another body's limb.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    /// First light over the terrain.
    Sunrise,
    /// The whole Sun stands clear of the terrain.
    SunClear,
    /// The terrain begins to cut the Sun.
    SunCut,
    /// Last light over the terrain.
    Sunset,
    /// The first of the Earth appears over the terrain.
    Earthrise,
    /// The whole Earth stands clear of the terrain.
    EarthClear,
    /// The terrain begins to cut the Earth.
    EarthCut,
    /// The last of the Earth goes behind the terrain.
    Earthset,
    /// First contact: another body begins to cover the Sun.
    EclipseBegins,
    /// Second contact: the other body covers all of the Sun.
    TotalityBegins,
    /// Third contact: the Sun reappears.
    TotalityEnds,
    /// Fourth contact: the body has left the Sun.
    EclipseEnds,
}

impl EventKind {
    /// Whether the event only parts a whole disc from a partly hidden one. A short list of events can omit these.
    pub fn is_minor(self) -> bool {
        matches!(self, Self::SunClear | Self::SunCut | Self::EarthClear | Self::EarthCut)
    }

    pub(crate) fn is_eclipse_contact(self) -> bool {
        matches!(self, Self::EclipseBegins | Self::TotalityBegins | Self::TotalityEnds | Self::EclipseEnds)
    }
}

impl fmt::Display for EventKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sunrise => "sunrise",
            Self::SunClear => "Sun clear",
            Self::SunCut => "Sun cut",
            Self::Sunset => "sunset",
            Self::Earthrise => "Earthrise",
            Self::EarthClear => "Earth clear",
            Self::EarthCut => "Earth cut",
            Self::Earthset => "Earthset",
            Self::EclipseBegins => "eclipse begins",
            Self::TotalityBegins => "totality begins",
            Self::TotalityEnds => "totality ends",
            Self::EclipseEnds => "eclipse ends",
        })
    }
}

/// A disc and what may hide it.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Contest {
    SunAndGround,
    EarthAndGround,
    SunAndEclipser,
}

impl Contest {
    pub(crate) const ALL: [Self; 3] = [Self::SunAndGround, Self::EarthAndGround, Self::SunAndEclipser];

    /// The event by which some of the disc (level 0) or all of it (level 1) comes into view or leaves it.
    pub(crate) fn event(self, level: usize, in_view: bool) -> EventKind {
        use EventKind::*;
        let kinds = match self {
            Self::SunAndGround => [[Sunset, Sunrise], [SunCut, SunClear]],
            Self::EarthAndGround => [[Earthset, Earthrise], [EarthCut, EarthClear]],
            Self::SunAndEclipser => [[TotalityBegins, TotalityEnds], [EclipseBegins, EclipseEnds]],
        };
        kinds[level][usize::from(in_view)]
    }
}

/// How much of the Sun and the Earth an eye has in view between two events.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Conditions {
    /// For each [`Contest`], whether some and whether all of the disc is in view.
    pub(crate) in_view: [[bool; 2]; 3],
}

impl Conditions {
    /// Some of the Sun is above the terrain, eclipsed or not.
    pub fn sun_is_up(&self) -> bool {
        self.of(Contest::SunAndGround)[0]
    }

    /// Some of the Sun is above the terrain, and it is not totally eclipsed.
    pub fn is_lit(&self) -> bool {
        self.sun_is_up() && self.of(Contest::SunAndEclipser)[0]
    }

    /// Nothing hides any of the Sun.
    pub fn is_fully_lit(&self) -> bool {
        self.of(Contest::SunAndGround)[1] && !self.is_eclipsed()
    }

    /// Another body covers some or all of the Sun, whether or not it is up.
    pub fn is_eclipsed(&self) -> bool {
        !self.of(Contest::SunAndEclipser)[1]
    }

    /// Some of the Earth is above the terrain.
    pub fn sees_earth(&self) -> bool {
        self.of(Contest::EarthAndGround)[0]
    }

    /// All of the Earth is above the terrain.
    pub fn sees_whole_earth(&self) -> bool {
        self.of(Contest::EarthAndGround)[1]
    }

    /// The conditions that an event changes these into.
    #[must_use]
    pub fn after(mut self, kind: EventKind) -> Self {
        for (contest, level, in_view) in
            changes().filter(|&(contest, level, in_view)| contest.event(level, in_view) == kind)
        {
            self.in_view[contest as usize][level] = in_view;
        }
        self
    }

    /// The events that lead from these conditions to others, as when an eye is moved.
    pub fn events_to(self, next: Self) -> impl Iterator<Item = EventKind> {
        let happens = move |&(contest, level, in_view): &(Contest, usize, bool)| {
            self.of(contest)[level] != in_view && next.of(contest)[level] == in_view
        };
        changes().filter(happens).map(|(contest, level, in_view)| contest.event(level, in_view))
    }

    fn of(&self, contest: Contest) -> [bool; 2] {
        self.in_view[contest as usize]
    }
}

/// Every change, in the order that a rising and then a setting disc makes them.
fn changes() -> impl Iterator<Item = (Contest, usize, bool)> {
    let order = [(0, true), (1, true), (1, false), (0, false)];
    Contest::ALL.into_iter().flat_map(move |contest| order.map(|(level, in_view)| (contest, level, in_view)))
}
