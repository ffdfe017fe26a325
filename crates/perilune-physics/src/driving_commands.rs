//! The commands that drive wheeled vehicles.

use bevy::prelude::*;
use glam::DVec3;
use perilune_core::{Mission, TypedCommand};
use perilune_frames::{Code, Diagnostic, LatLon};
use serde::Deserialize;

use super::{
    commands::FASTEST_TURN_DPS,
    target::{bounded, with_target},
    vehicle::Route,
};

const FASTEST_DRIVE_MPS: f64 = 100.0;
const DEFAULT_WAYPOINT_RADIUS_M: f64 = 1.0;

/// Drives a wheeled vehicle until told otherwise. With both at zero it stops and brakes.
#[derive(Clone, Debug, Deserialize)]
pub struct Drive {
    /// The path of the vehicle, or of any prim in it.
    pub path: String,
    /// The speed along its heading, which is negative to reverse.
    pub speed_mps: f64,
    /// The turn rate, which is positive to the left.
    #[serde(default)]
    pub turn_dps: f64,
}

impl TypedCommand for Drive {
    const NAME: &'static str = "Drive";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let wanted = [
            bounded("speed_mps", self.speed_mps, FASTEST_DRIVE_MPS)?,
            bounded("turn_dps", self.turn_dps, FASTEST_TURN_DPS)?.to_radians(),
        ];
        with_target(world, &self.path, |target| {
            target.require_free()?;
            let (index, _) = target.vehicle()?;
            let vehicle = &mut target.dynamics.vehicles[index];
            vehicle.route = None;
            if vehicle.wanted.replace(wanted) != Some(wanted) {
                target.dynamics.rest.wake();
            }
            Ok(())
        })
    }
}

/// Drives a wheeled vehicle through places in turn, and stops it at the last.
#[derive(Clone, Debug, Deserialize)]
pub struct FollowWaypoints {
    /// The path of the vehicle, or of any prim in it.
    pub path: String,
    /// The places to pass, each a latitude and a longitude, in degrees.
    pub waypoints: Vec<[f64; 2]>,
    /// The speed on a straight. It slows to turn.
    pub speed_mps: f64,
    /// How near the vehicle must come to each waypoint: 1 m unless given.
    pub radius_m: Option<f64>,
}

impl TypedCommand for FollowWaypoints {
    const NAME: &'static str = "FollowWaypoints";

    fn execute(self, world: &mut World) -> Result<(), Diagnostic> {
        let (speed_mps, radius_m) = (
            bounded("speed_mps", self.speed_mps, FASTEST_DRIVE_MPS)?,
            self.radius_m.unwrap_or(DEFAULT_WAYPOINT_RADIUS_M),
        );
        if !(speed_mps > 0.0 && radius_m > 0.0) {
            return Err(Diagnostic::new(Code::InvalidValue, "`speed_mps` and `radius_m` must be above 0"));
        }
        let points_m = self
            .waypoints
            .iter()
            .map(|waypoint| site_point(world.resource(), *waypoint))
            .collect::<Result<_, _>>()?;
        with_target(world, &self.path, |target| {
            target.require_free()?;
            let (index, _) = target.vehicle()?;
            let vehicle = &mut target.dynamics.vehicles[index];
            (vehicle.route, vehicle.wanted) = (Some(Route { points_m, speed_mps, radius_m }), Some([0.0; 2]));
            target.dynamics.rest.wake();
            Ok(())
        })
    }
}

/// The point of the ground at a latitude and longitude.
fn site_point(mission: &Mission, [latitude_deg, longitude_deg]: [f64; 2]) -> Result<DVec3, Diagnostic> {
    let site = mission.site.ok_or_else(|| {
        Diagnostic::new(Code::Missing, "waypoints need a site; set perilune:site:latitude and :longitude")
    })?;
    let place = LatLon::new(latitude_deg, longitude_deg)
        .map_err(|error| Diagnostic::new(Code::InvalidValue, error))?;
    let height_m = mission.terrain.height(place).ok_or_else(|| {
        Diagnostic::new(Code::NotCovered, format!("there is no ground at the waypoint {place}"))
    })?;
    let point_m = site.pose.inverse_transform_point(place.up() * (mission.terrain.radius_m() + height_m));
    match point_m.length() > super::spaces::RANGE_M {
        true => Err(Diagnostic::new(
            Code::Limit,
            format!(
                "the waypoint {place} is {:.0} km from the site, beyond the 200 km that physics reaches",
                point_m.length() / 1000.0
            ),
        )),
        false => Ok(point_m),
    }
}
