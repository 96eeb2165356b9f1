//! What the compiler tells users about the slow parts of their loop.

use std::fmt;

/// A part of a loop that full groups don't run at the speed of vectors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Remark {
    /// What is slow.
    pub cost: Cost,
    /// The captured array that it concerns, if it concerns one.
    pub array: Option<String>,
}

/// A slow operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    /// A load from unrelated addresses.
    Gather,
    /// A store to unrelated addresses.
    Scatter,
    /// An atomic update.
    Atomic,
    /// An update of a reduced array.
    Update,
    /// A 64-bit division by a number that differs between lanes.
    Division,
    /// An inner loop along rows of different lengths, which has too little arithmetic for lanes.
    RaggedRows,
}

impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let array = self.array.as_ref().map_or("a local array".to_owned(), |it| format!("`{it}`"));
        let adjacent = match self.array {
            Some(_) => "have neighbouring iterations use neighbouring elements",
            None => "index it alike in all iterations, as with a loop's counter",
        };
        match self.cost {
            Cost::Gather => write!(f, "gathers from {array}; to avoid that, {adjacent}"),
            Cost::Scatter => {
                write!(f, "stores to {array} one lane at a time; to avoid that, {adjacent}")
            }
            Cost::Atomic => write!(
                f,
                "updates {array} atomically one lane at a time; a `reduction` would avoid that"
            ),
            Cost::Update => write!(f, "updates the elements of {array} one lane at a time"),
            Cost::RaggedRows => write!(
                f,
                "walks rows of different lengths, which is fastest without lanes; rows of one \
                 length would get them"
            ),
            Cost::Division => write!(
                f,
                "divides 64-bit integers one lane at a time; 32-bit integers, or one divisor for \
                 all iterations, would avoid that"
            ),
        }
    }
}
