//! LLVM IR for loads, stores and atomics.

use super::Emitter;
use super::syntax::{AddressSpace, array_name, register, type_name, variable_name};
use omp_ir::{Address, Atomic, Buffer, Cell, Space, Type, Value, Variable};

/// An [`Address`] as an LLVM pointer operand, with the type and size that are accessed through it.
struct PointerOperand {
    /// The pointer, with its type.
    pointer: String,
    /// The type in memory.
    ty: &'static str,
    bytes: u64,
    space: AddressSpace,
}

impl PointerOperand {
    fn is_narrow(&self) -> bool {
        self.bytes < 4
    }

    /// The text after an atomic instruction's operands: scope, orderings, alignment and metadata.
    fn atomic_suffix(&self, orderings: &str) -> String {
        let (scope, promises) = match self.space {
            // The metadata says that buffers are in the device's own memory. Without it, LLVM 20
            // and later expand many atomics into compare-and-swap loops that also work across PCIe.
            AddressSpace::Global => {
                ("agent", ", !amdgpu.no.fine.grained.memory !0, !amdgpu.no.remote.memory !0")
            }
            AddressSpace::Local | AddressSpace::Private => ("workgroup", ""),
        };
        format!("syncscope(\"{scope}\") {orderings}, align {}{promises}", self.bytes)
    }
}

impl Emitter<'_> {
    /// The pointer to a variable, with its type.
    pub(super) fn variable(&self, variable: Variable) -> String {
        let ty = type_name(self.kernel.variables[variable].0);
        format!("{} {}", self.pointers.to(ty, AddressSpace::Private), variable_name(variable))
    }

    /// The base of a buffer, with its type.
    pub(super) fn base(&self, buffer: Buffer) -> String {
        format!("{} %buffer{}", self.pointers.to("i8", AddressSpace::Global), buffer.index())
    }

    fn pointer_operand(&mut self, address: Address) -> PointerOperand {
        let (name, ty, bytes, space) = match address {
            Address::Buffer { buffer, offset, cell } => {
                let ty = match cell {
                    Cell::U8 => "i8",
                    Cell::U16 => "i16",
                    _ => type_name(cell.register()),
                };
                let space = AddressSpace::Global;
                // Not `inbounds`: the base may lie outside the allocation.
                let sum =
                    format!("getelementptr i8, {}, {}", self.base(buffer), self.typed(offset));
                let sum = self.temporary(sum);
                let (from, to) = (self.pointers.to("i8", space), self.pointers.to(ty, space));
                (self.temporary(format!("bitcast {from} {sum} to {to}")), ty, cell.bytes(), space)
            }
            Address::Array { array, index } => {
                let info = self.kernel.arrays[array];
                let space = match info.space {
                    Space::Private => AddressSpace::Private,
                    Space::Team => AddressSpace::Local,
                };
                let ty = type_name(info.element);
                let whole = format!("[{} x {ty}]", info.len);
                let element = self.temporary(format!(
                    "getelementptr inbounds {whole}, {} {}, i32 0, {}",
                    self.pointers.to(&whole, space),
                    array_name(array, info.space),
                    self.typed(index),
                ));
                let bytes = if matches!(info.element, Type::I64 | Type::F64) { 8 } else { 4 };
                (element, ty, bytes, space)
            }
        };
        PointerOperand {
            pointer: format!("{} {name}", self.pointers.to(ty, space)),
            ty,
            bytes,
            space,
        }
    }

    pub(super) fn load(&mut self, address: Address) -> String {
        let operand = self.pointer_operand(address);
        let load = format!("load {}, {}, align {}", operand.ty, operand.pointer, operand.bytes);
        if operand.is_narrow() {
            format!("zext {} {} to i32", operand.ty, self.temporary(load))
        } else if operand.space == AddressSpace::Global {
            load
        } else {
            // In our IR an unwritten element holds one arbitrary value. LLVM's `undef` may differ
            // at each use, so it is frozen.
            format!("freeze {} {}", operand.ty, self.temporary(load))
        }
    }

    pub(super) fn store(&mut self, address: Address, value: Value) {
        let operand = self.pointer_operand(address);
        let stored = if operand.is_narrow() {
            self.temporary(format!("trunc {} to {}", self.typed(value), operand.ty))
        } else {
            register(value)
        };
        instruction!(
            self,
            "store {} {stored}, {}, align {}",
            operand.ty,
            operand.pointer,
            operand.bytes
        );
    }

    pub(super) fn atomic(&mut self, op: Atomic, address: Address, value: Value) -> String {
        let op = match op {
            Atomic::Add => "add",
            Atomic::And => "and",
            Atomic::Or => "or",
            Atomic::Xor => "xor",
            Atomic::MinU => "umin",
            Atomic::MaxU => "umax",
            Atomic::MinS => "min",
            Atomic::MaxS => "max",
            Atomic::Exchange => "xchg",
            Atomic::FAdd => "fadd",
        };
        let operand = self.pointer_operand(address);
        let suffix = operand.atomic_suffix("monotonic");
        format!("atomicrmw {op} {}, {} {suffix}", operand.pointer, self.typed(value))
    }

    pub(super) fn compare_exchange(&mut self, at: Address, expected: Value, new: Value) -> String {
        let operand = self.pointer_operand(at);
        let suffix = operand.atomic_suffix("monotonic monotonic");
        let (expected, new) = (self.typed(expected), self.typed(new));
        let pair =
            self.temporary(format!("cmpxchg {}, {expected}, {new} {suffix}", operand.pointer));
        format!("extractvalue {{ {}, i1 }} {pair}, 0", operand.ty)
    }
}
