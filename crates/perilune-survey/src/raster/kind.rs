//! What each map shows.

/// One of the five maps of release 0.1. [`MapKind`] has these and the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quantity {
    /// The mean share of the Sun's disc that is visible.
    SunMean,
    /// The mean share of the Earth's disc that is visible.
    EarthMean,
    /// The longest run of epochs with none of the Sun's disc, in hours.
    LongestDark,
    /// 1 where no epoch has any of the Sun's disc, else 0.
    PermanentShadow,
    /// The ground's slope, in degrees from level.
    Slope,
}

impl Quantity {
    /// Each of the five.
    pub const ALL: [Self; 5] =
        [Self::SunMean, Self::EarthMean, Self::LongestDark, Self::PermanentShadow, Self::Slope];

    /// The name of this map's files, without the extension.
    pub fn name(self) -> &'static str {
        MapKind::from(self).name()
    }
}

/// What one map shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MapKind {
    /// The mean share of the Sun's disc that is visible.
    SunMean,
    /// The mean share of the Earth's disc that is visible.
    EarthMean,
    /// The longest run of epochs with none of the Sun's disc, in hours.
    LongestDark,
    /// 1 where no epoch has any of the Sun's disc, else 0.
    PermanentShadow,
    /// The ground's slope, in degrees from level.
    Slope,
    /// The longest run of epochs with none of the Earth's disc, in hours.
    LongestBlackout,
    /// The share of the epochs that have some of the Sun's disc and some of the Earth's at once.
    SunAndEarth,
    /// The metres to the centre of the nearest pixel of permanent shadow. It is NaN if the map has none.
    ShadowDistance,
    /// The RMS height, in metres, of the 3 x 3 pixels about each from the plane that fits them best.
    Roughness,
}

impl MapKind {
    /// Every map that is made.
    pub const ALL: &[Self] = &[
        Self::SunMean,
        Self::EarthMean,
        Self::LongestDark,
        Self::PermanentShadow,
        Self::Slope,
        Self::LongestBlackout,
        Self::SunAndEarth,
        Self::ShadowDistance,
        Self::Roughness,
    ];

    /// The name of this map's files, without the extension.
    pub fn name(self) -> &'static str {
        self.name_and_unit().0
    }

    pub(super) fn name_and_unit(self) -> (&'static str, &'static str) {
        match self {
            Self::SunMean => ("sun_mean", "1"),
            Self::EarthMean => ("earth_mean", "1"),
            Self::LongestDark => ("longest_dark_h", "hour"),
            Self::PermanentShadow => ("permanent_shadow", "1"),
            Self::Slope => ("slope_deg", "degree"),
            Self::LongestBlackout => ("longest_blackout_h", "hour"),
            Self::SunAndEarth => ("sun_and_earth", "1"),
            Self::ShadowDistance => ("shadow_distance_m", "metre"),
            Self::Roughness => ("roughness_m", "metre"),
        }
    }
}

impl From<Quantity> for MapKind {
    fn from(quantity: Quantity) -> Self {
        Self::ALL[quantity as usize]
    }
}
