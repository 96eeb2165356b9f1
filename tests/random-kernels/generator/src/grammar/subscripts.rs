//! Loops that write the array `cells` at computed subscripts.
//!
//! No iterations conflict if `Pattern` is sound, and most may if it is twisted. Each loop has a `y`,
//! `LOOP` for its directive, and `ITERATION` where an iteration starts. Each value that is read goes
//! into one that is written, so that a conflict can't be optimized away.

use super::Rules;
use crate::function::Kind;

/// A loop over some places `(x, y)`, which a launch must prove to be distinct cells.
pub struct Nest {
    pub kind: Kind,
    pub clause: &'static str,
    /// Up to the body's first statement.
    pub head: &'static str,
    /// The ways to number the places.
    pub formulas: Rules,
}

const RECTANGLE: Nest = Nest {
    kind: Kind::Target,
    clause: "",
    head: "LOOP\nfor y in ${0..n.height (0..n.height).rev()} {\nITERATION\nfor x in 0..n.width {",
    formulas: &[
        "y * n.across + x",
        "x * n.down + y",
        "2 * (n.across * y + x) + 1",
        "(n.height + 3 - y) * n.across + x",
    ],
};

const SEGMENTS: Nest = Nest {
    kind: Kind::Target,
    clause: "",
    head: "LOOP\nfor y in 0..n.height {\nITERATION\nfor x in starts[y]..starts[y + 1] {",
    formulas: &["x"],
};

pub const NESTS: &[Nest] = &[
    RECTANGLE,
    Nest {
        head: "LOOP\nfor i in 0..n.width * n.height {\nITERATION\nlet (x, y) = (i % n.width, i / n.width);",
        ..RECTANGLE
    },
    Nest {
        clause: "collapse(2)",
        head: "LOOP\nfor y in 0..n.height {\nITERATION\nfor x in 0${.. ..=}y {",
        formulas: &["y * (y + 1) / 2 + x", "y * n.down + x", "x * n.down + y"],
        ..RECTANGLE
    },
    SEGMENTS,
    Nest {
        clause: "collapse(2)",
        head: "LOOP\nfor y in 0..n.height {\nfor x in 0..n.width {\nITERATION",
        ..RECTANGLE
    },
    Nest {
        head: "let width = n.width as ${u32 i32 u16 i64};\nLOOP\nfor i in 0..width * 5 {\nITERATION\nlet (x, y) = ((i % width) as usize, (i / width) as usize);",
        formulas: &["y * n.across + x"],
        ..RECTANGLE
    },
    Nest {
        head: "LOOP\nfor i in 0..n.width * n.height * 3 {\nITERATION\nlet (x, y) = (i % n.width, i / n.width % n.height * 3 + i / (n.width * n.height));",
        formulas: &["y * n.across + x", "x * (3 * n.down) + y"],
        ..RECTANGLE
    },
    Nest {
        clause: "collapse(2)",
        head: "LOOP\nfor y in 0..n.height {\nITERATION\nfor x in y${ +1}..n.height {",
        formulas: &["y * n.down + x", "x * n.down + y"],
        ..RECTANGLE
    },
    Nest {
        head: "LOOP\nfor (y, bounds) in starts.windows(2).enumerate() {\nITERATION\nfor x in bounds[0]..bounds[1] {",
        ..SEGMENTS
    },
    Nest {
        kind: Kind::Teams,
        head: "LOOP\nfor y in 0..n.height {\nITERATION\n#[parallel_for]\nfor x in 0..n.width {",
        ..RECTANGLE
    },
    Nest {
        head: "let bits = n.width.ilog2();\nLOOP\nfor i in 0..n.height << bits {\nITERATION\nlet (x, y) = (i & ((1 << bits) - 1), i >> bits);",
        ..RECTANGLE
    },
];

/// How a body gets from a place to its cell. `FORMULA` is one of the nest's.
pub struct Route {
    pub items: &'static str,
    /// Comes before the loop.
    pub start: &'static str,
    /// Comes first in the body.
    pub local: &'static str,
    /// `OWN` is the place's cell, and `NEAR` is another one unless `n.shift` is 0.
    pub own: &'static str,
    pub near: &'static str,
    /// Whether the loop is in a method of `Grid`, which holds the cells.
    pub is_method: bool,
}

const DIRECT: Route = Route {
    items: "",
    start: "",
    local: "",
    own: "cells[FORMULA]",
    near: "cells[FORMULA + n.shift]",
    is_method: false,
};

const CALLED: Route = Route { own: "cells[at(x, y)]", near: "cells[at(x + n.shift, y)]", ..DIRECT };

/// With its subscripts and methods, for elements of type `T`.
pub const GRID: &str = "#[derive(DeviceView)]\nstruct Grid {\nn: Sizes,\ncells: Vec<#T>,\nothers: [#T; 3],\n}\n\n\
    #[declare_target]\nimpl Grid {\nfn at(&self, x: usize, y: usize) -> usize {\nlet n = &self.n;\nFORMULA\n}\n\n\
    fn near(&self, x: usize, y: usize) -> #T {\nself.cells[self.at(x, y) + self.n.shift] ^ self.others[y % 3]\n}\n\n\
    fn cell_mut(&mut self, x: usize, y: usize) -> &mut #T {\n&mut self[(x, y)]\n}\n}\n\n\
    #[declare_target]\nimpl std::ops::Index<(usize, usize)> for Grid {\ntype Output = #T;\n\
    fn index(&self, (x, y): (usize, usize)) -> &#T {\n&self.cells[self.at(x, y)]\n}\n}\n\n\
    #[declare_target]\nimpl std::ops::IndexMut<(usize, usize)> for Grid {\n\
    fn index_mut(&mut self, (x, y): (usize, usize)) -> &mut #T {\nlet at = self.at(x, y);\n&mut self.cells[at]\n}\n}\n";

pub const ROUTES: &[Route] = &[
    Route {
        items: "#[declare_target]\nfn cell_at(x: usize, y: usize, n: Sizes) -> usize {\nFORMULA\n}",
        own: "cells[cell_at(x, y, n)]",
        near: "cells[cell_at(x, y, n) + n.shift]",
        ..DIRECT
    },
    Route { own: "self[(x, y)]", near: "self[(x + n.shift, y)]", is_method: true, ..DIRECT },
    Route { local: "let at = |x: usize, y: usize| FORMULA;", ..CALLED },
    Route {
        local: "let at = self.at(x, y);",
        own: "self.cells[at]",
        near: "self.near(x, y)",
        is_method: true,
        ..DIRECT
    },
    Route {
        items: "#[derive(Clone, Copy, DeviceCopy)]\nstruct Extent(Sizes);\n\n#[declare_target]\nimpl Extent {\nfn at(self, x: usize, y: usize) -> usize {\nlet n = self.0;\nFORMULA\n}\n}",
        start: "let extent = Extent(n);",
        own: "cells[extent.at(x, y)]",
        near: "cells[extent.at(x + n.shift, y)]",
        ..DIRECT
    },
    DIRECT,
    Route { own: "*self.cell_mut(x, y)", near: "self.near(x, y)", is_method: true, ..DIRECT },
    Route { start: "let at = |x: usize, y: usize| FORMULA;", ..CALLED },
];

pub const UPDATES: Rules = &[
    "let #n = NEAR ^ $T;\nOWN = #n;",
    "let #n = $T ^ NEAR;\nOWN ^= #n;",
    "if $bool {\nOWN = $T;\n} else {\nlet #n = NEAR;\nOWN = #n ^ $T;\n}",
    "let (#n, #l) = (NEAR, $T);\nlet #f = &mut OWN;\n*#f = #n ^ #l;",
];

/// Whole loops that take a row's segment as a slice.
pub const SLICED: Rules = &[
    "LOOP\nfor y in 0..n.height {\nITERATION\nfor it in &mut cells[starts[y]..starts[y + 1]] {\n*it ^= $T;\n}\n}",
    "LOOP\nfor y in 1..starts.len() {\nITERATION\nlet #n = &mut cells[starts[y - 1]..starts[y]];\n#n.reverse();\nif let Some(it) = #n.first_mut() {\n*it = $T;\n}\nfor it in #n {\n*it ^= $T;\n}\n}",
];

/// Bodies that write at the scan's count, `kept`. Sound `counts` are not 0.
pub const COMPACTIONS: Rules = &[
    "if rows[y % 40].bools[0] {\ncells[kept] = $T;\nkept += counts[y];\n}",
    "if $bool {\nkept += counts[y];\ncells[kept] ^= $T;\n}",
    "for k in 0..counts[y].max(1) {\ncells[kept + k] = $T;\n}\nkept += counts[y];",
];

/// The loops of `independent`, with their other clause. An iteration owns the cells `a` and `b`.
pub const SCATTER_LOOPS: &[(&str, &str)] = &[
    (
        "",
        "for y in 0..order.len() / 2 {\nITERATION\nlet (a, b) = (order[2 * y], order[2 * y + 1]);",
    ),
    (
        "",
        "for (y, pair) in order.chunks(2).enumerate() {\nITERATION\nlet (a, b) = (pair[0], pair[1]);",
    ),
    (
        "",
        "for y in (1..order.len()).step_by(2).rev() {\nITERATION\nlet (a, b) = (order[y], order[y - 1]);",
    ),
    (
        "collapse(2)",
        "for y in 0..n.height {\nfor x in 0..n.width {\nITERATION\nlet (a, b) = (order[2 * (y * n.width + x)], order[2 * (y * n.width + x) + 1]);",
    ),
];

/// No iteration owns the cell `n.shared`.
pub const SCATTERS: Rules = &[
    "cells[a] = $T;",
    "cells[b] = cells[a] ^ $T;",
    "let #n = cells[n.shared] ^ $T;\ncells[a] ^= #n;",
    "if $bool {\ncells.swap(a, b);\n}",
    "cells.swap(b, if $bool { a } else { b });",
    "if $bool {\ncells[a] = cells[n.shared];\n} else {\ncells[b] = $T;\n}",
    "for at in [a, b] {\nlet #n = $T;\ncells[at] ^= #n;\n}",
    "let #n = $T;\ncells[b..b + 1].fill(#n);",
    "let #n = $T;\nlet #l = &mut cells[a];\n*#l = *#l ^ #n;",
];
