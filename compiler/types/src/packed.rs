//! Flattens a slice whose elements hold arrays, such as a `Vec<Vec<T>>`, since a kernel has no
//! pointers to follow.
//!
//! Each element becomes a *row*: its parts in the order of `Capture::visit_parts`, each padded to whole
//! words. An array's part is a *descriptor*, its byte offset and its length. Rows lie in one buffer,
//! and the elements of plain arrays in another.

use crate::{Capture, DeviceCopy, MAX_BY_VALUE_BYTES, RecordKind, Type, Visitor, freeze};
use crate::{Placement, Scattered};
use std::mem::MaybeUninit;
use std::{ptr, slice};

/// The longest `[T; N]` of elements with arrays that is passed element by element, and not packed.
pub const MAX_LISTED: usize = 32;

const WORD: usize = size_of::<u64>();

/// A flattened slice.
#[derive(Default)]
pub struct Packed {
    /// The rows of the slice, and of all such slices in it.
    pub rows: Vec<u64>,
    /// The elements of the plain arrays.
    pub elements: Vec<u64>,
    /// The descriptor of the slice itself.
    pub descriptor: [u64; 2],
    /// Whether a descriptor has the address of an array with gaps.
    pub has_gaps: bool,
}

/// Where a packer finds plain arrays.
pub trait PackingSource {
    /// Whether they are copied. If not, an array's offset is its address.
    fn copies(&self) -> bool;

    /// The current values of `array`.
    fn current<'a, T: DeviceCopy>(&self, array: &'a [T]) -> &'a [T];
}

struct Packer<'s, S> {
    source: &'s S,
    packed: Packed,
    /// The rows so far of the slice that is being packed.
    open: Vec<u64>,
}

impl Packed {
    /// Flattens `nested`.
    pub fn of<T: Capture>(nested: &[T], source: &impl PackingSource) -> Self {
        // No buffer is empty, which not every driver allows.
        let packed = Self { rows: vec![0], elements: vec![0], ..Self::default() };
        let mut packer = Packer { source, packed, open: Vec::new() };
        packer.nested(nested);
        Self { descriptor: [packer.open[0], packer.open[1]], ..packer.packed }
    }
}

/// Appends the bytes of `values` to `words`, and gives the byte offset at which they start.
pub fn append_bytes<T: DeviceCopy>(words: &mut Vec<u64>, values: &[T]) -> u64 {
    let (start, len) = (words.len(), size_of_val(values));
    words.resize(start + len.div_ceil(WORD), 0);
    // SAFETY: the new words have room for `len` bytes. `freeze` initializes the padding among them
    // before they are used as words again.
    unsafe {
        let room = words[start..].as_mut_ptr().cast::<MaybeUninit<u8>>();
        ptr::copy_nonoverlapping(values.as_ptr().cast(), room, len);
        freeze(slice::from_raw_parts_mut(room, len));
    }
    (start * WORD) as u64
}

impl<'a, S: PackingSource> Visitor<'a> for Packer<'_, S> {
    fn copied<T: DeviceCopy>(&mut self, value: T) {
        append_bytes(&mut self.open, &[value]);
    }

    fn value<T: DeviceCopy>(&mut self, value: &'a T) {
        append_bytes(&mut self.open, self.source.current(slice::from_ref(value)));
    }

    fn array<T: DeviceCopy>(&mut self, array: &'a [T]) {
        let offset = match self.source.copies() {
            true => append_bytes(&mut self.packed.elements, self.source.current(array)),
            false => array.as_ptr().expose_provenance() as u64,
        };
        self.open.extend([offset, array.len() as u64]);
    }

    fn scattered<T: DeviceCopy>(&mut self, array: Scattered<'a, T>) -> Placement {
        if !self.source.copies() {
            let span = array.span();
            self.open.extend([span.expose_provenance(), span.len()].map(|it| it as u64));
            self.packed.has_gaps = true;
            return Placement::InPlace;
        }
        let packed = array.packed(|run| self.source.current(run));
        self.open.extend([append_bytes(&mut self.packed.elements, &packed), packed.len() as u64]);
        Placement::Packed
    }

    fn nested<T: Capture>(&mut self, nested: &'a [T]) {
        let outer = std::mem::take(&mut self.open);
        nested.iter().for_each(|element| element.visit_parts(self));
        let rows = std::mem::replace(&mut self.open, outer);
        self.open.extend([self.packed.rows.len() * WORD, nested.len()].map(|it| it as u64));
        self.packed.rows.extend(rows);
    }
}

/// What stands for a value in a row.
pub enum RowPart<'t> {
    /// The value's own bytes.
    Value,
    /// The descriptor of an array of this type.
    Descriptor(&'t Type),
    /// Those of each field or element, or of the pointee.
    Parts,
}

impl Type {
    /// What stands for it in a row.
    pub fn row_part(&self) -> RowPart<'_> {
        match self {
            Self::Array(element, ..=MAX_LISTED) if !element.is_device_copy() => RowPart::Parts,
            Self::Array(element, _) | Self::Slice(element) => RowPart::Descriptor(element),
            Self::Reference(_) => RowPart::Parts,
            Self::Record(record) => match record.kind {
                RecordKind::Tuple | RecordKind::View | RecordKind::Closure(_) => RowPart::Parts,
                _ if record.bytes > MAX_BY_VALUE_BYTES => RowPart::Descriptor(self),
                _ => RowPart::Value,
            },
            Self::Primitive(_) | Self::Option(..) | Self::Opaque => RowPart::Value,
        }
    }

    /// Its size in a row.
    pub fn row_bytes(&self) -> usize {
        match (self.row_part(), self) {
            (RowPart::Descriptor(_), _) => 2 * WORD,
            (RowPart::Parts, Self::Array(element, len)) => element.row_bytes() * len,
            (RowPart::Parts, Self::Reference(pointee)) => pointee.row_bytes(),
            (RowPart::Parts, Self::Record(record)) => {
                record.fields.iter().map(|field| field.ty.row_bytes()).sum()
            }
            _ => self.bytes().next_multiple_of(WORD),
        }
    }
}
