//! The best places to land, under limits.

use glam::DVec3;
use perilune_frames::{BodyId, Geodetic, LatLon, MOON_RADIUS_M};
use rayon::prelude::*;
use serde_json::Value;

use super::{MapKind, Maps, footprint::RANKED_BY, tile::coordinate};
use crate::features::{self, Feature};

/// The maps whose values follow a [`Site`]'s own in its files.
const FURTHER: [MapKind; 4] =
    [MapKind::LongestBlackout, MapKind::SunAndEarth, MapKind::ShadowDistance, MapKind::Roughness];

/// What a pixel must offer to be among [`Maps::best_sites`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SiteLimits {
    /// The steepest slope allowed.
    pub max_slope_deg: f64,
    /// The least mean share of the Sun's disc.
    pub min_sun: f64,
    /// The least mean share of the Earth's disc.
    pub min_earth: f64,
    /// The longest darkness allowed.
    pub max_dark_h: f64,
    /// A pixel nearer than this to a better site belongs to that site.
    pub separation_m: f64,
    /// The most sites to list.
    pub count: usize,
}

/// A candidate landing site: one pixel of the [`Maps`], with its values.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Site {
    /// The pixel's centre.
    pub place: LatLon,
    /// The pixel's column and row, from 0.
    pub pixel: (usize, usize),
    /// The ground's height above the reference sphere.
    pub ground_m: f32,
    /// The mean share of the Sun's disc that is visible.
    pub sun_mean: f32,
    /// The mean share of the Earth's disc that is visible.
    pub earth_mean: f32,
    /// The longest run of epochs with none of the Sun's disc.
    pub longest_dark_h: f32,
    /// The ground's slope from level.
    pub slope_deg: f32,
}

impl Site {
    /// CSV with a row for each site, in order.
    pub fn table(sites: &[Self]) -> String {
        let rows = sites.iter().zip(1..).map(|(site, rank)| {
            let Self { place, pixel: (column, row), ground_m, sun_mean, earth_mean, longest_dark_h, slope_deg } = site;
            let (latitude, longitude) = (place.latitude_deg, place.longitude_deg);
            format!("{rank},{latitude},{longitude},{ground_m},{sun_mean},{earth_mean},{longest_dark_h},{slope_deg},{column},{row}\n")
        });
        let header =
            "rank,latitude,longitude,ground_m,sun_mean,earth_mean,longest_dark_h,slope_deg,column,row\n";
        header.to_owned() + &rows.collect::<String>()
    }
}

impl Maps {
    /// A map's value at a site, unless it has none there.
    pub fn at_site(&self, kind: MapKind, site: &Site) -> Option<f32> {
        let (column, row) = site.pixel;
        self.map(kind).get(row * self.grid().width() + column).copied().filter(|value| !value.is_nan())
    }

    /// The text of `sites.csv`: the columns of [`Site::table`], then those of the other maps, and then the
    /// [footprint's](Self::footprint_figures).
    pub fn sites_csv(&self, sites: &[Site]) -> String {
        let cells = |site| {
            let over_footprint = self.footprint_figures(site).into_iter().map(|(_, value)| value);
            let values = FURTHER.into_iter().map(|kind| self.at_site(kind, site)).chain(over_footprint);
            values.map(|value| value.map_or_else(String::new, |value| value.to_string())).collect::<Vec<_>>()
        };
        let mut names = FURTHER.map(|kind| kind.name().to_owned()).to_vec();
        names.extend(self.figures_about(None).into_iter().map(|(name, _)| name));
        let ends = [names].into_iter().chain(sites.iter().map(cells)).map(|cells| cells.join(","));
        Site::table(sites).lines().zip(ends).map(|(start, end)| format!("{start},{end}\n")).collect()
    }

    /// The text of `sites.geojson`: a point for each site, whose properties are the cells of its row.
    pub(super) fn sites_geojson(&self, sites: &[Site]) -> String {
        let table = self.sites_csv(sites);
        let mut rows = table.lines().map(|line| line.split(','));
        let names: Vec<_> = rows.next().into_iter().flatten().collect();
        let points = sites.iter().zip(rows).map(|(site, cells)| {
            let properties = names.iter().copied().zip(cells.map(|cell| cell.parse().unwrap_or(Value::Null)));
            Feature::point(
                Geodetic { place: site.place, height_m: site.ground_m.into() },
                properties.collect(),
            )
        });
        features::collection(BodyId::MOON, points)
    }

    /// The pixels within the limits, by most sunlight, then by shortest darkness, then by least slope.
    /// A pixel on the data's edge is left out, since the taper beside it may be a false crest.
    /// With a [footprint](Self::with_footprint), its figures are limited and ranked in place of the pixel's.
    pub fn best_sites(&self, limits: &SiteLimits) -> Vec<Site> {
        let own = RANKED_BY.map(|kind| self.map(kind));
        let [sun, earth, dark, slope] =
            self.judged.as_ref().map_or(own, |judged| judged.layers.each_ref().map(Vec::as_slice));
        let (width, height) = (self.grid().width(), self.grid().height());
        let is_inside = |&index: &u32| {
            let (index, column, row) = (index as usize, index as usize % width, index as usize / width);
            (1..width - 1).contains(&column)
                && (1..height - 1).contains(&row)
                && [index - 1, index + 1, index - width, index + width]
                    .iter()
                    .all(|&beside| !own[0][beside].is_nan())
        };
        let fits = |&index: &u32| {
            let [sun, earth, dark, slope] =
                [sun, earth, dark, slope].map(|map| f64::from(map[index as usize]));
            sun >= limits.min_sun
                && earth >= limits.min_earth
                && dark <= limits.max_dark_h
                && slope <= limits.max_slope_deg
        };
        let mut ranked: Vec<u32> = (0..sun.len() as u32).filter(fits).filter(is_inside).collect();
        ranked.par_sort_unstable_by(|&a, &b| {
            let (a, b) = (a as usize, b as usize);
            (sun[b].total_cmp(&sun[a]))
                .then_with(|| dark[a].total_cmp(&dark[b]).then(slope[a].total_cmp(&slope[b])).then(a.cmp(&b)))
        });
        let (mut sites, mut taken) = (Vec::new(), Vec::<DVec3>::new());
        for index in ranked.into_iter().map(|index| index as usize) {
            if sites.len() == limits.count {
                break;
            }
            let pixel = (index % width, index / width);
            let is_apart = |up: &DVec3| {
                taken.iter().all(|other| up.distance(*other) * MOON_RADIUS_M >= limits.separation_m)
            };
            if let Some(up) = self.grid().up_at(coordinate(pixel.0, pixel.1)).filter(is_apart) {
                taken.push(up);
                let [sun, earth, dark, slope] = own;
                sites.push(Site {
                    place: LatLon::from_direction(up),
                    pixel,
                    ground_m: self.relief.heights_m[index],
                    sun_mean: sun[index],
                    earth_mean: earth[index],
                    longest_dark_h: dark[index],
                    slope_deg: slope[index],
                });
            }
        }
        sites
    }
}
