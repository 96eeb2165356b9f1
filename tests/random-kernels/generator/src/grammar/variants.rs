//! Enums with data, `Result` and `?`.

use super::Rules;

pub const NEW_SHAPE: Rules = &[
    "Shape::Line($i16, $bool)",
    "(Shape::Disc { suit: $Suit, radius: $u64 })",
    "Shape::Mark($opt_bool)",
    "Shape::Point",
];

pub const NEW_RESULT: Rules =
    &["Err::<#E, Shape>($Shape)", "Ok::<#E, Shape>($E)", "Ok::<#E, Shape>($E)"];

/// Expressions of any type.
pub const ANY: Rules = &[
    "(match $Shape {\nShape::Line(@i16, true) => $bind$T$end,\nShape::Disc { radius: @u64, suit: Suit::Clubs | Suit::Spades } => $bind$T$end,\nShape::Point | Shape::Mark(None) => $T,\n_ => $T,\n})",
    "(match $res_A {\nOk(@A) => $bind$T$end,\nErr(Shape::Mark(Some(@bool))) => $bind$T$end,\nErr(@Shape) => $bind$T,\n})",
    "(|| -> #res_T {\n$closure let @A = $res_A?;\n$bind Ok($res_T?)\n})()$end.unwrap_or($T)",
    "$res_T.unwrap_or($T)",
    "$res_T.unwrap_or_else(|@Shape| $closure$T)",
    "?$res_T\n.${unwrap() expect(\"error\")}",
];

pub const RESULT: Rules = &[
    "fn #f(#n: #res_A, @B: #B) -> #T {\n$item$stmts\nlet @A = #n?;\n$bind$stmts\nOk($E)\n}$end#f($res_A, $B)",
    "fn #f(@I: #I) -> #T {\n$item for _ in 0..$count {\n#J::try_from($I).map_err(|_| Suit::Hearts)?;\n$res_A?;\n}\n$T\n}$end#f($I)",
    "(|| -> #T {\n$closure let @A = $res_A?;\n$bind Ok($E)\n})()",
    "$opt_E.ok_or($Shape)",
    "$res_A.map(|@A| $closure$E)",
    "$res_A.and_then(|@A| $closure$T)",
    "$T.map_err(|@Shape| $closure$Shape)",
    "$T.${or and}($T)",
    "$freeze$iter_A.try_fold($E, |@E, @A| $closure$T)",
];

pub const OPTION: Rules =
    &["$res_E.ok()", "(|| -> #T {\n$closure let @A = $opt_A?;\n$bind$T\n})()"];

pub const STATEMENTS: Rules = &[
    "if let Shape::Line(@refmut_i16, _) = &mut $borrow_Shape {\n$bind$stmts\n}",
    "if let Ok(@refmut_u16) = &mut $borrow_res_u16 {\n$bind$stmts\n}",
    "if let Err(@Shape) = $res_A {\n$bind$stmts\n}",
];
