//! `perilune::survey` in release 0.1.

use std::{
    fmt::{Debug, Display},
    hash::Hash,
    sync::Arc,
};

use glam::DVec3;
use perilune::{
    frames::BodyId,
    sky::{Ephemeris, Epoch, SkyError, SkySample, SunState},
    survey::*,
    terrain::Terrain,
};
use serde::Serialize;

literals! {
    SkyEvent { epoch: Epoch, kind: EventKind }
    SkyReading {
        sun_az_deg: f64, sun_el_deg: f64, sun_distance_m: f64, sun_visible: f64, earth_az_deg: f64,
        earth_el_deg: f64, earth_distance_m: f64, earth_visible: f64,
    }
    Window {
        kind: WindowKind, start: Epoch, end: Epoch, opened_by: Option<EventKind>,
        closed_by: Option<EventKind>,
    }
    WindowTotals { count: usize, total_s: f64, longest_s: f64 }
}

enums! {
    EventKind {
        Sunrise, SunClear, SunCut, Sunset, Earthrise, EarthClear, EarthCut, Earthset, EclipseBegins,
        TotalityBegins, TotalityEnds, EclipseEnds,
    }
    WindowKind { Sunlight, FullSun, Darkness, EarthView, FullEarth, Blackout, Eclipse, Totality }
}

traits! {
    WindowTotals: Copy, Debug, Default, PartialEq;
    SkyReading: Copy, Debug, Default, PartialEq, Serialize;
    EventKind: Copy, Debug, Display, Eq, Hash;
    WindowKind: Copy, Debug, Display, Hash, Ord;
    Conditions: Copy, Debug, Eq;
    SkyEvent, Window: Copy, Debug, PartialEq;
    Lookout: Debug;
}

members! {
    Conditions {
        sun_is_up: fn(&Conditions) -> bool,
        is_lit: fn(&Conditions) -> bool,
        is_fully_lit: fn(&Conditions) -> bool,
        is_eclipsed: fn(&Conditions) -> bool,
        sees_earth: fn(&Conditions) -> bool,
        sees_whole_earth: fn(&Conditions) -> bool,
        after: fn(Conditions, EventKind) -> Conditions,
    }
    EventKind { is_minor: fn(EventKind) -> bool }
    Lookout {
        conditions: fn(&Lookout, &SkySample) -> Option<Conditions>,
        events: fn(&Lookout, &Ephemeris, Epoch, Epoch) -> Result<Vec<SkyEvent>, SkyError>,
        new: fn(Arc<Terrain>, BodyId, DVec3) -> Lookout,
        eye_fixed_m: fn(&Lookout) -> DVec3,
        body: fn(&Lookout) -> BodyId,
        read: fn(&Lookout, &SkySample) -> Option<SkyReading>,
        sunlight: fn(&Lookout, &SkySample) -> Option<(SunState, f64)>,
        horizon_deg: fn(&Lookout, f64) -> f64,
        warning: fn(&Lookout) -> Option<String>,
        windows: fn(&Lookout, &Ephemeris, Epoch, Epoch) -> Result<Vec<Window>, SkyError>,
    }
    SkyReading { COLUMNS: [&str; 8], values: fn(&SkyReading) -> [f64; 8] }
    Window { duration_s: fn(&Window) -> f64 }
    WindowKind { ALL: [WindowKind; 8] }
    WindowTotals { of: fn(WindowKind, &[Window]) -> WindowTotals }
}

items! {
    windows: fn(Epoch, Epoch, Conditions, &[SkyEvent]) -> Vec<Window>,
}

fn conditions_events_to(conditions: Conditions, next: Conditions) -> impl Iterator<Item = EventKind> {
    Conditions::events_to(conditions, next)
}

mod raster {
    use std::{
        error::Error,
        fmt::Debug,
        io,
        path::{Path, PathBuf},
    };

    use perilune::{
        frames::LatLon,
        sky::{Ephemeris, Epoch, SkyError},
        survey::raster::*,
        terrain::{Grid, Terrain},
    };

    literals! {
        HorizonRequest { mast_m: f64, azimuths: usize }
        MapRequest { mast_m: f64, start: Epoch, duration_s: f64, every_s: f64, azimuths: usize }
        Site {
            place: LatLon, pixel: (usize, usize), ground_m: f32, sun_mean: f32, earth_mean: f32,
            longest_dark_h: f32, slope_deg: f32,
        }
        SiteLimits {
            max_slope_deg: f64, min_sun: f64, min_earth: f64, max_dark_h: f64, separation_m: f64, count: usize,
        }
    }

    enums! {
        RasterError {
            NoDem, Azimuths(usize, usize), Mast(f64), Epochs, TooLarge(String), Sky(SkyError), NoSky,
            Write { path: PathBuf, cause: io::Error }, Stopped,
        }
        Quantity { SunMean, EarthMean, LongestDark, PermanentShadow, Slope }
    }

    traits! {
        Quantity: Copy, Debug, Eq;
        HorizonRequest, MapRequest, Site, SiteLimits: Copy, Debug, PartialEq;
        Maps: Debug;
        RasterError: Error, From<SkyError>;
    }

    members! {
        MapRequest {
            epochs: fn(&MapRequest) -> Result<usize, RasterError>,
            check: fn(&MapRequest, &Terrain, &Ephemeris) -> Result<(), RasterError>,
        }
        Maps {
            new: fn(&Terrain, &Ephemeris, MapRequest, Progress<'_>) -> Result<Maps, RasterError>,
            grid: fn(&Maps) -> &Grid,
            values: fn(&Maps, Quantity) -> &[f32],
            shadowed_area_m2: fn(&Maps) -> f64,
            write: fn(&Maps, &Path, &[Site]) -> Result<(), RasterError>,
            best_sites: fn(&Maps, &SiteLimits) -> Vec<Site>,
        }
        Quantity { ALL: [Quantity; 5], name: fn(Quantity) -> &'static str }
        Site { table: fn(&[Site]) -> String }
    }

    items! {
        horizon_band: fn(&Terrain, f64, f64) -> Result<Vec<f32>, RasterError>,
        write_horizons: fn(&Terrain, HorizonRequest, &Path, Progress<'_>) -> Result<(), RasterError>,
        MAX_AZIMUTHS: usize,
        MAX_EPOCHS: usize,
        MAX_MAP_PIXELS: usize,
        cautions: fn(&Terrain, f64) -> Vec<String>,
    }

    const _: Progress<'_> = &|share: f64| share < 1.0;
}

mod report {
    use std::{error::Error, fmt::Debug, ops::Range};

    use glam::{DVec2, DVec3};
    use perilune::{
        frames::Pose,
        sky::Epoch,
        survey::{SkyReading, Window, report::*},
        terrain::Terrain,
    };
    use serde::Serialize;

    literals! {
        Panorama { ridges_deg: Vec<Vec<f64>>, reach_m: f64 }
        Relief { centre_m: DVec2, width_m: f64, heights_m: Vec<f64>, resolution_m: f64 }
        Report {
            title: String, place: String, start: Epoch, end: Epoch, duration_s: f64, epoch_jumped: bool,
            synthetic_terrain: bool, failure: Option<String>, warnings: Vec<String>, figures: Vec<Figure>,
            probes: Vec<Probe>, lanes: Vec<Lane>, listings: Vec<Listing>, relief: Option<Relief>,
            trails: Vec<Trail>, rows_elapsed_s: Vec<f64>, columns: Vec<Column>,
            inputs: Vec<(String, Vec<String>)>,
        }
        Figure { topic: Topic, label: String, prim: String, value: String, note: String }
        Probe {
            prim: String, place: String, position_m: DVec3, panorama: Option<Panorama>, track: Vec<SkyReading>,
            windows: Vec<Window>,
        }
        Lane { prim: String, label: String, topic: Topic, partly_s: Vec<Range<f64>>, wholly_s: Vec<Range<f64>> }
        Listing { prim: String, entries: Vec<Entry> }
        Entry { name: String, topic: Topic, start: Epoch, end: Option<Epoch> }
        Trail { prim: String, points_m: Vec<DVec3>, length_m: f64 }
        Column { prim: String, quantity: String, values: Vec<f64> }
    }

    enums! {
        Topic { Sun, Earth, Power, Link, Alert, Other }
    }

    traits! {
        Lane, Entry: Clone, Debug;
        Panorama, Relief, Report, Probe, Listing, Trail, Column: Clone, Debug, Default;
        Figure: Clone, Debug, Serialize;
        Topic: Copy, Debug, Eq, Serialize;
        ReportError: Error;
    }

    members! {
        Panorama { survey: fn(&Terrain, DVec3) -> Panorama }
        Relief { survey: fn(&Terrain, Pose, &[DVec3], bool) -> Relief }
        Report { html: fn(&Report) -> Result<String, ReportError> }
    }
}
