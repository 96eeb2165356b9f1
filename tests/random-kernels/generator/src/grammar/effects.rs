//! What iterations do to a variable from outside the loop. No result depends on their order.
//!
//! In these rules `NAME` is the variable, `OP` one of the effect's operators, `AT` the iteration's
//! number, `OUT` the row that it writes, `SLOT` its element of `NAME`, and `WIDTH` a team's rows.

use super::Rules;

#[derive(Clone, Copy)]
pub struct Effect {
    /// What `T` may be.
    pub letter: char,
    pub operators: &'static str,
    /// Comes before the loop.
    pub start: &'static str,
    pub clause: &'static str,
    /// One of them is in the body.
    pub uses: Rules,
    /// Whether every iteration must get to it.
    pub is_unconditional: bool,
    /// Comes after a team's loop, and shows the result in the team's rows.
    pub end: &'static str,
    /// What the function returns of it.
    pub result: &'static str,
}

const REDUCTION: Effect = Effect {
    letter: 'I',
    operators: "+",
    start: "let mut NAME = 1 as #T;",
    clause: "reduction(OP: NAME)",
    uses: &[],
    is_unconditional: false,
    end: "out[0].notes[7] ^= NAME as u64;",
    result: "NAME",
};

const BITS: Effect = Effect {
    operators: "^ ^ & |",
    start: "let mut NAME = $lit_T;",
    uses: &[
        "NAME = NAME OP $T;",
        "NAME = NAME OP $T OP if $bool { $T } else { $jump };",
        "for _ in 0..$count {\nNAME OP= $T;\n}",
        "NAME OP= $T;",
    ],
    ..REDUCTION
};

const SUM: Effect = Effect {
    uses: &["?NAME ${+= -=} $T;", "?NAME = NAME + ($T & 3) - ($T & 1);", "NAME += $T & 1;"],
    ..REDUCTION
};

/// Sums of bytes are exact in any order.
const FLOAT_SUM: Effect = Effect { letter: 'F', uses: &["NAME ${+= -=} $u8 as #T;"], ..REDUCTION };

const EXTREME: Effect = Effect {
    operators: "min max",
    uses: &["if $bool {\nNAME = NAME.OP($T);\n}", "NAME = NAME.OP($T);"],
    ..REDUCTION
};

const LOGICAL: Effect = Effect {
    operators: "&& ||",
    start: "let mut NAME = $lit_bool;",
    uses: &["NAME = NAME OP $bool;"],
    ..REDUCTION
};

const DIGEST: Effect = Effect {
    operators: "combine",
    start: "let mut NAME = Digest::of($lit_u32);",
    uses: &["NAME = NAME.combine(Digest::of($u32));"],
    end: "out[0].notes[7] ^= NAME.hash as u64;",
    ..REDUCTION
};

pub const REDUCTIONS: &[Effect] = &[
    BITS,
    SUM,
    FLOAT_SUM,
    EXTREME,
    LOGICAL,
    DIGEST,
    Effect { letter: 'F', uses: &["NAME = NAME.OP(not_nan($T) + 0.0);"], ..EXTREME },
    Effect { operators: "*", uses: &["?NAME *= $T;", "NAME *= $T & 1;"], ..REDUCTION },
];

const LEAST: Effect = Effect {
    letter: 'N',
    operators: "min",
    start: "let mut NAME = ($lit_T, 77usize);",
    uses: &[
        "let #n = $T;\nif #n ${< <=} NAME.0 {\nNAME = (#n, AT);\n}",
        "let (#n, #l) = ($T, $bool);\nif #l && NAME.0 > #n {\nNAME = (#n, AT);\n}",
        "let #n = ($T, $usize);\nif #n < NAME {\nNAME = #n;\n}",
    ],
    ..REDUCTION
};

/// Reductions of other types than numbers, and those that are written as an `if`.
pub const COMPOUND_REDUCTIONS: &[Effect] = &[
    LEAST,
    Effect {
        letter: 'I',
        uses: &["NAME = NAME.OP(($T, $usize));", "NAME = NAME.OP(($T, AT));"],
        operators: "min max",
        start: "let mut NAME = ($lit_T, 99usize);",
        ..LEAST
    },
    Effect {
        operators: "max",
        start: "let (mut NAME, mut NAME_at) = ($lit_T, 77usize);",
        clause: "reduction(OP: NAME, NAME_at)",
        uses: &[
            "let #n = $T;\nif #n ${> >=} NAME {\nNAME = #n;\nNAME_at = AT;\n}",
            "let (#n, #l) = ($T, $usize);\nif #n > NAME || #n == NAME && #l < NAME_at {\nNAME = #n;\nNAME_at = #l;\n}",
        ],
        result: "(NAME, NAME_at)",
        ..LEAST
    },
    Effect {
        start: "let mut NAME = $lit_T;",
        uses: &[
            "let #n = $T;\nif #n ${< <=} NAME {\nNAME = #n;\n}",
            "let #n = $T;\nNAME = if #n < NAME { #n } else { NAME };",
        ],
        ..LEAST
    },
    Effect {
        operators: "+ * ^",
        start: "let mut NAME = Wrapping($lit_T);",
        uses: &["NAME OP= Wrapping($T);"],
        ..REDUCTION
    },
    Effect {
        letter: 'V',
        start: "let mut NAME = #T::ONE;",
        uses: &["NAME ${+= -=} #T::splat($u8 as #E).with_y($i8 as #E);"],
        ..REDUCTION
    },
];

const SCAN: &str = "scan(OP: NAME)";

pub const SCANS: &[Effect] = &[
    Effect {
        clause: SCAN,
        uses: &[
            "NAME OP= $T;\nlet @T = NAME;",
            "if $bool {\nNAME OP= $T;\n}\nOUT.#T${s}[0] = NAME;",
            "for it in &mut OUT.#T${s} {\n*it ^= NAME;\n}\nNAME OP= $T;",
            "OUT.#T${s}[0] = NAME;\nNAME OP= $T;",
        ],
        ..BITS
    },
    Effect {
        clause: SCAN,
        uses: &[
            "?NAME ${+= -=} $T;\nOUT.#T${s}[0] = NAME;",
            "let mut #n = [$T & 1];\nlet [ref mut #l] = #n;\nif NAME % 3 == 0 {\n*#l = 1;\n}\nNAME += #n[0];",
            "OUT.#T${s}[0] ^= NAME;\nNAME += $T & 1;",
        ],
        ..SUM
    },
    Effect { clause: SCAN, uses: &["NAME += $u8 as #T;\nOUT.#T${s}[0] = NAME;"], ..FLOAT_SUM },
    Effect { clause: SCAN, uses: &["OUT.#T${s}[0] = NAME;\nNAME = NAME.OP($T);"], ..EXTREME },
    Effect { clause: SCAN, uses: &["NAME = NAME OP $bool;\nOUT.bools[0] ^= NAME;"], ..LOGICAL },
    Effect {
        clause: SCAN,
        uses: &["OUT.u32s[0] = NAME.hash;\nNAME = NAME.combine(Digest::of($u32));"],
        ..DIGEST
    },
];

const BINS: &str = "let mut NAME = ${vec! }[1 as #T; 5];";

pub const REDUCED_ARRAYS: &[Effect] = &[
    Effect {
        start: BINS,
        uses: &[
            "?NAME[$count] OP= $T;",
            "let #n = $usize % 5;\nNAME[#n] = NAME[#n] OP $T;",
            "for #n in 0..5 {\nNAME[#n] OP= $T;\n}",
            "NAME[$usize % 5] OP= $T;",
        ],
        ..BITS
    },
    Effect {
        start: BINS,
        uses: &["?NAME[$usize % 5] ${+= -=} $T;", "NAME[$usize % 5] += $T & 1;"],
        ..SUM
    },
    Effect { start: BINS, uses: &["NAME[$usize % 5] += $u8 as #T;"], ..FLOAT_SUM },
    Effect { start: BINS, uses: &["let #n = $usize % 5;\nNAME[#n] = NAME[#n].OP($T);"], ..EXTREME },
    Effect {
        start: "let mut NAME = [[1 as #T; 2]; 3];",
        uses: &["NAME[$usize % 3][$usize % 2] OP= $T;"],
        ..BITS
    },
    // A team keeps the first 2,048 elements to itself.
    Effect {
        start: "let mut NAME = vec![1 as #T; 2050];",
        uses: &["NAME[2046 + $usize % 4] OP= $T;"],
        ..BITS
    },
];

const ATOMIC: Effect = Effect {
    start: "let mut NAME = [0 as #T; 4];",
    clause: "",
    end: "for it in NAME {\nout[0].notes[7] = out[0].notes[7].rotate_left(9) ^ it as u64;\n}",
    ..REDUCTION
};

pub const ATOMICS: &[Effect] = &[
    Effect { clause: "", uses: &["#[atomic]\nNAME OP= $T;"], ..BITS },
    Effect { clause: "", uses: &["#[atomic]\nNAME = NAME.OP($T);"], ..EXTREME },
    Effect {
        operators: "^ |",
        uses: &["let #n = $T;\n#[atomic]\nNAME[$usize % 4] OP= #n;"],
        ..ATOMIC
    },
    Effect {
        letter: 'F',
        uses: &["let #n = $usize % 4;\n#[atomic]\nNAME[#n] += $u8 as #T;"],
        ..ATOMIC
    },
    Effect {
        operators: "max wrapping_add wrapping_sub",
        uses: &["let #n = $usize % 4;\n#[atomic]\nNAME[#n] = NAME[#n].OP($T);"],
        ..ATOMIC
    },
    Effect { letter: 'N', uses: &["#[atomic]\nNAME[$usize % 4] = 3 as #T;"], ..ATOMIC },
    // Who gets a ticket or a seat depends on the order, but not which are given out.
    Effect {
        start: "let mut NAME = [0${u16 i32 u32 u64}; 2];",
        uses: &[
            "#[atomic]\nlet #n = { let old = NAME[0]; NAME[0] += 3; old };\n#[atomic]\nNAME[1] ^= #n;",
        ],
        ..ATOMIC
    },
    Effect {
        uses: &[
            "let #n = $usize % 3;\n#[atomic]\nlet #l = if NAME[#n] == 0 { NAME[#n] = 5; true } else { false };\n#[atomic]\nNAME[3] += #l as #T;",
        ],
        ..ATOMIC
    },
];

pub const LAST_VALUES: &[Effect] = &[Effect {
    letter: 'P',
    start: "let mut NAME = $lit_T;",
    clause: "lastprivate(NAME)",
    uses: &["NAME = $T;\nif $bool {\nNAME = $T;\n}", "NAME = $T;\nlet @T = NAME;", "NAME = $T;"],
    is_unconditional: true,
    ..REDUCTION
}];

/// Its elements are small enough for their stores to be streamed, where they are replaced unread.
const OUTPUT: Effect = Effect {
    letter: 'P',
    start: "let mut NAME = vec![$lit_T; rows.len()];",
    clause: "",
    uses: &["SLOT = $T;"],
    is_unconditional: true,
    ..REDUCTION
};

pub const OUTPUTS: &[Effect] = &[
    OUTPUT,
    Effect { letter: 'A', start: "let mut NAME = vec![$leaf_T; rows.len()];", ..OUTPUT },
    // The result shows the view's gaps too.
    Effect {
        start: "let mut NAME = vec![$lit_T; 8 * rows.len()];\nlet mut NAME_view = with_columns(&mut NAME, 4).slice_move(s![${..;2 1..;-2}, ${1..3 ..;-2}]);",
        uses: &[
            "NAME_view[[AT, $usize % 2]] = $T;",
            "let #n = $T;\nNAME_view.row_mut(AT).fill(#n);",
            "let @T = NAME_view[(AT, 0)];\nNAME_view[(AT, 1)] = #x;",
        ],
        is_unconditional: false,
        ..OUTPUT
    },
    Effect {
        start: "let mut NAME = vec![[$lit_T; 3]; rows.len()];",
        uses: &["SLOT = [$T, $T, $T];"],
        ..OUTPUT
    },
    Effect {
        start: "let mut NAME = vec![($lit_T, 7u8); rows.len()];",
        uses: &[
            "(SLOT).0 = $T;",
            "let (#n, _) = &mut SLOT;\n*#n = $T;",
            "let #n = &mut SLOT;\n*#n = ($T, #n.1);",
            "if $bool {\nSLOT = ($T, $u8);\n}",
            "SLOT = ($T, $u8);",
        ],
        ..OUTPUT
    },
];

pub const HOST_OUTPUTS: &[Effect] = &[
    Effect {
        letter: 'I',
        uses: &[
            "let #n = &mut SLOT;\n*#n = again!(*#n) ^ $T;",
            "SLOT = format!(\"{}\", SLOT).len() as #T;",
            "let #n = &mut SLOT;\n*#n = format!(\"{#n}\").len() as #T;",
            "SLOT = again!(SLOT) ^ $T;",
            "#[cfg(any())]\n{\nSLOT = $T;\n}",
            "let #n = &mut SLOT;\nassign!(*#n, $closure$T);",
        ],
        ..OUTPUT
    },
    Effect {
        start: "let mut NAME = vec![String::from(\"old\"); rows.len()];",
        uses: &["SLOT = format!(\"{:?}\", $closure$freeze$T);"],
        ..OUTPUT
    },
    Effect {
        start: "let mut NAME = vec![Tagged($lit_T, 7); rows.len()];",
        uses: &["*(SLOT) = $T;", "let #n: &mut #T = &mut SLOT;\n*#n = $T;"],
        ..OUTPUT
    },
];

const TILE: Effect = Effect {
    letter: 'P',
    start: "let mut NAME = [$lit_T; WIDTH];",
    clause: "",
    uses: &["let #n = &mut NAME[AT];\n*#n = $T;", "NAME[AT] = $T;"],
    end: "#[parallel_for]\nfor k in 0..rows.len() {\nout[k].#T${s}[1] = NAME[rows.len() - 1 - k];\n}",
    ..REDUCTION
};

/// What a team's loops pass to each other.
pub const TILES: &[Effect] = &[
    TILE,
    Effect { start: "let NAME = &mut [$lit_T; WIDTH];", ..TILE },
    Effect { start: "let (ref mut NAME, _) = ([$lit_T; WIDTH], 0);", ..TILE },
    Effect {
        start: "let [mut #n, mut #l] = [[$lit_T; WIDTH], [$lit_T; WIDTH]];\nlet NAME = if $bool { &mut #n } else { &mut #l };",
        ..TILE
    },
    Effect {
        start: "let (mut NAME, mut NAME_next) = (&mut [$lit_T; WIDTH], &mut [$lit_T; WIDTH]);",
        end: "for _ in 0..3 {\n#[parallel_for]\nfor k in 0..WIDTH {\nNAME_next[k] = NAME[(k + 1) % WIDTH];\n}\nstd::mem::swap(&mut NAME, &mut NAME_next);\n}\nout[0].#T${s}[1] = NAME[0];",
        ..TILE
    },
];
