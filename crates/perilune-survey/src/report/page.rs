//! Puts the charts, figures and tables into the template.

use minijinja::{Environment, Value, context};
use perilune_sky::{Epoch, format_duration};

use super::{Entry, Figure, Probe, Report, ReportError, Topic, panorama, plot, relief, timeline};
use crate::{EventKind, Window, WindowKind, WindowTotals};

/// The probes after these have no headline figures; the timeline gives their shares.
const MOST_HEADLINED_PROBES: usize = 4;
const MOST_LISTED_ROWS: usize = 2000;

pub fn render(report: &Report, up_azimuth_rad: f64) -> Result<String, ReportError> {
    let headlined = report.probes.iter().take(MOST_HEADLINED_PROBES).filter(|_| report.duration_s > 0.0);
    let mut figures: Vec<Figure> =
        headlined.flat_map(|probe| probe_figures(report, probe)).chain(report.figures.clone()).collect();
    figures.sort_by(|a, b| a.prim.cmp(&b.prim));
    let page = context! {
        title => report.title,
        place => report.place,
        start => to_the_second(report.start),
        end => to_the_second(report.end),
        duration => format_duration(report.duration_s),
        jumped => report.epoch_jumped,
        synthetic => report.synthetic_terrain,
        failure => report.failure,
        warnings => report.warnings,
        figures => figures.chunk_by(|a, b| a.prim == b.prim).collect::<Vec<_>>(),
        probes => report.probes.iter().map(|each| probe(report, each)).collect::<Vec<_>>(),
        tables => tables(report),
        timeline => (report.duration_s > 0.0).then(|| timeline::chart(report)),
        map => report.relief.as_ref().map(|ground| relief::chart(report, ground, up_azimuth_rad)).transpose()?,
        telemetry => plot::charts(report),
        inputs => report.inputs,
        version => env!("CARGO_PKG_VERSION"),
    };
    fill(include_str!("page.html"), page)
}

/// Fills one of the templates.
pub fn fill(template: &str, page: Value) -> Result<String, ReportError> {
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    // Text is escaped in a template whose name ends in .html.
    templates
        .add_template("charts.html", include_str!("charts.html"))
        .and_then(|()| templates.add_template("inputs.html", include_str!("inputs.html")))
        .and_then(|()| templates.add_template("page.css", include_str!("page.css")))
        .and_then(|()| templates.render_named_str("page.html", template, page))
        .map_err(|error| ReportError(error.to_string()))
}

fn probe_figures(report: &Report, probe: &Probe) -> [Figure; 2] {
    let figure = |topic, label: &str, seen, gap, gap_name| {
        let share = WindowTotals::of(seen, &probe.windows).total_s / report.duration_s;
        let note = match WindowTotals::of(gap, &probe.windows) {
            WindowTotals { count: 0, .. } => format!("no {gap_name}"),
            gaps => format!("longest {gap_name} {}", format_duration(gaps.longest_s)),
        };
        Figure {
            topic,
            label: label.to_owned(),
            prim: probe.prim.clone(),
            value: format!("{:.1}%", 100.0 * share),
            note,
        }
    };
    [
        figure(Topic::Sun, "Sunlit", WindowKind::Sunlight, WindowKind::Darkness, "night"),
        figure(Topic::Earth, "Earth in view", WindowKind::EarthView, WindowKind::Blackout, "blackout"),
    ]
}

fn probe(report: &Report, probe: &Probe) -> Value {
    let view = probe.panorama.as_ref().map(|view| panorama::charts(report, view, &probe.track));
    context! { prim => probe.prim, place => probe.place, view }
}

/// The probes' windows, and then the other listings.
fn tables(report: &Report) -> Vec<Value> {
    let windows = report
        .probes
        .iter()
        .map(|probe| (&probe.prim, probe.windows.iter().filter_map(window_row).collect()));
    let others = report
        .listings
        .iter()
        .map(|listing| (&listing.prim, listing.entries.iter().map(entry_row).collect()));
    let table = |(prim, rows): (&String, Vec<Value>)| {
        (!rows.is_empty())
            .then(|| context! { prim, count => rows.len(), rows => rows[..rows.len().min(MOST_LISTED_ROWS)] })
    };
    windows.chain(others).filter_map(table).collect()
}

fn entry_row(entry: &Entry) -> Value {
    context! {
        name => entry.name,
        topic => entry.topic,
        start => to_the_second(entry.start),
        end => entry.end.map(to_the_second).unwrap_or_default(),
        duration => entry.end.map(|end| format_duration(end.since_s(entry.start))).unwrap_or_default(),
    }
}

/// The whole-disc windows are left to the timeline.
fn window_row(window: &Window) -> Option<Value> {
    let (name, topic, hollow) = match window.kind {
        WindowKind::Sunlight => ("Sunlight", Topic::Sun, false),
        WindowKind::Darkness => ("Darkness", Topic::Sun, true),
        WindowKind::EarthView => ("Earth in view", Topic::Earth, false),
        WindowKind::Blackout => ("Blackout", Topic::Earth, true),
        WindowKind::Eclipse => ("Eclipse", Topic::Alert, true),
        WindowKind::Totality => ("Totality", Topic::Alert, false),
        WindowKind::FullSun | WindowKind::FullEarth => return None,
    };
    let cause = |event: Option<EventKind>, none: &str| event.map_or(none.to_owned(), |kind| kind.to_string());
    let causes = [cause(window.opened_by, "already open"), cause(window.closed_by, "still open")];
    let entry = Entry { name: name.to_owned(), topic, start: window.start, end: Some(window.end) };
    Some(context! { hollow, causes, ..entry_row(&entry) })
}

/// An epoch's UTC, rounded to the second, as a page shows it.
pub fn to_the_second(epoch: Epoch) -> String {
    let text = epoch.plus_s(0.5).to_string().replacen('T', " ", 1);
    text.split('.').next().unwrap_or_default().to_owned()
}
