//! Thrusters and tanks from their USD attributes.

use std::sync::Arc;

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{PrimParent, PrimRef, Signals, SitePose, Warnings, number_within, required_within};
use perilune_frames::{Code, Diagnostic, Pose};

use super::{tank::Tank, thruster::Thruster};
use crate::state::Physics;

const MAX_FORCE: &str = "perilune:thruster:maxForce";
const ISP: &str = "perilune:thruster:isp";
const MIN_THROTTLE: &str = "perilune:thruster:minThrottle";
const PROPELLANT: &str = "perilune:tank:propellant";
const RADIUS: &str = "perilune:tank:radius";
pub(crate) const TANKS: &str = "perilune:thruster:tanks";
pub(crate) const ATTRIBUTES: &[&str] = &[MAX_FORCE, ISP, MIN_THROTTLE, PROPELLANT, RADIUS];

pub(crate) fn adopt(
    mut commands: Commands,
    added: Query<(Entity, &PrimRef, &SitePose), Added<PrimRef>>,
    earlier: Query<&Tank>,
    (parents, poses, physics): (Query<&PrimParent>, Query<&SitePose>, Res<Physics>),
    (mut signals, mut warnings): (ResMut<Signals>, ResMut<Warnings>),
) -> Result<(), Diagnostic> {
    let group_of = |body: Entity| {
        physics.0.as_ref().and_then(|dynamics| Some(dynamics.bodies[*dynamics.places.get(&body)?].group))
    };
    // The body that a prim is in, and the prim's pose within it.
    let mount =
        |entity: Entity, prim: &PrimRef, pose: &SitePose, kind: &str| -> Result<(Entity, Pose), Diagnostic> {
            let body = std::iter::once(entity)
                .chain(parents.iter_ancestors(entity))
                .find(|above| group_of(*above).is_some());
            let found =
                body.and_then(|body| Some((body, pose.now.pose.relative_to(poses.get(body).ok()?.now.pose))));
            found.ok_or_else(|| {
                prim.diagnostic(
                    Code::Missing,
                    format!(
                        "the {kind} is in no dynamic body; put it beneath a prim that has PhysicsRigidBodyAPI"
                    ),
                )
            })
        };
    let with = |prefix: &'static str| {
        added.iter().filter(move |(_, prim, _)| {
            prim.attribute_names().any(|name| name.starts_with(prefix) && ATTRIBUTES.contains(&name))
        })
    };
    let mut tanks: Vec<(Arc<str>, Entity)> =
        earlier.iter().map(|tank| (tank.path.clone(), tank.body)).collect();
    for (entity, prim, pose) in with("perilune:tank:") {
        let (body, mounting) = mount(entity, prim, pose, "tank")?;
        let loaded_kg = required_within(prim, PROPELLANT, 0.0..=1e9)?;
        tanks.push((prim.path.clone(), body));
        commands.entity(entity).insert(Tank {
            path: prim.path.clone(),
            body,
            centre_m: mounting.translation,
            radius_m: number_within(prim, RADIUS, 0.0..=100.0)?.unwrap_or(0.0),
            loaded_kg,
            propellant_kg: loaded_kg,
            signal: signals.add(&prim.path, "propellant_kg"),
            emptied: None,
        });
    }
    for (entity, prim, pose) in with("perilune:thruster:") {
        let (body, mounting) = mount(entity, prim, pose, "thruster")?;
        let named: Vec<Arc<str>> = prim.targets(TANKS).iter().map(|path| prim.resolve(path).into()).collect();
        if let Some(path) = named.iter().find(|path| tanks.iter().all(|(tank, _)| tank != *path)) {
            return Err(prim.diagnostic(
                Code::WrongKind,
                format!("{TANKS} names {path}, which is not a tank; give that prim {PROPELLANT}"),
            ));
        }
        let aboard = tanks
            .iter()
            .filter(|(_, holder)| group_of(*holder) == group_of(body))
            .map(|(path, _)| path.clone());
        let feeding: Vec<_> = if named.is_empty() { aboard.collect() } else { named };
        if feeding.is_empty() {
            let problem = format!(
                "the thruster has no tank, so it burns no mass and never runs dry; give a prim in its body {PROPELLANT}"
            );
            warnings.add(prim.diagnostic(Code::Doubtful, problem));
        }
        commands.entity(entity).insert(Thruster {
            body,
            mount_m: mounting.translation,
            direction: mounting.rotation * (pose.stretch * DVec3::Y).normalize_or(DVec3::Y),
            most_force_n: required_within(prim, MAX_FORCE, 0.0..=1e9)?,
            least_level: number_within(prim, MIN_THROTTLE, 0.0..=1.0)?.unwrap_or(0.0),
            isp_s: (!feeding.is_empty()).then(|| required_within(prim, ISP, 1.0..=1e5)).transpose()?,
            tanks: feeding,
            level: 0.0,
            force_n: 0.0,
            signal: signals.add(&prim.path, "thrust_n"),
        });
    }
    Ok(())
}
