//! `perilune test`: finds scene tests, runs them side by side, and reports.

mod case;
mod discovery;
mod header;
mod output;

use std::{
    collections::BTreeMap,
    io::{self, Write},
    path::PathBuf,
    sync::{Mutex, mpsc},
    thread,
    time::{Duration, Instant},
};

use perilune_sim::MissionOptions;
use perilune_sky::parse_duration;

use self::{
    case::{Record, Verdict},
    discovery::Test,
};
use super::{
    Failure, Outcome,
    options::{KernelArgs, SceneArgs, TerrainArgs},
};

const EXAMPLES: &str = "\
Examples:
  perilune test
  perilune test tests/scenes --filter camera --junit results.xml
  perilune test traverse.rhai --bless

Exit status: 0 all passed, 1 a test failed, 2 a test cannot load or asserts nothing.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Scripts, or folders to search [default: tests if there is such a folder, or else this one]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose name holds this text. Repeat it for more
    #[arg(long, value_name = "TEXT")]
    filter: Vec<String>,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "F.xml")]
    junit: Option<PathBuf>,
    /// Accept the present snapshots and images, and write them
    #[arg(long)]
    bless: bool,
    /// The wall time that each test may take, unless it gives its own
    #[arg(long, value_name = "D", default_value = "60s", value_parser = time_limit)]
    timeout: Duration,
    /// Show what passing tests print, and their warnings
    #[arg(long)]
    show_output: bool,
    /// List the tests, and run none
    #[arg(long)]
    list: bool,
    /// Read and write your own camera settings, which tests otherwise leave alone
    #[arg(long)]
    user_settings: bool,
    #[command(flatten)]
    terrain: TerrainArgs,
    #[command(flatten)]
    kernels: KernelArgs,
    #[command(flatten)]
    scene: SceneArgs,
}

/// What the flags ask of every test.
#[derive(Clone)]
struct Terms {
    options: MissionOptions,
    timeout: Duration,
    bless: bool,
    user_settings: bool,
}

fn time_limit(text: &str) -> Result<Duration, String> {
    let seconds = parse_duration(text).map_err(|error| error.to_string())?;
    let limit = Duration::try_from_secs_f64(seconds).ok().filter(|limit| !limit.is_zero());
    limit.ok_or_else(|| format!("`{text}` is no time limit; give one such as 90s"))
}

pub fn run(args: Args) -> Outcome {
    let began = Instant::now();
    let mut tests = discovery::find(&args.paths);
    let found = tests.len();
    tests.retain(|test| args.filter.is_empty() || args.filter.iter().any(|text| test.name.contains(text)));
    if args.list {
        return Ok(tests.iter().try_for_each(|test| output::print(&format!("{}\n", test.name)))?);
    }
    let options = MissionOptions {
        dems: args.terrain.dems,
        base: args.terrain.base,
        kernels: args.kernels.kernels,
        scene: args.scene.load_options(),
        ..MissionOptions::default()
    };
    let terms =
        Terms { options, timeout: args.timeout, bless: args.bless, user_settings: args.user_settings };

    // The status must give the verdict even when nobody reads the output.
    let show = |text: String| _ = output::print(&text).and_then(|()| io::stdout().flush());
    show(output::heading(tests.len()));
    let records = run_all(&tests, &terms, |record| show(output::line(record)));
    show(output::summary(&records, found - tests.len(), began.elapsed(), args.show_output));
    if let Some(path) = &args.junit {
        output::write_junit(path, &records, began.elapsed()).map_err(Failure::writing(path))?;
    }
    conclude(&records, found)
}

/// Runs the tests on threads of their own, and reports them in order. On Rayon's pool, a test that
/// waited for its parallel work could be handed another test, and be timed for both.
fn run_all(tests: &[Test], terms: &Terms, mut report: impl FnMut(&Record)) -> Vec<Record> {
    let (queue, (done, results)) = (Mutex::new(tests.iter().enumerate()), mpsc::channel());
    let next = || queue.lock().ok()?.next();
    thread::scope(|scope| {
        for done in std::iter::repeat_n(done, rayon::current_num_threads().min(tests.len())) {
            scope.spawn(move || {
                while let Some((index, test)) = next() {
                    let _ = done.send((index, case::run(test, terms)));
                }
            });
        }
        let (mut records, mut early) = (Vec::new(), BTreeMap::new());
        for (index, record) in results {
            early.insert(index, record);
            while let Some(record) = early.remove(&records.len()) {
                report(&record);
                records.push(record);
            }
        }
        records
    })
}

fn conclude(records: &[Record], found: usize) -> Outcome {
    let count = |is: fn(&Verdict) -> bool| records.iter().filter(|record| is(&record.verdict)).count();
    let failed = count(|verdict| matches!(verdict, Verdict::Failed(_)));
    let broken = count(|verdict| matches!(verdict, Verdict::Broken(_)));
    match (records.len(), broken, failed) {
        (0, ..) if found > 0 => Err(Failure::input("--filter matches no test; --list shows their names")),
        (0, ..) => Err(Failure::input("no tests found; a test is a NAME.rhai with a NAME.usda beside it")),
        (_, 0, 0) => Ok(()),
        (all, 0, _) => Err(Failure::Verdict(format!("{failed} of {all} tests failed"))),
        (all, ..) => Err(Failure::input(format!("{broken} of {all} tests could not give a verdict"))),
    }
}
