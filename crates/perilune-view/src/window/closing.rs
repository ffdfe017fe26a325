//! Closing the window, which asks first if edits would be lost.

use std::sync::{Arc, Mutex};

use bevy::prelude::*;
use bevy_egui::egui;
use perilune_frames::Diagnostic;
use perilune_sim::{Clock, CommandQueue, Run, RuntimeFaults, edit, is_loaded, results::RuleResult};

use super::{Closed, ViewerOptions, editor, hud::theme};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Step {
    #[default]
    Open,
    /// Commands on their way may yet make an edit, or save one.
    Requested,
    Asking,
}

#[derive(Resource, Default)]
struct Closing {
    step: Step,
    was_interrupted: bool,
}

/// What outlives the app.
#[derive(Resource, Clone, Default)]
pub(super) struct ExitReport(Arc<Mutex<(Closed, Vec<RuleResult>)>>);

impl ExitReport {
    pub fn note(&self, change: impl FnOnce(&mut Closed)) {
        if let Ok(mut report) = self.0.lock() {
            change(&mut report.0);
        }
    }

    fn note_rules(&self, rules: Vec<RuleResult>) {
        if let Ok(mut report) = self.0.lock() {
            report.1 = rules;
        }
    }

    pub fn take(&self) -> (Closed, Vec<RuleResult>) {
        self.0.lock().map(|mut report| std::mem::take(&mut *report)).unwrap_or_default()
    }
}

pub(super) fn request(world: &mut World) {
    world.resource_mut::<Closing>().step = Step::Requested;
}

pub(super) fn is_asking(world: &World) -> bool {
    world.resource::<Closing>().step == Step::Asking
}

/// Closes at once.
pub(super) fn close(world: &mut World) {
    world.resource::<ExitReport>().note(|closed| {
        closed.faults = world.resource::<RuntimeFaults>().all().to_vec();
        closed.script_error = perilune_script::outcome(world).and_then(|outcome| outcome.error);
    });
    world.resource::<ExitReport>().note_rules(perilune_core::rule_results(world));
    world.write_message(AppExit::Success);
}

/// Why the run that a screenshot waits for will never end, if it will not. No input is heard meanwhile.
pub(super) fn stall(world: &World) -> Option<Diagnostic> {
    let (options, run) = (world.resource::<ViewerOptions>(), world.resource::<Run>());
    let is_waiting = options.ends_with_run && options.screenshot.is_some() && !run.has_ended();
    run.check_progress(world.get_resource::<Clock>().filter(|_| is_waiting)?, world.resource()).err()
}

pub(super) fn poll(world: &mut World) {
    if let Some(problem) = stall(world) {
        world.resource::<ExitReport>().note(|closed| closed.screenshot_error = Some(problem.to_string()));
        return close(world);
    }
    let (options, has_ended) = (world.resource::<ViewerOptions>(), world.resource::<Run>().has_ended());
    if has_ended && options.screenshot.is_none() {
        return close(world);
    }
    let is_interrupted = (options.is_interrupted)();
    if !std::mem::replace(&mut world.resource_mut::<Closing>().was_interrupted, is_interrupted)
        && is_interrupted
    {
        request(world);
    }
    let is_busy =
        is_loaded(world) && !has_ended && world.resource::<CommandQueue>().pending().next().is_some();
    if world.resource::<Closing>().step == Step::Requested && !is_busy {
        if editor::is_unsaved(world) {
            world.resource_mut::<Closing>().step = Step::Asking;
        } else {
            close(world);
        }
    }
}

pub(super) fn show(world: &mut World, ctx: &egui::Context) {
    if !is_asking(world) {
        return;
    }
    let layer = edit::layer_path(world);
    let dialog = egui::Modal::new("unsaved".into()).frame(theme::dialog()).show(ctx, |ui| {
        ui.set_width(340.0);
        ui.heading("Save your edits before closing?");
        ui.label(format!("They go to {}. The scene's own files are not changed.", layer.display()));
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let enter =
                ui.input(|input| input.key_pressed(egui::Key::Enter)) && !ctx.egui_wants_keyboard_input();
            // If the save fails the edits are still unsaved, and the question comes again.
            if ui.add(egui::Button::new("Save and close").selected(true)).clicked() || enter {
                editor::save(world);
                request(world);
            }
            if ui.button("Discard").clicked() {
                close(world);
            }
            ui.button("Cancel").clicked()
        })
        .inner
    });
    if dialog.inner || dialog.should_close() {
        world.resource_mut::<Closing>().step = Step::Open;
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Closing>().init_resource::<ExitReport>();
}
