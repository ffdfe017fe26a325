//! When sensors sample, and how their samples reach scripts and telemetry.

use bevy::{ecs::system::SystemParam, prelude::*};
use perilune_core::{
    Adopt, AdoptSet, Assemblies, Clock, Instant, Mission, PrimIndex, PrimParent, PrimPoses, PrimRef, Run,
    SignalId, Signals, Step, TICK_S, Tick, TickSet, Visit, VisitSet, Warnings, number_within, refuse,
};
use perilune_frames::{Code, Diagnostic, Pose};
use perilune_physics::Mechanisms;
use perilune_sky::SkySample;
use serde::Serialize;

use crate::solids::Solids;

const TICK_HZ: f64 = 60.0;
const SLOWEST_HZ: f64 = 1e-6;

/// The part of a [`Tick`] in which sensors take the samples that are due.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SampleSensors;

/// All that a sensor can sense.
#[derive(SystemParam)]
pub struct Surroundings<'w, 's> {
    pub(crate) poses: PrimPoses<'w, 's>,
    pub(crate) prims: Query<'w, 's, &'static PrimRef>,
    pub(crate) parents: Query<'w, 's, &'static PrimParent>,
    pub(crate) solids: Solids<'w, 's>,
    pub(crate) mechanisms: Mechanisms<'w>,
    pub(crate) assemblies: Res<'w, Assemblies>,
    pub(crate) mission: Res<'w, Mission>,
    pub(crate) clock: Res<'w, Clock>,
    pub(crate) step: Res<'w, Step>,
}

/// When a sample is taken, and where its sensor is then.
pub struct Moment {
    pub(crate) entity: Entity,
    /// The sample's number, counted from the run's start.
    pub(crate) count: u64,
    pub(crate) world_s: f64,
    /// How far through the last step it lies.
    pub(crate) share: f64,
    pub(crate) sky: SkySample,
    pub(crate) pose: Pose,
}

/// One kind of sensor.
pub trait Sensor: Sized + Send + Sync + 'static {
    /// What it measures at one moment.
    type Sample: Send + Sync;
    /// The word after `perilune:` in its attributes.
    const FAMILY: &'static str;

    /// The rate that a prim samples at unless its attributes say otherwise, if it is such a sensor.
    fn usual_rate_hz(
        prim: &PrimRef,
        entity: Entity,
        around: &Surroundings,
    ) -> Result<Option<f64>, Diagnostic>;

    /// Reads a prim that is such a sensor, and adds its columns with `add`, which takes a path and a quantity.
    fn read(at: Adoption<'_, '_, '_>, add: &mut dyn FnMut(&str, &str)) -> Result<Self, Diagnostic>;

    /// Takes a sample, which may follow from the `last`. It is a pure function of its arguments.
    fn measure(&self, at: &Moment, last: Option<&Self::Sample>, around: &Surroundings) -> Self::Sample;

    /// A sample's values, in the order of the columns.
    fn columns(_sample: &Self::Sample) -> Vec<f64> {
        Vec::new()
    }
}

/// A prim that is being made a sensor.
pub struct Adoption<'a, 'w, 's> {
    pub(crate) entity: Entity,
    pub(crate) prim: &'a PrimRef,
    pub(crate) rate_hz: f64,
    pub(crate) around: &'a Surroundings<'w, 's>,
}

/// A sensor, with its latest sample.
#[derive(Component)]
pub struct Sampled<S: Sensor> {
    /// Its settings.
    pub sensor: S,
    /// The samples in each second of world time.
    pub rate_hz: f64,
    /// The sample's number, counted from the run's start.
    pub count: u64,
    /// The world time of the tick that it was taken at.
    pub world_s: f64,
    /// What it measured.
    pub sample: S::Sample,
    signals: Vec<SignalId>,
}

/// `rate_hz` if a prim has the flag `perilune:FAMILY`.
pub(crate) fn if_flagged<S: Sensor>(prim: &PrimRef, rate_hz: f64) -> Result<Option<f64>, Diagnostic> {
    let is_flag = |name: &&str| name.strip_prefix("perilune:") == Some(S::FAMILY);
    let flag = prim.attribute_names().find(is_flag).map(|name| prim.flag(name)).transpose()?.flatten();
    Ok((flag == Some(true)).then_some(rate_hz))
}

/// The number of the latest sample at a world time.
fn count_at(world_s: f64, rate_hz: f64) -> u64 {
    ((world_s * TICK_HZ + 1e-6).floor() * rate_hz / TICK_HZ + 1e-9) as u64
}

impl Surroundings<'_, '_> {
    /// The moment of a sample, or the last step's start if it lies before that.
    fn moment(&self, entity: Entity, count: u64, rate_hz: f64) -> Result<Moment, Diagnostic> {
        let (now_s, step_s, celestial) =
            (self.clock.world.seconds(), self.step.seconds(), &self.clock.celestial);
        let world_s =
            ((count as f64 * TICK_HZ / rate_hz - 1e-6).ceil() * TICK_S).clamp(now_s - step_s, now_s).abs();
        let share = if step_s > 0.0 { 1.0 - (now_s - world_s) / step_s } else { 1.0 };
        let sky = self.mission.ephemeris.sample(celestial.epoch_at(celestial.elapsed_at(world_s)))?;
        Ok(Moment { entity, count, world_s, share, pose: self.poses.pose(entity, &sky, share), sky })
    }
}

impl<S: Sensor> Sampled<S> {
    /// The sample that is due at a world time in the last step, unless it is the one held.
    fn due(&self, entity: Entity, world_s: f64, around: &Surroundings) -> Option<(Moment, S::Sample)> {
        let count = Some(count_at(world_s, self.rate_hz)).filter(|count| *count > self.count)?;
        // The clock has already faulted at an epoch that the kernels lack.
        let moment = around.moment(entity, count, self.rate_hz).ok()?;
        let sample = self.sensor.measure(&moment, Some(&self.sample), around);
        Some((moment, sample))
    }

    fn publish(&self, sample: &S::Sample, signals: &mut Signals) {
        if !self.signals.is_empty() {
            self.signals
                .iter()
                .zip(S::columns(sample))
                .for_each(|(signal, value)| signals.set(*signal, value));
        }
    }
}

fn adopt<S: Sensor>(
    mut commands: Commands,
    added: Query<(Entity, &PrimRef), Added<PrimRef>>,
    around: Surroundings,
    (mut signals, mut warnings): (ResMut<Signals>, ResMut<Warnings>),
) -> Result<(), Diagnostic> {
    let family = format!("perilune:{}:", S::FAMILY);
    for (entity, prim) in &added {
        let Some(usual_hz) = S::usual_rate_hz(prim, entity, &around)? else {
            let is_off = prim.attribute_names().any(|name| Some(name) == family.strip_suffix(':'));
            if let Some(name) = prim.attribute_names().find(|name| name.starts_with(&family) && !is_off) {
                let switch = if S::FAMILY == "lidar" { "lidar:channels" } else { S::FAMILY };
                let problem = format!("{name} is on no such sensor, and is ignored; set perilune:{switch}");
                warnings.add(prim.attribute_diagnostic(Code::Ignored, name, problem));
            }
            continue;
        };
        let rate_hz = number_within(prim, &format!("{family}rate"), SLOWEST_HZ..=TICK_HZ)?;
        let (rate_hz, mut ids) = (rate_hz.unwrap_or(usual_hz.clamp(SLOWEST_HZ, TICK_HZ)), Vec::new());
        let adoption = Adoption { entity, prim, rate_hz, around: &around };
        let sensor = S::read(adoption, &mut |path, quantity| ids.push(signals.add(path, quantity)))?;
        let moment = around.moment(entity, count_at(around.clock.world.seconds(), rate_hz), rate_hz)?;
        let (sample, Moment { count, world_s, .. }) = (sensor.measure(&moment, None, &around), moment);
        commands.entity(entity).insert(Sampled { sensor, rate_hz, count, world_s, sample, signals: ids });
    }
    Ok(())
}

/// A step may pass many samples. Only the last is kept, and a row within the step takes its own.
fn sample<S: Sensor>(
    mut sensors: Query<(Entity, &mut Sampled<S>)>,
    around: Surroundings,
    mut signals: ResMut<Signals>,
    run: Res<Run>,
) {
    // The last tick may overshoot the duration, and then counts toward no extreme.
    let counts = run.until_s.is_none_or(|until_s| around.clock.elapsed_s() <= until_s);
    for (entity, mut held) in &mut sensors {
        if let Some((moment, sample)) = held.due(entity, around.clock.world.seconds(), &around) {
            if counts {
                held.publish(&sample, &mut signals);
            }
            (held.count, held.world_s, held.sample) = (moment.count, moment.world_s, sample);
        }
    }
}

fn visit<S: Sensor>(
    sensors: Query<(Entity, &Sampled<S>)>,
    around: Surroundings,
    instant: Res<Instant>,
    mut signals: ResMut<Signals>,
) {
    for (entity, held) in sensors.iter().filter(|(_, held)| !held.signals.is_empty()) {
        let due = held.due(entity, instant.world_s, &around);
        held.publish(due.as_ref().map_or(&held.sample, |(_, sample)| sample), &mut signals);
    }
}

/// The sensor at a path, or the one on the main body that the path stands for.
pub(crate) fn find<'a, S: Sensor>(
    world: &'a World,
    path: &str,
) -> Result<(Entity, &'a Sampled<S>), Diagnostic> {
    let entity = world.resource::<PrimIndex>().require(path)?;
    let main = world.resource::<Assemblies>().0.get(&entity).map(|assembly| assembly.body);
    let found =
        [Some(entity), main].into_iter().flatten().find_map(|entity| Some((entity, world.get(entity)?)));
    found.ok_or_else(|| {
        let switch = if S::FAMILY == "lidar" { "lidar:channels" } else { S::FAMILY };
        Diagnostic::new(Code::WrongKind, format!("{path} has no such sensor; set perilune:{switch} on it"))
    })
}

/// A sample as scripts see it.
#[derive(Serialize)]
pub(crate) struct Stamped<T> {
    pub world_s: f64,
    #[serde(flatten)]
    pub sample: T,
}

pub(crate) fn query<S: Sensor<Sample: Clone>>(
    world: &mut World,
    (path,): (String,),
) -> Result<Stamped<S::Sample>, Diagnostic> {
    let (_, held) = find::<S>(world, &path)?;
    Ok(Stamped { world_s: held.world_s, sample: held.sample.clone() })
}

/// Orders the kinds as they are added, which is the order of their columns.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct AdoptKind(usize);

#[derive(Resource, Default)]
struct Kinds(usize);

pub(crate) fn add<S: Sensor>(app: &mut App) {
    let mut kinds = app.world_mut().get_resource_or_init::<Kinds>();
    kinds.0 += 1;
    let (kind, exists) = (kinds.0, any_with_component::<Sampled<S>>);
    app.configure_sets(
        Adopt,
        AdoptKind(kind).after(AdoptKind(kind - 1)).after(AdoptSet::Links).before(AdoptSet::Rules),
    )
    .add_systems(Adopt, adopt::<S>.pipe(refuse).in_set(AdoptKind(kind)))
    .add_systems(Tick, sample::<S>.run_if(exists).in_set(SampleSensors))
    .add_systems(Visit, visit::<S>.run_if(exists).in_set(VisitSet::Sky));
}

pub(crate) fn plugin(app: &mut App) {
    let is_running = |run: Res<Run>| !run.has_ended();
    app.configure_sets(
        Tick,
        SampleSensors.after(TickSet::Instruments).before(TickSet::Camera).run_if(is_running),
    );
}
