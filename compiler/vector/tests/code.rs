//! The machine code of each instruction set, checked without a CPU that has it.

use expect_test::expect_file;
use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter};
use omp_ir::{Capabilities, Kernel};
use omp_vector::{Assumptions, InstructionSet, Request};

/// A line for each instruction. Panics if one is not valid.
fn disassembled(kernel: &Kernel, instructions: InstructionSet) -> String {
    let request = Request {
        kernel,
        assumptions: &Assumptions::none(kernel),
        faults: None,
        unshared: &[],
        instructions,
        has_gaps: false,
        wants_listing: false,
    };
    let name = &kernel.name;
    let program = omp_vector::compile(&request).unwrap_or_else(|error| panic!("{name}: {error}"));
    let (code, entry) = (&program.code[program.entry..], program.entry as u64);
    let (mut formatter, mut text) = (IntelFormatter::new(), String::new());
    formatter.options_mut().set_branch_leading_zeros(false);
    formatter.options_mut().set_space_after_operand_separator(true);
    for instruction in Decoder::with_ip(64, code, entry, DecoderOptions::NONE) {
        assert!(!instruction.is_invalid(), "{name} is invalid after:\n{text}");
        text += &format!("{:4X}  ", instruction.ip());
        formatter.format(&instruction, &mut text);
        text.push('\n');
    }
    text
}

#[test]
fn conformance_kernels_compile_for_avx512() {
    let instructions = InstructionSet::Avx512;
    for max_team_size in [1, 32] {
        let capabilities = Capabilities { max_team_size, ..instructions.capabilities() };
        for case in omp_conformance::cases(&capabilities) {
            assert!(disassembled(&case.kernel, instructions).contains("ret"));
        }
    }
}

/// `UPDATE_EXPECT=1` rewrites the snapshots.
#[test]
fn snapshots() {
    let kernel = include_str!("code/scale_positive.ir").parse().unwrap();
    for instructions in InstructionSet::ALL {
        let path = format!("code/scale_positive.{instructions}.s");
        expect_file![path].assert_eq(&disassembled(&kernel, instructions));
    }
}
