//! The interface of a WGSL kernel: its parameters, bindings and arrays.
//!
//! A binding shows a whole allocation as an array of one type. So each buffer has up to two
//! bindings, of 32-bit and of 64-bit words, and its base offset is a parameter. Address arithmetic
//! wraps at 32 bits, which is harmless since base plus offset always lies in the allocation.

use super::bits_type;
use crate::target::{Target, WideAtomics, lacks, within};
use omp_backend::{Dispatch, Result};
use omp_ir::{
    Address, Array, ArrayInfo, Atomic, Buffer, Kernel, Op, Space, Statement, Type, Value, visit,
};
use std::collections::HashSet;

const BINDING: &str = "@group(0) @binding(";

/// The contents of the WGSL struct `Parameters` for a launch: two zeros that the compiler can't
/// fold, the arguments, and each buffer's base offset.
pub fn parameters(launch: &Dispatch<'_>) -> Vec<u32> {
    let arguments = launch.arguments.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]);
    let bases = launch.buffers.iter().map(|pointer| pointer.offset as u32);
    [0, 0].into_iter().chain(arguments).chain(bases).collect()
}

/// The binding numbers of the storage buffers that `source` declares.
pub fn storage_bindings(source: &str) -> Vec<u32> {
    let number = |line: &str| line.strip_prefix(BINDING)?.split_once(')')?.0.parse().ok();
    source.lines().filter_map(number).filter(|&number| number != 0).collect()
}

/// The index in a launch's buffers of the buffer that `binding` belongs to.
pub fn bound_buffer(binding: u32) -> usize {
    (binding as usize - 1) / 2
}

/// How a kernel uses one of the module's arrays, which decides the type of its elements.
#[derive(Clone, Copy, Default)]
pub struct ArrayUsage {
    pub is_used: bool,
    /// Whether any access is atomic. WGSL then requires all of them to be.
    pub is_atomic: bool,
    has_signed_extremes: bool,
    has_unsigned_extremes: bool,
}

impl ArrayUsage {
    fn note(&mut self, statement: &Statement) {
        self.is_used = true;
        let Statement::Let(_, op) = statement else { return };
        self.is_atomic |= !matches!(op, Op::Load(_));
        self.has_signed_extremes |= matches!(op, Op::Atomic(Atomic::MinS | Atomic::MaxS, ..));
        self.has_unsigned_extremes |= matches!(op, Op::Atomic(Atomic::MinU | Atomic::MaxU, ..));
    }

    /// Whether the elements are declared signed, since WGSL's atomic minimum and maximum take their
    /// signedness from the element type.
    pub fn is_signed(self) -> bool {
        self.has_signed_extremes && !self.has_unsigned_extremes
    }
}

/// The two bindings that a buffer may have, as 32-bit and as 64-bit words.
#[derive(Clone, Copy, Default)]
pub struct BufferBindings {
    pub words: ArrayUsage,
    /// If this binding is unused, a 64-bit cell is accessed as two `words`.
    pub longs: ArrayUsage,
}

pub struct Interface<'a> {
    kernel: &'a Kernel,
    target: &'a Target,
    buffers: Vec<BufferBindings>,
    arrays: Vec<ArrayUsage>,
    has_barrier: bool,
}

impl<'a> Interface<'a> {
    /// Fails if the device has too few bindings, or lacks the kernel's atomics.
    pub fn new(kernel: &'a Kernel, target: &'a Target, used: &HashSet<Value>) -> Result<Self> {
        let mut buffers = vec![BufferBindings::default(); kernel.buffers.len()];
        let mut arrays = vec![ArrayUsage::default(); kernel.arrays.len()];
        let (mut has_barrier, mut beyond_extremes) = (false, HashSet::new());
        visit(&kernel.body, &mut |statement| {
            has_barrier |= *statement == Statement::Barrier;
            let usage = match statement.address() {
                None => return,
                Some(Address::Array { array, .. }) => &mut arrays[array.index()],
                Some(Address::Buffer { buffer, cell, .. }) if cell.bytes() == 8 => {
                    beyond_extremes.extend((!is_extreme(statement, used)).then_some(buffer));
                    &mut buffers[buffer.index()].longs
                }
                Some(Address::Buffer { buffer, .. }) => &mut buffers[buffer.index()].words,
            };
            usage.note(statement);
        });
        for ((buffer, _), views) in kernel.buffers.iter().zip(&mut buffers) {
            let has_atomics = match target.wide_atomics {
                WideAtomics::None => false,
                WideAtomics::Extremes => !beyond_extremes.contains(&buffer),
                WideAtomics::All => true,
            };
            if views.longs.is_atomic && !has_atomics {
                return Err(lacks(kernel, "64-bit atomics"));
            }
            // A compiler may reorder accesses to the same bytes through two bindings.
            views.longs.is_used &= views.longs.is_atomic || !views.words.is_used;
        }
        let interface = Self { kernel, target, buffers, arrays, has_barrier };
        let bindings = interface.bindings().count() as u64;
        within(kernel, "arrays and tables", bindings, target.bindings.into())?;
        Ok(interface)
    }

    pub fn views(&self, buffer: Buffer) -> BufferBindings {
        self.buffers[buffer.index()]
    }

    pub fn usage(&self, array: Array) -> ArrayUsage {
        self.arrays[array.index()]
    }

    /// The module-scope declarations: parameters, bindings and team arrays.
    pub fn declarations(&self) -> String {
        let arguments = (0..self.kernel.arguments).map(|it| format!("argument{it}: vec2<u32>"));
        let bases = self.kernel.buffers.iter().map(|(buffer, _)| format!("{buffer}_base: u32"));
        let zeros = (0..2).map(|it| format!("zero{it}: u32"));
        let members = zeros.chain(arguments).chain(bases).map(|member| format!("    {member},"));
        let parameters = format!("}}\n\n{BINDING}0) var<uniform> parameters: Parameters;");
        let lines = ["struct Parameters {".into()].into_iter().chain(members).chain([parameters]);
        let lines = lines.chain(self.bindings()).chain(self.arrays_in(Space::Team, "<workgroup>"));
        lines.map(|line| line + "\n").collect()
    }

    /// The declarations at the start of the function.
    pub fn locals(&self) -> Vec<String> {
        let variables = self.kernel.variables.iter();
        let variables = variables
            .map(|(variable, info)| format!("var {variable}: {};", bits_type(info.0, self.target)));
        variables.chain(self.arrays_in(Space::Private, "")).collect()
    }

    fn bindings(&self) -> impl Iterator<Item = String> {
        self.kernel.buffers.iter().flat_map(move |(buffer, info)| {
            let is_shared = self.target.marks_coherence && self.has_barrier && info.writable;
            let coherent = if is_shared { " @coherent" } else { "" };
            let BufferBindings { words, longs } = self.views(buffer);
            let views = [(1, "words", Type::I32, words), (2, "longs", Type::I64, longs)];
            views.into_iter().filter(|view| view.3.is_used).map(move |(n, name, ty, usage)| {
                let (number, element) = (2 * buffer.index() + n, self.element(ty, usage));
                let variable = format!("var<storage, read_write> {buffer}_{name}");
                format!("{BINDING}{number}){coherent} {variable}: array<{element}>;")
            })
        })
    }

    fn arrays_in(&self, wanted: Space, qualifier: &str) -> impl Iterator<Item = String> {
        self.kernel.arrays.iter().filter_map(move |(array, &ArrayInfo { space, element, len })| {
            let usage = Some(self.usage(array)).filter(|it| it.is_used && space == wanted)?;
            Some(format!("var{qualifier} {array}: array<{}, {len}>;", self.element(element, usage)))
        })
    }

    fn element(&self, ty: Type, usage: ArrayUsage) -> String {
        match bits_type(ty, self.target) {
            _ if usage.is_signed() => format!("atomic<{ty}>"),
            bits if usage.is_atomic => format!("atomic<{bits}>"),
            bits => bits.into(),
        }
    }
}

/// Whether `statement` is an unsigned atomic minimum or maximum whose result is unused. Metal
/// allows nothing else on a 64-bit atomic, not even a load or store.
fn is_extreme(statement: &Statement, used: &HashSet<Value>) -> bool {
    matches!(
        statement,
        Statement::Let(value, Op::Atomic(Atomic::MinU | Atomic::MaxU, ..)) if !used.contains(value)
    )
}
