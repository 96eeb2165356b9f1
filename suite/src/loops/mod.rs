//! The forms of marked loops, and their clauses.

mod ranges;
