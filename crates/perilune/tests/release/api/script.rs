//! `perilune::script` in release 0.1.

use std::{
    error::Error,
    fmt::{Debug, Display},
};

use bevy::prelude::{Plugin, World};
use perilune::{scene::Asset, script::*};

literals! {
    Place { file: String, line: usize, text: String }
    ScriptError { is_assertion: bool, message: String, trace: Vec<Place> }
    Outcome { finished: bool, assertions: u64, error: Option<ScriptError> }
}

units! {
    ScriptPlugin,
}

traits! {
    Outcome: Clone, Debug, Default, Eq;
    Place: Clone, Debug, Display, Eq;
    ScriptError: Clone, Eq, Error;
    ScriptPlugin: Plugin;
}

members! {
    ScriptError { exit_status: fn(&ScriptError) -> u8 }
}

items! {
    function_names: fn(&World) -> Vec<String>,
    outcome: fn(&World) -> Option<Outcome>,
    stop: fn(&mut World),
    take_side_errors: fn(&mut World) -> Vec<ScriptError>,
    builtin_script: fn(&str) -> Result<Asset, ScriptError>,
}

fn call_start(
    world: &mut World,
    source: &Asset,
    print: impl FnMut(&str) + Send + 'static,
) -> Result<(), ScriptError> {
    start(world, source, print)
}

fn call_start_beside(
    world: &mut World,
    source: &Asset,
    print: impl FnMut(&str) + Send + 'static,
) -> Result<(), ScriptError> {
    start_beside(world, source, print)
}

mod limits {
    use std::time::Duration;

    use perilune::script::limits::*;

    items! {
        OPERATIONS_PER_TURN: u64,
        OPERATIONS_PER_CALL: u64,
        TIME_PER_TURN: Duration,
        OPEN_ENDED_WAITS: u64,
        LONGEST_WAIT_S: f64,
        ELEMENTS: usize,
        STRING_BYTES: usize,
        CALL_DEPTH: usize,
        EXPRESSION_DEPTH: usize,
        SOURCE_BYTES: usize,
        EVENT_SEARCH_DAYS: f64,
    }
}

mod testing {
    use std::{fmt::Debug, io, path::Path};

    use bevy::{
        ecs::component::Mutable,
        prelude::{Plugin, Resource},
    };
    use perilune::{script::testing::*, sim::SimError};

    units! {
        TestingPlugin,
    }

    traits! {
        Snapshots: Debug, Resource<Mutability = Mutable>;
        TestingPlugin: Plugin;
    }

    members! {
        Snapshots {
            open: fn(&Path, bool) -> Result<Snapshots, SimError>,
            save: fn(&Snapshots) -> io::Result<bool>,
        }
    }
}
