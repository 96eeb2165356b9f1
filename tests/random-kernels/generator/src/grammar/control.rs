//! Control flow, calls, references and statements.

use super::Rules;

/// Expressions of any type.
pub const ANY: Rules = &[
    "(if $bool {\n$T\n} else {\n$T\n})",
    "(if $bool { $T } else { $T })",
    "(if $bool {\n$jump\n} else {\n$T\n})",
    "(if let Some(@A) = $opt_A {\n$bind$T$end\n} else {\n$T\n})",
    "(match $I {\n0 | 3 => $T,\n@I @ 1..=9 => $bind$T$end,\n_ => $T,\n})",
    "(match $Suit {\nSuit::Clubs => $T,\nSuit::${Hearts Spades} => $T,\n_ => $T,\n})",
    "(match ($bool, $opt_A) {\n(true, Some(@A)) if $bind$freeze$bool => $T$end,\n(_, None) => $T,\n_ => $T,\n})",
    "({\n$stmts\n$T\n})",
    "('#l: {\n$labelled$stmts\n$T\n})",
    "({\nlet mut #n = 0;\n'#l: loop {\n#n += 1;\nif #n > 3 {\nbreak $T;\n}\n$labelled$stmts\n}\n})",
    "({\nlet #f = |@A: #A| -> #T { $closure$freeze$T$end };\n$freeze if $bool { #f($A) } else { #f($A) }\n})",
    "($A, $T).1",
    "$arr_T[$usize % #L]",
    "?$freeze(*&$slice_T[$count])",
    "?$opt_T\n.unwrap()",
    "?$opt_T.expect(\"none\")",
    "$opt_T.unwrap_or($T)",
    "$opt_T.unwrap_or_else(|| $closure$T)",
    "$opt_A.map_or($T, |@A| $closure$T)",
    "$freeze$iter_A.fold($T, |@T, @A| $closure$T)",
    "std::mem::replace(&mut $borrow_T, $T)",
    "fn #f(@A: #A, @mut_N: #N) -> #T {\n$item$stmts\n$T\n}$end#f($A, $N)",
    "fn #f(@refmut_A: &mut #A, @I: #I) -> #T {\n$item$stmts\n$T\n}$end#f(&mut $borrow_A, $I)",
    "fn #f(@ref_A: &#A, #n: &[#B]) -> #T {\n$item for &@B in #n {\n$bind if $bool {\nreturn $T;\n}\n}\n$lit_T\n}$end$freeze#f(&$A, $slice_B)",
    "(*&$T)",
];

/// Expressions of any type, whose depth a literal bounds.
pub const RECURSIONS: Rules = &[
    "fn #f(level: u32, @A: #A) -> #T {\n$item if level == 0 || $bool {\nreturn $T;\n}\nlet @T = #f(level - 1, $A);\n$bind$T\n}$end#f(${1 2 3}, $A)",
    "fn #f(level: usize, @mut_T: #T) -> #T {\n$item if level < 2 {\n#x = #f(level + 1, $T);\nif $bool {\n#x = #f(level + 1, #x);\n}\n}\n$T\n}$end#f(${0 1}, $T)",
];

pub const PADDED: Rules = &[
    "either($bool, $T, $T)",
    "($Padded ^ $Padded)",
    "(Padded { wide: $i64, ..$Padded })",
    "?$Padded.scaled($u8)",
];

pub const STATEMENTS: Rules = &[
    "$place_A = $A;",
    "$place_N = $N;",
    "($place_A, _, $place_P) = ($A, $N, $P);",
    "?$place_N ${+= -= *= /= %=} $N;",
    "$place_I ${&= |= ^= ^=} $I;",
    "?$place_I ${<<= >>=} $J;",
    "$place_F ${+= -= *= /=} $F;",
    "if $bool {\n$jump;\n}",
    "let (@A, @mut_P) = ($A, $P);",
    "let [@A, .., @mut_A] = [$A, $A, $A];",
    "let Padded { tag: @u8, wide: @mut_i64, .. } = $Padded;",
    "let Some(@A) = $opt_A else {\n$jump;\n};",
    "std::mem::swap(&mut $borrow_A, &mut $borrow_A);",
    "?$borrow_arr_A.swap($count, $count);",
    "$borrow_arr_A.reverse();",
    "?$borrow_arr_A[$count..].fill($A);",
    "?$borrow_arr_A[..$count].copy_from_slice($freeze$slice_A);",
    "$borrow_Padded.absorb($i64);",
    "?${assert debug_assert}!($bool || $bool);",
    "?$freeze assert!($bool || $bool, \"{:?} and {:>4}\", $A, $I);",
    "?$freeze assert_ne!($A, $A);",
    "?$freeze assert_eq!($I & 4, $I & 4, \"at {}\", $N);",
    "?if $bool && $bool {\n${panic unreachable}!(\"with {}\", $freeze$P);\n}",
    "let @mut_A = $A;",
];

pub const COMPOUND_STATEMENTS: Rules = &[
    "if $bool {\n$stmts$end\n} else if $bool {\n$stmts\n}",
    "if let Some(@A) = $opt_A && $bind$bool {\n$stmts\n}",
    "match $I {\n..=1 => {\n$stmts$end\n}\n@I if $bind$freeze$bool$end => {\n$stmts\n}\n_ => {}\n}",
    "'#l: for @usize in 0${.. ..=}$count {\n$loop$stmts\n}",
    "'#l: for @I in ($I${.. ..=}$I)${.rev() .skip(1) .step_by(3) .into_iter()}.take(3) {\n$loop$stmts\n}",
    "'#l: for @A in $arr_A {\n$loop$stmts\n}",
    "$freeze let @mut_A = $A;\n'#l: for @B in $iter_B {\n$loop#x = $A;\n$stmts\n}\n$end$place_A = #x;",
    "'#l: for (@usize, @refmut_A) in $borrow_arr_A.iter_mut().enumerate() {\n$loop$stmts\n}",
    "let mut #n = 0;\n'#l: while #n < 3 && $closure$bool$end {\n#n += 1;\n$loop$stmts\n}",
    "(0..$count).for_each(|@usize| {\n$closure$stmts\n});",
    "{\nlet @refmut_A = &mut $borrow_A;\n$bind$stmts\n}",
    "{\nlet @refmut_A = if $bool { &mut $borrow_A } else { &mut $borrow_A };\n$bind$stmts\n}",
    "if let Some(@refmut_A) = $borrow_arr_A.get_mut($count) {\n$bind$stmts\n}",
    "if $bool {\n$stmts\n}",
];
