//! What a body takes from the function around it: closures, nested data and views with strides.

use super::Rules;

/// Expressions of any type.
pub const ENCLOSING: Rules = &[
    "let #f = |@A: #A| -> #T {\n$enclosing$stmts\n$T\n};$end#f($A)",
    "let #f = move |@A: #A, @mut_N: #N| -> #T {\n$enclosing$moved$freeze$T\n};$end#f($A, $N)",
    "let #f = |@A: #A| -> #T { $enclosing$T };$end$opt_A.map_or($T, &#f)",
    "let #f =\n#[declare_target]\n|@A: #A| -> #T { $enclosing$T };$end applied(&#f, $A)",
    "#f: impl Sync + Fn(#A) -> #T = move |@A: #A| -> #T {\n$passed$stmts\n$T\n}$end#f($A)",
    "#f: impl Fn(#A, #I) -> #T + Sync = |@A: #A, @I: #I| -> #T { $passed$T }$end#f($A, $I)",
    "$enclosing let #n = ${vec! }[vec![$leaf_T, $leaf_T], vec![$leaf_T], Vec::new()];$end#n[$usize % 3].${first last}().copied().unwrap_or($T)",
    "?$enclosing let #n = ${vec! }[vec![$leaf_T, $leaf_T, $leaf_T], vec![$leaf_T]];$end({\nlet #l = $usize % 2;\n#n[#l][$count]\n})",
    "$enclosing let #n = vec![vec![Vec::new(), vec![$leaf_A; 2]], vec![vec![$leaf_A]]];$end#n[$usize % 2].iter().flatten().fold($T, |@T, &@A| $closure$T)",
    "$enclosing let #n = ${vec! }[Bag::of($leaf_T, &[$leaf_T, $leaf_T]), Bag::of($leaf_T, &[])];$end#n[$usize % 2].item($count)",
    "$enclosing let #l = sheet([$leaf_T, $leaf_T, $leaf_T]);\nlet #n = #l.slice(s![${1.. ..;2 ..;-1}, ${..4 1..;2 ..;-3}])${ .reversed_axes()};$end#n[[$usize % 3, $usize % 3]]",
    "$enclosing let #l = sheet([$leaf_A, $leaf_A, $leaf_A]);\nlet #n = #l.slice(s![${1..5 ..;-2}, ${2.. ..;3}]);$end#n.${row column}($usize % 3).iter().fold($T, |@T, &@A| $closure$T)",
    "$enclosing let #l = sheet([$leaf_T, $leaf_T, $leaf_T]);\nlet #n = #l.slice(s![..;${1 2 -1}, 1..]);$end#n.slice(s![$closure$usize % 2.., ..;${2 -2}]).get(($count, $count)).copied().unwrap_or($T)",
];
