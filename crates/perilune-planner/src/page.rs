//! A planned route as one HTML file: on the map of its light, and with slope, light and charge along it.

use glam::{DVec2, Vec3};
use image::{Rgb, RgbImage, codecs::jpeg::JpegEncoder};
use minijinja::{Value, context};
use perilune_frames::LatLon;
use perilune_sky::format_duration;

use perilune_survey::report::{
    Column, Report, ReportError, Topic,
    drawing::{Scale, charts, extent, figure, fill, length, path, round_step, tenths, to_the_second},
};

use crate::{Activity, Backdrop, Findings, Moment, Proof, Request, Start, Step};

const SIDE: f64 = 640.0;
const JPEG_QUALITY: u8 = 92;
const MOST_LISTED_STEPS: usize = 2000;
/// The colours of no sunlight, of half and of all.
const RAMP: [Vec3; 3] =
    [Vec3::new(26.0, 32.0, 66.0), Vec3::new(140.0, 112.0, 110.0), Vec3::new(255.0, 226.0, 150.0)];
const SHADOW_INK: Rgb<u8> = Rgb([80, 220, 255]);
/// The width of a label's letter, and the height of its line.
const LETTER: DVec2 = DVec2::new(7.6, 16.0);

/// What a route's report says besides the planner's findings.
#[derive(Clone, Debug, Default)]
pub struct RoutePage {
    /// The scene's name.
    pub title: String,
    /// The vehicle's path.
    pub vehicle: String,
    /// Whether the ground holds invented detail.
    pub synthetic_terrain: bool,
    /// What the reader should weigh the plan by.
    pub warnings: Vec<String>,
    /// What it was made from: a heading and its lines.
    pub inputs: Vec<(String, Vec<String>)>,
}

impl RoutePage {
    /// Draws the page of a route that was found.
    pub fn html(&self, request: &Request, findings: &Findings, proof: &Proof) -> Result<String, ReportError> {
        let (start, duration_s) = (proof.schedule.start, proof.totals.duration_s);
        let page = context! {
            title => self.title,
            vehicle => self.vehicle,
            synthetic => self.synthetic_terrain,
            warnings => self.warnings,
            inputs => self.inputs,
            objective => request.objective.to_string(),
            start => to_the_second(start),
            end => to_the_second(start.plus_s(duration_s)),
            figures => figures(request, proof),
            replays => proof.replays,
            map => findings.backdrop.as_ref().map(|backdrop| map(request, proof, backdrop)).transpose()?,
            profiles => profiles(&proof.moments),
            telemetry => in_time(proof),
            steps => proof.steps.iter().take(MOST_LISTED_STEPS).map(|step| step_row(request, proof, step)).collect::<Vec<_>>(),
            step_count => proof.steps.len(),
            starts => findings.starts.iter().map(|each| start_row(each, each.epoch.since_s(start).abs() < 1e-3)).collect::<Vec<_>>(),
            version => env!("CARGO_PKG_VERSION"),
        };
        fill(include_str!("page.html"), page)
    }
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}

fn figures(request: &Request, proof: &Proof) -> Vec<Value> {
    let (totals, rules) = (&proof.totals, &request.rules);
    let card =
        |topic: Topic, label: &str, value: String, note: String| context! { topic, label, value, note };
    let limit = |words: &str, limit: Option<String>| {
        limit.map_or("no limit".to_owned(), |limit| format!("{words} {limit}"))
    };
    let driving = format!("{} of it driving", format_duration(totals.distance_m / request.speed_mps));
    [
        Some(card(Topic::Other, "Time", format_duration(totals.duration_s), driving)),
        Some(card(
            Topic::Other,
            "Distance",
            length(totals.distance_m),
            format!("at {} m/s", request.speed_mps),
        )),
        Some(card(
            Topic::Alert,
            "Steepest",
            format!("{:.1}°", proof.steepest_deg),
            format!("at most {}°", rules.max_slope_deg),
        )),
        totals.longest_dark_s.map(|dark_s| {
            card(
                Topic::Sun,
                "Longest night",
                format_duration(dark_s),
                limit("at most", rules.max_dark_s.map(format_duration)),
            )
        }),
        totals.lowest_charge.map(|charge| {
            card(
                Topic::Power,
                "Lowest charge",
                percent(charge),
                limit("at least", rules.min_charge.map(percent)),
            )
        }),
        (totals.energy_wh > 0.0).then(|| {
            card(Topic::Power, "Energy", format!("{} Wh", figure(totals.energy_wh)), "drawn".to_owned())
        }),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn step_row(request: &Request, proof: &Proof, step: &Step) -> Value {
    let (name, topic) = match step.activity {
        Activity::Drive => {
            (format!("Drive {}", length(step.odometer_m.end - step.odometer_m.start)), Topic::Other)
        }
        Activity::Wait => ("Wait".to_owned(), Topic::Sun),
        Activity::Stay(stop) => (format!("At {}", request.stops[stop].name), Topic::Alert),
    };
    context! {
        name,
        topic,
        start => to_the_second(proof.schedule.start.plus_s(step.times_s.start)),
        lasts => format_duration(step.times_s.end - step.times_s.start),
        place => format!("{:.5}", step.place),
        slope => format!("{:.1}°", step.steepest_deg),
        lit => percent(step.lit_share),
        charge => step.charge.map(percent).unwrap_or_default(),
    }
}

fn start_row(start: &Start, is_chosen: bool) -> Value {
    let cells = start.totals.map(|totals| {
        let (dark, charge) = (totals.longest_dark_s.map(format_duration), totals.lowest_charge.map(percent));
        [
            format_duration(totals.duration_s),
            length(totals.distance_m),
            figure(totals.energy_wh),
            dark.unwrap_or_default(),
            charge.unwrap_or_default(),
        ]
    });
    context! { date => to_the_second(start.epoch), is_chosen, cells }
}

/// Light and charge against time, which shows the halts.
fn in_time(proof: &Proof) -> Value {
    let column = |quantity: &str, value: fn(&Moment) -> f64| Column {
        prim: String::new(),
        quantity: quantity.to_owned(),
        values: proof.moments.iter().map(value).collect(),
    };
    charts(&Report {
        start: proof.schedule.start,
        duration_s: proof.totals.duration_s,
        rows_elapsed_s: proof.moments.iter().map(|moment| moment.time_s).collect(),
        columns: vec![
            column("odometer_m", |moment| moment.odometer_m),
            column("charge", |moment| moment.charge.unwrap_or(f64::NAN)),
            column("sun_visible", |moment| moment.sun_visible),
            column("earth_visible", |moment| moment.earth_visible),
        ],
        ..Report::default()
    })
}

fn profiles(moments: &[Moment]) -> Vec<Value> {
    let across = Scale {
        values: 0.0..moments.last().map_or(1.0, |last| last.odometer_m.max(1.0)),
        chart: 50.0..390.0,
    };
    let profile = |label: &str, topic: Topic, unit: &str, value: fn(&Moment) -> f64| {
        let values = extent(moments.iter().map(value))?;
        let pad = (0.1 * (values.end - values.start)).max(0.1);
        let shown = match unit {
            "%" => 0.0..104.0,
            "°" => 0.0..values.end + pad,
            _ => values.start - pad..values.end + pad,
        };
        let up = Scale { values: shown, chart: 130.0..6.0 };
        let points =
            moments.iter().map(|moment| DVec2::new(across.at(moment.odometer_m), up.at(value(moment))));
        let range = format!("{} to {}{unit}", figure(tenths(values.start)), figure(tenths(values.end)));
        Some(
            context! { label, topic, range, line => path(points, |_, _| true), across => across.ticks(5.0, ""), up => up.ticks(5.5, "") },
        )
    };
    [
        profile("Slope", Topic::Alert, "°", |moment| moment.slope_deg),
        profile("Height", Topic::Other, " m", |moment| moment.height_m),
        profile("The Sun's disc", Topic::Sun, "%", |moment| 100.0 * moment.sun_visible),
        profile("Charge", Topic::Power, "%", |moment| 100.0 * moment.charge.unwrap_or(f64::NAN)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// The light, shaded a little by the relief, with the edge of permanent shadow inked.
fn picture(backdrop: &Backdrop, scale: f64, size: DVec2) -> RgbImage {
    let (width, height) = (backdrop.grid.width(), backdrop.grid.height());
    let bilinear = |values: &[f32], x: f64, y: f64| {
        let at = ((DVec2::new(x, y) + 0.5) / scale - 0.5).max(DVec2::ZERO);
        let value = |dx: usize, dy: usize| {
            values[(at.y as usize + dy).min(height - 1) * width + (at.x as usize + dx).min(width - 1)]
        };
        let along = |dy| value(0, dy) + (value(1, dy) - value(0, dy)) * at.x.fract() as f32;
        along(0) + (along(1) - along(0)) * at.y.fract() as f32
    };
    RgbImage::from_fn(size.x as u32, size.y as u32, |x, y| {
        let (x, y) = (f64::from(x), f64::from(y));
        let is_shadow = |dx: f64, dy: f64| bilinear(&backdrop.shadow_deg, x + dx, y + dy) > 0.0;
        let (sun, shade) = (2.0 * bilinear(&backdrop.sun_mean, x, y), bilinear(&backdrop.hillshade, x, y));
        if shade.is_nan() {
            return Rgb([11, 15, 26]);
        }
        if is_shadow(0.0, 0.0)
            && [(-3.0, 0.0), (3.0, 0.0), (0.0, -3.0), (0.0, 3.0)].iter().any(|(dx, dy)| !is_shadow(*dx, *dy))
        {
            return SHADOW_INK;
        }
        let tint = if sun < 1.0 { RAMP[0].lerp(RAMP[1], sun) } else { RAMP[1].lerp(RAMP[2], sun - 1.0) };
        Rgb((tint * (0.6 + 0.6 * shade)).to_array().map(|channel| channel as u8))
    })
}

fn map(request: &Request, proof: &Proof, backdrop: &Backdrop) -> Result<Value, ReportError> {
    let (grid, schedule) = (&backdrop.grid, &proof.schedule);
    let pixels = DVec2::new(grid.width() as f64, grid.height() as f64);
    let scale = SIDE / pixels.max_element();
    let size = (pixels * scale).round().max(DVec2::ONE);
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, JPEG_QUALITY)
        .encode_image(&picture(backdrop, 2.0 * scale, 2.0 * size))
        .map_err(|error| ReportError(error.to_string()))?;
    let point = |place: &LatLon| {
        grid.pixel_at(place.up()).map_or(DVec2::NAN, |pixel| ((pixel + 0.5) * scale).map(tenths))
    };

    // The stops are labelled first, and then the longest waits, wherever there is still room.
    let when =
        |time_s: f64| to_the_second(schedule.start.plus_s(time_s)).get(5..16).unwrap_or_default().to_owned();
    let mut halts: Vec<&Step> = proof.steps.iter().filter(|step| step.activity != Activity::Drive).collect();
    halts.sort_by_key(|step| {
        (step.activity == Activity::Wait, -(step.times_s.end - step.times_s.start) as i64)
    });
    let halts = halts.into_iter().map(|step| match step.activity {
        Activity::Stay(stop) => {
            (step.place, "end", format!("{}, {}", request.stops[stop].name, when(step.times_s.start)))
        }
        _ => (
            step.place,
            "wait",
            format!(
                "{}, waits {}",
                when(step.times_s.start),
                format_duration(step.times_s.end - step.times_s.start)
            ),
        ),
    });
    let halts: Vec<_> =
        [(request.origin, "start", format!("start, {}", when(0.0)))].into_iter().chain(halts).collect();
    let mut taken: Vec<(DVec2, DVec2)> =
        halts.iter().map(|(place, ..)| (point(place) - 4.0, point(place) + 4.0)).collect();
    let mark = |(place, kind, text): &(LatLon, &str, String)| {
        let (at, extent) = (point(place), LETTER * DVec2::new(text.len() as f64, 1.0));
        let corners = [-0.5, -1.5, 0.5]
            .into_iter()
            .flat_map(|lines| [10.0, -10.0 - extent.x].map(|x| at + DVec2::new(x, lines * extent.y)));
        let is_free = |low: &DVec2| {
            let is_clear = |(other_low, other_high): &(DVec2, DVec2)| {
                low.cmpge(*other_high).any() || (low + extent).cmple(*other_low).any()
            };
            low.min_element() >= 0.0 && (low + extent).cmple(size).all() && taken.iter().all(is_clear)
        };
        let corner = corners.into_iter().find(is_free);
        taken.extend(corner.map(|low| (low, low + extent)));
        context! { kind, text, x => at.x, y => at.y, label => corner.map(|low| [tenths(low.x), tenths(low.y + 12.0)]) }
    };
    let mut marks: Vec<Value> = halts.iter().map(mark).collect();
    marks.reverse();

    let ring = |ring: &Vec<LatLon>| path(ring.iter().map(point), |_, _| true) + "Z";
    let (middle, metres) = ((pixels - 1.0) / 2.0, grid.pixel_m() / scale);
    let north = grid.up_at(middle).and_then(|up| {
        grid.pixel_at((up + LatLon::from_direction(up).east_north_up()[1] * 1e-6).normalize())
    });
    let bar_m = round_step(SIDE * metres / 10.0);
    Ok(context! {
        size => size.to_array(),
        jpeg => base64::encode(jpeg),
        line => path(schedule.legs.iter().flat_map(|leg| &leg.places).map(point), |_, _| true),
        marks,
        keep_out => request.rules.keep_out.iter().map(|area| area.iter().map(ring).collect::<String>()).collect::<Vec<_>>(),
        has_shadow => backdrop.shadow_deg.iter().any(|depth_deg| *depth_deg > 0.0),
        north_deg => north.map(|north| tenths((north - middle).to_angle().to_degrees() + 90.0)),
        bar => context! { width => tenths(bar_m / metres), label => length(bar_m) },
        width => length(size.x * metres),
        mast => length(request.rover.mast_m),
    })
}
