//! The forms of marked loops, and their clauses.

mod captures;
mod claims;
mod clauses;
mod computed;
mod held;
mod host;
mod independent;
mod iterators;
mod panics;
mod random_subscripts;
mod ranges;
mod receivers;
mod reductions;
mod rewriting;
mod spellings;
