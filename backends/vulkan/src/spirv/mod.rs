//! Prints a kernel as SPIR-V 1.5, using only what the specifications define.
//!
//! Integers are unsigned types, since SPIR-V's operations carry the sign as the IR's do. Variables
//! are loaded and stored, and the driver turns them into registers.

mod access;
mod adopt;
mod arithmetic;
mod control;
mod module;
mod nesting;
mod special_values;
mod target;
mod varying;

pub use adopt::adopt;
pub use target::{FloatControls, Target};

use module::ModuleBuilder;
use omp_backend::{Image, Result};
use omp_ir::{Array, Kernel, Statement, Value, Variable, visit};
use rspirv::spirv::{self, Capability, Word};
use std::collections::{HashMap, HashSet};

/// Compiles a valid kernel, unless it needs more than `target` has.
pub fn compile(kernel: &Kernel, target: &Target) -> Result<Image> {
    let kernel = nesting::structure(kernel, target)?;
    let mut emitter = Emitter::new(&kernel, target);
    emitter.block(&kernel.body)?;
    let words = emitter.module.finish(&kernel, target);
    target.admit(&kernel, &words)?;
    let bytes = words.into_iter().flat_map(u32::to_le_bytes).collect();
    Ok(Image { arch: crate::ARCH.into(), extension: "spv", bytes })
}

/// The words of an image.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

pub fn uses_subgroups(module: &[u32]) -> bool {
    declares(module, Capability::GroupNonUniform)
}

/// Whether `module` declares `capability`. The declarations follow the five-word header, and take
/// two words each.
pub fn declares(module: &[u32], capability: Capability) -> bool {
    let opening = 2 << 16 | spirv::Op::Capability as u32;
    let mut declarations = module[5..].chunks(2).take_while(|words| words[0] == opening);
    declarations.any(|words| words[1] == capability as u32)
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    target: &'a Target,
    module: ModuleBuilder,
    values: HashMap<Value, Word>,
    variables: HashMap<Variable, Word>,
    arrays: HashMap<Array, Word>,
    /// The buffers' addresses, then the arguments.
    parameters: Vec<Word>,
    /// Two `I32` zeros that the driver can't constant-fold, if the target needs values hidden.
    unknown_zeros: Option<[Word; 2]>,
    /// The offsets of the uniform loads that must look non-uniform to the driver.
    hidden_offsets: HashSet<Value>,
    /// An `I64` zero that the driver believes to differ between lanes, added to those loads.
    varying_zero: Option<Word>,
    /// Whether threads can see each other's non-atomic accesses, which requires a barrier.
    shares_memory: bool,
    /// The merge block of each open loop.
    loops: Vec<Word>,
}

impl<'a> Emitter<'a> {
    fn new(kernel: &'a Kernel, target: &'a Target) -> Self {
        let mut shares_memory = false;
        visit(&kernel.body, &mut |statement| shares_memory |= *statement == Statement::Barrier);
        let mut emitter = Self {
            kernel,
            target,
            module: ModuleBuilder::new(),
            values: HashMap::new(),
            variables: HashMap::new(),
            arrays: HashMap::new(),
            parameters: Vec::new(),
            unknown_zeros: None,
            hidden_offsets: HashSet::new(),
            varying_zero: None,
            shares_memory,
            loops: Vec::new(),
        };
        emitter.load_parameters();
        if target.hide_floats || target.hide_sign_extension {
            // A launch is one-dimensional, so these coordinates are zero, but the driver can't
            // know.
            let zero = |axis| emitter.module.coordinate(spirv::BuiltIn::WorkgroupId, axis);
            emitter.unknown_zeros = Some([1, 2].map(zero));
        }
        if target.hide_uniform_loads {
            emitter.hidden_offsets = varying::uniform_offsets(kernel);
        }
        if !emitter.hidden_offsets.is_empty() {
            emitter.varying_zero = Some(emitter.hidden_zero());
        }
        emitter
    }
}
