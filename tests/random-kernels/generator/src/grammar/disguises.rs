//! Closures, patterns, names and operators that don't mean what their tokens suggest.

use super::Rules;

/// Expressions of any type.
pub const ANY: Rules = &[
    "({\nlet #n = $A;\nlet mut #f = |@A: #A| -> #T {\n$returning$stmts\n$T\n};$end\n#f(#n);\n#f(#n)\n})",
    "({\nlet mut #f = move || -> #T {\n$moved$stmts\n$T\n};$end\n$stmts\n#f();\n#f()\n})",
    "({\nlet mut #f = move || -> #T {\n$moved$stmts\n$T\n};$end\nlet mut #n = (#f, 0);\n#n.0();\nif $bool { #n.0() } else { #f() }\n})",
    "({\nlet #f = move || -> #T { $moved$freeze$T$end };\n$stmts\n#f()\n})",
    "({\nlet #f = |(@A, [@B, _]): (#A, [#B; 2])| -> #T { $returning$freeze$T$end };\n$freeze#f(($A, [$B, $B]))\n})",
    "(match ($opt_A, $opt_A) {\n(Some(@A), None) | (_, Some(#x)) => $bind$T$end,\n_ => $T,\n})",
    "(match [$A, $A, $A] {\n[@A, #n @ ..] if $bind$freeze$bool$end => {\nlet [_, @A] = #n;\n$bind$T$end\n}\n[.., ref @ref_A] => $bind$T,\n})",
    "(match $freeze$slice_A {\n[] => $T,\n[@ref_A] => $bind$T$end,\n&[_, .., @A] => $freeze$bind$T,\n})",
    "(match &($A, $opt_B) {\n(@ref_A, Some(@ref_B)) => $bind$T$end,\n&(@A, None) => $bind$T,\n})",
    "(match $Padded {\n@Padded @ Padded { tag: 0..3, flag: true, .. } => $bind$T$end,\nPadded { wide: @mut_i64, .. } => $bind$T,\n})",
    "({\nlet (out, ${i r#i}) = ($arr_T, $usize % #L);\nout[i]\n})",
    "({\nlet r##n = $T;\n#n\n})",
    "({\nconst #n: #T = $lit_T;\n#n\n})",
];

pub const STATEMENTS: Rules = &[
    "{\nlet ref mut @refmut_A = $borrow_A;\n$bind$stmts\n}",
    "{\nlet [@refmut_A, ..] = &mut $borrow_arr_A;\n$bind$stmts\n}",
    "{\nlet Padded { tag: @refmut_u8, real: @refmut_f32, .. } = &mut $borrow_Padded;\n$bind$stmts\n}",
    "if let [.., ref mut @refmut_A] = $borrow_arr_A[..] {\n$bind$stmts\n}",
    "for @refmut_A in &mut $borrow_arr_A {\n$closure$stmts\n}",
    "[$place_A, .., $place_A] = [$A, $A, $A];",
    "$borrow_Padded ^= $Padded;",
    "$borrow_Padded[$count] ${= ^= |=} $i64;",
    "*(&mut $borrow_I).${min max}(&mut $borrow_I) = $I;",
];

pub const NUMBER: Rules = &[
    "Ring([$T, $T, $T])[$count]",
    "({\nlet mut #n = Ring([$T, $T, $T]);\n#n[$count] = $T;\n#n.0[$usize % 3]\n})",
];

pub const U32: Rules = &[
    "(Odd($u32) ${+ - *} Odd($u32)).0",
    "(${- !}Odd($u32)).0",
    "Odd($u32).${clone abs}().0",
    "Odd($u32).min(Odd::${default() from(7u8)}).0",
    "({\nlet (mut #n, mut #l) = ([Odd($u32), Odd(1)], 0);\n#n[#l] += {\n#l += 1;\nOdd($u32)\n};\n#n[0].0 ^ #n[1].0\n})",
    "({\nlet mut #n = 0u32;\n$freeze let #l = $slice_I.iter().map(|&it| {\n#n = #n.wrapping_mul(31) ^ it as u32;\n#n\n}).${skip(1) take(2) step_by(2) rev()}.fold(0, |all, it| all ^ it);\n#l ^ (#n >> 1)\n})",
];

pub const BOOL: Rules = &["(Odd($u32) ${== != < >=} Odd($u32))"];
