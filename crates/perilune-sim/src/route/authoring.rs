//! Routes from their USD attributes.

use bevy::prelude::*;
use perilune_core::{Animated, Clock, Mission, PrimRef, Run, Warnings};
use perilune_frames::{Code, Diagnostic, text::decode};
use perilune_survey::route::Route;

use super::handover::{self, Journey};

const FILE: &str = "perilune:route:file";
pub(super) const SPEED: &str = "perilune:route:speed";
pub(super) const ATTRIBUTES: &[&str] = &[FILE, SPEED];

pub(super) fn adopt(
    world: &mut World,
    added: &mut QueryState<(Entity, &PrimRef), Added<PrimRef>>,
) -> Result<(), Diagnostic> {
    let is_routed =
        |(_, prim): &(Entity, &PrimRef)| prim.attribute_names().any(|name| ATTRIBUTES.contains(&name));
    let mut routed: Vec<_> =
        added.iter(world).filter(is_routed).map(|(entity, prim)| (entity, prim.clone())).collect();
    routed.sort_by(|a, b| a.1.path.cmp(&b.1.path));
    for (entity, prim) in routed {
        let speed_mps = prim.number(SPEED)?;
        if let Some(speed_mps) = speed_mps.filter(|speed_mps| !(*speed_mps > 0.0 && speed_mps.is_finite())) {
            let problem = format!("{SPEED} is {speed_mps}; give it metres a second, above 0");
            return Err(prim.attribute_diagnostic(Code::InvalidValue, SPEED, problem));
        }
        // With a speed alone it has the columns, for a script that gives it a route later.
        let mut traverse = handover::prepare(world, entity, &prim)?;
        traverse.register(&mut world.resource_mut(), &prim.path);
        world.entity_mut(entity).insert(traverse);
        let Some(file) = prim.asset(FILE)? else { continue };
        let unreadable = |error| {
            prim.attribute_diagnostic(Code::Unreadable, FILE, format!("{FILE}: cannot read {file}: {error}"))
        };
        let terrain = &world.resource::<Mission>().terrain;
        let route = Route::parse(&decode(&file.read().map_err(unreadable)?), &file.to_string(), terrain)?;
        let journey = Journey::from_the_start(world, entity, &prim, route, speed_mps)?;
        let doubts = [span_doubt(world, &journey), animation_doubt(world, entity)];
        for doubt in doubts.into_iter().flatten() {
            world.resource_mut::<Warnings>().add(prim.diagnostic(Code::Doubtful, doubt));
        }
        journey.embark(world, entity);
    }
    Ok(())
}

/// A plan that is run on another date would otherwise stand still without a word.
fn span_doubt(world: &World, journey: &Journey) -> Option<String> {
    let (clock, [first, last]) = (world.resource::<Clock>(), journey.course.span());
    let left_s = world.resource::<Run>().until_s.map_or(f64::INFINITY, |until_s| until_s - clock.elapsed_s());
    let remedy = "change the epoch, or remove the route's times and give it a speed";
    if first < last && last <= clock.epoch() {
        Some(format!(
            "its route ends at {last}, before the run starts, so it stands at the last point; {remedy}"
        ))
    } else if left_s > 0.0 && first.since_s(clock.epoch()) >= left_s {
        Some(format!(
            "its route begins at {first}, after the run ends, so it stands at the first point; {remedy}"
        ))
    } else {
        None
    }
}

fn animation_doubt(world: &World, entity: Entity) -> Option<String> {
    let doubt = "its route overrides its animation; remove one of them";
    world.entity(entity).contains::<Animated>().then(|| doubt.to_owned())
}
