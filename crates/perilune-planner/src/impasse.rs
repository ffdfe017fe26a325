//! Says which rule leaves no route, and how near a route came to keeping it.

use perilune_frames::{Code, Diagnostic, Setting};
use perilune_sky::format_duration;

use super::{
    Objective, Request,
    ground::Pixel,
    itinerary::Estimate,
    model::{Limits, Model},
    paths,
    search::Approach,
    solver::Solver,
};

/// Each halves the gap between a limit that no route keeps and one that some route does.
const BISECTIONS: usize = 5;

fn no_route(text: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(Code::Conflict, format!("no route: {text}"))
}

/// The shortest way through all the stops, whatever the light; or why even that will not do.
pub(super) fn shortest_way(model: &Model) -> Result<Vec<Pixel>, Diagnostic> {
    let (ground, request, mut way) = (model.ground, model.request, Vec::new());
    for (stop, ends) in ground.terminals.array_windows().enumerate() {
        way.extend(
            paths::shortest(ground, &request.rover, *ends).ok_or_else(|| in_space(model, stop, *ends))?,
        );
    }
    let length_m: f64 = way.array_windows().map(|[from, to]| f64::from(ground.distance_m(*from, *to))).sum();
    let needed_s = length_m / request.speed_mps + request.stops.iter().map(|stop| stop.stay_s).sum::<f64>();
    if needed_s > request.duration_s {
        let (duration, speed, allowed) =
            (Setting::Duration, Setting::Speed, format_duration(request.duration_s));
        return Err(no_route(format!(
            "the time binds, as the shortest way is {length_m:.0} m and takes {} with its stays, and {duration} is {allowed}; lengthen {duration}, or raise {speed}",
            format_duration(needed_s)
        )));
    }
    match request.rover.battery.zip(request.rules.min_charge) {
        Some((battery, least)) if battery.stored_wh < least as f32 * battery.capacity_wh => {
            Err(no_route(format!(
                "the charge binds, as the battery starts at {:.1}% and {} is {least}; lower it, or raise perilune:battery:charge",
                100.0 * battery.stored_wh / battery.capacity_wh,
                Setting::MinCharge
            )))
        }
        _ => Ok(way),
    }
}

/// Why there is no way to a stop at any time.
fn in_space(model: &Model, stop: usize, ends: [Pixel; 2]) -> Diagnostic {
    let (ground, request) = (model.ground, model.request);
    let (name, most_deg) = (&request.stops[stop].name, request.rules.max_slope_deg);
    let (max_slope, keep_out) = (Setting::MaxSlope, Setting::KeepOut);
    let slope_deg = |pixel: Pixel| f64::from(ground.facets[pixel as usize].slope_deg);
    let enough_deg = |pixel: Pixel| (slope_deg(pixel) * 10.0).ceil() / 10.0;
    if let Some(end) = ends.iter().position(|pixel| ground.kept_out[*pixel as usize]) {
        let what = if end == 0 { "the vehicle" } else { name };
        return no_route(format!(
            "{what} is in a pixel that a keep-out area touches; move it, or change {keep_out}"
        ));
    }
    let outside = paths::bottleneck(ground, ends, |pixel| !ground.kept_out[pixel as usize]);
    let anywhere =
        if request.rules.keep_out.is_empty() { outside } else { paths::bottleneck(ground, ends, |_| true) };
    no_route(match (outside, anywhere) {
        (Some(steepest), _) if slope_deg(steepest) <= most_deg => {
            let climb = match request.rover.traction.as_ref().and_then(|traction| traction.steepest_deg()) {
                Some(steepest_deg) => format!("can climb {steepest_deg:.1} degrees at most"),
                None => "cannot move on this soil".to_owned(),
            };
            format!(
                "the wheels bind, as they {climb}, and the gentlest way to {name} crosses a slope of {:.1} at {:.5}; give them grousers or less to carry, or move the stop",
                slope_deg(steepest),
                ground.place(steepest)
            )
        }
        (Some(steepest), Some(through)) if slope_deg(through) <= most_deg => format!(
            "the keep-out areas bind, as the gentlest way round them to {name} crosses a slope of {:.2} degrees at {:.5}; change {keep_out}, or raise {max_slope} to {}",
            slope_deg(steepest),
            ground.place(steepest),
            enough_deg(steepest)
        ),
        (Some(steepest), _) => {
            let spot = match ends.iter().position(|end| *end == steepest) {
                Some(0) if stop == 0 => ", where the vehicle stands",
                Some(_) => ", at a stop itself",
                None => "",
            };
            format!(
                "the slope binds, as the gentlest way to {name} crosses {:.2} degrees at {:.5}{spot}, and {max_slope} is {most_deg}; raise it to {}",
                slope_deg(steepest),
                ground.place(steepest),
                enough_deg(steepest)
            )
        }
        (None, Some(_)) => {
            format!("the keep-out areas bind, as they close every way to {name}; change {keep_out}")
        }
        (None, None) => format!(
            "holes in the DEM close every way to {name}; fill them, or use another with {}",
            Setting::Dems
        ),
    })
}

/// Why there is no route in the time allowed. Each rule is lifted in turn, and one that binds is then
/// tightened again, by bisection, for as long as a route is left.
pub(super) fn in_time(
    solver: &Solver,
    model: &Model,
    approach: Option<Approach>,
) -> Result<Diagnostic, Diagnostic> {
    let request = Request { objective: Objective::Time, ..model.request.clone() };
    let (model, asked) = (Model { request: &request, ..*model }, model.limits);
    let hasty = solver.hasty(&model);
    let attempt = |limits: Limits| -> Result<Option<Estimate>, Diagnostic> {
        let found = hasty.in_haste(&Model { limits, ..model })?;
        Ok(found.and_then(|route| route.estimate(&model)))
    };
    // The nearest to `unmet` of the figures that routes reach.
    let nearest =
        |mut unmet: f32, lifted: f32, limits: &dyn Fn(f32) -> Limits, figure: fn(Estimate) -> f32| {
            let Some(mut met) = attempt(limits(lifted))?.map(figure) else { return Ok(None) };
            for _ in 0..BISECTIONS {
                let middle = met.midpoint(unmet);
                match attempt(limits(middle))? {
                    Some(estimate) => met = figure(estimate),
                    None => unmet = middle,
                }
            }
            Ok::<_, Diagnostic>(Some(met))
        };

    let (mut rules, mut causes) = (Vec::new(), Vec::new());
    let later = format!("start at another time, or lengthen {}", Setting::Duration);
    if let Some(most_s) = request.rules.max_dark_s {
        let (max_dark, limits) = (Setting::MaxDark, |max_dark_s| Limits { max_dark_s, ..asked });
        rules.push("darkness");
        causes.extend(nearest(asked.max_dark_s, f32::INFINITY, &limits, |estimate| estimate.longest_dark_s)?.map(|dark_s| {
            let (least, most) = (format_duration(f64::from(dark_s)), format_duration(most_s));
            format!("the darkness binds, as the best route found has a night of {least}, and {max_dark} is {most}; raise it, {later}")
        }));
    }
    if let Some(battery) = request.rover.battery {
        let (min_charge, limits) = (Setting::MinCharge, |floor_wh| Limits { floor_wh, ..asked });
        rules.push("charge");
        let lowest_wh = nearest(asked.floor_wh, f32::NEG_INFINITY, &limits, |estimate| estimate.lowest_wh)?;
        // Replays may have shown that the model's charge is too kind by this much.
        let error_wh = asked.floor_wh - Limits::of(&request).floor_wh;
        causes.extend(lowest_wh.map(|lowest_wh| match (lowest_wh - error_wh, request.rules.min_charge) {
            _ if lowest_wh >= asked.floor_wh => format!(
                "the battery's power binds, as every route found draws more than its {} W; raise perilune:battery:maxDischargePower, or lower {}",
                battery.most_discharge_w,
                Setting::Speed
            ),
            (lowest_wh, Some(least)) if lowest_wh > battery.floor_wh => format!(
                "the charge binds, as the best route found falls to {:.1}%, and {min_charge} is {least}; lower it, {later}",
                100.0 * lowest_wh / battery.capacity_wh
            ),
            (lowest_wh, _) => format!(
                "the charge binds, as the battery empties on the best route found, and is {:.0} Wh short; make it larger, {later}",
                (battery.floor_wh - lowest_wh).ceil()
            ),
        }));
    }
    if asked.need_earth {
        rules.push("Earth view");
        causes.extend(attempt(Limits { need_earth: false, ..asked })?.map(|estimate| {
            let taken = format_duration(estimate.last.time_s - model.start_s);
            format!(
                "the Earth view binds, as without it there is a route of {taken}; leave out {}, {later}",
                Setting::NeedEarth
            )
        }));
    }

    let mut causes = causes.into_iter();
    let mut why = no_route(causes.next().unwrap_or_else(|| match rules[..] {
        [] | [_] => format!("the wheels bind, or the time does, as no way that can be driven was found; lengthen {}, or move a stop", Setting::Duration),
        _ => format!("the rules of {} bind together, as lifting any one alone is not enough; ease them, {later}", rules.join(" and ")),
    }));
    why = causes.fold(why, |why, other| why.with_note(format!("or else {other}")));
    if let Some(Approach { stop, distance_m, time_s }) = approach {
        let (name, when) = (&request.stops[stop].name, request.starts[0].plus_s(time_s));
        why = why.with_note(match distance_m {
            0.0 => format!(
                "within the rules the vehicle can reach {name}, at {when}, but cannot finish its stay there"
            ),
            _ => format!(
                "within the rules the vehicle comes no nearer than {distance_m:.0} m to {name}, at {when}"
            ),
        });
    }
    if request.starts.len() > 1 {
        let (count, start) = (request.starts.len(), request.starts[0].plus_s(model.start_s));
        why = why.with_note(format!("none of the {count} start dates has a route, and these figures are for {start}, which came nearest"));
    }
    Ok(why)
}
