//! Sorts, searches and the rarer methods of slices, iterators and `Option`.

use super::Rules;

pub const USIZE: Rules = &[
    "$freeze$slice_A.partition_point(|&@A| $closure$bool)",
    "$freeze$slice_O.binary_search(&$O).unwrap_or_else(|at| at + 10)",
    "$freeze$slice_A.binary_search_by_key(&$I, |&@A| $closure$I).unwrap_or_else(|at| at + 10)",
    "({\nlet mut #n = $arr_O;\n#n.sort_unstable();\nlet #l = $O;\n#n.partition_point(|&it| it < #l)\n})",
    "$freeze$iter_A.rposition(|@A| $closure$bool).unwrap_or(9)",
];

pub const NUMBER: Rules = &[
    "({\nlet mut #n = $arr_I;\n#n.sort${ _unstable}();\n#n.binary_search(&$I).map_or(#n[0] as #T, |at| at as #T)\n})",
    "($freeze$slice_A.partition_point(|&@A| $closure$bool) as #T)",
    "($freeze($I, $O).cmp(&($I, $O)).then_with(|| $closure$J.cmp(&$J)) as i8 as #T)",
];

pub const BOOL: Rules = &[
    "$freeze$slice_P.is_sorted()",
    "$freeze$slice_P.${starts ends}_with($slice_P)",
    "($freeze$slice_N ${< <= ==} $slice_N)",
];

pub const OPTION: Rules = &[
    "$T.xor($T)",
    "$T.zip($opt_A).map(|it| it.0)",
    "$freeze$iter_E.${min max}_by_key(|&@E| $closure$O)",
    "$freeze$iter_E.${skip take}_while(|&@E| $closure$bool).last()",
    "$freeze$iter_E.chain($iter_E).nth($count)",
    "$freeze$iter_A.find_map(|@A| $closure$T)",
    "$freeze$slice_E.iter().cycle().nth($count).copied()",
];

pub const STATEMENTS: Rules = &[
    "$borrow_arr_O.sort${ _unstable}();",
    "$borrow_arr_F.sort${ _unstable}_by(|a, b| not_nan(*a).total_cmp(&not_nan(*b)));",
    "$borrow_arr_A.sort${ _unstable}_by_key(|&@A| $closure$freeze$O);",
    "?$borrow_arr_A.rotate_${left right}($count);",
    "?$borrow_arr_A.copy_within(..$count, $count);",
];
