//! Arrays, slices, iterators and `Option`. They hold borrows, so their rules freeze the variables.

use super::Rules;
use crate::types::Type;

pub const COUNTS: &[Rules] =
    &[&["($usize % ${2 3 5})", "($U as usize & 3)", "?($u8 as usize)", "${0 1 1 2 3}usize"]];

pub const SLICES: &[Rules] = &[&[
    "?(&$slice_T[$count..])",
    "?(&$slice_T[${.. ..= 1..}$count])",
    "?$slice_T.split_at($count).${0 1}",
    "(&$arr_T[..])",
    "$arr_T.as_slice()",
]];

/// Each is of an exact size, and can be reversed.
const ITERATORS: Rules = &[
    "$iter_A.map(|@A| $closure$T)",
    "$iter_T.rev()",
    "$iter_T.${skip take}($count)",
    "?$iter_T.step_by($count)",
    "$iter_A.enumerate().map(|(@usize, @A)| $closure$T)",
    "$iter_A.zip($iter_T).map(|(_, it)| it)",
    "$slice_A.iter().zip($slice_B).map(|(@ref_A, &@B)| $closure$T)",
    "?$slice_T.${chunks chunks_exact windows}($count).map(|it| it[it.len() - 1])",
    "$slice_T.${chunks chunks_exact windows}(${1 2 3}).map(|it| it[0])",
    "$arr_T.into_iter()",
    "$slice_T.iter().${copied cloned}()",
];

const RANGES: Rules = &[
    "(0..$count).map(|it| it as #T)",
    "($u8..=$u8).step_by(${50 99}).map(|it| it as #T)",
    "($i16..$i16).take($count).map(|it| it as #T)",
];

pub fn iterators(item: &Type) -> Vec<Rules> {
    if item.fits('N') { vec![RANGES, ITERATORS] } else { vec![ITERATORS] }
}

pub const NUMBER: Rules = &[
    "?$freeze$iter_T.${sum product}::<#T>()",
    "?$freeze$iter_T.filter(|&@T| $closure$bool).sum::<#T>()",
];

pub const USIZE: Rules = &[
    "$freeze$slice_A.len()",
    "$freeze$iter_A.filter(|@ref_A| $closure$bool).count()",
    "$freeze$iter_A.position(|@A| $closure$bool).unwrap_or(9)",
];

pub const BOOL: Rules = &[
    "$freeze$iter_A.${any all}(|@A| $closure$bool)",
    "$freeze$slice_P.contains(&$P)",
    "$opt_A.is_${some none}()",
    "$freeze$opt_A.${is_some_and is_none_or}(|@A| $closure$bool)",
];

pub const OPTION: Rules = &[
    "$bool.then(|| $closure$E)",
    "$opt_A.map(|@A| $closure$E)",
    "$opt_A.and_then(|@A| $closure$T)",
    "$T.filter(|&@E| $closure$bool)",
    "$T.or($T)",
    "$freeze$iter_I.${min max}().map(|@I| $closure$E)",
    "$freeze$slice_E.get($count).copied()",
    "$freeze$slice_E.${first last}().copied()",
    "$freeze$iter_E.find(|&@E| $closure$bool)",
    "$freeze$iter_E.reduce(|@E, @E| $closure$E)",
    "$freeze$iter_E.${min_by max_by}(|&@E, &@E| $closure$I.cmp(&$I))",
];

pub const ARRAY: Rules = &[
    "[$E; #L]",
    "std::array::from_fn::<#E, #L, _>(|@usize| $closure$E)",
    "$arr_A.map(|@A| $closure$E)",
];
