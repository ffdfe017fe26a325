//! The instants at which signals count toward their [`Extremes`] and are held to the [`FlightRules`].
//!
//! Rows and questions are not among them, so neither changes what is found. They are:
//!
//! - the points of the instruments' own grids, and each appointment, change, edit and jump, which are visited anyway;
//! - looks on a grid of the watch's own, which is finer where there are rules;
//! - with rules, a look each quarter of a second while anything moves on world time.
//!
//! A value that is published between visits counts too. So physics is watched at every tick, with no visit.

use bevy::prelude::*;

use crate::{
    Adopt, Clock, Extremes, FlightRules, Instant, Mission, PoseSource, PrimPoses, Signals, SimAppExt,
    SitePose, Tick, TickSet,
    clock::{advance, at_or_before},
    rules,
    visit::{glance_at, visit_change},
};

/// The time between looks where there are no rules. The Sun moves 3 degrees in it.
const STEP_S: f64 = 21_600.0;
/// The time between looks where there are rules, in which the Sun moves a sixth of its width.
const RULED_STEP_S: f64 = 600.0;
/// The same, while there is a spacecraft.
const RULED_FLYING_STEP_S: f64 = 60.0;
/// With no rules, a spacecraft is looked at this many times in a run, which bounds the cost.
const FLYING_LOOKS: f64 = 2000.0;
const TICKS_BETWEEN_LOOKS: u64 = 15;

#[derive(Resource, Default)]
struct Watch {
    /// The celestial seconds run, and the world tick, at the last watched instant.
    last: Option<(f64, u64)>,
    /// Whether prims have come since then.
    has_new_prims: bool,
    has_spacecraft: bool,
}

/// The next point of the watch's own grid, in celestial seconds run.
fn next_look_s(world: &World) -> f64 {
    let watch = world.resource::<Watch>();
    let Some((last_s, _)) = watch.last else { return 0.0 };
    let step_s = match (world.resource::<FlightRules>().is_empty(), watch.has_spacecraft) {
        (true, false) => STEP_S,
        (true, true) => world.resource::<Mission>().duration_s.map_or(RULED_STEP_S, |duration_s| {
            (duration_s / FLYING_LOOKS).ceil().clamp(RULED_FLYING_STEP_S, STEP_S)
        }),
        (false, false) => RULED_STEP_S,
        (false, true) => RULED_FLYING_STEP_S,
    };
    let next_s = ((last_s / step_s).floor() + 1.0) * step_s;
    if at_or_before(next_s, last_s) { next_s + step_s } else { next_s }
}

/// Looks at each point of the watch's grid up to `to_s`, and at `to_s` too unless that is about to be watched.
pub(crate) fn look_until(world: &mut World, to_s: f64, is_watched: bool) {
    while !world.resource::<Signals>().names().is_empty() {
        let at_s = next_look_s(world);
        if !at_or_before(at_s, to_s) || (is_watched && at_or_before(to_s, at_s)) {
            return;
        }
        take_uncounted(world, at_s);
        // A glance is no node, so the search can wait until there is something to find.
        glance_at(world, at_s);
        if world.resource::<FlightRules>().would_change(world.resource(), world.resource()) {
            rules::search_until(world, at_s);
            glance_at(world, at_s);
        }
        take(world, at_s);
    }
}

/// Counts the signals as they are at the instant last visited, which is at `elapsed_s`.
pub(crate) fn take(world: &mut World, elapsed_s: f64) {
    let tick = world.resource::<Clock>().world.ticks();
    world.resource_mut::<Watch>().last = Some((elapsed_s, tick));
    // The visit was not made if the sky could not be sampled, which is a fault.
    let visited = world.get_resource::<Instant>().filter(|instant| instant.elapsed_s == elapsed_s);
    let Some(epoch) = visited.map(Instant::epoch) else { return };
    world.resource_scope(|world, signals: Mut<Signals>| {
        world.resource_mut::<Extremes>().take(&signals);
        if !world.resource::<FlightRules>().is_empty() {
            world.resource_scope(|world, mut rules: Mut<FlightRules>| {
                rules.judge_all(&signals, world.resource(), elapsed_s, epoch);
            });
        }
    });
}

/// Counts the values that have been published since the last visit, as of `elapsed_s`.
pub(crate) fn take_uncounted(world: &mut World, elapsed_s: f64) {
    if world.resource::<Signals>().uncounted.is_empty() {
        return;
    }
    let mut values = std::mem::take(&mut world.resource_mut::<Signals>().uncounted);
    let mut extremes = world.resource_mut::<Extremes>();
    values.iter().for_each(|(signal, value)| extremes.include(*signal, *value));
    if !world.resource::<FlightRules>().is_empty() {
        let epoch = world.resource::<Clock>().celestial.epoch_at(elapsed_s);
        world.resource_scope(|world, mut rules: Mut<FlightRules>| {
            rules.judge_values(world.resource(), &values, elapsed_s, epoch);
        });
    }
    // Handed back, so that a tick allocates nothing.
    values.clear();
    world.resource_mut::<Signals>().uncounted = values;
}

/// Whether the present is to be looked at, since prims have come, or since they move and a rule may feel it.
fn wants_look(
    (clock, rules, mut watch): (Res<Clock>, Res<FlightRules>, ResMut<Watch>),
    (prims, poses): (Query<(Entity, &SitePose), Changed<SitePose>>, PrimPoses),
    sources: Query<&PoseSource>,
) -> bool {
    // A route needs no grid, as each of its stages is visited.
    let has_spacecraft = sources.iter().any(|source| source.vehicle().is_none());
    // The grid changes with this, and its new points must count from the present.
    let has_new_grid = std::mem::replace(&mut watch.has_spacecraft, has_spacecraft) != has_spacecraft;
    let is_due = watch.last.is_some_and(|(_, tick)| clock.world.ticks() >= tick + TICKS_BETWEEN_LOOKS);
    let moves =
        |(entity, pose): (Entity, &SitePose)| pose.before != pose.now.pose && !poses.is_aboard(entity);
    std::mem::take(&mut watch.has_new_prims)
        || has_new_grid
        || (is_due && rules.is_behind(clock.elapsed_s()) && prims.iter().any(moves))
}

fn look_now(In(is_wanted): In<bool>, world: &mut World) {
    if is_wanted {
        visit_change(world);
    }
}

fn note_new_prims(mut watch: ResMut<Watch>) {
    watch.has_new_prims = watch.last.is_some();
}

pub(crate) fn plugin(app: &mut App) {
    let count = |world: &mut World| take_uncounted(world, world.resource::<Clock>().elapsed_s());
    // After `Plan`, where instruments that have moved make a visit of their own.
    let before_the_step = (count, wants_look.pipe(look_now)).chain();
    app.init_scene_resource::<Watch>()
        .init_scene_resource::<Extremes>()
        .add_systems(Adopt, note_new_prims)
        .add_systems(Tick, before_the_step.in_set(TickSet::Clock).before(advance));
}
