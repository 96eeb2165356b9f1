//! How loops are registered.

use crate::bench::Bench;
use omp_harness::{Error, Row, Selection};

/// Loops that share a table.
pub struct Group {
    /// Selects the whole group on the command line, and names its files.
    pub name: &'static str,
    pub title: &'static str,
    pub loops: &'static [Loop],
}

impl Group {
    pub fn select(&self, selection: &Selection) -> Vec<&'static Loop> {
        self.loops.iter().filter(|it| selection.includes(it.name, self.name)).collect()
    }
}

pub struct Loop {
    /// Also the name of its files, and of its C and ISPC functions.
    pub name: &'static str,
    pub c: &'static str,
    pub ispc: &'static str,
    pub measure: fn(&Bench) -> Result<Row, Error>,
}

/// Lists loops by the names of their modules. The C and ISPC files are beside the modules' own.
macro_rules! loops {
    ($($name:ident),* $(,)?) => {
        &[$($crate::group::Loop {
            name: stringify!($name),
            c: include_str!(concat!(stringify!($name), ".c")),
            ispc: include_str!(concat!(stringify!($name), ".ispc")),
            measure: $name::measure,
        }),*]
    };
}

pub(crate) use loops;
