//! PTX for memory: array and buffer declarations, loads, stores and atomics.

use super::Emitter;
use super::register::{PtxRegister, bits, element_bytes, signed, unsigned};
use omp_ir::{Address, Atomic, Binary, Cell, Op, Space, Type, Value};

/// The constant in an access has 24 bits and a sign in machine code, and counts bytes.
const MOST_DISTANCE: u64 = 1 << 20;

/// The state space and the address operand of an access.
pub(super) struct Location {
    pub space: &'static str,
    pub at: String,
}

impl Emitter<'_> {
    pub(super) fn declare_memory(&mut self) {
        let kernel = self.kernel;
        emit!(self, ".reg .u64 %address");
        for (array, info) in kernel.arrays.iter() {
            // The alignment lets the assembler merge neighbouring accesses.
            let (space, element) = (state_space(info.space), bits(info.element));
            emit!(self, ".{space} .align 16 .{element} $array{}[{}]", array.index(), info.len);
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
        let Location { space, at } = self.locate(address);
        // `ld.global.nc` is valid only for memory that no thread of the launch writes.
        let read_only = matches!(address, Address::Buffer { buffer, .. }
            if !self.kernel.buffers[buffer].writable);
        let cache = if read_only { ".nc" } else { "" };
        emit!(self, "ld.{space}{cache}.{} {to}, {at}", stored_type(address, to));
    }

    pub(super) fn store(&mut self, address: Address, from: PtxRegister) {
        let Location { space, at } = self.locate(address);
        emit!(self, "st.{space}.{} {at}, {from}", stored_type(address, from));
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
        let Location { space, at } = self.locate(address);
        emit!(self, "atom.{space}.{name}.{ty} {old}, {at}, {a}");
    }

    /// Computes `address` into the register `%address`, less a constant that the access adds.
    pub(super) fn locate(&mut self, address: Address) -> Location {
        let (operand, distance) = self.split_constant(address.operand());
        let operand = self.registers[operand];
        let (space, bytes) = match address {
            Address::Buffer { buffer, .. } => {
                emit!(self, "add.u64 %address, %buffer{}, {operand}", buffer.index());
                ("global", distance)
            }
            Address::Array { array, .. } => {
                let info = self.kernel.arrays[array];
                let stride = element_bytes(info.element);
                emit!(self, "mov.u64 %address, $array{}", array.index());
                // Without its constant, the index may be negative.
                emit!(self, "mad.wide.s32 %address, {operand}, {stride}, %address");
                (state_space(info.space), distance * i64::from(stride))
            }
        };
        let at = if bytes == 0 { "[%address]".into() } else { format!("[%address+{bytes}]") };
        Location { space, at }
    }

    /// `value` as another plus a small constant. The assembler doesn't find that through a product.
    fn split_constant(&self, value: Value) -> (Value, i64) {
        if let Op::Binary(Binary::Add, rest, last) = self.definitions[&value]
            && let Op::Constant(constant) = self.definitions[&last]
            && constant.signed().unsigned_abs() < MOST_DISTANCE
        {
            return (rest, constant.signed());
        }
        (value, 0)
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
