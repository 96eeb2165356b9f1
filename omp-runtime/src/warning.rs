//! Warnings on standard error.

use omp_backend::Mutex;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Prints `message`, unless the process has already warned about `subject`.
pub(crate) fn warn_once(subject: impl Hash, message: impl Display) {
    print_once(subject, "warning", message);
}

/// Prints `message` under `heading`, unless the process has already printed one about `subject`.
pub(crate) fn print_once(subject: impl Hash, heading: &str, message: impl Display) {
    static WARNED: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

    let mut hasher = DefaultHasher::new();
    subject.hash(&mut hasher);
    if WARNED.lock().insert(hasher.finish()) {
        print(&format!("omp: {heading}: {message}\n"));
    }
}

#[cfg(not(test))]
pub(crate) fn print(line: &str) {
    // A closed stream is no reason to stop a program that can go on.
    let _ = std::io::Write::write_all(&mut std::io::stderr(), line.as_bytes());
}

#[cfg(test)]
pub(crate) use crate::mock::record_warning as print;
