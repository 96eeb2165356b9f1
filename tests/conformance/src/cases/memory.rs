//! Buffers at awkward bases, private arrays and variables.

use crate::Case;
use crate::author::{Author, number_types, offset, team_size};
use omp_ir::*;

/// Odd bases, and bases before and far outside the allocation.
const BASES: [i64; 8] = [0, 1, 2, 3, -5, -4096, -(1 << 40) - 2, 1 << 33];

pub(super) fn cases(capabilities: &Capabilities) -> Vec<Case> {
    let (size, types) = (team_size(capabilities), number_types(capabilities));
    let wide: Vec<_> = types.iter().copied().map(Cell::of).collect();
    let mut cases = vec![buffers("wide_cells", size, &wide), private(size, &types), aliases(size)];
    if capabilities.narrow_storage {
        cases.push(buffers("narrow_cells", size, &[Cell::U8, Cell::U16]));
    }
    cases
}

/// Neighbouring threads access neighbouring cells, and every third cell must stay as it is.
fn buffers(name: &str, team_size: u32, cells: &[Cell]) -> Case {
    let mut k = Author::new(name, team_size, 2);
    let (id, mut rng) = (k.id, fastrand::Rng::with_seed(3));
    let phase = k.binary_with(Binary::RemU, id, 3);
    let stores = k.compare_with(Compare::Ne, phase, 0);
    for (&cell, base) in cells.iter().flat_map(|cell| BASES.map(|base| (cell, base))) {
        let (name, size) = (format!("{cell} at base {base}"), cell.bytes());
        // No byte is all zeros or ones, so that no float is subnormal or NaN.
        let byte = |_| rng.u8(1..0x7f) | (rng.u8(..) & 0x80);
        let bytes = (0..(k.threads() as u64 + 1) * size).map(byte).collect();
        let buffer = k.data(&name, true, bytes, base);
        let offset = offset(&mut k, id, size, size.wrapping_sub(base.cast_unsigned()));
        let address = Address::Buffer { buffer, offset, cell };
        k.record_op(format!("misalignment of {name}"), Op::Misalignment(buffer));
        k.record_op(format!("load {name}"), Op::Load(address));
        let value = k.scramble(id, base.cast_unsigned(), cell.register());
        k.only_if(stores, |k| k.store(address, value));
        k.record_op(format!("reload {name}"), Op::Load(address));
    }
    k.finish()
}

/// Buffers have no type, so a store is seen by a load of any other cell.
fn aliases(team_size: u32) -> Case {
    let mut k = Author::new("mixed_cells", team_size, 1);
    let (id, offset) = (k.id, k.slot);
    let bytes = vec![0x11; k.threads() * 8];
    let buffer = k.data("words", true, bytes, 0);
    let at = |cell| Address::Buffer { buffer, offset, cell };
    for (salt, cell) in (0..).zip([Cell::F32, Cell::I64, Cell::I32]) {
        let value = k.scramble(id, salt, cell.register());
        k.store(at(cell), value);
        k.record_op(format!("i32 after {cell}"), Op::Load(at(Cell::I32)));
        k.record_op(format!("i64 after {cell}"), Op::Load(at(Cell::I64)));
    }
    k.finish()
}

fn private(team_size: u32, types: &[Type]) -> Case {
    let mut k = Author::new("private_storage", team_size, 2);
    let id = k.id;
    for &ty in types.iter().chain(&[Type::Bool]) {
        let variable = k.variable(ty);
        k.record_op(format!("a new {ty} variable"), Op::Get(variable));
    }
    for (&ty, len) in types.iter().flat_map(|ty| [(ty, 1), (ty, 13)]) {
        let array = k.array(Space::Private, ty, len);
        k.repeat(len, |k, index| {
            let seed = k.binary(Binary::Xor, id, index);
            let value = k.scramble(seed, len.into(), ty);
            k.store(Address::Array { array, index }, value);
        });
        let (own, last) = (k.binary_with(Binary::RemU, id, len.into()), k.i32(len - 1));
        let [own, last] = [own, last].map(|index| Address::Array { array, index });
        k.record_op(format!("{ty}[{len}] at a varying index"), Op::Load(own));
        let value = k.scramble(id, 0, ty);
        k.store(own, value);
        k.record_op(format!("{ty}[{len}] at a literal index"), Op::Load(last));
    }
    k.finish()
}
