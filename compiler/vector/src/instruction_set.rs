//! The processors that code is compiled for, and what the steps before the emitter ask of them.

use omp_ir::{Capabilities, Type};
use std::fmt;

/// A set of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstructionSet {
    /// AVX2, with FMA, BMI1, BMI2, LZCNT and POPCNT.
    Avx2,
}

impl InstructionSet {
    /// What a kernel may use.
    pub fn capabilities(self) -> Capabilities {
        Capabilities {
            subgroups: false,
            approximate_functions: false,
            max_team_size: crate::frame::MAX_LANES.into(),
            team_memory: 1 << 20,
            ..Capabilities::FULL
        }
    }

    /// The 32-bit lanes in a register.
    pub fn lanes(self) -> u8 {
        match self {
            Self::Avx2 => 8,
        }
    }

    pub(crate) fn vector_registers(self) -> usize {
        match self {
            Self::Avx2 => 16,
        }
    }

    /// Whether vectors of `I64` have products, arithmetic shifts and conversions, and `I32` has
    /// unsigned conversions.
    pub(crate) fn has_wide_integers(self) -> bool {
        match self {
            Self::Avx2 => false,
        }
    }

    /// Whether vectors of integers have more comparisons than `Eq` and `LtS`.
    pub(crate) fn has_all_comparisons(self) -> bool {
        match self {
            Self::Avx2 => false,
        }
    }

    /// Whether vectors of these integers have a minimum and a maximum.
    pub(crate) fn has_extremes(self, element: Type) -> bool {
        element == Type::I32 || self.has_wide_integers()
    }

    /// Whether a consecutive access of this size can have a mask.
    pub(crate) fn can_mask(self, bytes: u8) -> bool {
        match self {
            Self::Avx2 => bytes >= 4,
        }
    }

    /// Whether an unmasked load can have this stride.
    pub(crate) fn can_stride(self, bytes: u8, stride: i32) -> bool {
        match self {
            Self::Avx2 if bytes >= 4 && stride % i32::from(bytes) == 0 => true,
            // Four lanes must lie in half a register.
            Self::Avx2 => bytes <= 4 && stride > 1 && 3 * stride + i32::from(bytes) <= 16,
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Avx2 => "avx2",
        })
    }
}
