//! A child process with a time limit.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};
use std::{fmt, thread};

#[derive(Debug)]
pub enum Failure {
    NotRun(io::Error),
    /// It has said why.
    Reported,
    Crashed(ExitStatus),
    Late(Duration),
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotRun(error) => write!(f, "could not be run ({error})"),
            Self::Reported => write!(f, "did not all pass"),
            Self::Crashed(status) => write!(f, "crashed ({status})"),
            Self::Late(limit) => write!(f, "had to be stopped after {} s", limit.as_secs()),
        }
    }
}

/// Runs `command`, and shows each line that it prints to `show` at once.
pub fn watch(
    command: &mut Command,
    limit: Duration,
    mut show: impl FnMut(String),
) -> Result<(), Failure> {
    let deadline = Instant::now() + limit;
    let (mut child, lines) = start(command).map_err(Failure::NotRun)?;
    let time_left = || deadline.checked_duration_since(Instant::now());
    while let Some(Ok(line)) = time_left().map(|left| lines.recv_timeout(left)) {
        show(line);
    }
    loop {
        match child.try_wait().map_err(Failure::NotRun)? {
            Some(status) if status.success() => return Ok(()),
            Some(status) if status.code() == Some(1) => return Err(Failure::Reported),
            Some(status) => return Err(Failure::Crashed(status)),
            None if time_left().is_some() => thread::sleep(Duration::from_millis(5)),
            None => {
                // A process that hangs in a kernel driver may never end, so it is not awaited.
                let _ = child.kill();
                return Err(Failure::Late(limit));
            }
        }
    }
}

fn start(command: &mut Command) -> io::Result<(Child, Receiver<String>)> {
    let (reader, writer) = io::pipe()?;
    let child = command.stdin(Stdio::null()).stdout(writer.try_clone()?).stderr(writer).spawn()?;
    // The pipe ends only once our own writers are closed.
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || {
        let mut lines = BufReader::new(reader).split(b'\n').map_while(Result::ok);
        lines.try_for_each(|line| sender.send(String::from_utf8_lossy(&line).trim_end().to_owned()))
    });
    Ok((child, lines))
}
