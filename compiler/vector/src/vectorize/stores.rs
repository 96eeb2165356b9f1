//! Writes a group's stores. Those to the fields of a struct are held back and then made together.

use super::Vectorizer;
use crate::Cost;
use crate::analysis::Shape;
use crate::import::may_overlap;
use crate::ir::*;
use omp_ir::{Binary, Type};

/// A strided store of all lanes that has not been made yet.
pub struct Unstored {
    location: Location,
    access: Access,
    value: Value,
}

impl Vectorizer<'_> {
    pub fn write(&mut self, location: Location, value: Value) {
        self.flush_stores_to(location);
        let (access, _) = self.access(location, false);
        if access.layout == Layout::Single && self.shape(value) == Shape::Uniform {
            let value = self.held(value);
            return self.out.store(access, value);
        }
        let (value, mask) = (self.vector(value), self.partial_mask());
        match (access.layout, mask) {
            (Layout::Single, _) => self.store_lanes(access, value),
            (Layout::Scattered, _) => {
                self.remark(Cost::Scatter, Some(location.memory));
                self.store_lanes(access, value);
            }
            (_, None) if access.is_consecutive() => self.out.store(access, value),
            (_, None) => self.unstored.push(Unstored { location, access, value }),
            (_, Some(mask)) if self.is_private(location.memory) => {
                let old = self.out.load(self.out.ty(value), access);
                let both = self.out.select(mask, value, old);
                self.out.store(access, both);
            }
            (_, Some(mask)) => self.store_masked(access, value, mask),
        }
    }

    /// Masked stores are slow on some processors, and mostly all lanes are on.
    fn store_masked(&mut self, access: Access, value: Value, mask: Value) {
        if !self.out.is_reachable() {
            return;
        }
        let (done, is_full) = (self.out.open_block(), self.out.all(mask));
        let has_shortcut = access.is_consecutive() && !self.out.instructions.has_mask_registers();
        if let Some(open) = has_shortcut.then(|| self.out.open_if(is_full)).flatten() {
            self.out.store(access, value);
            self.out.jump(done);
            self.out.close_if(open);
        }
        if self.out.instructions.can_mask(access) {
            let mask = Some(self.out.resize(mask, self.out.ty(value).bits));
            self.out.store(Access { mask, ..access }, value);
        } else {
            self.store_lanes(access, value);
        }
        self.out.close_block();
    }

    /// Makes the stores that an access to `location` has to come after.
    pub fn flush_stores_to(&mut self, location: Location) {
        if self.is_unstored(location) {
            self.flush_stores();
        }
    }

    pub fn is_unstored(&self, location: Location) -> bool {
        self.unstored.iter().any(|it| may_overlap(self.function, it.location, location))
    }

    pub fn flush_stores(&mut self) {
        let mut unstored = std::mem::take(&mut self.unstored);
        // None of them overlap, so any order will do.
        unstored.sort_by_key(|Unstored { access: Access { address, .. }, .. }| {
            (address.base.index(), address.index.map(Value::index), address.displacement)
        });
        let mut stores: Vec<Store> = Vec::new();
        for Unstored { access, value, .. } in unstored {
            match stores.last_mut() {
                Some(last) if is_next_to(last, access) && last.access.bytes + access.bytes <= 4 => {
                    let low_bits = 8 * u64::from(last.access.bytes);
                    let low =
                        self.out.binary_with(Binary::And, last.fields[0], (1 << low_bits) - 1);
                    let high = self.out.binary_with(Binary::Shl, value, low_bits);
                    (last.fields[0], last.access.bytes) =
                        (self.out.or(low, high), last.access.bytes + access.bytes);
                }
                Some(last)
                    if is_next_to(last, access)
                        && last.access.bytes == access.bytes
                        && access.bytes >= 4 =>
                {
                    last.fields.push(value);
                }
                _ => stores.push(Store { access, fields: vec![value] }),
            }
        }
        stores.into_iter().for_each(|store| self.out.push(Node::Store(store)));
    }

    /// Stores each lane that is on, in order.
    fn store_lanes(&mut self, access: Access, value: Value) {
        let index = self.lane_indices(access);
        self.for_each_lane([index, value], |this, _, [index, value]| {
            let address = this.lane_address(access, index);
            this.out.store(Access::single(address, access.bytes), value);
        });
    }

    /// The vector from which [`Self::lane_address`] finds each lane's address.
    pub fn lane_indices(&mut self, access: Access) -> Value {
        match access.layout {
            Layout::Single => self.out.literal(self.vector_of(Type::I32), 0),
            _ => self.as_scattered(access).address.index.expect("it is scattered"),
        }
    }

    pub fn lane_address(&mut self, access: Access, index: Value) -> Address {
        let index = match self.out.element(index) {
            _ if access.layout == Layout::Single => return access.address,
            Type::I32 => self.out.convert(omp_ir::Convert::SignExtend, index, Type::I64),
            _ => index,
        };
        Address { index: Some(index), ..self.as_scattered(access).address }
    }
}

/// Whether `access` is of the bytes just after those of `store`, in the same struct.
fn is_next_to(store: &Store, access: Access) -> bool {
    let size = i32::from(store.access.bytes) * store.fields.len() as i32;
    let fits =
        matches!(access.layout, Layout::Strided(it) if size + i32::from(access.bytes) <= it.abs());
    fits && (store.access.address.plus(size), store.access.layout)
        == (access.address, access.layout)
}
