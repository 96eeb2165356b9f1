//! The macro's description of a loop, with names and expressions as the user wrote them.

use nanoserde::{DeBin, SerBin};

/// A marked loop.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Source {
    /// The function that it is in.
    pub function: String,
    /// Its file, by the path that rustc was given.
    pub file: String,
    /// The line of its `for`.
    pub line: u32,
    /// The last line on which its body has code.
    pub last_line: u32,
    /// Its directive, such as `parallel_for`.
    pub directive: String,
    /// Whether the function is a `#[target]` and not a `#[parallel]`.
    pub offloads: bool,
    /// What each of the collapsed loops runs over.
    pub axes: Vec<String>,
    /// The clauses that choose the launch's device and shape, such as `thread_limit(64)`.
    pub clauses: Vec<String>,
    /// Its own `map` clauses, then those of the regions around it, innermost first.
    pub maps: Vec<Map>,
    /// Its `reduction` and `scan` clauses, with the scalars first.
    pub reductions: Vec<Reduction>,
    /// The places outside the loop that it uses.
    pub captures: Vec<Capture>,
}

/// One array of a `map` clause.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Map {
    /// The variable and its fields, without a section's subscripts.
    pub variable: String,
    /// The clause, as if it had only this array.
    pub clause: String,
    /// Whether it copies to the device.
    pub copies_in: bool,
    /// Whether it copies from the device.
    pub copies_out: bool,
    /// Whether the array has to be on the device already.
    pub is_present: bool,
    /// Whether it maps all of the variable, and not a section.
    pub is_whole: bool,
    /// Whether, in the loop, the variable is certain to still name the mapped array, and the
    /// mapping to be on the loop's device.
    pub is_lasting: bool,
    /// The line of its region, unless the clause is the loop's own.
    pub region: Option<u32>,
}

/// One variable of a `reduction` or `scan` clause.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Reduction {
    /// The accumulator.
    pub variable: String,
    /// Such as `+`.
    pub operator: String,
    /// Whether the clause is `scan`.
    pub scanned: bool,
    /// Whether the accumulator is an array.
    pub is_array: bool,
}

/// A place outside the loop.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Capture {
    /// A variable, perhaps with fields.
    pub name: String,
    /// Whether the body indexes it or takes its length.
    pub is_indexed: bool,
    /// Its accesses, in source order.
    pub accesses: Vec<Access>,
}

/// A place in the body that touches a capture.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Access {
    /// The expression, or the iterator that gives the element.
    pub text: String,
    /// Its line.
    pub line: u32,
    /// What it does.
    pub effect: Effect,
    /// Whether an iteration may skip it.
    pub conditional: bool,
    /// Whether the launch checks its first subscript once, for all iterations.
    pub planned: bool,
    /// Whether it has a subscript that the launch can't check in advance.
    pub unplanned: bool,
}

/// What an [`Access`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Effect {
    /// It only reads.
    Reads,
    /// It may both read and write.
    Updates,
    /// It replaces a field, or elements that the launch can't predict.
    WritesPart,
    /// It replaces whole elements, and the launch's numbers say whether that leaves gaps.
    WritesSome,
    /// Over all iterations, it replaces a run of whole elements with no gaps.
    WritesRun,
}
