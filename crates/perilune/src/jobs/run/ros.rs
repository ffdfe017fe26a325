//! What a run does when ROS asks for a reset.

use std::mem;

use perilune_frames::{Code, Diagnostic};
use perilune_ros::Restart;
use perilune_sim::{Mission, Run};

use super::RunJob;
use crate::jobs::Monitor;

/// Loads the mission again and starts its script, on the same terms as before.
pub(super) fn restart(job: &RunJob, mission: &Mission, monitor: &Monitor) -> Restart {
    let has_files =
        [&job.telemetry, &job.events, &job.track, &job.report, &job.export].into_iter().any(Option::is_some);
    let (script, mission, monitor) = (job.script_of(mission), mission.clone(), monitor.clone());
    Box::new(move |world| {
        if has_files {
            return Err(Diagnostic::new(
                Code::Conflict,
                "this run is writing files, in which time cannot go back",
            ));
        }
        let terms = mem::take(&mut *world.resource_mut::<Run>());
        perilune_core::load(world, mission.clone())?;
        world.insert_resource(terms);
        Ok(script
            .as_ref()
            .map_or(Ok(()), |script| perilune_script::start(world, script, monitor.printer()))?)
    })
}
