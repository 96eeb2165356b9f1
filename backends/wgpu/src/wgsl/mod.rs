//! Prints a kernel as WGSL, with naga's extensions for 64 bits.
//!
//! Every number is held as unsigned bits, even a float, so that shader compilers can't apply
//! fast-math assumptions to it. The functions in `library/` implement the typed operations.

mod interface;
mod library;
mod memory;
mod op;

pub use interface::{bound_buffer, parameters, storage_bindings};

use crate::target::{Target, WideAtomics, within};
use interface::Interface;
use omp_backend::{Image, Result};
use omp_ir::{Block, Kernel, Op, Statement, Type, Value, passes};
use std::collections::{HashMap, HashSet};

/// WGSL allows 127 levels of braces. The function uses one, and an atomic's retry loop two.
const WGSL_LEVELS: u64 = 124;

/// Compiles a valid kernel, unless it needs more than `target` has.
pub fn compile(kernel: &Kernel, target: &Target) -> Result<Image> {
    let bytes = print(kernel, target)?.into_bytes();
    Ok(Image { arch: crate::ARCH.into(), extension: "wgsl", bytes })
}

/// The WGSL source of `kernel`. The entry point is always `main`, since a kernel's name may start
/// with `__`, which WGSL forbids.
pub fn print(kernel: &Kernel, target: &Target) -> Result<String> {
    let mut kernel = kernel.clone();
    if target.wide_atomics != WideAtomics::All {
        passes::split_atomics(&mut kernel);
    }
    if target.avoid_nvidia_faults {
        passes::avoid_nvidia_faults(&mut kernel);
    }
    let depth = passes::structure(&mut kernel, target.mask_levels.is_some());
    within(&kernel, "nested branches and loops", depth, target.mask_levels.unwrap_or(WGSL_LEVELS))?;

    let (kernel, used) = (&kernel, kernel.used_values());
    let mut emitter = Emitter {
        kernel,
        target,
        interface: Interface::new(kernel, target, &used)?,
        used,
        literals: HashMap::new(),
        text: String::new(),
        depth: 0,
        loops: 0,
    };
    emitter.function()?;
    let Emitter { interface, text, .. } = emitter;
    let (globals, functions) = (interface.declarations(), library::called_by(&text, target));
    let extension = if functions.contains("f64") { "enable wgpu_f64;\n" } else { "" };
    Ok(format!("// {}\n{extension}\n{globals}\n{functions}{text}", kernel.name))
}

/// The type that holds the bits of `ty`.
fn bits_type(ty: Type, target: &Target) -> &'static str {
    match ty {
        Type::Bool => "bool",
        Type::I32 | Type::F32 => "u32",
        Type::I64 | Type::F64 if target.wide_integers => "u64",
        Type::I64 | Type::F64 => "vec2<u32>",
    }
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    target: &'a Target,
    interface: Interface<'a>,
    used: HashSet<Value>,
    /// The bits of each constant printed so far.
    literals: HashMap<Value, u64>,
    text: String,
    depth: usize,
    /// How many loops are open.
    loops: usize,
}

impl Emitter<'_> {
    fn line(&mut self, line: impl AsRef<str>) {
        self.text.extend(std::iter::repeat_n("    ", self.depth).chain([line.as_ref(), "\n"]));
    }

    fn function(&mut self) -> Result<()> {
        self.line(format!("@compute @workgroup_size({})", self.kernel.team_size));
        self.line("fn main(");
        self.line("    @builtin(local_invocation_id) thread: vec3<u32>,");
        self.line("    @builtin(workgroup_id) team: vec3<u32>,");
        self.line("    @builtin(num_workgroups) teams: vec3<u32>,");
        self.line(") {");
        for local in self.interface.locals() {
            self.line(format!("    {local}"));
        }
        self.nested(&self.kernel.body)?;
        self.line("}");
        Ok(())
    }

    fn nested(&mut self, block: &Block) -> Result<()> {
        self.depth += 1;
        block.iter().try_for_each(|statement| self.statement(statement))?;
        self.depth -= 1;
        Ok(())
    }

    fn statement(&mut self, statement: &Statement) -> Result<()> {
        match *statement {
            Statement::Let(value, Op::Atomic(op, address, operand)) => {
                self.atomic(value, op, address, operand)?;
            }
            Statement::Let(value, Op::CompareExchange { address, expected, new }) => {
                self.compare_exchange(value, address, expected, new);
            }
            Statement::Let(value, op) => {
                if let Op::Constant(constant) = op {
                    self.literals.insert(value, constant.bits);
                }
                self.line(format!("let {value} = {};", self.expression(op)?));
            }
            Statement::Set(variable, value) => self.line(format!("{variable} = {value};")),
            Statement::Store(address, value) => self.store(address, value),
            Statement::If(condition, ref then, ref otherwise) => {
                self.selection(condition, then, otherwise)?;
            }
            Statement::Loop(_, ref body) => {
                self.line("loop {");
                self.loops += 1;
                self.nested(body)?;
                self.loops -= 1;
                self.line("}");
            }
            Statement::Block(..) => unreachable!("exits have been flattened"),
            Statement::Break(_) => self.line("break;"),
            Statement::Barrier => self.line("storageBarrier(); workgroupBarrier();"),
        }
        Ok(())
    }

    fn selection(&mut self, condition: Value, then: &Block, otherwise: &Block) -> Result<()> {
        let leaves = |block: &Block| matches!(block.last(), Some(Statement::Break(_)));
        if self.target.mask_levels.is_some() && (leaves(then) || leaves(otherwise)) {
            // Makes the exit condition opaque. A driver that knows the trip count unrolls the loop,
            // nesting each iteration inside the previous one's exit test.
            self.line(format!("if {condition} != (parameters.zero0 != 0u) {{"));
        } else {
            self.line(format!("if {condition} {{"));
        }
        self.nested(then)?;
        if !otherwise.is_empty() {
            self.line("} else {");
            self.nested(otherwise)?;
        }
        self.line("}");
        Ok(())
    }
}
