//! Prints a kernel as LLVM IR for `amdgcn-amd-amdhsa`.
//!
//! The text uses only what LLVM 14 to 22 all read, and calls nothing but intrinsics. It states no
//! data layout, since each version has its own. Variables are `alloca`s, which the optimizer turns
//! into registers.
//!
//! The kernel's parameters are the buffers, the argument words, and the number of teams. HIP passes
//! the team count as a hidden argument too, but its offset depends on the code object version.

/// Appends one instruction.
macro_rules! instruction {
    ($emitter:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $emitter.body.extend(["  ", &line, "\n"]);
    }};
}

mod memory;
mod op;
mod syntax;

pub use syntax::Pointers;

use crate::target_id::TargetId;
use omp_ir::{Kernel, Space, Statement};
use std::collections::BTreeSet;
use syntax::{AddressSpace, array_name, register, type_name, variable_name};

/// Why a kernel can't be printed as LLVM IR.
#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error("its name is not made of ASCII letters, digits and `_`")]
    Name,
    #[error("it was lowered for a device with {0}")]
    Capability(&'static str),
}

/// The module that exports `kernel`.
pub fn emit(kernel: &Kernel, target: &TargetId, pointers: Pointers) -> Result<String, Refusal> {
    let is_symbol = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_';
    if kernel.name.is_empty() || !kernel.name.bytes().all(is_symbol) {
        return Err(Refusal::Name);
    }
    let mut emitter = Emitter {
        kernel,
        target,
        pointers,
        body: String::new(),
        declarations: BTreeSet::new(),
        names: 0,
        has_barrier: false,
    };
    emitter.declare_storage();
    emitter.block(&kernel.body, "ret void")?;
    Ok(emitter.finish())
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    target: &'a TargetId,
    pointers: Pointers,
    body: String,
    /// Module-level declarations: intrinsics and team arrays.
    declarations: BTreeSet<String>,
    /// The counter that makes the names of temporaries and branch labels unique.
    names: usize,
    has_barrier: bool,
}

impl Emitter<'_> {
    fn declare_storage(&mut self) {
        for (array, info) in self.kernel.arrays.iter() {
            let name = array_name(array, info.space);
            let ty = format!("[{} x {}]", info.len, type_name(info.element));
            match info.space {
                Space::Private => instruction!(self, "{name} = alloca {ty}, align 8, addrspace(5)"),
                Space::Team => {
                    let global = format!("internal addrspace(3) global {ty} undef, align 16");
                    self.declarations.insert(format!("{name} = {global}\n"));
                }
            }
        }
        for (variable, info) in self.kernel.variables.iter() {
            let (name, ty) = (variable_name(variable), type_name(info.0));
            instruction!(self, "{name} = alloca {ty}, addrspace(5)");
            instruction!(self, "store {ty} zeroinitializer, {}", self.variable(variable));
        }
    }

    /// Prints `block`, and then `terminator` unless a `Break` has ended it.
    fn block(&mut self, block: &[Statement], terminator: &str) -> Result<(), Refusal> {
        block.iter().try_for_each(|statement| self.statement(statement))?;
        if !matches!(block.last(), Some(Statement::Break(_))) {
            instruction!(self, "{terminator}");
        }
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<(), Refusal> {
        match *statement {
            Statement::Let(value, op) => {
                let result = self.op(op)?;
                instruction!(self, "{} = {result}", register(value));
            }
            Statement::Set(variable, value) => {
                instruction!(self, "store {}, {}", self.typed(value), self.variable(variable));
            }
            Statement::Store(address, value) => self.store(address, value),
            Statement::If(condition, ref then, ref otherwise) => {
                let n = self.fresh_number();
                instruction!(self, "br {}, label %then{n}, label %else{n}", self.typed(condition));
                for (name, block) in [("then", then), ("else", otherwise)] {
                    self.label(name, n);
                    self.block(block, &format!("br label %join{n}"))?;
                }
                self.label("join", n);
            }
            Statement::Loop(label, ref block) => {
                let repeat = format!("br label %loop{}", label.index());
                instruction!(self, "{repeat}");
                self.label("loop", label.index());
                self.block(block, &repeat)?;
                self.label("exit", label.index());
            }
            Statement::Block(label, ref block) => {
                self.block(block, &format!("br label %exit{}", label.index()))?;
                self.label("exit", label.index());
            }
            Statement::Break(label) => instruction!(self, "br label %exit{}", label.index()),
            Statement::Barrier => {
                self.has_barrier = true;
                let barrier = self.call("void", "amdgcn.s.barrier", &[]);
                // `s_barrier` only synchronizes execution, so fences around it order memory.
                instruction!(self, "fence syncscope(\"workgroup\") release");
                instruction!(self, "{barrier}");
                instruction!(self, "fence syncscope(\"workgroup\") acquire");
            }
        }
        Ok(())
    }

    fn label(&mut self, name: &str, number: usize) {
        self.body += &format!("{name}{number}:\n");
    }

    fn fresh_number(&mut self) -> usize {
        self.names += 1;
        self.names
    }

    /// Prints `instruction` into a fresh temporary, and returns the temporary's name.
    fn temporary(&mut self, instruction: String) -> String {
        let name = format!("%t{}", self.fresh_number());
        instruction!(self, "{name} = {instruction}");
        name
    }

    /// Declares the intrinsic `llvm.{name}`, and returns the text of a call to it. Each argument is
    /// a type and an operand.
    fn call(&mut self, result: &str, name: &str, arguments: &[(&str, &str)]) -> String {
        let types = arguments.iter().map(|&(ty, _)| ty).collect::<Vec<_>>().join(", ");
        self.declarations.insert(format!("declare {result} @llvm.{name}({types})\n"));
        let arguments = arguments.iter().map(|(ty, operand)| format!("{ty} {operand}"));
        format!("call {result} @llvm.{name}({})", arguments.collect::<Vec<_>>().join(", "))
    }

    fn finish(self) -> String {
        let Kernel { name, team_size, .. } = self.kernel;
        let pointer = self.pointers.to("i8", AddressSpace::Global);
        let buffers = self.kernel.buffers.iter().map(|(buffer, info)| {
            let promise = match (info.writable, self.has_barrier) {
                (false, _) => " noalias readonly",
                (true, false) => " noalias",
                // With `noalias`, LLVM would assume that no other thread accesses the buffer across
                // a barrier.
                (true, true) => "",
            };
            format!("{pointer}{promise} %buffer{}, ", buffer.index())
        });
        let arguments = (0..self.kernel.arguments).map(|index| format!("i64 %argument{index}, "));
        let parameters = buffers.chain(arguments).collect::<String>();
        let (body, declarations) = (self.body, self.declarations.into_iter().collect::<String>());
        format!(
            r#"target triple = "amdgcn-amd-amdhsa"

{declarations}
define protected amdgpu_kernel void @"{name}"({parameters}i64 %teams) #0 {{
entry:
{body}}}

attributes #0 = {{
  convergent nounwind
  "amdgpu-flat-work-group-size"="{team_size},{team_size}" "uniform-work-group-size"="true"
  "denormal-fp-math"="ieee,ieee" "denormal-fp-math-f32"="ieee,ieee"
}}

!0 = !{{}}
"#
        )
    }
}
