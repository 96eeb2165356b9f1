//! Operators, and the methods whose results are exact.
//!
//! A NaN's bits and the sign of the least of two zeros may differ between devices, so `not_nan`
//! and `+ 0.0` hide them.

use super::Rules;

pub const NUMBER: Rules = &[
    "($N as #T)",
    "($N as #T)",
    "($N as #I as #T)",
    "?($T ${+ - *} $T)",
    "?($T ${+ - * / %} $T)",
    "?($T\n${+ - * / %} $lit_T)",
    "?(&$freeze$T ${+ - * / %} $T)",
    "?$T.${div_euclid rem_euclid}($T)",
    "?$T\n.clamp($lit_T, $T)",
    "?polynomial($T, $T)",
    "either($bool, $T, $T)",
    "$T.midpoint($T)",
];

pub const INTEGER: Rules = &[
    "($T ${& | ^} $T)",
    "($T ${& | ^} $T)",
    "(!$T)",
    "($T ${/ %} ${1 2 3 7 8 10 64 127})",
    "($T ${<< >>} ${0 1 3 7})",
    "($T ${<< >>} ($I & 7))",
    "?($T ${<< >>} $I)",
    "($bool as #T)",
    "($Suit as #T)",
    "#T::from($bool)",
    "#T::from($narrower_T)",
    "$T.${min max}($T)",
    "std::cmp::${min max}($T, $T)",
    "$T.${wrapping saturating}_${add sub mul}($T)",
    "$T.${wrapping saturating}_${add sub mul}($T)",
    "$T.overflowing_${add sub mul}($T).0",
    "?$T\n.wrapping_${div rem div_euclid rem_euclid}($T)",
    "?$T.saturating_div($T)",
    "$T.wrapping_${shl shr}($u32)",
    "$T.rotate_${left right}($u32)",
    "$T.${wrapping saturating}_pow($u32)",
    "?$T.pow($u32 % 5)",
    "$T.${wrapping_neg swap_bytes reverse_bits}()",
    "?$T.isqrt()",
    "$T.checked_${add sub mul div rem div_euclid rem_euclid}($T).unwrap_or($T)",
    "$T.checked_${shl shr pow}($u32).unwrap_or($T)",
    "#T::from_${le be}_bytes($bytes_T)",
    "#T::from_le_bytes($T.to_${be ne}_bytes())",
    "($freeze$I.cmp(&$I) as #T)",
    "($freeze not_nan($F).total_cmp(&not_nan($F)) as #T)",
];

pub const SIGNED: Rules = &[
    "?(-$T)",
    "?$T.abs()",
    "$T.${signum wrapping_abs saturating_abs saturating_neg}()",
    "$T.${wrapping saturating}_${add sub}_unsigned($unsigned_T)",
    "$unsigned_T.cast_signed()",
];

pub const UNSIGNED: Rules = &[
    "?$T.${div_ceil next_multiple_of}($T)",
    "?$T.next_power_of_two()",
    "$T.abs_diff($T)",
    "$signed_T.abs_diff($signed_T)",
    "$signed_T.${unsigned_abs cast_unsigned}()",
    "$T.${wrapping saturating}_${add sub}_signed($signed_T)",
    "not_nan($float_T).to_bits()",
];

pub const U32: Rules = &[
    "$I.${count leading trailing}_${ones zeros}()",
    "$I.${count leading trailing}_${ones zeros}()",
    "$I.${count leading trailing}_${ones zeros}()",
    "?$I.ilog2()",
    "$I.checked_ilog2().unwrap_or(99)",
];

pub const CHECKED: Rules = &[
    "$E.checked_${add sub mul div rem div_euclid rem_euclid}($E)",
    "$E.checked_${shl shr pow}($u32)",
    "$E.checked_neg()",
    "$signed_E.checked_${abs isqrt}().map(|x| x as #E)",
    "$signed_E.checked_${add sub}_unsigned($unsigned_E).map(|x| x as #E)",
    "$unsigned_E.checked_${add sub}_signed($signed_E).map(|x| x as #E)",
    "$unsigned_E.checked_next_multiple_of($unsigned_E).map(|x| x as #E)",
    "$unsigned_E.checked_next_power_of_two().map(|x| x as #E)",
];

pub const FLOAT: Rules = &[
    "($T ${+ - * /} $T)",
    "($T ${+ - * /} $T)",
    "($T * $T ${+ -} $T)",
    "($lit_T ${+ - * /} $T)",
    "(-$T)",
    "($F as #T)",
    "#T::from($i16)",
    "$T.${abs signum sqrt recip to_degrees to_radians}()",
    "$T.${floor ceil round round_ties_even trunc fract}()",
    "$T.${next_up next_down sqrt}()",
    "$T.mul_add($T, $T)",
    "$T.copysign(not_nan($T))",
    "($T.${min max}($T) + 0.0)",
    "#T::from_bits($unsigned_T)",
];

pub const BOOL: Rules = &[
    "($N ${== != < <= > >=} $N)",
    "($N ${< <= > >=} $N)",
    "($I ${< <= > >=} $I)",
    "($P ${== != < <= > >=} $lit_P)",
    "($freeze$A ${== !=} $A)",
    "($bool ${&& ||} $bool)",
    "($bool ${&& || & | ^} $bool)",
    "(!$bool)",
    "$F.is_${nan infinite finite normal subnormal}()",
    "not_nan($F).is_sign_${positive negative}()",
    "$S.is_${positive negative}()",
    "$U.is_power_of_two()",
    "$U.is_multiple_of($U)",
    "$I.overflowing_${add sub mul}($I).1",
    "$I.overflowing_${shl shr pow}($u32).1",
    "$I.overflowing_neg().1",
    "$freeze$N.partial_cmp(&$N).is_some_and(|it| it.is_${lt le eq ne ge gt}())",
    "$freeze($N${.. ..=}$N).contains(&$N)",
    "matches!($I, 0 | 2..=9 | #I::MAX)",
    "matches!($Suit, Suit::Clubs | Suit::Spades)",
];
