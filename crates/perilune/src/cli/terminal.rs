//! The standard streams and Ctrl-C. Data goes to [`Stdout`] with `writeln!`, as `println!` panics on
//! a closed pipe.

use std::{
    fmt::Display,
    io::{self, Write},
    sync::atomic::{AtomicBool, Ordering},
};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use perilune_survey::raster::{Progress, RasterError};

use super::{Failure, Outcome};

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

/// Standard output, which names itself in its errors.
pub struct Stdout;

impl Stdout {
    fn named(error: io::Error) -> io::Error {
        io::Error::new(error.kind(), format!("cannot write to standard output: {error}"))
    }
}

impl Write for Stdout {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        io::stdout().write(bytes).map_err(Self::named)
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stdout().flush().map_err(Self::named)
    }
}

/// The text with its control characters spelt out, so that a terminal shows them and obeys none.
pub fn printable(text: &str) -> String {
    let mut line = String::new();
    for character in text.chars() {
        match character {
            '\n' | '\t' => line.push(character),
            _ if character.is_control() => line.extend(character.escape_default()),
            _ => line.push(character),
        }
    }
    line
}

/// Prints a line on standard error.
pub fn note(message: impl Display) {
    // With standard error closed there is nowhere left to complain.
    let _ = writeln!(io::stderr(), "{}", printable(&message.to_string()));
}

/// Prints each warning on standard error.
pub fn warn(warnings: impl IntoIterator<Item = impl Display>) {
    for warning in warnings {
        note(format_args!("warning: {warning}"));
    }
}

/// A bar that shows only on a terminal, and clears itself.
pub fn progress(length: u64) -> ProgressBar {
    styled(ProgressBar::new(length), "{bar:32} {percent:>3}%  {eta} left  {msg}")
}

/// The same for a run of unknown length, whose position is its celestial seconds.
pub fn spinner() -> ProgressBar {
    styled(ProgressBar::no_length(), "{spinner} {human_pos} s simulated in {elapsed}")
}

fn styled(bar: ProgressBar, template: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    bar.with_style(style).with_finish(ProgressFinish::AndClear)
}

/// From now on a first Ctrl-C only fails [`check_interrupt`], so that staged files are cleared away.
pub fn catch_interrupts() -> Outcome {
    Ok(ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    })?)
}

/// Fails once Ctrl-C has been pressed.
pub fn check_interrupt() -> Outcome {
    if INTERRUPTED.load(Ordering::Relaxed) { Err(Failure::Interrupted) } else { Ok(()) }
}

/// Runs a raster job with a progress bar, until it ends or Ctrl-C stops it.
pub fn raster_job<T>(job: impl FnOnce(Progress<'_>) -> Result<T, RasterError>) -> Outcome<T> {
    const STEPS: u64 = 10_000;
    catch_interrupts()?;
    let bar = progress(STEPS);
    let result = job(&|done| {
        bar.set_position((done * STEPS as f64) as u64);
        check_interrupt().is_ok()
    });
    match result {
        Err(RasterError::Stopped) => Err(Failure::Interrupted),
        other => Ok(other?),
    }
}
