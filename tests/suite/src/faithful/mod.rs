//! Programs whose spelling misleads, and which must give the serial answer all the same.

mod ahead_of_time;
mod atomics;
mod captures;
mod host_accessors;
mod host_aliases;
mod host_inference;
mod host_loops;
mod host_nesting;
mod host_panics;
mod host_results;
mod host_spellings;
mod host_statements;
mod host_walks;
mod idle_lanes;
mod items;
mod kernel;
mod lookalikes;
mod order;
mod present_loops;
mod scans;
mod subscripts;
mod team_parallel;
mod team_races;
mod team_storage;
mod totals;
