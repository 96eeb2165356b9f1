//! `OMP_SIMD`: which vector code the host compiles, and when.

use super::Parsed;
use omp_vector::InstructionSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Simd {
    /// The widest instructions that both the setting and the CPU allow.
    pub(crate) instructions: Option<InstructionSet>,
    /// Whether every loop that can be compiled is, from its first launch.
    pub(crate) is_always: bool,
}

impl Default for Simd {
    fn default() -> Self {
        Self { instructions: omp_host::instruction_set(), is_always: false }
    }
}

impl Simd {
    pub(super) fn parse(list: &str) -> Parsed<Self> {
        let mut simd = Self::default();
        for word in list.split_terminator(',').map(str::trim) {
            match (word, omp_backend::switch(word)) {
                (_, Some(false)) => simd.instructions = None,
                ("avx2", _) => {
                    simd.instructions = simd.instructions.min(Some(InstructionSet::Avx2))
                }
                ("avx512" | "avx-512" | "auto", _) | (_, Some(true)) => {}
                ("always", _) => simd.is_always = true,
                _ => {
                    return Err(
                        "use off, avx2 or avx512, or always, or a list such as avx2,always".into(),
                    );
                }
            }
        }
        Ok(simd)
    }
}
