//! The FMI 2 C functions. Calling them needs `unsafe`, which the rest of the workspace denies.
//!
//! It is sound for a library that keeps to the standard. Nothing can make it so for one that does not.
#![allow(unsafe_code)]

use std::{
    cell::RefCell,
    ffi::{CStr, CString, c_char, c_int, c_uint, c_void},
    ops::ControlFlow,
    ptr::{self, NonNull},
};

use libloading::Library;

use super::{Cosimulation, Kind, Variable, archive::Unpacked};

type Handle = *mut c_void;
type Status = c_int;
type Plain = unsafe extern "C" fn(Handle) -> Status;
type Get<T> = unsafe extern "C" fn(Handle, *const c_uint, usize, *mut T) -> Status;
type Set<T> = unsafe extern "C" fn(Handle, *const c_uint, usize, *const T) -> Status;
type Instantiate = unsafe extern "C" fn(
    *const c_char,
    c_int,
    *const c_char,
    *const c_char,
    *const Callbacks,
    c_int,
    c_int,
) -> Handle;
type SetupExperiment = unsafe extern "C" fn(Handle, c_int, f64, f64, c_int, f64) -> Status;
type DoStep = unsafe extern "C" fn(Handle, f64, f64, c_int) -> Status;

type GetStatus = unsafe extern "C" fn(Handle, c_int, *mut c_int) -> Status;

/// The `fmi2StatusKind` that asks whether the model wants to end the simulation.
const TERMINATED: c_int = 3;
const CO_SIMULATION: c_int = 1;
const STATUSES: [&str; 6] = ["OK", "Warning", "Discard", "Error", "Fatal", "Pending"];
const WARNING: Status = 1;
const DISCARD: Status = 2;
const FATAL: Status = 4;

thread_local! {
    /// The last complaint that a model logged in the call under way.
    static COMPLAINT: RefCell<Option<String>> = const { RefCell::new(None) };
}

unsafe extern "C" {
    fn calloc(count: usize, size: usize) -> *mut c_void;
    fn free(memory: *mut c_void);
}

#[repr(C)]
struct Callbacks {
    logger: unsafe extern "C" fn(*mut c_void, *const c_char, Status, *const c_char, *const c_char),
    allocate: unsafe extern "C" fn(usize, usize) -> *mut c_void,
    free: unsafe extern "C" fn(*mut c_void),
    step_finished: Option<unsafe extern "C" fn(*mut c_void, Status)>,
    environment: usize,
}

static CALLBACKS: Callbacks =
    Callbacks { logger: log, allocate: calloc, free, step_finished: None, environment: 0 };

/// The logger is variadic in C, which stable Rust cannot define, so a message keeps its `%` fields.
unsafe extern "C" fn log(
    _: *mut c_void,
    _: *const c_char,
    status: Status,
    _: *const c_char,
    message: *const c_char,
) {
    if status >= WARNING && !message.is_null() {
        // SAFETY: the standard makes the message a C string.
        COMPLAINT.set(Some(unsafe { CStr::from_ptr(message) }.to_string_lossy().trim().to_owned()));
    }
}

/// A running model.
pub(super) struct Instance {
    handle: NonNull<c_void>,
    /// Each step needs these, so they are found once.
    do_step: DoStep,
    get_real: Get<f64>,
    set_real: Set<f64>,
    started: bool,
    /// The worst status that it has returned.
    worst: Status,
    /// What it logged with its first warning status.
    warning: Option<String>,
    // Dropped in this order: the code, then the files it came from.
    library: Library,
    _files: Unpacked,
}

// SAFETY: FMI ties an instance to no thread, and every call here needs `&mut self`.
unsafe impl Send for Instance {}
unsafe impl Sync for Instance {}

impl Instance {
    /// Loads the library, which runs its code, and makes a model whose time starts at 0.
    pub(super) fn new(files: Unpacked, name: &str) -> Result<Self, String> {
        let [name, guid, resources] = [name, &files.description.guid, &files.resources_uri()].map(c_string);
        // SAFETY: the user named this library, and each type is that of the standard's header.
        unsafe {
            let library = Library::new(files.library())
                .map_err(|error| format!("its library does not load: {error}"))?;
            let (do_step, get_real, set_real) = (
                function(&library, "fmi2DoStep")?,
                function(&library, "fmi2GetReal")?,
                function(&library, "fmi2SetReal")?,
            );
            let setup: SetupExperiment = function(&library, "fmi2SetupExperiment")?;
            let instantiate: Instantiate = function(&library, "fmi2Instantiate")?;
            let handle = instantiate(
                name.as_ptr(),
                CO_SIMULATION,
                guid.as_ptr(),
                resources.as_ptr(),
                &CALLBACKS,
                0,
                0,
            );
            let handle =
                NonNull::new(handle).ok_or_else(|| with_complaint("fmi2Instantiate failed".into()))?;
            let (started, worst, warning) = (false, 0, None);
            let mut instance =
                Self { handle, do_step, get_real, set_real, started, worst, warning, library, _files: files };
            instance.check("fmi2SetupExperiment", setup(handle.as_ptr(), 0, 0.0, 0.0, 0, 0.0))?;
            Ok(instance)
        }
    }

    /// Whether a discarded step was the model's way of ending normally (FMI 2.0, section 4.2.3).
    fn has_terminated(&mut self) -> bool {
        let mut terminated = 0;
        // SAFETY: the standard's type for this function, with room for one Boolean.
        let status = unsafe {
            function::<GetStatus>(&self.library, "fmi2GetBooleanStatus")
                .map(|ask| ask(self.handle.as_ptr(), TERMINATED, &raw mut terminated))
        };
        status.is_ok_and(|status| status <= WARNING) && terminated != 0
    }

    fn call(&mut self, name: &str) -> Result<(), String> {
        // SAFETY: the functions named in this module take only the handle.
        let status = unsafe { function::<Plain>(&self.library, name)?(self.handle.as_ptr()) };
        self.check(name, status)
    }

    fn check(&mut self, name: &str, status: Status) -> Result<(), String> {
        if status == 0 {
            COMPLAINT.take();
            return Ok(());
        }
        let word = STATUSES.get(status as usize).unwrap_or(&"Unknown");
        let report = with_complaint(format!("{name} returned fmi2{word}"));
        if status != WARNING {
            self.worst = self.worst.max(status).max(WARNING + 1);
            return Err(report);
        }
        if self.worst < WARNING {
            (self.worst, self.warning) = (WARNING, Some(report));
        }
        Ok(())
    }
}

impl Cosimulation for Instance {
    /// From here parameters are fixed, and inputs may be set.
    fn begin_initialising(&mut self) -> Result<(), String> {
        self.call("fmi2EnterInitializationMode")
    }

    /// From here it can step.
    fn finish_initialising(&mut self) -> Result<(), String> {
        self.call("fmi2ExitInitializationMode").inspect(|()| self.started = true)
    }

    /// Takes one step, and says whether the model asks to end there, as Modelica's `terminate()` does.
    fn step(&mut self, from_s: f64, length_s: f64) -> Result<ControlFlow<()>, String> {
        // SAFETY: the handle is this library's, and live.
        let status = unsafe { (self.do_step)(self.handle.as_ptr(), from_s, length_s, 1) };
        if status == DISCARD && self.has_terminated() {
            COMPLAINT.take();
            return Ok(ControlFlow::Break(()));
        }
        self.check("fmi2DoStep", status).map(ControlFlow::Continue)
    }

    /// A numeric variable. A Boolean is 0 or 1.
    fn get(&mut self, variable: &Variable) -> Result<f64, String> {
        let (handle, reference, mut real, mut whole) = (self.handle.as_ptr(), &variable.reference, 0.0, 0);
        let name = match variable.kind {
            Kind::Real => "fmi2GetReal",
            Kind::Boolean => "fmi2GetBoolean",
            _ => "fmi2GetInteger",
        };
        // SAFETY: one reference, and room for one value of the function's type.
        let status = unsafe {
            match variable.kind {
                Kind::Real => (self.get_real)(handle, reference, 1, &raw mut real),
                _ => function::<Get<c_int>>(&self.library, name)?(handle, reference, 1, &raw mut whole),
            }
        };
        self.check(name, status)?;
        Ok(match variable.kind {
            Kind::Real => real,
            Kind::Boolean => f64::from(whole != 0),
            _ => f64::from(whole),
        })
    }

    /// Sets a numeric variable. An integer is rounded, and a Boolean is true unless 0.
    fn set(&mut self, variable: &Variable, value: f64) -> Result<(), String> {
        let (handle, reference) = (self.handle.as_ptr(), &variable.reference);
        let (name, whole) = match variable.kind {
            Kind::Real => ("fmi2SetReal", None),
            Kind::Boolean => ("fmi2SetBoolean", Some(c_int::from(value != 0.0))),
            _ => ("fmi2SetInteger", Some(value.round() as c_int)),
        };
        // SAFETY: one reference, and one value of the function's type.
        let status = unsafe {
            match &whole {
                None => (self.set_real)(handle, reference, 1, &raw const value),
                Some(whole) => function::<Set<c_int>>(&self.library, name)?(handle, reference, 1, whole),
            }
        };
        self.check(name, status)
    }

    fn set_text(&mut self, variable: &Variable, text: &str) -> Result<(), String> {
        let text = c_string(text);
        // SAFETY: one reference and one C string, which the standard makes the model copy.
        let status = unsafe {
            let set: Set<*const c_char> = function(&self.library, "fmi2SetString")?;
            set(self.handle.as_ptr(), &variable.reference, 1, ptr::from_ref(&text.as_ptr()))
        };
        self.check("fmi2SetString", status)
    }

    /// The first warning that it gave, once.
    fn take_warning(&mut self) -> Option<String> {
        self.warning.take()
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.started && self.worst <= WARNING {
            let _nothing_more_to_do = self.call("fmi2Terminate");
        }
        // SAFETY: the handle is live and is not used again. After fmi2Fatal the standard allows no call.
        unsafe {
            if self.worst != FATAL
                && let Ok(release) =
                    function::<unsafe extern "C" fn(Handle)>(&self.library, "fmi2FreeInstance")
            {
                release(self.handle.as_ptr());
            }
        }
    }
}

/// # Safety
/// `T` must be the function's type, and the result must not outlive the library.
unsafe fn function<T: Copy>(library: &Library, name: &str) -> Result<T, String> {
    // SAFETY: the caller's.
    let symbol = unsafe { library.get::<T>(name.as_bytes()) };
    symbol
        .map(|symbol| *symbol)
        .map_err(|_| format!("its library lacks {name}; export it as FMI 2.0 co-simulation"))
}

fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

fn with_complaint(report: String) -> String {
    COMPLAINT.take().map_or_else(|| report.clone(), |complaint| format!("{report}: {complaint}"))
}
