//! Pause, step and reset, as `simulation_interfaces` defines them.

use std::{
    collections::{HashMap, VecDeque},
    time::{Duration, Instant},
};

use bevy::prelude::*;
use perilune_core::{Clock, Pause, Resume, Run, TypedCommand};
use perilune_frames::Diagnostic;
use ros2_client::{Gid, Name, Node, RmwRequestId, Server, ServiceMapping, ServiceTypeName};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

use crate::{
    Restart,
    live::{failure, reliable},
};

const UNSUPPORTED: u8 = 0;
const OK: u8 = 1;
const INCORRECT_STATE: u8 = 3;
const FAILED: u8 = 4;
const ALREADY_IN_TARGET_STATE: u8 = 101;

const STOPPED: u8 = 0;
const PLAYING: u8 = 1;
const PAUSED: u8 = 2;
const QUITTING: u8 = 3;

/// `SCOPE_DEFAULT`, the three scopes together, and `SCOPE_ALL`.
const WHOLE_SCOPES: [u8; 3] = [0, 7, 255];
/// The features offered: reset, getting and setting the state, pause, and single and multiple steps.
const FEATURES: [u16; 6] = [20, 24, 25, 26, 31, 32];

/// A reply is lost if it is sent before discovery has matched the client's reader, which can lag its request.
const FIRST_REPLY_DELAY: Duration = Duration::from_millis(500);

/// A request or a reply, whose fields CDR lays out as it does a tuple's. An empty request is one byte.
#[derive(Clone, Serialize, Deserialize)]
struct Fields<T>(T);

impl<T: Serialize + DeserializeOwned> ros2_client::Message for Fields<T> {}

/// A `Result` message: its code, and what went wrong.
type Outcome = (u8, String);

struct Service<Request, Reply>
where
    Fields<Request>: ros2_client::Message,
    Fields<Reply>: ros2_client::Message,
{
    server: Server<Fields<Request>, Fields<Reply>>,
    first_heard: HashMap<Gid, Instant>,
    replies: VecDeque<(RmwRequestId, Reply)>,
}

impl<Request, Reply> Service<Request, Reply>
where
    Request: Serialize + DeserializeOwned + Clone + 'static,
    Reply: Serialize + DeserializeOwned + 'static,
{
    fn offer(node: &mut Node, name: &str, kind: &str) -> Result<Self, Diagnostic> {
        let is_cyclone = std::env::var("RMW_IMPLEMENTATION").is_ok_and(|name| name.contains("cyclonedds"));
        let mapping = if is_cyclone { ServiceMapping::Cyclone } else { ServiceMapping::Enhanced };
        let (name, kind) =
            (Name::new("/", name).map_err(failure)?, ServiceTypeName::new("simulation_interfaces", kind));
        let server = node.create_server(mapping, &name, &kind, reliable(), reliable()).map_err(failure)?;
        Ok(Self { server, first_heard: HashMap::new(), replies: VecDeque::new() })
    }

    /// Answers each request that has come, unless `answer` keeps it for later, and sends the replies that are due.
    fn serve(&mut self, mut answer: impl FnMut(RmwRequestId, Request) -> Option<Reply>) {
        while let Ok(Some((id, Fields(request)))) = self.server.receive_request() {
            self.first_heard.entry(id.writer_gid).or_insert_with(Instant::now);
            self.replies.extend(answer(id, request).map(|reply| (id, reply)));
        }
        let is_due =
            |(id, _): &mut (RmwRequestId, _)| self.first_heard[&id.writer_gid].elapsed() >= FIRST_REPLY_DELAY;
        while let Some((id, reply)) = self.replies.pop_front_if(is_due) {
            // The client has gone, or will ask again.
            let _ = self.server.send_response(id, Fields(reply));
        }
    }
}

pub(crate) struct Services {
    features: Service<u8, (Vec<u16>, Vec<String>, String)>,
    get_state: Service<u8, (u8, Outcome)>,
    set_state: Service<u8, Outcome>,
    reset: Service<u8, Outcome>,
    step: Service<u64, Outcome>,
    /// The tick that a step under way ends at, and the requests that wait for it.
    stepping: Option<(u64, Vec<RmwRequestId>)>,
    is_stopped: bool,
    restart: Restart,
}

fn outcome(result: Result<(), Diagnostic>) -> Outcome {
    result.map_or_else(|problem| (FAILED, problem.to_string()), |()| (OK, String::new()))
}

impl Services {
    pub fn offer(node: &mut Node, restart: Restart) -> Result<Self, Diagnostic> {
        Ok(Self {
            features: Service::offer(node, "get_simulator_features", "GetSimulatorFeatures")?,
            get_state: Service::offer(node, "get_simulation_state", "GetSimulationState")?,
            set_state: Service::offer(node, "set_simulation_state", "SetSimulationState")?,
            reset: Service::offer(node, "reset_simulation", "ResetSimulation")?,
            step: Service::offer(node, "step_simulation", "StepSimulation")?,
            stepping: None,
            is_stopped: false,
            restart,
        })
    }

    pub fn serve(&mut self, world: &mut World, is_recording: bool) {
        let Self { features, get_state, set_state, reset, step, stepping, is_stopped, restart } = self;
        let is_paused = |world: &World| world.resource::<Clock>().world.is_paused();
        let ticks = |world: &World| world.resource::<Clock>().world.ticks();
        let start_again = |world: &mut World| match is_recording {
            true => (INCORRECT_STATE, "time cannot go back in a recording".to_owned()),
            false => outcome(restart(world)),
        };
        if let Some((end, waiting)) = stepping.take_if(|(end, _)| ticks(world) >= *end || is_paused(world)) {
            let cut_short = || (FAILED, "the simulation was paused or reset during the step".to_owned());
            let done = if ticks(world) >= end { outcome(Pause {}.execute(world)) } else { cut_short() };
            step.replies.extend(waiting.into_iter().map(|id| (id, done.clone())));
        }
        *is_stopped &= is_paused(world);
        let state = |world: &World, is_stopped: bool, is_stepping: bool| match is_paused(world) || is_stepping
        {
            true if is_stopped => STOPPED,
            true => PAUSED,
            false => PLAYING,
        };

        features.serve(|_, _| Some((FEATURES.to_vec(), Vec::new(), "Perilune".to_owned())));
        get_state.serve(|_, _| Some((state(world, *is_stopped, stepping.is_some()), outcome(Ok(())))));
        reset.serve(|_, scope| {
            if !WHOLE_SCOPES.contains(&scope) {
                return Some((UNSUPPORTED, "only the whole simulation can be reset".to_owned()));
            }
            let (was_held, done) = (is_paused(world) || stepping.is_some(), start_again(world));
            Some(if done.0 == OK && was_held { outcome(Pause {}.execute(world)) } else { done })
        });
        set_state.serve(|_, wanted| {
            let done = match wanted {
                _ if wanted == state(world, *is_stopped, stepping.is_some()) => {
                    (ALREADY_IN_TARGET_STATE, String::new())
                }
                _ if stepping.is_some() && wanted != QUITTING => {
                    (INCORRECT_STATE, "a step is under way".to_owned())
                }
                PLAYING => outcome(Resume {}.execute(world)),
                PAUSED => outcome(Pause {}.execute(world)),
                STOPPED => Some(start_again(world))
                    .filter(|done| done.0 != OK)
                    .unwrap_or_else(|| outcome(Pause {}.execute(world))),
                QUITTING => {
                    world.resource_mut::<Run>().end();
                    outcome(Ok(()))
                }
                _ => (UNSUPPORTED, format!("there is no state {wanted}")),
            };
            *is_stopped = if done.0 == OK { wanted == STOPPED } else { *is_stopped };
            Some(done)
        });
        step.serve(|id, steps| match stepping {
            // A client that has tired of waiting asks again, and must not get a second step.
            Some((_, waiting)) => {
                waiting.push(id);
                None
            }
            None if !is_paused(world) => Some((FAILED, "pause the simulation first".to_owned())),
            None if steps == 0 => Some(outcome(Ok(()))),
            None => {
                *stepping = Some((ticks(world).saturating_add(steps), vec![id]));
                Resume {}.execute(world).err().map(|problem| outcome(Err(problem)))
            }
        });
    }
}
