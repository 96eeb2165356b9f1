//! What only the body of a `#[parallel]` loop may hold: users' macros, items and allocation.

use super::Rules;

/// Expressions of any type.
pub const ANY: Rules = &[
    "again!($closure$T)",
    "hygienic!($closure$T)",
    "bound!($closure@A = $A => $bind$T)",
    "({\nmacro_rules! #f {\n($$a:expr, $$b:expr) => {{ $$b; $$a }};\n}\n#f!($closure$T, $A)\n})",
    "({\nfn #f(@A: #A) -> #T {\n$inner$stmts\n$T\n}$end\n#f($A)\n})",
    "({\nstruct #n(#T);\nimpl std::ops::Not for #n {\ntype Output = #T;\nfn not(self) -> #T {\nself.0\n}\n}\n!#n($T)\n})",
    "({\nconstant!(#n = $lit_T, #T);\n#n\n})",
    "(*Box::new($T))",
    "vec![$closure$T, $T].swap_remove($usize % 2)",
    "({\nlet #f: Box<dyn Fn() -> #T> = Box::new(move || $moved$freeze$T$end);\n#f()\n})",
    "(match format!(\"{:?}\", $closure$freeze$A$end).len() {\n@usize => $bind$T,\n})",
    "({\nlet #n = $A;\nlet @usize = format!(\"{#n:?}\").len();\n$bind$T\n})",
];

pub const STATEMENTS: Rules = &[
    "Padded { wide: $place_i64, .. } = $Padded;",
    "assign!($closure$place_A, $A);",
    "again!($closure$place_I ^= $I);",
    "{\nlet mut #n = String::new();\nwrite!(#n, \"{:?}\", $closure$freeze$A$end).unwrap();\n$place_usize = #n.len();\n}",
];
