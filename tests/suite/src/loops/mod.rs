//! The forms of marked loops, and their clauses.

mod captures;
mod clauses;
mod host;
mod independent;
mod iterators;
mod panics;
mod ranges;
mod reductions;
mod rewriting;
