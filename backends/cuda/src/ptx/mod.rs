//! Prints a kernel as PTX.
//!
//! Every generated symbol starts with `$` or `%`, so none can clash with the kernel's name.

/// Appends one instruction or declaration.
macro_rules! emit {
    ($emitter:expr, $($format:tt)+) => {
        $emitter.line(format_args!("\t{};", format_args!($($format)+)))
    };
}

mod limits;
mod memory;
mod op;
mod register;

use crate::arch::Arch;
use omp_backend::Result;
use omp_ir::{Block, Constant, Kernel, Op, Statement, Value};
use register::{RegisterMap, bits};
use std::collections::HashMap;
use std::fmt::{self, Write};

/// The first PTX version with `shfl.sync`, `barrier.sync` and `sm_70`. A driver accepts any version
/// up to its own, so the oldest is the most portable.
const VERSION: &str = "6.0";

/// The text of a module that exports `kernel`.
///
/// The kernel's only parameter is an array of 64-bit words: the buffers' addresses, then the
/// arguments.
pub fn emit(kernel: &Kernel, arch: Arch) -> Result<String> {
    limits::check(kernel)?;
    let registers = RegisterMap::new(kernel);
    let mut emitter = Emitter {
        kernel,
        registers: &registers,
        definitions: HashMap::new(),
        text: String::new(),
        branches: 0,
    };
    emitter.module(arch);
    Ok(emitter.text)
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    registers: &'a RegisterMap,
    definitions: HashMap<Value, Op>,
    text: String,
    /// The number of `If`s printed so far, which makes their labels unique.
    branches: u32,
}

impl Emitter<'_> {
    fn line(&mut self, line: fmt::Arguments<'_>) {
        writeln!(self.text, "{line}").expect("a string takes any text");
    }

    fn module(&mut self, arch: Arch) {
        let Self { kernel, registers, .. } = *self;
        let target = arch.ptx_target();
        self.line(format_args!(".version {VERSION}\n.target {target}\n.address_size 64\n"));
        let parameter = match kernel.buffers.len() + kernel.arguments as usize {
            0 => String::new(),
            words => format!(".param .align 8 .b8 $words[{}]", 8 * words),
        };
        self.line(format_args!(".visible .entry {}({parameter})", kernel.name));
        // `.reqntid` also makes the assembler fit its register use to a team of this size.
        self.line(format_args!(".reqntid {}, 1, 1\n{{", kernel.team_size));
        for declaration in registers.declarations() {
            emit!(self, "{declaration}");
        }
        self.declare_memory();
        if converts_halves(kernel) {
            emit!(self, ".reg .b16 %half");
        }
        for (variable, info) in kernel.variables.iter() {
            self.constant(registers[variable], Constant { ty: info.0, bits: 0 });
        }
        self.block(&kernel.body);
        emit!(self, "ret");
        self.line(format_args!("}}"));
    }

    fn block(&mut self, block: &Block) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        let registers = self.registers;
        match *statement {
            Statement::Let(value, op) => {
                self.definitions.insert(value, op);
                self.op(registers[value], op);
            }
            Statement::Set(variable, value) => {
                let (to, from) = (registers[variable], registers[value]);
                emit!(self, "mov.{} {to}, {from}", bits(to.ty));
            }
            Statement::Store(address, value) => self.store(address, registers[value]),
            Statement::If(condition, ref then, ref otherwise) => {
                let branch = self.branches;
                self.branches += 1;
                emit!(self, "@!{} bra $else{branch}", registers[condition]);
                self.block(then);
                if !otherwise.is_empty() {
                    emit!(self, "bra $endif{branch}");
                }
                self.line(format_args!("$else{branch}:"));
                if !otherwise.is_empty() {
                    self.block(otherwise);
                    self.line(format_args!("$endif{branch}:"));
                }
            }
            Statement::Loop(label, ref body) => {
                self.line(format_args!("$loop{}:", label.index()));
                self.block(body);
                emit!(self, "bra $loop{}", label.index());
                self.line(format_args!("$end{}:", label.index()));
            }
            Statement::Block(label, ref body) => {
                self.block(body);
                self.line(format_args!("$end{}:", label.index()));
            }
            Statement::Break(label) => emit!(self, "bra $end{}", label.index()),
            // With `bar.sync`, the assembler may let some lanes arrive for their whole warp.
            Statement::Barrier => emit!(self, "barrier.sync 0"),
        }
    }
}

fn converts_halves(kernel: &Kernel) -> bool {
    use omp_ir::Convert::{FloatToHalf, HalfToFloat};
    let mut found = false;
    omp_ir::visit(&kernel.body, &mut |statement| {
        found |= matches!(statement, Statement::Let(_, Op::Convert(FloatToHalf | HalfToFloat, ..)));
    });
    found
}
