//! Xvfb, a window on it, and xdotool as the user's hand.

use std::{
    io::{self, BufRead, BufReader},
    process::{Child, Command, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    thread,
    time::{Duration, Instant},
};

use crate::TestResult;

/// Only a test that has failed waits this long.
const PATIENCE: Duration = Duration::from_secs(300);

/// A process that does not outlive its test.
struct Owned(Child);

impl Drop for Owned {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

/// A virtual display of the test's own.
pub struct Display {
    name: String,
    _server: Owned,
}

pub struct Window {
    process: Owned,
    /// Standard output and standard error, in the order written.
    output: Receiver<String>,
    lines: Vec<String>,
    deadline: Instant,
}

impl Display {
    pub fn start() -> TestResult<Self> {
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "900x500x24", "-nolisten", "tcp", "-noreset"]);
        let server = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut server = Owned(server.map_err(|error| format!("Xvfb: {error}; tools/test installs it"))?);
        let number = BufReader::new(server.0.stdout.take().ok_or("no pipe")?).lines().next();
        Ok(Self { name: format!(":{}", number.ok_or("Xvfb did not start")??), _server: server })
    }

    pub fn open(&self, command: &mut Command) -> TestResult<Window> {
        let ((reader, writer), (sender, output)) = (io::pipe()?, mpsc::channel());
        let process =
            Owned(command.env("DISPLAY", &self.name).stdout(writer.try_clone()?).stderr(writer).spawn()?);
        // The command would otherwise hold the pipe open.
        command.stdout(Stdio::null()).stderr(Stdio::null());
        thread::spawn(move || {
            BufReader::new(reader).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        Ok(Window { process, output, lines: Vec::new(), deadline: Instant::now() + PATIENCE })
    }

    /// With no window manager, nothing else gives a window the keyboard.
    pub fn focus(&self) -> TestResult {
        self.act("search --name Perilune windowfocus --sync")
    }

    /// Runs a chain of xdotool's commands.
    pub fn act(&self, chain: &str) -> TestResult {
        let status = Command::new("xdotool").args(chain.split(' ')).env("DISPLAY", &self.name).status()?;
        if status.success() { Ok(()) } else { Err(format!("xdotool {chain}: {status}").into()) }
    }
}

impl Window {
    /// False at the end of the output.
    #[track_caller]
    fn read(&mut self) -> bool {
        let line = self.output.recv_timeout(self.deadline.saturating_duration_since(Instant::now()));
        assert_ne!(line, Err(RecvTimeoutError::Timeout), "the window has fallen silent: {:?}", self.lines);
        line.map(|line| self.lines.push(line)).is_ok()
    }

    #[track_caller]
    pub fn read_until(&mut self, wanted: &str) {
        while self.lines.last().is_none_or(|line| line != wanted) {
            assert!(self.read(), "the window closed before `{wanted}`: {:?}", self.lines);
        }
    }

    pub fn is_open(&mut self) -> TestResult<bool> {
        Ok(Instant::now() < self.deadline && self.process.0.try_wait()?.is_none())
    }

    /// Waits for it to close, and gives its status and all that it printed.
    #[track_caller]
    pub fn finish(mut self) -> TestResult<(Option<i32>, Vec<String>)> {
        while self.read() {}
        Ok((self.process.0.wait()?.code(), self.lines))
    }
}
