//! What the macro knows of a loop, in the user's spelling.

use nanoserde::{DeBin, SerBin};

/// A marked loop.
#[derive(Clone, Debug, PartialEq, SerBin, DeBin)]
pub struct Source {
    /// The function that it is in.
    pub function: String,
    /// As rustc was given it.
    pub file: String,
    /// That of its `for`.
    pub line: u32,
    /// The last that its body has code on.
    pub last_line: u32,
    /// Such as `parallel_for`.
    pub directive: String,
    /// Whether the function is a `#[target]` and not a `#[parallel]`.
    pub offloads: bool,
    /// What each of the collapsed loops runs over.
    pub axes: Vec<String>,
    /// Those that place and shape the launch, such as `thread_limit(64)`.
    pub clauses: Vec<String>,
    /// Its own `map` clauses, then those of the regions around it, innermost first.
    pub maps: Vec<Map>,
    /// Its `reduction` and `scan` clauses, with the scalars first.
    pub reductions: Vec<Reduction>,
    /// What it uses from outside.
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
    /// Whether the variable is sure to name the mapped array in the loop, on the loop's device.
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
    /// In the order of the source.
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
    /// Whether a launch checks its first subscript for all iterations at once.
    pub planned: bool,
    /// Whether it has a subscript that no launch checks.
    pub unplanned: bool,
}

/// What an [`Access`] does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Effect {
    /// It only reads.
    Reads,
    /// It may both read and write.
    Updates,
    /// It replaces a field, or elements that the launch can't foresee.
    WritesPart,
    /// It replaces whole elements, and the launch's numbers say whether that leaves gaps.
    WritesSome,
    /// Over all iterations, it replaces a run of whole elements with no gaps.
    WritesRun,
}
