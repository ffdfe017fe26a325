//! Where the samples came down, on the shaded ground.

use std::f64::consts::TAU;

use glam::{DVec2, DVec3};
use minijinja::{Value, context};
use perilune_frames::{Diagnostic, Geodetic};
use perilune_survey::report::{
    Relief, Report,
    drawing::{Scale, path, relief_chart},
};

use super::{CaseRecord, Spread, Study, Unit};
use crate::jobs::verdict::Status;

/// The side of the relief's chart.
const SIDE: f64 = 640.0;
const MOST_DOTS: usize = 4000;
/// From the least value to the greatest. The page's ramp has the same colours.
const COLOURS: [[f64; 3]; 5] =
    [[68.0, 1.0, 84.0], [59.0, 82.0, 139.0], [33.0, 145.0, 140.0], [94.0, 201.0, 98.0], [253.0, 231.0, 37.0]];

/// The map of some samples of one target, coloured by a figure. There is none unless they were dispersed.
pub(super) fn chart(
    study: &Study,
    cases: &[CaseRecord],
    by: Option<&Spread>,
) -> Result<Option<Value>, Diagnostic> {
    let (plan, terrain) = (&study.plan, &study.base.terrain);
    let Some(sampling) = plan.sampling.as_ref().filter(|sampling| sampling.count == cases.len()) else {
        return Ok(None);
    };
    let site = cases.first().and_then(|first| plan.case(first.case - 1).site);
    let target = site.map_or(Some(sampling.target), |site| site.place.clone().ok());
    let Some((place, sigma)) = target.zip(sampling.dispersion) else { return Ok(None) };

    let misses_m: Vec<DVec2> =
        (0..cases.len().min(MOST_DOTS)).filter_map(|index| sampling.draw(index).miss_m()).collect();
    let farthest_m = misses_m.iter().map(|miss_m| miss_m.abs().max_element()).fold(0.0, f64::max);
    // The survey leaves a margin of half as much again.
    let corner_m = DVec3::splat(farthest_m.max(3.0 * sigma.semi_major_m()) * 1.15 / 1.5);
    let origin = Geodetic { place, height_m: terrain.height(place).unwrap_or(0.0) };
    let relief = Relief::survey(terrain, origin.site_pose(terrain.radius_m()), &[-corner_m, corner_m], true);
    let scale = Scale { values: -relief.width_m / 2.0..relief.width_m / 2.0, chart: 0.0..SIDE };
    let on_chart = |miss_m: DVec2| DVec2::new(scale.at(miss_m.x), scale.at(-miss_m.y));

    let dot = |(case, miss_m): (&CaseRecord, &DVec2)| {
        let value = by.and_then(|spread| Some((spread, *case.figures.get(&spread.figure)?)));
        let words =
            value.map_or_else(String::new, |(spread, value)| format!(": {}", Unit::of(spread).words(value)));
        context! {
            at => on_chart(*miss_m).to_array(),
            failed => case.status != Status::Ok,
            colour => value.map_or("#fff".to_owned(), |(it, value)| colour((value - it.min) / (it.max - it.min))),
            tip => format!("case {}{words}", case.case),
        }
    };
    let ring = |sigmas: f64| {
        let point = |step: i32| sigma.matrix_m() * DVec2::from_angle(TAU * f64::from(step) / 96.0) * sigmas;
        path((0..=96).map(point).map(on_chart), |_, _| true)
    };
    Ok(Some(context! {
        ground => relief_chart(&Report::default(), &relief, 0.0)?,
        place => place.to_string(),
        dots => cases.iter().zip(&misses_m).map(dot).collect::<Vec<_>>(),
        radius => (100.0 / (misses_m.len() as f64).sqrt()).clamp(2.0, 6.0).round(),
        rings => [1.0, 2.0, 3.0].map(ring),
        key => by.map(super::spread),
        side => SIDE,
    }))
}

fn colour(share: f64) -> String {
    let position = share.clamp(0.0, 1.0) * (COLOURS.len() - 1) as f64;
    let at = |index: usize| DVec3::from(COLOURS[index.min(COLOURS.len() - 1)]);
    let [red, green, blue] =
        at(position as usize).lerp(at(position as usize + 1), position.fract()).as_u8vec3().to_array();
    format!("#{red:02x}{green:02x}{blue:02x}")
}
