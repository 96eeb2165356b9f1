//! How the macro reads the forms of `#[serial]`, `#[atomic]`, `scan`, `lastprivate` and teams.

mod forms;
mod schedule;
mod teams;
