//! Putting a vehicle on a route, and taking it off again.

use std::{collections::BTreeMap, sync::Arc};

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{
    Agenda, Assemblies, Clock, Driven, Mission, OnGround, Placement, PoseSource, PrimIndex, PrimParent,
    PrimRef, Site, SitePose, Sky, Warnings, settle_poses,
};
use perilune_frames::{Code, Diagnostic, LatLon, Pose};
use perilune_physics::{self as physics, Avatar, RigidBody, WheelTracks};
use perilune_survey::route::{Route, Timetable};

use super::{
    carriage::{Axle, Carriage},
    course::{Course, Effort},
    drivetrain::{Draw, Drivetrain},
    stance::Stance,
    tracks::Treads,
    traverse::Traverse,
};

/// A route, as one vehicle is to drive it.
pub(super) struct Journey {
    pub route: Arc<Route>,
    pub course: Arc<Course>,
    /// For each passage that has any: the paths of the loads that its halt switches, and whether on.
    pub switches: BTreeMap<usize, Vec<(String, bool)>>,
    /// The dynamic bodies that go along.
    pub bodies: Vec<Entity>,
    pub draws: Vec<Draw>,
    pub treads: Treads,
    warnings: Vec<Diagnostic>,
}

fn site_of(world: &World, prim: &PrimRef) -> Result<Site, Diagnostic> {
    let no_site =
        || prim.diagnostic(Code::Missing, "a route needs a site; set perilune:site:latitude and :longitude");
    world.resource::<Mission>().site.ok_or_else(no_site)
}

/// What stands for a prim as it is moved: its main body and its pose within that, or else itself.
pub(super) fn anchor(assemblies: &Assemblies, entity: Entity) -> (Entity, Pose) {
    assemblies.0.get(&entity).map_or((entity, Pose::IDENTITY), |assembly| (assembly.body, assembly.offset))
}

/// Where a vehicle is, whether or not its bodies have left its prim behind.
pub(super) fn present_pose(world: &World, entity: Entity) -> Pose {
    let (body, offset) = anchor(world.resource(), entity);
    world.get::<SitePose>(body).map_or(Pose::IDENTITY, |pose| pose.now.pose) * offset
}

/// Measures a prim that is to follow routes, unless something else dictates where it is.
pub(super) fn prepare(world: &World, entity: Entity, prim: &PrimRef) -> Result<Traverse, Diagnostic> {
    site_of(world, prim)?;
    let parent = world.get::<PrimParent>(entity).and_then(|parent| world.get::<SitePose>(parent.0));
    let conflict = if prim
        .attribute_names()
        .any(|name| ["perilune:trajectory:file", "perilune:trajectory:object"].contains(&name))
    {
        Some("a trajectory and a route cannot both move it; remove one")
    } else if world.entity(entity).contains::<Avatar>() {
        Some("an avatar cannot follow a route; walk it")
    } else if parent.is_some_and(SitePose::is_driven) || world.entity(entity).contains::<PoseSource>() {
        Some("it rides on something that moves; give the route to the whole vehicle")
    } else {
        None
    };
    if let Some(conflict) = conflict {
        return Err(prim.diagnostic(Code::Conflict, conflict));
    }
    let stance = match physics::running_gear(world, entity) {
        Some(gear) => Stance::on_wheels(present_pose(world, entity), &gear),
        None => Stance::as_authored(world, entity, prim)?,
    };
    Ok(Traverse::new(stance))
}

impl Journey {
    /// A route that puts the vehicle at its first point.
    pub fn from_the_start(
        world: &World,
        entity: Entity,
        prim: &PrimRef,
        route: Route,
        speed_mps: Option<f64>,
    ) -> Result<Self, Diagnostic> {
        let (place, heading) = place_and_heading(world, entity, prim)?;
        let uncovered = route.check_against(&world.resource::<Mission>().terrain, place)?;
        let mut timetable = route.timetable(world.resource::<Clock>().epoch(), speed_mps, None)?;
        if timetable.passages().len() == 1 {
            timetable = timetable.facing(heading);
        }
        Self::new(world, entity, prim, Arc::new(route), timetable)
            .map(|journey| journey.warning(uncovered, speed_mps))
    }

    /// A route that the vehicle drives to from where it is.
    pub fn from_here(
        world: &World,
        entity: Entity,
        prim: &PrimRef,
        route: Route,
        speed_mps: Option<f64>,
    ) -> Result<Self, Diagnostic> {
        let (place, heading) = place_and_heading(world, entity, prim)?;
        let uncovered = route.check_against(&world.resource::<Mission>().terrain, place)?;
        let timetable =
            route.timetable(world.resource::<Clock>().epoch(), speed_mps, Some(place))?.facing(heading);
        Self::new(world, entity, prim, Arc::new(route), timetable)
            .map(|journey| journey.warning(uncovered, speed_mps))
    }

    /// A timed route that puts the vehicle at its first point, where it faces `heading`, or else its first leg.
    pub fn facing(
        world: &World,
        entity: Entity,
        prim: &PrimRef,
        route: Route,
        heading: Option<DVec3>,
    ) -> Result<Self, Diagnostic> {
        let timetable = route.timetable(world.resource::<Clock>().epoch(), None, None)?;
        Self::new(
            world,
            entity,
            prim,
            Arc::new(route),
            heading.into_iter().fold(timetable, Timetable::facing),
        )
    }

    /// What is left of this one from `distance_m` along it, for a vehicle that goes on from where it is.
    pub fn resumed(
        &self,
        world: &World,
        entity: Entity,
        prim: &PrimRef,
        distance_m: f64,
    ) -> Result<Self, Diagnostic> {
        let (place, heading) = place_and_heading(world, entity, prim)?;
        let timetable = self.course.timetable.resumed(distance_m, place, world.resource::<Clock>().epoch());
        Self::new(world, entity, prim, self.route.clone(), timetable.facing(heading))
    }

    fn new(
        world: &World,
        entity: Entity,
        prim: &PrimRef,
        route: Arc<Route>,
        timetable: Timetable,
    ) -> Result<Self, Diagnostic> {
        let bodies = physics::bodies_to_carry(world, entity)
            .map_err(|problem| prim.diagnostic(Code::Conflict, problem))?;
        let carrier =
            |body: &Entity| world.get::<PoseSource>(*body)?.vehicle().filter(|vehicle| *vehicle != entity);
        if let Some(other) = bodies.iter().find_map(carrier).and_then(|other| world.get::<PrimRef>(other)) {
            return Err(prim.diagnostic(
                Code::Conflict,
                format!("its bodies are on the route of {}; name that prim", other.path),
            ));
        }
        let mut warnings = route.warnings().to_vec();
        let switches = switches(world, prim, &route, &timetable, &mut warnings)?;
        let ground = (world.resource::<Mission>().terrain.clone(), site_of(world, prim)?);
        let mut drivetrain = Drivetrain::of(world, entity);
        let effort = |point_m, slope_deg| {
            drivetrain.as_mut().map_or(Ok(Effort::default()), |it| it.effort(Some(point_m), slope_deg))
        };
        let course = Course::new(timetable, stance(world, entity, prim)?, ground, effort);
        let course = course.map_err(|(place, passage)| {
            let problem = format!("the way to it leaves the terrain at {place:.5}; add points that go round, or a DEM that covers it");
            route.problem_at(passage.waypoints.start, Code::NotCovered, problem)
        })?;
        let (draws, treads) = (drivetrain.map(|it| it.draws).unwrap_or_default(), Treads::default());
        Ok(Self { route, course: Arc::new(course), switches, bodies, draws, treads, warnings })
    }

    /// Adds a warning of the ground, and one if the route's times ask for more than a speed that is given.
    fn warning(mut self, uncovered: Option<Diagnostic>, mut speed_mps: Option<f64>) -> Self {
        self.warnings.extend(uncovered);
        for [from, to] in self.course.timetable.passages().array_windows() {
            let given = self.route.waypoints()[from.waypoints.clone()]
                .iter()
                .rev()
                .find_map(|waypoint| waypoint.speed_mps);
            speed_mps = given.filter(|given| *given > 0.0).or(speed_mps);
            // Times are written to the millisecond.
            let needed_mps = (to.distance_m - from.distance_m) / (to.arrival.since_s(from.departure) + 2e-3);
            if let Some(speed_mps) = speed_mps.filter(|speed_mps| needed_mps > 1.01 * speed_mps) {
                let problem = format!(
                    "its time asks for {needed_mps:.3} m/s, and overrides the speed of {speed_mps} m/s; make it later, or remove the times"
                );
                self.warnings.push(self.route.problem_at(to.waypoints.start, Code::Doubtful, problem));
                break;
            }
        }
        self
    }

    /// Makes the route the source of the vehicle's pose, and of each of its bodies'.
    pub fn embark(mut self, world: &mut World, entity: Entity) {
        let offset = self.course.stance.offset;
        let footprint = present_pose(world, entity) * offset.inverse();
        let wheels = physics::running_gear(world, entity).map(|gear| gear.wheels).unwrap_or_default();
        self.treads = Treads::new(&wheels, footprint, &mut world.resource_mut::<WheelTracks>().0);
        let mut parts = vec![(entity, offset, None)];
        for &body in self.bodies.iter().filter(|body| **body != entity) {
            let axle = wheels.iter().find(|wheel| wheel.body == body).map(|wheel| Axle {
                hub_m: footprint.inverse_transform_point(wheel.hub_m),
                axis: footprint.rotation.conjugate() * wheel.axis,
                radius_m: wheel.radius_m,
            });
            parts.extend(
                world.get::<SitePose>(body).map(|pose| (body, pose.now.pose.relative_to(footprint), axle)),
            );
        }
        for (part, mounting, axle) in parts {
            let carriage =
                Arc::new(Carriage { vehicle: entity, course: self.course.clone(), mounting, axle });
            let source = PoseSource::starting(carriage, world.resource::<Sky>(), world.resource());
            world.entity_mut(part).insert(source);
        }
        settle_poses(world);
        physics::carry(world, &self.bodies);
        self.warnings.drain(..).for_each(|warning| world.resource_mut::<Warnings>().add(warning));
        let clock = *world.resource::<Clock>();
        world.resource_mut::<Agenda>().appoint(entity, Some(clock.elapsed_s()));
        if let Some(mut traverse) = world.get_mut::<Traverse>(entity) {
            traverse.begin(self, &clock);
        }
    }
}

/// Leaves a vehicle's prim where it is, and gives its bodies back to physics.
pub(super) fn disembark(world: &mut World, entity: Entity) {
    let clock = *world.resource::<Clock>();
    let Some(bodies) = world.get_mut::<Traverse>(entity).map(|mut traverse| traverse.leave(&clock)) else {
        return;
    };
    for body in &bodies {
        if let Ok(mut body) = world.get_entity_mut(*body) {
            body.remove::<PoseSource>();
        }
    }
    if !world.entity(entity).contains::<RigidBody>() {
        let affine = |entity| world.get::<SitePose>(entity).copied().unwrap_or_default().affine();
        let parent = world.get::<PrimParent>(entity).map(|parent| affine(parent.0)).unwrap_or_default();
        let placement = Placement(parent.inverse() * affine(entity));
        world.entity_mut(entity).remove::<(PoseSource, Driven, OnGround)>().insert(placement);
    }
    settle_poses(world);
    physics::set_down(world, &bodies);
}

pub(super) fn stance(world: &World, entity: Entity, prim: &PrimRef) -> Result<Stance, Diagnostic> {
    match world.get::<Traverse>(entity) {
        Some(traverse) => Ok(traverse.stance.clone()),
        None => prepare(world, entity, prim).map(|traverse| traverse.stance),
    }
}

/// The place beneath a vehicle, and the body-fixed vector that it faces along.
pub(super) fn place_and_heading(
    world: &World,
    entity: Entity,
    prim: &PrimRef,
) -> Result<(LatLon, DVec3), Diagnostic> {
    let footprint = site_of(world, prim)?.pose
        * present_pose(world, entity)
        * stance(world, entity, prim)?.offset.inverse();
    Ok((LatLon::from_direction(footprint.translation), footprint.rotation * DVec3::NEG_Z))
}

/// Finds the loads that each halt switches. A path that is not absolute counts from the vehicle.
fn switches(
    world: &World,
    prim: &PrimRef,
    route: &Route,
    timetable: &Timetable,
    warnings: &mut Vec<Diagnostic>,
) -> Result<BTreeMap<usize, Vec<(String, bool)>>, Diagnostic> {
    let mut switches: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (place, passage) in timetable.passages().iter().enumerate() {
        for index in passage.waypoints.clone() {
            let waypoint = &route.waypoints()[index];
            let named = waypoint
                .loads_on
                .iter()
                .map(|name| (name, true))
                .chain(waypoint.loads_off.iter().map(|name| (name, false)));
            for (name, on) in named {
                let path = if name.starts_with('/') { name.clone() } else { format!("{}/{name}", prim.path) };
                let load = world
                    .resource::<PrimIndex>()
                    .require(&path)
                    .map_err(|error| route.problem_at(index, error.code(), error))?;
                if !world
                    .get::<PrimRef>(load)
                    .is_some_and(|load| load.attribute_names().any(|name| name == "perilune:load:power"))
                {
                    return Err(route.problem_at(
                        index,
                        Code::WrongKind,
                        format!("{path} is not a load; give it perilune:load:power"),
                    ));
                }
                if passage.is_halt() {
                    switches.entry(place).or_default().push((path, on));
                } else {
                    let problem = format!(
                        "{path} is not switched, as the vehicle does not stay here; give the point a `halt`"
                    );
                    warnings.push(route.problem_at(index, Code::Ignored, problem));
                }
            }
        }
    }
    Ok(switches)
}
