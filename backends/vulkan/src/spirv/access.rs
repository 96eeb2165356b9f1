//! SPIR-V for memory accesses: parameters, variables, loads, stores and atomics.

use super::Emitter;
use super::module::ids;
use crate::parameters::{self, PUSH_WORDS};
use omp_ir::{Address, Array, ArrayInfo, Atomic, Cell, Space, Type, Variable};
use rspirv::dr::Operand;
use rspirv::spirv::{Capability, MemoryAccess, MemorySemantics, Op, Scope, StorageClass, Word};

/// A SPIR-V pointer, with what is needed for the memory operands of a load or store through it.
struct TypedPointer {
    pointer: Word,
    pointee: Word,
    /// Only accesses through device addresses declare an alignment.
    alignment: Option<u32>,
    /// Whether another thread may write the pointee.
    shared: bool,
}

impl Emitter<'_> {
    pub(super) fn load_parameters(&mut self) {
        let count = self.kernel.buffers.len() + self.kernel.arguments as usize;
        if count == 0 {
            return;
        }
        let word = self.module.ty(Type::I64);
        let members = vec![word; count.min(PUSH_WORDS)];
        let block = self.module.block(&members);
        let constants = self.module.variable(StorageClass::PushConstant, block, None);
        for member in 0..members.len() as u32 {
            let member = self.module.i32(member);
            let pointer = self.chain(StorageClass::PushConstant, word, constants, member);
            self.parameters.push(self.module.op(Op::Load, Type::I64, &[pointer]));
        }
        let spilled = count - parameters::pushed(count);
        if spilled > 0 {
            let base = self.parameters.pop().expect("the push constants are full");
            for index in 0..spilled as u64 {
                let offset = self.module.constant(Type::I64, 8 * index);
                let typed = self.in_buffer(base, offset, Cell::I64, false);
                let parameter = self.read(&typed);
                self.parameters.push(parameter);
            }
        }
    }

    /// The pointer to `variable`.
    pub(super) fn variable(&mut self, variable: Variable) -> Word {
        *self.variables.entry(variable).or_insert_with(|| {
            let ty = self.kernel.variables[variable].0;
            let (pointee, zero) = (self.module.ty(ty), self.module.constant(ty, 0));
            self.module.variable(StorageClass::Function, pointee, Some(zero))
        })
    }

    pub(super) fn load(&mut self, address: Address) -> Word {
        let typed = match (address, self.varying_zero) {
            (Address::Buffer { buffer, offset, cell }, Some(zero))
                if self.hidden_offsets.contains(&offset) =>
            {
                let base =
                    self.module.op(Op::IAdd, Type::I64, &[self.parameters[buffer.index()], zero]);
                self.in_buffer(
                    base,
                    self.values[&offset],
                    cell,
                    self.kernel.buffers[buffer].writable,
                )
            }
            _ => self.typed_pointer(address),
        };
        let value = self.read(&typed);
        if is_narrow(address) { self.module.op(Op::UConvert, Type::I32, &[value]) } else { value }
    }

    pub(super) fn store(&mut self, address: Address, mut value: Word) {
        let typed = self.typed_pointer(address);
        if is_narrow(address) {
            value = self.module.value(Op::UConvert, typed.pointee, ids(&[value]));
        }
        self.module.effect(Op::Store, [ids(&[typed.pointer, value]), self.access(&typed)].concat());
    }

    /// Emits a relaxed atomic, whose last operands are `values`.
    pub(super) fn atomic(&mut self, op: Op, address: Address, values: &[Word]) -> Word {
        let ty = self.kernel.type_at(address);
        let in_team = matches!(address, Address::Array { .. });
        match ty {
            Type::I64 => self.module.require(Capability::Int64Atomics),
            Type::F32 => self.module.require(Capability::AtomicFloat32AddEXT),
            Type::F64 => self.module.require(Capability::AtomicFloat64AddEXT),
            _ => {}
        }
        // All launches run on one queue, so queue-family scope covers every thread on the device.
        let scope = if in_team { Scope::Workgroup } else { Scope::QueueFamily };
        let relaxed = self.module.i32(MemorySemantics::RELAXED.bits());
        let mut operands =
            vec![self.typed_pointer(address).pointer, self.module.i32(scope as u32), relaxed];
        if op == Op::AtomicCompareExchange {
            operands.push(relaxed);
        }
        operands.extend(values);
        self.module.op(op, ty, &operands)
    }

    fn read(&mut self, typed: &TypedPointer) -> Word {
        let operands = [ids(&[typed.pointer]), self.access(typed)].concat();
        self.module.value(Op::Load, typed.pointee, operands)
    }

    /// The memory operands of a load or store. A barrier covers only non-private accesses.
    fn access(&self, typed: &TypedPointer) -> Vec<Operand> {
        let mut flags = MemoryAccess::NONE;
        flags.set(MemoryAccess::ALIGNED, typed.alignment.is_some());
        flags.set(MemoryAccess::NON_PRIVATE_POINTER, typed.shared && self.shares_memory);
        [flags.into()].into_iter().chain(typed.alignment.map(Operand::from)).collect()
    }

    fn typed_pointer(&mut self, address: Address) -> TypedPointer {
        match address {
            Address::Buffer { buffer, offset, cell } => {
                let (base, offset) = (self.parameters[buffer.index()], self.values[&offset]);
                self.in_buffer(base, offset, cell, self.kernel.buffers[buffer].writable)
            }
            Address::Array { array, index } => self.in_array(array, self.values[&index]),
        }
    }

    fn in_buffer(&mut self, base: Word, offset: Word, cell: Cell, writable: bool) -> TypedPointer {
        let class = StorageClass::PhysicalStorageBuffer;
        let mut narrow = |capability, width| {
            self.module.require(capability);
            self.module.builder.type_int(width, 0)
        };
        let pointee = match cell {
            Cell::U8 => narrow(Capability::StorageBuffer8BitAccess, 8),
            Cell::U16 => narrow(Capability::StorageBuffer16BitAccess, 16),
            _ => self.module.ty(cell.register()),
        };
        // The sum is taken as integers, since the base alone may point outside every buffer.
        let address = self.module.op(Op::IAdd, Type::I64, &[base, offset]);
        let record = self.module.record(pointee, writable);
        let record = self.module.pointer(class, record);
        let record = self.module.value(Op::ConvertUToPtr, record, ids(&[address]));
        let first = self.module.i32(0);
        let pointer = self.chain(class, pointee, record, first);
        TypedPointer { pointer, pointee, alignment: Some(cell.bytes() as u32), shared: writable }
    }

    fn in_array(&mut self, array: Array, index: Word) -> TypedPointer {
        let ArrayInfo { space, element, len } = self.kernel.arrays[array];
        let shared = space == Space::Team;
        let class = if shared { StorageClass::Workgroup } else { StorageClass::Function };
        let pointee = self.module.ty(element);
        let variable = *self.arrays.entry(array).or_insert_with(|| {
            let len = self.module.i32(len);
            let ty = self.module.builder.type_array(pointee, len);
            self.module.variable(class, ty, None)
        });
        let pointer = self.chain(class, pointee, variable, index);
        TypedPointer { pointer, pointee, alignment: None, shared }
    }

    fn chain(&mut self, class: StorageClass, pointee: Word, base: Word, index: Word) -> Word {
        let ty = self.module.pointer(class, pointee);
        self.module.value(Op::AccessChain, ty, ids(&[base, index]))
    }
}

fn is_narrow(address: Address) -> bool {
    matches!(address, Address::Buffer { cell: Cell::U8 | Cell::U16, .. })
}

pub fn atomic_opcode(atomic: Atomic) -> Op {
    match atomic {
        Atomic::Add => Op::AtomicIAdd,
        Atomic::And => Op::AtomicAnd,
        Atomic::Or => Op::AtomicOr,
        Atomic::Xor => Op::AtomicXor,
        Atomic::MinU => Op::AtomicUMin,
        Atomic::MaxU => Op::AtomicUMax,
        Atomic::MinS => Op::AtomicSMin,
        Atomic::MaxS => Op::AtomicSMax,
        Atomic::Exchange => Op::AtomicExchange,
        Atomic::FAdd => Op::AtomicFAddEXT,
    }
}
