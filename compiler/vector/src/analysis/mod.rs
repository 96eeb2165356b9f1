//! What the vectorizer knows of a source function, for one version of its lane loop.

mod indices;
mod ranges;
mod shapes;

pub use indices::SaturatingCast;
pub use omp_ir::Range;
pub use ranges::Ranges;
pub use shapes::{Division, Shape, Shapes, Treatment};

use crate::import::Source;

/// The results of all analyses.
pub struct Analysis {
    pub source: Source,
    pub version: Version,
    pub ranges: Ranges,
    pub shapes: Shapes,
    /// For each value, whether it flows into an address.
    pub is_index: Vec<bool>,
}

/// Which version of the body is analyzed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Version {
    /// It may assume what a guard can check.
    Fast,
    Masked,
}

impl Analysis {
    pub fn new(whole: Source, version: Version) -> Self {
        let source = &whole;
        let is_index = indices::indices(&source.function);
        let small_casts = match version {
            Version::Fast => indices::casts_before_commit(&source.function, &is_index),
            Version::Masked => Vec::new(),
        };
        let ranges = Ranges::new(source, small_casts);
        let shapes = Shapes::new(source, &ranges, &is_index, version);
        Self { source: whole, version, shapes, ranges, is_index }
    }
}
