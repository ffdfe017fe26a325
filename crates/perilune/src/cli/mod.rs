//! The command line: a module for each subcommand, which parses its `Args`, calls a job of
//! `crate::jobs` and prints the outcome.

mod convert;
#[cfg(feature = "render")]
mod dataset;
mod dem;
mod failure;
mod horizon;
mod inspect;
mod map;
mod new;
mod options;
mod parts;
#[cfg(feature = "render")]
mod render;
mod route;
mod run;
mod signals;
mod sky;
mod sweep;
mod terminal;
mod test;
#[cfg(feature = "render")]
mod view;

use std::{ffi::OsString, io::Write, num::NonZeroUsize};

use clap::{CommandFactory, Parser, Subcommand};
use failure::{Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  perilune run            # a month on Malapert Massif
  perilune new mission    # a starter mission, with a script and a test
  perilune sky --site -89.5,-137 --epoch 2027-03-01 --duration 30d --windows
  perilune help run       # more about one command

Exit status: 0 done, 1 a test failed, the simulation faulted or there is no route, 2 bad usage or input,
130 interrupted.";

/// Runs OpenUSD mission scenes on the real Moon, under the real sky.
#[derive(Parser)]
#[command(name = "perilune", version, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// How many threads to work on [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<NonZeroUsize>,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scene without a window, as fast as it can go
    Run(Box<run::Args>),
    /// Simulate a scene in a window
    #[cfg(feature = "render")]
    View(Box<view::Args>),
    /// Draw a scene to a picture or a film, without a window
    #[cfg(feature = "render")]
    Render(Box<render::Args>),
    /// Draw many seeded views with labels, to train and test vision
    #[cfg(feature = "render")]
    Dataset(Box<dataset::Args>),
    #[cfg(not(feature = "render"))]
    #[command(hide = true, aliases = ["view", "dataset"], disable_help_flag = true)]
    Render {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        _ignored: Vec<std::ffi::OsString>,
    },
    /// Show a composed scene: its prims, transforms, physics and warnings
    Inspect(inspect::Args),
    /// Write a URDF or xacro robot as USD, and say what was inferred
    Convert(convert::Args),
    /// Run each NAME.rhai against the scene NAME.usd* beside it
    Test(test::Args),
    /// Tabulate the Sun and the Earth as a site sees them
    Sky(sky::Args),
    /// Tabulate a site's skyline, or write those of every pixel of a DEM
    Horizon(horizon::Args),
    /// Map sunlight, Earth view, darkness and slope over a DEM
    Map(map::Args),
    /// List NASA's polar DEMs, or crop a region from one or from any other
    Dem(dem::Args),
    /// Plan a traverse over place, time and charge, and prove it in the simulator
    Route(Box<route::Args>),
    /// Run a scene over many epochs, sites or attribute values, into one table
    Sweep(Box<sweep::Args>),
    /// Write a starter mission, with a script and a passing test
    New(new::Args),
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(perilune completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Does what a command line asks, and gives its exit status. It takes over the process: its signals, its
/// threads and the names in its messages.
pub fn main(words: Vec<OsString>) -> u8 {
    crate::Setting::name_with(options::flag);
    let cli = Cli::parse_from(options::WORDS.get_or_init(|| words));
    let status = dispatch(cli).map_or_else(Failure::report, |()| 0);
    // Only a program of Rust's own flushes as it exits.
    let _ = std::io::stdout().flush();
    status
}

fn dispatch(cli: Cli) -> Outcome {
    if let Some(threads) = cli.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.get().min(1024)).build_global()?;
    }
    signals::catch()?;
    match cli.command {
        Command::Run(args) => run::run(*args),
        #[cfg(feature = "render")]
        Command::View(args) => view::run(*args),
        #[cfg(feature = "render")]
        Command::Render(args) => render::run(*args),
        #[cfg(feature = "render")]
        Command::Dataset(args) => dataset::run(*args),
        #[cfg(not(feature = "render"))]
        Command::Render { .. } => Err(Failure::input(
            "this build cannot draw; for `render`, `dataset` and `view`, install without --no-default-features",
        )),
        Command::Inspect(args) => inspect::run(args),
        Command::Convert(args) => convert::run(args),
        Command::Test(args) => test::run(args),
        Command::Sky(args) => sky::run(args),
        Command::Horizon(args) => horizon::run(args),
        Command::Map(args) => map::run(args),
        Command::Dem(args) => dem::run(args),
        Command::Route(args) => route::run(*args),
        Command::Sweep(args) => sweep::run(*args),
        Command::New(args) => new::run(args),
        Command::Completions { shell } => {
            // The generator panics on a failed write, so it never meets the pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "perilune", &mut script);
            Ok(terminal::Stdout.write_all(&script)?)
        }
    }
}
