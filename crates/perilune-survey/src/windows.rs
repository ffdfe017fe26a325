//! The spans between events: light and dark, Earth view and blackout, eclipse.

use std::fmt;

use perilune_sky::{Ephemeris, Epoch, SkyError};

use crate::{Conditions, EventKind, Lookout, SkyEvent};

/// What holds throughout a [`Window`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WindowKind {
    /// Some of the Sun shines.
    Sunlight,
    /// All of the Sun shines.
    FullSun,
    /// None of the Sun shines, because of the terrain or a total eclipse.
    Darkness,
    /// Some of the Earth is in view.
    EarthView,
    /// All of the Earth is in view.
    FullEarth,
    /// None of the Earth is in view.
    Blackout,
    /// The Sun is up, and partly or wholly eclipsed.
    Eclipse,
    /// The Sun is up, and wholly eclipsed.
    Totality,
}

impl WindowKind {
    /// Every kind of window.
    pub const ALL: [Self; 8] = [
        Self::Sunlight,
        Self::FullSun,
        Self::Darkness,
        Self::EarthView,
        Self::FullEarth,
        Self::Blackout,
        Self::Eclipse,
        Self::Totality,
    ];

    fn holds(self, now: &Conditions) -> bool {
        match self {
            Self::Sunlight => now.is_lit(),
            Self::FullSun => now.is_fully_lit(),
            Self::Darkness => !now.is_lit(),
            Self::EarthView => now.sees_earth(),
            Self::FullEarth => now.sees_whole_earth(),
            Self::Blackout => !now.sees_earth(),
            Self::Eclipse => now.sun_is_up() && now.is_eclipsed(),
            Self::Totality => now.sun_is_up() && !now.is_lit(),
        }
    }
}

impl fmt::Display for WindowKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Sunlight => "sunlight",
            Self::FullSun => "full_sun",
            Self::Darkness => "darkness",
            Self::EarthView => "earth_view",
            Self::FullEarth => "full_earth",
            Self::Blackout => "blackout",
            Self::Eclipse => "eclipse",
            Self::Totality => "totality",
        })
    }
}

/// An unbroken span of light, darkness, Earth view, blackout or eclipse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Window {
    /// What holds throughout the window.
    pub kind: WindowKind,
    /// When the window begins, or the search did.
    pub start: Epoch,
    /// When the window ends, or the search did.
    pub end: Epoch,
    /// The event that opened the window; none if it was open when the search began.
    pub opened_by: Option<EventKind>,
    /// The event that closed the window; none if it was open when the search ended.
    pub closed_by: Option<EventKind>,
}

impl Window {
    /// The window's length.
    pub fn duration_s(&self) -> f64 {
        self.end.since_s(self.start)
    }
}

/// The windows of one kind, summed up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WindowTotals {
    /// How many windows there are.
    pub count: usize,
    /// The windows' lengths together.
    pub total_s: f64,
    /// The length of the longest window.
    pub longest_s: f64,
}

impl WindowTotals {
    /// The totals of those windows that are of one kind.
    pub fn of(kind: WindowKind, windows: &[Window]) -> Self {
        let lengths = windows.iter().filter(|window| window.kind == kind).map(Window::duration_s);
        lengths.fold(Self::default(), |sum, length_s| Self {
            count: sum.count + 1,
            total_s: sum.total_s + length_s,
            longest_s: sum.longest_s.max(length_s),
        })
    }
}

/// The windows from `from` to `to` in order of their starts, given what held at `from` and the events since.
pub fn windows(from: Epoch, to: Epoch, at_first: Conditions, events: &[SkyEvent]) -> Vec<Window> {
    let mut all: Vec<Window> = Vec::new();
    let mut open = [None; WindowKind::ALL.len()];
    let mut now = at_first;
    for (epoch, cause) in
        std::iter::once((from, None)).chain(events.iter().map(|event| (event.epoch, Some(event.kind))))
    {
        now = cause.map_or(now, |kind| now.after(kind));
        for (kind, open) in WindowKind::ALL.into_iter().zip(&mut open) {
            if kind.holds(&now) && open.is_none() {
                *open = Some(all.len());
                all.push(Window { kind, start: epoch, end: to, opened_by: cause, closed_by: None });
            } else if let Some(index) = open.take_if(|_| !kind.holds(&now)) {
                all[index] = Window { end: epoch, closed_by: cause, ..all[index] };
            }
        }
    }
    all
}

impl Lookout {
    /// This eye's [`windows`] from `from` to `to`.
    pub fn windows(&self, ephemeris: &Ephemeris, from: Epoch, to: Epoch) -> Result<Vec<Window>, SkyError> {
        let at_first =
            self.conditions(&ephemeris.sample(from)?).ok_or(SkyError::UnknownObject(self.body()))?;
        Ok(windows(from, to, at_first, &self.events(ephemeris, from, to)?))
    }
}
