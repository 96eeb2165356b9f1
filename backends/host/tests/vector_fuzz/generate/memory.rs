//! Accesses to slices of structs, to rows and to local arrays.

use super::{Argument, Generator, Role, Slice};
use fastrand::Rng;
use omp_ir::Binary::*;
use omp_ir::Type::{I32, I64};
use omp_ir::*;

impl Slice {
    pub(super) fn new(rng: &mut Rng, out: &mut Builder, role: Role) -> Self {
        let any_cell = |rng: &mut Rng| Cell::ALL[rng.usize(..Cell::ALL.len())];
        let cells = match (role, rng.u8(..5), any_cell(rng)) {
            (Role::Bins(_), kind, _) => vec![if kind < 3 { Cell::I32 } else { Cell::I64 }],
            (_, 0 | 1, cell) => vec![cell],
            (_, 2 | 3, cell) => vec![cell; rng.usize(2..10)],
            _ => (0..rng.usize(2..6)).map(|_| any_cell(rng)).collect(),
        };
        let (mut fields, mut end, mut alignment) = (Vec::new(), 0u64, 1);
        for cell in cells {
            let start = end.next_multiple_of(cell.bytes());
            fields.push((start, cell));
            (end, alignment) = (start + cell.bytes(), alignment.max(cell.bytes()));
        }
        let (stride, order) = (end.next_multiple_of(alignment), rng.u8(..7));
        let buffer = out.buffer(format!("{role:?}"), role != Role::Input);
        Self { role, stride, fields, buffer, is_loaded: rng.u8(..3) == 0, order }
    }
}

impl Generator<'_> {
    fn slice(&mut self, is_fit: impl Fn(&Slice) -> bool) -> Option<Slice> {
        let fit: Vec<_> = self.slices.iter().filter(|it| is_fit(it)).collect();
        self.rng.choice(fit).cloned()
    }

    fn of_role(&mut self, role: Role) -> Slice {
        self.slice(|it| it.role == role).expect("each role has a slice")
    }

    /// Some fields of the struct at `index`.
    fn fields(&mut self, slice: &Slice, index: Value) -> Vec<Address> {
        let mut fields = slice.fields.clone();
        if self.rng.bool() {
            fields = (0..self.rng.usize(1..4)).map(|_| self.pick(&slice.fields)).collect();
        }
        let address = |(position, cell)| {
            let start = self.out.binary_with(Mul, index, slice.stride);
            let offset = self.out.binary_with(Add, start, position);
            Address::Buffer { buffer: slice.buffer, offset, cell }
        };
        fields.into_iter().map(address).collect()
    }

    /// A number that depends on some fields of the struct at `index`.
    fn load_struct(&mut self, slice: &Slice, index: Value) -> Value {
        let fields = self.fields(slice, index);
        let fields: Vec<_> = fields.into_iter().map(|it| self.out.op(Op::Load(it))).collect();
        self.numbers.extend(&fields);
        let ty = self.out.kernel.type_of(fields[0]);
        fields[1..].iter().fold(fields[0], |sum, &field| {
            let field = self.cast(field, ty);
            self.out.binary(if ty.is_float() { FSub } else { Sub }, field, sum)
        })
    }

    fn store_struct(&mut self, slice: &Slice, index: Value, value: Value) {
        for (number, address) in (0..).zip(self.fields(slice, index)) {
            let ty = self.out.kernel.type_at(address);
            let mut value = self.cast(value, ty);
            if ty.is_integer() {
                value = self.out.binary_with(Add, value, number);
            }
            if slice.is_loaded && self.rng.bool() {
                let old = self.out.op(Op::Load(address));
                value = self.out.binary(if ty.is_float() { FAdd } else { Add }, old, value);
            }
            let value = self.without_nan(value);
            self.out.push(Statement::Store(address, value));
        }
    }

    /// `index`, once a check, a clamp or a wrap has put it below `length`, which isn't zero.
    fn bounded(&mut self, index: Value, length: Value) -> Value {
        match self.rng.u8(..4) {
            0 if self.checks.is_some() => {
                let is_outside = self.out.compare(Compare::LeU, length, index);
                self.check(is_outside, [index, length]);
                index
            }
            1 => self.out.binary(RemU, index, length),
            _ => {
                let last = self.out.binary_with(Sub, length, 1);
                let is_inside = self.out.compare(Compare::LtU, index, last);
                self.out.select(is_inside, index, last)
            }
        }
    }

    pub fn load(&mut self, depth: u32) -> Value {
        if !self.arrays.is_empty() && self.one_in(3) {
            let (array, _) = self.pick(&self.arrays.clone());
            let address = self.element(array, depth);
            return self.out.op(Op::Load(address));
        }
        let is_own = |it: &Slice| it.is_loaded && matches!(it.role, Role::Output | Role::Rows);
        if let Some(slice) = self.slice(is_own).filter(|_| self.one_in(4)) {
            let index = self.own_index(&slice, depth);
            return self.load_struct(&slice, index);
        }
        let (slice, length) = (self.of_role(Role::Input), self.argument(Argument::Length));
        if self.one_in(4) {
            let index = self.proven_index();
            return self.load_struct(&slice, index);
        }
        let index = if self.one_in(3) { self.iteration() } else { self.number(I64, depth) };
        if self.one_in(4) {
            return self.load_if_inside(&slice, index, length);
        }
        let index = self.bounded(index, length);
        self.load_struct(&slice, index)
    }

    /// An index that needs no check, since an input has two structs for each team, or more.
    fn proven_index(&mut self) -> Value {
        let iteration = self.iteration();
        match self.rng.u8(..4) {
            0 => self.out.binary_with(Mul, iteration, 2),
            1 => {
                let (op, width) = (self.pick(&[DivU, RemU]), self.size(I64));
                self.out.binary(op, iteration, width)
            }
            _ => self.out.binary_with(Add, iteration, self.rng.u64(..4)),
        }
    }

    /// Like `slice.get(index)`, so that the lanes that are off have addresses outside the slice.
    fn load_if_inside(&mut self, slice: &Slice, index: Value, length: Value) -> Value {
        let ty = slice.fields[0].1.register();
        let (result, is_inside) =
            (self.out.variable(ty), self.out.compare(Compare::LtU, index, length));
        let then = self.scope(|this| {
            let value = this.load_struct(slice, index);
            let value = this.cast(value, ty);
            this.out.set(result, value);
        });
        self.out.push(Statement::If(is_inside, then, Block::new()));
        self.out.get(result)
    }

    /// The team's place among the `Count` of an output.
    fn place(&mut self, slice: &Slice) -> Value {
        let (iteration, count) = (self.iteration(), self.argument(Argument::Count));
        match slice.order {
            0 => {
                let rest = self.out.binary(Sub, count, iteration);
                self.out.binary_with(Sub, rest, 1)
            }
            1 => {
                let row = self.argument(Argument::Row);
                let shifted = self.out.binary(Add, iteration, row);
                self.out.binary(RemU, shifted, count)
            }
            // No count is a multiple of this prime.
            2 => {
                let spread = self.out.binary_with(Mul, iteration, 1009);
                self.out.binary(RemU, spread, count)
            }
            _ => iteration,
        }
    }

    /// The length of a row, which may be spelled as that of `a[row * n..(row + 1) * n]`.
    fn row_length(&mut self, row: Value) -> Value {
        let length = self.argument(Argument::Row);
        if self.rng.bool() {
            return length;
        }
        let next = self.out.binary_with(Add, row, 1);
        let [start, end] = [row, next].map(|it| self.out.binary(Mul, it, length));
        self.out.binary(Sub, end, start)
    }

    fn in_row(&mut self, row: Value, column: Value) -> Value {
        let length = self.argument(Argument::Row);
        let start = self.out.binary(Mul, row, length);
        self.out.binary(Add, start, column)
    }

    /// The index of a struct that only this team uses.
    fn own_index(&mut self, slice: &Slice, depth: u32) -> Value {
        let place = self.place(slice);
        if slice.role == Role::Output {
            return place;
        }
        let (column, length) = (self.number(I64, depth), self.row_length(place));
        let column = self.bounded(column, length);
        self.in_row(place, column)
    }

    pub fn store(&mut self) {
        let (role, ty) = (self.pick(&[Role::Output, Role::Output, Role::Rows]), self.number_type());
        let (slice, value) = (self.of_role(role), self.number(ty, 2));
        let index = self.own_index(&slice, 1);
        self.store_struct(&slice, index, value);
    }

    pub fn store_result(&mut self, value: Value) {
        let slice = self.of_role(Role::Output);
        let index = self.place(&slice);
        self.store_struct(&slice, index, value);
    }

    /// A body whose inner loop may get the lanes, unless its trips depend on each other.
    pub fn fill_rows(&mut self) {
        let slice = self.of_role(Role::Rows);
        let place = self.place(&slice);
        for _ in 0..self.rng.usize(1..3) {
            self.along_row(|this, column| {
                if this.one_in(5) {
                    this.statements(1);
                }
                let ty = this.number_type();
                let (value, index) = (this.number(ty, 2), this.in_row(place, column));
                let index = if this.one_in(6) { this.own_index(&slice, 1) } else { index };
                this.store_struct(&slice, index, value);
                if this.one_in(4) {
                    this.statements(0);
                }
            });
        }
    }

    /// Sums the team's row of an input, as a matrix times a vector does.
    pub fn sum_row(&mut self) {
        let (slice, row) = (self.of_role(Role::Input), self.iteration());
        self.along_row(|this, column| {
            let index = this.in_row(row, column);
            let value = this.load_struct(&slice, index);
            this.accumulate(value);
        });
    }

    /// Sums products along a row and a column, as a collapsed matrix product does.
    pub fn sum_products(&mut self) {
        let (iteration, width) = (self.iteration(), self.size(I64));
        self.sum_products_at(iteration, width);
    }

    /// The same, in the form whose rows may run as a tile.
    pub fn sum_products_in_tiles(&mut self) {
        let team = self.out.op(Op::Query(Query::Team));
        let team = self.out.convert(Convert::ZeroExtend, team, I64);
        let width = match self.pick(&[Some(32), Some(33), Some(40), None]) {
            Some(width) => self.out.i64(width),
            None => self.argument(Argument::Row),
        };
        self.sum_products_at(team, width);
    }

    fn sum_products_at(&mut self, position: Value, width: Value) {
        let [left, right] = [(); 2].map(|()| self.of_role(Role::Input));
        let (row, count) = (self.out.binary(DivU, position, width), self.argument(Argument::Count));
        let start = self.out.binary(Mul, row, width);
        let (row, column) =
            (self.out.binary(RemU, row, count), self.out.binary(Sub, position, start));
        self.along_row(|this, step| {
            let (along, above) = (this.in_row(row, step), this.out.binary(Mul, step, count));
            let down = this.out.binary(Add, above, column);
            if this.checks.is_some() && this.rng.bool() {
                let (tested, length) = (this.pick(&[along, down]), this.argument(Argument::Length));
                let is_outside = this.out.compare(Compare::LeU, length, tested);
                this.check(is_outside, [tested, length]);
            }
            let [a, b] = [(&left, along), (&right, down)].map(|(it, at)| this.load_struct(it, at));
            let ty = this.out.kernel.type_of(a);
            let b = this.cast(b, ty);
            let product = this.out.binary(if ty.is_float() { FMul } else { Mul }, a, b);
            if this.one_in(3) { this.store_result(product) } else { this.accumulate(product) }
        });
    }

    pub fn update_bins(&mut self) {
        match &mut self.has_sole_atomic {
            Some(has_one) if *has_one || !self.counters.is_empty() => return,
            Some(has_one) => *has_one = true,
            None => {}
        }
        let slice = self.slices.last().expect("the bins come last").clone();
        let Role::Bins(op) = slice.role else { unreachable!("the bins come last") };
        let index = if self.one_in(3) { self.uniform(I64) } else { self.number(I64, 1) };
        let length = self.argument(Argument::Row);
        let index = self.bounded(index, length);
        let address = self.fields(&slice, index)[0];
        let value = self.number(self.out.kernel.type_at(address), 1);
        if self.has_sole_atomic.is_none() {
            self.out.op(Op::Atomic(op, address, value));
            return;
        }
        let (expected, any) = (self.out.binary_with(And, value, 3), self.pick(Atomic::ALL));
        let old = self.out.op(match any {
            Atomic::FAdd => Op::CompareExchange { address, expected, new: value },
            _ => Op::Atomic(self.rng.choice([op, any]).unwrap(), address, value),
        });
        self.accumulate(old);
    }

    pub fn declare_array(&mut self) {
        let (element, len, is_table) = (self.number_type(), self.rng.u32(1..12), self.rng.bool());
        let array = self.out.kernel.arrays.push(ArrayInfo { space: Space::Private, element, len });
        for position in 0..len {
            let value = match is_table {
                true if element.is_float() => {
                    self.out.op(Op::Constant(Constant::from_float(element, self.rng.f64())))
                }
                true => self.out.constant(element, self.rng.u64(..200)),
                false => self.number(element, 0),
            };
            let index = self.out.i32(position);
            self.out.push(Statement::Store(Address::Array { array, index }, value));
        }
        self.arrays.push((array, is_table));
    }

    fn element(&mut self, array: Array, depth: u32) -> Address {
        let index = if self.one_in(4) { self.uniform(I64) } else { self.number(I64, depth) };
        let length = self.out.i64(self.out.kernel.arrays[array].len.into());
        let index = self.bounded(index, length);
        Address::Array { array, index: self.cast(index, I32) }
    }

    pub fn store_in_array(&mut self) {
        let Some(&(array, _)) = self.arrays.iter().find(|it| !it.1) else { return self.store() };
        let address = self.element(array, 1);
        let value = self.number(self.out.kernel.type_at(address), 2);
        self.out.push(Statement::Store(address, value));
    }
}
