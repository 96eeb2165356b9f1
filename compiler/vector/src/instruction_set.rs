//! The processors that code is compiled for, and what the steps before the emitter ask of them.

use crate::ir::{Access, Layout};
use omp_ir::{Capabilities, Type};
use std::fmt;

/// A set of vector instructions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstructionSet {
    /// AVX2, with FMA, BMI1, BMI2, LZCNT and POPCNT.
    Avx2,
    /// AVX-512 F, VL, BW and DQ, with all of the above.
    Avx512,
}

impl InstructionSet {
    /// All sets. A CPU that has one also has those before it.
    pub const ALL: [Self; 2] = [Self::Avx2, Self::Avx512];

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
            Self::Avx512 => 16,
        }
    }

    pub(crate) fn vector_registers(self) -> usize {
        match self {
            Self::Avx2 => 16,
            Self::Avx512 => 32,
        }
    }

    /// Whether masks have registers of their own. They are few, but a masked access costs no more
    /// than a plain one.
    pub(crate) fn has_mask_registers(self) -> bool {
        self == Self::Avx512
    }

    /// Whether vectors of `I64` have products, arithmetic shifts and conversions, and `I32` has
    /// unsigned conversions.
    pub(crate) fn has_wide_integers(self) -> bool {
        self == Self::Avx512
    }

    /// Whether vectors of integers have more comparisons than `Eq` and `LtS`.
    pub(crate) fn has_all_comparisons(self) -> bool {
        self == Self::Avx512
    }

    /// Whether vectors of these integers have a minimum and a maximum.
    pub(crate) fn has_extremes(self, element: Type) -> bool {
        element == Type::I32 || self.has_wide_integers()
    }

    /// Whether a strided access can have a mask.
    pub(crate) fn can_mask(self, access: Access) -> bool {
        let Layout::Strided(stride) = access.layout else { return false };
        let bytes = u32::from(access.bytes);
        match self {
            Self::Avx2 => access.is_consecutive() && bytes >= 4,
            // The lanes must not overlap, and must lie in four registers' worth of memory.
            Self::Avx512 => {
                self.can_stride(access.bytes, stride)
                    && (bytes..=4 * bytes).contains(&stride.unsigned_abs())
            }
        }
    }

    /// Whether an unmasked load can have this stride.
    pub(crate) fn can_stride(self, bytes: u8, stride: i32) -> bool {
        match self {
            _ if bytes >= 4 && stride % i32::from(bytes) == 0 => true,
            // Four lanes must lie in half a register.
            Self::Avx2 => bytes <= 4 && stride > 1 && 3 * stride + i32::from(bytes) <= 16,
            // All lanes must lie in one register.
            Self::Avx512 => bytes <= 4 && stride.unsigned_abs() <= 4,
        }
    }
}

impl fmt::Display for InstructionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        })
    }
}
