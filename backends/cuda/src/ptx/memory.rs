//! PTX for memory: array and buffer declarations, loads, stores and atomics.

use super::Emitter;
use super::register::{PtxRegister, bits, element_bytes, signed, unsigned};
use omp_ir::{Address, Atomic, Cell, Space, Type};

impl Emitter<'_> {
    pub(super) fn declare_memory(&mut self) {
        let kernel = self.kernel;
        emit!(self, ".reg .u64 %address");
        for (array, info) in kernel.arrays.iter() {
            let (space, element) = (state_space(info.space), bits(info.element));
            emit!(self, ".{space} .{element} $array{}[{}]", array.index(), info.len);
        }
        for (buffer, info) in kernel.buffers.iter() {
            let index = buffer.index();
            // The name is escaped, since PTX is ASCII and a line break would end the comment.
            self.line(format_args!("\t// \"{}\"", info.name.escape_default()));
            emit!(self, ".reg .u64 %buffer{index}");
            // `cuMemAlloc` returns global-space addresses, so no `cvta` is needed.
            emit!(self, "ld.param.u64 %buffer{index}, [$words+{}]", 8 * index);
        }
    }

    pub(super) fn load(&mut self, to: PtxRegister, address: Address) {
        let space = self.locate(address);
        // `ld.global.nc` is valid only for memory that no thread of the launch writes.
        let read_only = matches!(address, Address::Buffer { buffer, .. }
            if !self.kernel.buffers[buffer].writable);
        let cache = if read_only { ".nc" } else { "" };
        emit!(self, "ld.{space}{cache}.{} {to}, [%address]", stored_type(address, to));
    }

    pub(super) fn store(&mut self, address: Address, from: PtxRegister) {
        let space = self.locate(address);
        emit!(self, "st.{space}.{} [%address], {from}", stored_type(address, from));
    }

    /// Prints an `atom`, whose default is what the IR needs: relaxed order and device scope.
    pub(super) fn atomic(
        &mut self,
        old: PtxRegister,
        op: Atomic,
        address: Address,
        a: PtxRegister,
    ) {
        let (name, ty) = match op {
            Atomic::Add => ("add", unsigned(a.ty)),
            Atomic::And => ("and", bits(a.ty)),
            Atomic::Or => ("or", bits(a.ty)),
            Atomic::Xor => ("xor", bits(a.ty)),
            Atomic::MinU => ("min", unsigned(a.ty)),
            Atomic::MaxU => ("max", unsigned(a.ty)),
            Atomic::MinS => ("min", signed(a.ty)),
            Atomic::MaxS => ("max", signed(a.ty)),
            Atomic::Exchange => ("exch", bits(a.ty)),
            Atomic::FAdd => ("add", if a.ty == Type::F32 { "f32" } else { "f64" }),
        };
        let space = self.locate(address);
        emit!(self, "atom.{space}.{name}.{ty} {old}, [%address], {a}");
    }

    /// Computes `address` into the register `%address`, and returns its state space.
    pub(super) fn locate(&mut self, address: Address) -> &'static str {
        let registers = self.registers;
        match address {
            Address::Buffer { buffer, offset, .. } => {
                emit!(self, "add.u64 %address, %buffer{}, {}", buffer.index(), registers[offset]);
                "global"
            }
            Address::Array { array, index } => {
                let info = self.kernel.arrays[array];
                let stride = element_bytes(info.element);
                emit!(self, "mov.u64 %address, $array{}", array.index());
                emit!(self, "mad.wide.u32 %address, {}, {stride}, %address", registers[index]);
                state_space(info.space)
            }
        }
    }
}

fn state_space(space: Space) -> &'static str {
    match space {
        Space::Private => "local",
        Space::Team => "shared",
    }
}

/// The type suffix of a load or store. A narrow cell needs no conversion, because an unsigned load
/// zero-extends into a wider register and a store truncates.
fn stored_type(address: Address, register: PtxRegister) -> &'static str {
    match address {
        Address::Buffer { cell: Cell::U8, .. } => "u8",
        Address::Buffer { cell: Cell::U16, .. } => "u16",
        _ => unsigned(register.ty),
    }
}
