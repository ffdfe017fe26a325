//! What ROS calls a scene's vehicles, frames and joints, and how their axes lie (REP 103 and 105).

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use bevy::{ecs::system::SystemState, prelude::*};
use glam::{DMat3, DQuat, DVec3};
use perilune_core::{Animated, Assemblies, PoseSource, PrimParent, PrimRef, SitePose};
use perilune_frames::{Motion, Pose};
use perilune_sim::{
    physics::{JointAxis, Mechanisms},
    power::Battery,
    sensors::{Altimeter, Encoders, Imager, Imu, Lidar, Sampled, StarTracker, SunSensor},
};

/// The frame of the site, whose axes are east, north and up.
pub(crate) const MAP: &str = "map";
/// ROS's x, y and z, which are forward, left and up, in a prim that faces -Z with +Y up.
pub(crate) const BODY_AXES: DQuat = DQuat::from_xyzw(-0.5, 0.5, 0.5, 0.5);
/// The axes of [`MAP`] in the site frame.
pub(crate) const MAP_AXES: DQuat =
    DQuat::from_xyzw(-std::f64::consts::FRAC_1_SQRT_2, 0.0, 0.0, std::f64::consts::FRAC_1_SQRT_2);
const NAME: &str = "perilune:ros:name";

/// The scene's [`Survey`], until prims are added.
#[derive(Resource, Default)]
pub(crate) struct Layout {
    pub is_current: bool,
    survey: Arc<Survey>,
}

#[derive(Default)]
pub(crate) struct Survey {
    pub vehicles: Vec<Vehicle>,
    /// Every frame but those of the vehicles' main bodies.
    pub frames: Vec<Frame>,
    pub devices: Vec<Device>,
}

/// Jointed bodies, or a prim on a route or a trajectory, with something to tell.
pub(crate) struct Vehicle {
    pub name: String,
    /// The main body, its path and its frame.
    pub body: Entity,
    pub path: Arc<str>,
    pub base: Placed,
    pub has_wheels: bool,
    pub encoders: Option<Entity>,
    pub joints: Vec<Joint>,
}

pub(crate) struct Joint {
    pub name: String,
    pub path: Arc<str>,
    pub axis: JointAxis,
}

/// A named set of axes in a prim.
#[derive(Clone)]
pub(crate) struct Placed {
    pub name: String,
    pub prim: Entity,
    pub axes: DQuat,
}

pub(crate) struct Frame {
    pub own: Placed,
    /// None for the map.
    pub parent: Option<Placed>,
    pub is_static: bool,
}

/// A prim that is a sensor or a battery.
pub(crate) struct Device {
    /// What its topics begin with.
    pub topic: String,
    pub frame: Placed,
}

impl Placed {
    /// Its motion in the map, unless its prim has gone.
    pub fn in_map(&self, world: &World) -> Option<Motion> {
        let in_site = world.get::<SitePose>(self.prim)?.now * Motion::at_rest(Pose::from_rotation(self.axes));
        Some(in_site.relative_to(Motion::at_rest(Pose::from_rotation(MAP_AXES))))
    }

    /// Another frame at the same place.
    pub fn turned(&self, suffix: &str, axes: DQuat) -> Self {
        Self { name: format!("{}_{suffix}", self.name), prim: self.prim, axes }
    }
}

/// Gives out names that ROS accepts, each once.
#[derive(Default)]
struct Names(HashSet<String>);

impl Names {
    /// A token has ASCII letters, digits and single underscores, and begins with no digit.
    fn claim(&mut self, within: &str, wanted: &str) -> String {
        let words: Vec<_> = wanted
            .split(|letter: char| !letter.is_ascii_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect();
        let lead =
            if words.first().is_none_or(|word| word.as_bytes()[0].is_ascii_digit()) { "n" } else { "" };
        self.claim_as_is(format!("{within}{lead}{}", words.join("_")))
    }

    fn claim_as_is(&mut self, name: String) -> String {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        std::iter::once(name.clone())
            .chain(numbered)
            .find(|name| self.0.insert(name.clone()))
            .unwrap_or_default()
    }
}

fn authored_name(prim: &PrimRef) -> Option<&str> {
    prim.text(NAME).ok().flatten().filter(|name| !name.is_empty())
}

fn lineage(world: &World, prim: Entity) -> impl Iterator<Item = Entity> {
    std::iter::successors(Some(prim), |prim| world.get::<PrimParent>(*prim).map(|parent| parent.0))
}

fn is_device(prim: EntityRef) -> bool {
    prim.contains::<Sampled<Imu>>()
        || prim.contains::<Sampled<Lidar>>()
        || prim.contains::<Sampled<Altimeter>>()
        || prim.contains::<Sampled<SunSensor>>()
        || prim.contains::<Sampled<StarTracker>>()
        || prim.contains::<Sampled<Imager>>()
        || prim.contains::<Battery>()
}

impl Layout {
    pub fn of(world: &mut World) -> Arc<Survey> {
        if !world.resource::<Self>().is_current {
            let survey = Arc::new(survey(world));
            world.insert_resource(Self { is_current: true, survey });
        }
        world.resource::<Self>().survey.clone()
    }
}

fn survey(world: &mut World) -> Survey {
    let (mut prims, mut physics) =
        (world.query::<(Entity, &PrimRef)>(), SystemState::<Mechanisms>::new(world));
    let world = &*world;
    let Ok(mechanisms) = physics.get(world) else { return Survey::default() };
    let prims: BTreeMap<_, _> =
        prims.iter(world).map(|(entity, prim)| (&*prim.path, (entity, prim))).collect();
    let assemblies = &world.resource::<Assemblies>().0;
    let is_carrier =
        |prim: &Entity| mechanisms.is_at_site(*prim).is_some() || world.get::<PoseSource>(*prim).is_some();
    let main_body = |carrier: Entity| mechanisms.bodies(carrier).first().copied().unwrap_or(carrier);
    // A vehicle is named for the prim that holds all its bodies and no other vehicle.
    let root_of = |main: Entity| {
        let bodies = mechanisms.bodies(main);
        let holds_all =
            |above: &Entity| bodies.iter().all(|body| lineage(world, *body).any(|it| it == *above));
        let is_own = |above: &Entity| assemblies.get(above).is_some_and(|it| it.body == main);
        lineage(world, main).find(holds_all).filter(is_own).unwrap_or(main)
    };
    let owner = |prim: Entity| {
        let beside =
            |above: Entity| assemblies.get(&above).map(|it| it.body).filter(|main| root_of(*main) == above);
        lineage(world, prim).find(is_carrier).map(main_body).or_else(|| lineage(world, prim).find_map(beside))
    };
    let encoders = |prim: Entity| world.get::<Sampled<Encoders>>(prim).map(|held| &held.sensor);

    let (mut survey, mut names) = (Survey::default(), Names(HashSet::from([MAP.to_owned()])));
    let telling =
        prims.values().filter(|(prim, _)| is_device(world.entity(*prim)) || encoders(*prim).is_some());
    for main in telling.filter_map(|(prim, _)| encoders(*prim).map(|it| it.body).or_else(|| owner(*prim))) {
        let named = world.get::<PrimRef>(root_of(main)).zip(world.get::<PrimRef>(main));
        let Some((root, body)) = named.filter(|_| survey.vehicles.iter().all(|it| it.body != main)) else {
            continue;
        };
        let name =
            names.claim("", authored_name(root).filter(|_| root.path != body.path).unwrap_or(root.name()));
        names.claim_as_is(format!("{name}/odom"));
        let heading = assemblies.get(&main).and_then(|it| Some((it.forward?, it.up)));
        let axes = heading.map_or(BODY_AXES, |(forward, up): (DVec3, DVec3)| {
            DQuat::from_mat3(&DMat3::from_cols(forward, up.cross(forward), up))
        });
        let base = Placed {
            name: names.claim_as_is(format!("{name}/{}", authored_name(body).unwrap_or("base_link"))),
            prim: main,
            axes,
        };
        let counted =
            prims.values().find_map(|(prim, _)| Some((*prim, encoders(*prim).filter(|it| it.body == main)?)));
        let mut joint_names = Names::default();
        let joints = counted.iter().flat_map(|(_, it)| &it.axes).filter_map(|(axis, path)| {
            let prim = world.get::<PrimRef>(axis.joint)?;
            let words: Vec<_> =
                [Some(authored_name(prim).unwrap_or(prim.name())), axis.name].into_iter().flatten().collect();
            Some(Joint { name: joint_names.claim_as_is(words.join("_")), path: path.clone(), axis: *axis })
        });
        let (joints, encoders, path) = (joints.collect(), counted.map(|it| it.0), body.path.clone());
        survey.vehicles.push(Vehicle {
            name,
            body: main,
            path,
            base,
            has_wheels: heading.is_some(),
            encoders,
            joints,
        });
    }

    // Prims come in order of path, so a carrier has its frame before what it carries.
    let mut placed: BTreeMap<_, _> = survey.vehicles.iter().map(|it| (it.body, it.base.clone())).collect();
    let mut topics = Names::default();
    for &(entity, prim) in prims.values() {
        let (is_device, is_link) =
            (is_device(world.entity(entity)), authored_name(prim).is_some() && prim.is_xformable());
        if !(is_device || is_link || is_carrier(&entity)) {
            continue;
        }
        let vehicle = owner(entity).and_then(|main| survey.vehicles.iter().find(|it| it.body == main));
        let is_base = vehicle.is_some_and(|it| it.body == entity);
        if !is_device && (vehicle.is_none() || is_base) {
            continue;
        }
        let (within, own) = (
            vehicle.map(|it| format!("{}/", it.name)).unwrap_or_default(),
            authored_name(prim).unwrap_or(prim.name()),
        );
        let frame = match placed.get(&entity).filter(|base| base.axes.abs_diff_eq(BODY_AXES, 1e-9)) {
            Some(base) => base.clone(),
            None => {
                let own = Placed {
                    name: names.claim_as_is(format!("{within}{own}")),
                    prim: entity,
                    axes: BODY_AXES,
                };
                let carrier = lineage(world, entity).find(is_carrier);
                let parent = carrier.and_then(|it| placed.get(&it)).or(vehicle.map(|it| &it.base)).cloned();
                let is_rigid = lineage(world, entity)
                    .take_while(|it| Some(*it) != carrier)
                    .all(|it| world.get::<Animated>(it).is_none());
                let is_static = is_rigid && carrier == parent.as_ref().map(|it| it.prim);
                // A battery beside a vehicle's bodies stays behind as they drive off.
                if carrier.is_some() || vehicle.is_none() || world.get::<Battery>(entity).is_none() {
                    survey.frames.push(Frame { own: own.clone(), parent, is_static });
                }
                placed.entry(entity).or_insert(own.clone());
                own
            }
        };
        if is_device {
            let extras = crate::feed::extra_frames(world, &frame);
            survey.frames.extend(extras.into_iter().map(|own| Frame {
                own,
                parent: Some(frame.clone()),
                is_static: true,
            }));
            survey.devices.push(Device { topic: topics.claim(&format!("/{within}"), own), frame });
        }
    }
    survey
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn axes_follow_rep_103() {
        let columns = |axes: DQuat| DVec3::AXES.map(|axis| (axes * axis).round());
        assert_eq!(columns(BODY_AXES), [DVec3::NEG_Z, DVec3::NEG_X, DVec3::Y]);
        assert_eq!(columns(MAP_AXES), [DVec3::X, DVec3::NEG_Z, DVec3::Y]);
    }

    #[test]
    fn any_text_gives_a_topic_that_ros_accepts() {
        let mut names = Names::default();
        let topics = ["front lidar", "front__lidar", "2nd/../{x}", "カメラ", "~"]
            .map(|wanted| names.claim("/", wanted));
        assert_eq!(topics, ["/front_lidar", "/front_lidar_2", "/n2nd_x", "/n", "/n_2"]);
        assert!(topics.iter().all(|topic| ros2_client::Name::parse(topic).is_ok()));
    }
}
