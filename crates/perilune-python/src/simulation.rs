//! A stepped run, which any thread may use, one at a time.

use std::{
    collections::BTreeMap,
    path::PathBuf,
    sync::{Arc, Mutex},
    thread,
};

use perilune::{
    Code, Diagnostic,
    jobs::{Event, Monitor, SteppedRun, Summary, Verdict, script_asset},
    sim::{
        CommandRegistry, PrimIndex, QueryRegistry, TICK_S,
        fmu::HostedModels,
        sensors::{Exposure, scan_of},
    },
};
use pyo3::{
    exceptions::PyException,
    prelude::*,
    types::{PyDict, PyTuple},
};
use serde_json::json;

use crate::{
    arrays::{PythonReply, Reply},
    calls::{self, guarded, lock, watched},
    jobs::{run_job_of, summed_up},
    models::{self, Shared},
    options::{Answer, Options},
    pictures,
    values::{self, exception, to_arguments, to_fields, to_python},
};

/// A wait of no more than this is not worth a thread.
const QUICK_WAIT_S: f64 = 60.0 * TICK_S;

#[pyclass(frozen, module = "perilune._native")]
pub struct Simulation {
    /// There is none once it is closed.
    run: Mutex<Option<SteppedRun>>,
    shared: Arc<Shared>,
}

/// The result of some work on a run, and the warnings that came with it.
type Done<T> = (Answer<T>, Vec<Diagnostic>);

impl Simulation {
    /// The interpreter's lock must not be held, as the thread that has the run may need it.
    fn work<T>(&self, work: impl FnOnce(&mut SteppedRun) -> Answer<T>) -> Answer<Done<T>> {
        let refuse = |problem| Diagnostic::new(Code::Conflict, problem);
        let mut run =
            self.run.lock().map_err(|_| refuse("a bug has stopped this simulation; make a new one"))?;
        let run = run.as_mut().ok_or_else(|| refuse("this simulation is closed; make a new one"))?;
        Ok((work(run), run.take_warnings()))
    }

    fn refuse_models(&self, py: Python<'_>) -> PyResult<()> {
        if *lock(&self.shared.inside) != Some(thread::current().id()) {
            return Ok(());
        }
        Err(exception(
            py,
            &Diagnostic::new(
                Code::Conflict,
                "a model cannot call its simulation; connect an input to what it needs",
            ),
        ))
    }

    fn quickly<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&mut SteppedRun) -> Answer<T> + Send,
    ) -> PyResult<T> {
        self.refuse_models(py)?;
        let done = py.detach(|| guarded(|| self.work(work)));
        deliver(py, &self.shared, done.map_err(|problem| exception(py, &problem))?)
    }

    fn slowly<T: Send>(
        &self,
        progress: &Bound<'_, PyAny>,
        work: impl FnOnce(&mut SteppedRun, &Monitor) -> Answer<T> + Send,
    ) -> PyResult<T> {
        let py = progress.py();
        self.refuse_models(py)?;
        deliver(py, &self.shared, watched(py, progress, |monitor| self.work(|run| work(run, monitor)))?)
    }
}

fn deliver<T>(py: Python<'_>, shared: &Shared, (result, warnings): Done<T>) -> PyResult<T> {
    values::warn(py, &warnings)?;
    result.map_err(|problem| {
        let (error, cause) = (exception(py, &problem), lock(&shared.exception).take());
        match cause {
            // Ctrl-C may well arrive while a model is running.
            Some(cause) if !cause.is_instance_of::<PyException>(py) => return cause,
            cause => error.set_cause(py, cause),
        }
        error
    })
}

#[pymethods]
impl Simulation {
    #[new]
    fn new(options: &Bound<'_, PyDict>, models: BTreeMap<String, Py<PyAny>>) -> PyResult<Self> {
        let (py, mut options, shared) =
            (options.py(), Options::new(to_fields(options)?), Arc::<Shared>::default());
        let (paths, mut hosted) = (Vec::from_iter(models.keys().cloned()), HostedModels::default());
        for (path, factory) in models {
            let shared = shared.clone();
            hosted.insert(path, move || models::make(&factory, &shared));
        }
        let listener = Monitor::new(|event| {
            if let Event::Printed(line) = event {
                calls::print(line);
            }
        });
        let load = || {
            let job = run_job_of(&mut options)?;
            options.finish()?;
            let run = SteppedRun::new(&job, &listener, |app| _ = app.insert_resource(hosted))?;
            let index = run.simulation().world().resource::<PrimIndex>();
            paths
                .iter()
                .try_for_each(|path| index.require(path).map(drop))
                .map_err(|problem| problem.during("`models`"))?;
            Ok(run)
        };
        let mut loaded = py.detach(|| guarded(load));
        let warnings = loaded.as_mut().map(SteppedRun::take_warnings).unwrap_or_default();
        Ok(Self { run: Mutex::new(Some(deliver(py, &shared, (loaded, warnings))?)), shared })
    }

    fn close(&self, py: Python<'_>) -> PyResult<()> {
        self.refuse_models(py)?;
        py.detach(|| drop(lock(&self.run).take()));
        Ok(())
    }

    fn reset(&self, py: Python<'_>) -> PyResult<()> {
        self.quickly(py, SteppedRun::reset)
    }

    /// The fields of each command, and the names of the queries.
    fn registry<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let listed = self.quickly(py, |run| {
            let world = run.simulation().world();
            let commands: BTreeMap<_, _> = world.resource::<CommandRegistry>().iter().collect();
            Ok(json!({ "commands": commands, "queries": Vec::from_iter(world.resource::<QueryRegistry>().names()) }))
        });
        to_python(py, &listed?)
    }

    fn command(&self, name: &str, fields: &Bound<'_, PyDict>) -> PyResult<()> {
        let given = to_fields(fields)?;
        self.quickly(fields.py(), |run| run.command(name, given))
    }

    fn query<'py>(&self, name: &str, arguments: &Bound<'py, PyTuple>) -> PyResult<Bound<'py, PyAny>> {
        let (py, given) = (arguments.py(), to_arguments(name, arguments)?);
        to_python(py, &self.quickly(py, |run| run.query(name, given))?)
    }

    fn has_ended(&self, py: Python<'_>) -> PyResult<bool> {
        self.quickly(py, |run| Ok(run.simulation().has_ended()))
    }

    fn wait(&self, seconds: f64, progress: &Bound<'_, PyAny>) -> PyResult<()> {
        match seconds <= QUICK_WAIT_S {
            true => self.quickly(progress.py(), |run| run.wait(seconds, &Monitor::default())),
            false => self.slowly(progress, |run, monitor| run.wait(seconds, monitor)),
        }
    }

    fn call<'py>(
        &self,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
        progress: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let given = to_arguments(name, arguments)?;
        to_python(progress.py(), &self.slowly(progress, |run, monitor| run.call(name, given, monitor))?)
    }

    fn evaluate<'py>(&self, text: &str, progress: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        to_python(progress.py(), &self.slowly(progress, |run, monitor| run.evaluate(text, monitor))?)
    }

    fn run_script<'py>(&self, name: PathBuf, progress: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        to_python(
            progress.py(),
            &self.slowly(progress, |run, monitor| run.run_script(&script_asset(name)?, monitor))?,
        )
    }

    fn run_to_end(&self, progress: &Bound<'_, PyAny>) -> PyResult<()> {
        self.slowly(progress, SteppedRun::run_to_end)
    }

    fn finish<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let summed = self.quickly(py, |run| {
            run.finish();
            Ok(summed_up(&Verdict::of(run.simulation()), &Summary::of(run.simulation())))
        });
        to_python(py, &summed?)
    }

    fn report(&self, py: Python<'_>, out: Option<PathBuf>) -> PyResult<String> {
        self.quickly(py, |run| run.report(out.as_deref()))
    }

    fn telemetry<'py>(&self, py: Python<'py>, clear: bool) -> PyResult<PythonReply<'py>> {
        let gather = |run: &mut SteppedRun| {
            let (telemetry, mut reply) = (run.telemetry()?, Reply::default());
            let rows = telemetry.rows();
            reply.add_dates("utc", rows.iter().map(|row| row.epoch));
            reply.add_floats("et_s", rows.iter().map(|row| row.epoch.et_s()));
            reply.add_floats("world_s", rows.iter().map(|row| row.world_s));
            for (column, name) in telemetry.columns().iter().enumerate() {
                reply.add_floats(
                    name,
                    rows.iter().map(|row| row.values.get(column).copied().unwrap_or(f64::NAN)),
                );
            }
            if clear {
                telemetry.take_rows();
            }
            Ok(reply)
        };
        self.quickly(py, gather)?.into_python(py)
    }

    fn scan<'py>(&self, py: Python<'py>, path: &str) -> PyResult<PythonReply<'py>> {
        let mut reply = Reply::default();
        let points_m = self.quickly(py, |run| scan_of(run.simulation().world(), path))?;
        reply.add_floats("points_m", points_m.iter().flat_map(|point| point.to_array()));
        reply.into_python(py)
    }

    fn image<'py>(
        &self,
        py: Python<'py>,
        path: &str,
        is_right: bool,
        is_depth: bool,
    ) -> PyResult<PythonReply<'py>> {
        self.quickly(py, |run| pictures::image(run, path, Exposure { is_right, is_depth }))?.into_python(py)
    }

    fn render<'py>(&self, options: &Bound<'py, PyDict>) -> PyResult<Vec<PythonReply<'py>>> {
        let (py, options) = (options.py(), Options::new(to_fields(options)?));
        self.quickly(py, |run| pictures::render(run, options))?
            .into_iter()
            .map(|it| it.into_python(py))
            .collect()
    }
}
