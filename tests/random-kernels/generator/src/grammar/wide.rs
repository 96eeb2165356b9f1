//! Integers of 128 bits.

use super::Rules;

pub const WIDE: Rules = &[
    "($N as #T)",
    "($W as #T)",
    "(($u64 as #T) << 64 | $u64 as #T)",
    "(($u64 as #T).wrapping_mul($I as #T))",
    "?($T ${+ - * / %} $T)",
    "($T ${& | ^} $T)",
    "($T ${<< >>} ($u8 & 127))",
    "?($T ${<< >>} $I)",
    "$T.${wrapping saturating}_${add sub mul}($T)",
    "$T.checked_${add sub mul div rem div_euclid rem_euclid}($T).unwrap_or($T)",
    "$T.${rotate_left rotate_right wrapping_pow unbounded_shr}($u32)",
    "$T.${min max midpoint}($T)",
    "$T.${wrapping_neg swap_bytes reverse_bits}()",
];

pub const NUMBER: Rules = &["($W as #T)", "(($W >> ${1 60 64 100}) as #T)"];

pub const BOOL: Rules =
    &["($W ${== < <= >} $W)", "$W.overflowing_${add sub mul}($W).1", "#I::try_from($W).is_ok()"];
