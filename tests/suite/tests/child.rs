//! The report's watch over a child process. It is tested here so that the suite is built only once.

#![cfg(unix)]

#[path = "../src/report/child.rs"]
mod child;

use child::{Failure, watch};
use std::process::Command;
use std::time::Duration;

#[test]
fn a_crash_and_a_hang_are_outcomes() {
    let run = |script: &str, seconds| {
        let (mut lines, limit) = (Vec::new(), Duration::from_secs(seconds));
        let outcome =
            watch(Command::new("sh").args(["-c", script]), limit, |line| lines.push(line));
        (outcome, lines.join(" "))
    };
    assert!(matches!(run("echo a; echo b >&2", 60), (Ok(()), lines) if lines == "a b"));
    assert!(matches!(run("exit 1", 60), (Err(Failure::Reported), _)));
    assert!(
        matches!(run("echo a; kill $$", 60), (Err(Failure::Crashed(_)), lines) if lines == "a")
    );
    assert!(matches!(run("exec sleep 600", 1), (Err(Failure::Late(_)), _)));
}
