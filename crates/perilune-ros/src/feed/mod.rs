//! Turns the world's new samples into messages.

mod devices;
mod images;
mod motion;

use std::collections::HashMap;

use bevy::prelude::*;
use perilune_core::{Clock, Mission, Sky, TICK_S};

pub(crate) use self::devices::extra_frames;
use crate::{
    layout::{Layout, MAP, MAP_AXES},
    messages::{self, Header, Time, TransformStamped, Vector3Stamped},
    ports::Ports,
};

/// The ticks between messages of the Sun's direction.
const SUN_TICKS: u64 = 6;
/// While the world is paused, the clock is told again after this many ticks, for nodes that have just started.
const PAUSED_CLOCK_TICKS: u64 = 30;

/// What has gone out in this scene.
#[derive(Resource, Default)]
pub(crate) struct Sent {
    /// The number of the last sample of each kind from each prim.
    counts: HashMap<(Entity, &'static str), u64>,
    static_transforms: Vec<TransformStamped>,
}

impl Sent {
    fn is_new(&mut self, prim: Entity, kind: &'static str, count: u64) -> bool {
        self.counts.insert((prim, kind), count) != Some(count)
    }
}

/// Sends whatever has not yet been sent. Doing so again changes nothing.
pub(crate) fn send(world: &mut World, ports: &mut Ports) {
    let (clock, survey) = (*world.resource::<Clock>(), Layout::of(world));
    let (ticks, now_s) = (clock.world.ticks(), clock.world.seconds());
    // A window's reload takes time back, and a recording is read in order of its log times.
    if Time::at(now_s + ports.earlier_s).nanoseconds() < ports.now.nanoseconds() {
        ports.earlier_s = ports.now.nanoseconds() as f64 * 1e-9 + TICK_S;
    }
    ports.now = Time::at(now_s + ports.earlier_s);
    world.resource_scope(|world, mut sent: Mut<Sent>| {
        if sent.is_new(
            Entity::PLACEHOLDER,
            "clock",
            ticks + (clock.total_ticks() - ticks) / PAUSED_CLOCK_TICKS,
        ) {
            ports.send("/clock", messages::Clock { clock: Time::at(now_s) });
        }
        motion::send(world, &survey, &mut sent, ports);
        for device in &survey.devices {
            devices::send(world, device, &mut sent, ports);
            if let Err(problem) = images::send(world, device, &mut sent, ports) {
                ports.warnings.push(problem);
            }
        }
        let site = world
            .resource::<Mission>()
            .site
            .filter(|_| sent.is_new(Entity::PLACEHOLDER, "sun", ticks / SUN_TICKS));
        if let Some((site, seen)) = site
            .and_then(|site| Some((site, world.resource::<Sky>().observe(site.body, site.pose.translation)?)))
        {
            let vector = ((site.pose.rotation * MAP_AXES).conjugate() * seen.sun.direction).into();
            ports.send("/sun", Vector3Stamped { header: Header::new(now_s, MAP), vector });
        }
    });
}
