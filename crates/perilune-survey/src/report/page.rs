//! Puts the charts, figures and tables into the template.

use minijinja::{Environment, Value, context};
use perilune_sky::{Epoch, format_duration};

use super::{Figure, Probe, Report, ReportError, Topic, panorama, plot, relief, timeline};
use crate::{EventKind, Window, WindowKind, WindowTotals};

/// The probes after these have no headline figures; the timeline gives their shares.
const MOST_HEADLINED_PROBES: usize = 4;
const MOST_LISTED_WINDOWS: usize = 2000;

const TEMPLATES: [(&str, &str); 3] = [
    ("page.html", include_str!("page.html")),
    ("charts.html", include_str!("charts.html")),
    ("page.css", include_str!("page.css")),
];

pub(super) fn render(report: &Report) -> Result<String, ReportError> {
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
        faults => report.faults,
        warnings => report.warnings,
        figures => figures.chunk_by(|a, b| a.prim == b.prim).collect::<Vec<_>>(),
        probes => report.probes.iter().map(|each| probe(report, each)).collect::<Vec<_>>(),
        timeline => timeline::chart(report),
        map => report.relief.as_ref().map(|ground| relief::chart(report, ground)).transpose()?,
        telemetry => plot::charts(report),
        inputs => report.inputs,
        version => env!("CARGO_PKG_VERSION"),
    };
    let mut templates = Environment::new();
    templates.set_trim_blocks(true);
    templates.set_lstrip_blocks(true);
    let added = TEMPLATES.into_iter().try_for_each(|(name, source)| templates.add_template(name, source));
    added
        .and_then(|()| templates.get_template("page.html")?.render(page))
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
    let rows: Vec<Value> = probe.windows.iter().filter_map(window_row).collect();
    context! {
        prim => probe.prim,
        place => probe.place,
        view => probe.panorama.as_ref().map(|view| panorama::charts(report, view, &probe.track)),
        windows => rows[..rows.len().min(MOST_LISTED_WINDOWS)],
        window_count => rows.len(),
    }
}

/// The whole-disc windows are left to the timeline.
fn window_row(window: &Window) -> Option<Value> {
    let (name, topic, filled) = match window.kind {
        WindowKind::Sunlight => ("Sunlight", Topic::Sun, true),
        WindowKind::Darkness => ("Darkness", Topic::Sun, false),
        WindowKind::EarthView => ("Earth in view", Topic::Earth, true),
        WindowKind::Blackout => ("Blackout", Topic::Earth, false),
        WindowKind::Eclipse => ("Eclipse", Topic::Alert, false),
        WindowKind::Totality => ("Totality", Topic::Alert, true),
        WindowKind::FullSun | WindowKind::FullEarth => return None,
    };
    let cause = |event: Option<EventKind>| event.map(|kind| kind.to_string());
    Some(context! {
        name,
        topic,
        filled,
        start => to_the_second(window.start),
        end => to_the_second(window.end),
        duration => format_duration(window.duration_s()),
        opened_by => cause(window.opened_by),
        closed_by => cause(window.closed_by),
    })
}

fn to_the_second(epoch: Epoch) -> String {
    let text = epoch.plus_s(0.5).to_string().replacen('T', " ", 1);
    text.split('.').next().unwrap_or_default().to_owned()
}
