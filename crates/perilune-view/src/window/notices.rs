//! What the viewer has to say: gathered from the simulation, shown in the HUD and reported to the host.

use std::{
    collections::VecDeque,
    fmt::Display,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use bevy::prelude::*;
use perilune_core::FlightRules;
use perilune_sim::{CommandQueue, Limit, RuntimeFaults, SimAppExt, Warnings};

use super::ViewerOptions;

const MOST_KEPT: usize = 200;

/// What kind of message it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// A command that the user's input sent. The HUD does not show these.
    Command,
    /// A line that a script printed.
    Print,
    /// News, such as of a reload.
    Note,
    /// Something could not be honoured, such as a command.
    Warning,
    /// A broken scene, script or flight rule, or a fault.
    Error,
}

pub(super) struct Notice {
    pub level: Level,
    pub text: String,
    pub dismissed: bool,
    posted: Instant,
}

impl Notice {
    /// Errors stay until they are dismissed or mended.
    pub fn is_fresh(&self) -> bool {
        let shown = Duration::from_secs(if self.level == Level::Warning { 12 } else { 6 });
        !self.dismissed && (self.level == Level::Error || self.posted.elapsed() < shown)
    }
}

#[derive(Resource, Default)]
pub(super) struct Notices {
    /// Oldest first.
    pub log: VecDeque<Notice>,
    printed: Arc<Mutex<Vec<String>>>,
}

impl Notices {
    /// Where a script's thread leaves its lines.
    pub fn printer(&self) -> impl FnMut(&str) + Send + use<> {
        let printed = self.printed.clone();
        move |line| _ = printed.lock().map(|mut lines| lines.push(line.to_owned()))
    }
}

/// How much of the running scene's news has been passed on.
#[derive(Resource, Default)]
struct Heard {
    warnings: usize,
    faults: usize,
    script_error: bool,
}

/// The flight rules that have been said to be broken. Each is said once, and its card then keeps count.
#[derive(Resource, Default)]
struct HeardBroken(Vec<Limit>);

pub(super) fn post(world: &mut World, level: Level, text: impl Display) {
    let text = text.to_string();
    (world.resource::<ViewerOptions>().report)(level, &text);
    let log = &mut world.resource_mut::<Notices>().into_inner().log;
    log.retain(|old| level == Level::Print || old.text != text);
    if log.len() == MOST_KEPT {
        let expendable = log.iter().position(|old| old.level != Level::Error);
        log.remove(expendable.unwrap_or(0));
    }
    log.push_back(Notice { level, text, dismissed: false, posted: Instant::now() });
}

pub(super) fn clear_errors(world: &mut World) {
    for notice in &mut world.resource_mut::<Notices>().log {
        notice.dismissed |= notice.level == Level::Error;
    }
}

pub(super) fn gather(world: &mut World) {
    let printed = world.resource::<Notices>().printed.lock().map(|mut lines| std::mem::take(&mut *lines));
    let mut news: Vec<_> = printed.unwrap_or_default().into_iter().map(|line| (Level::Print, line)).collect();
    let refused = world.resource_mut::<CommandQueue>().take_errors();
    news.extend(refused.iter().map(|error| (Level::Warning, error.to_string())));
    news.extend(
        perilune_script::take_side_errors(world).iter().map(|error| (Level::Warning, error.to_string())),
    );

    let heard = world.resource::<Heard>();
    let (warnings, faults) = (world.resource::<Warnings>().all(), world.resource::<RuntimeFaults>().all());
    let script_error = perilune_script::outcome(world).and_then(|outcome| outcome.error);
    news.extend(warnings.iter().skip(heard.warnings).map(|warning| (Level::Warning, warning.clone())));
    news.extend(faults.iter().skip(heard.faults).map(|fault| (Level::Error, fault.to_string())));
    news.extend(
        script_error.iter().filter(|_| !heard.script_error).map(|error| (Level::Error, error.to_string())),
    );
    let heard =
        Heard { warnings: warnings.len(), faults: faults.len(), script_error: script_error.is_some() };
    let (rules, said) = (world.resource::<FlightRules>(), &world.resource::<HeardBroken>().0);
    let broken: Vec<_> =
        rules.broken(world.resource()).filter(|limit| !said.contains(limit)).cloned().collect();
    news.extend(broken.iter().map(|limit| (Level::Error, format!("The rule `{limit}` is broken."))));
    world.resource_mut::<HeardBroken>().0.extend(broken);
    world.insert_resource(heard);
    for (level, text) in news {
        post(world, level, text);
    }
}

pub(super) fn plugin(app: &mut App) {
    app.init_resource::<Notices>().init_scene_resource::<Heard>().init_scene_resource::<HeardBroken>();
}
