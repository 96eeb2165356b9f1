//! Places in nested data, which `omp_front::packed` has flattened into rows.

use super::{LocalStorage, MemoryPlace, MemoryRegion, Place, Value};
use crate::number::{Scalar, U64};
use omp_front::Type;
use omp_front::packed::RowPart;
use omp_ir::Buffer;

/// The two buffers of one capture's nested data.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct RowBuffers {
    pub rows: Buffer,
    pub elements: Buffer,
}

impl RowBuffers {
    /// The part of a row at `offset`. A plain value there has its usual layout.
    pub(super) fn part<'a>(self, offset: Scalar<'a>, ty: Type) -> MemoryPlace<'a> {
        let region = match ty.row_part() {
            RowPart::Value => MemoryRegion::Buffer(self.rows),
            _ => MemoryRegion::Rows(self),
        };
        MemoryPlace::new(region, offset, ty)
    }

    /// The array of type `ty` that a descriptor leads to.
    pub(super) fn array<'a>(
        self,
        [offset, len]: [Scalar<'a>; 2],
        ty: &Type,
        element: &Type,
    ) -> Place<'a> {
        let plain =
            |ty: &Type| MemoryPlace::new(MemoryRegion::Buffer(self.elements), offset, ty.clone());
        match ty {
            _ if !element.is_device_copy() => Place::Slice(
                MemoryPlace::new(MemoryRegion::Rows(self), offset, element.clone()),
                len,
            ),
            Type::Slice(_) => Place::Slice(plain(element), len),
            _ => Place::Memory(plain(ty)),
        }
    }

    /// What the part `memory` of a row stands for, if that is not the part itself.
    pub(super) fn followed<'a>(self, memory: &MemoryPlace<'a>) -> Option<Place<'a>> {
        let MemoryPlace { offset, ty, .. } = memory;
        match (ty.row_part(), ty) {
            (RowPart::Descriptor(element), _) => {
                let word = |distance| self.part(*offset + distance, Type::Primitive(U64)).read(U64);
                Some(self.array([0, 8].map(word), ty, element))
            }
            (_, Type::Reference(pointee)) => {
                let pointee = Place::Memory(self.part(*offset, Type::clone(pointee)));
                LocalStorage::holding(offset.code, Value::Reference(pointee)).ok().map(Place::Local)
            }
            _ => None,
        }
    }
}
