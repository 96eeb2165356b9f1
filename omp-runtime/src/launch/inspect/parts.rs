//! The arrays and values that a loop's captures consist of.

use omp_front::packed::RowPart;
use omp_front::{DeviceType, MAX_BY_VALUE_BYTES, Primitive, Type};
use omp_inspect::Part;

/// The parts of a capture. Its arrays are in the order in which a launch passes them.
pub(super) fn parts(capture: usize, name: &str, ty: &Type) -> Vec<Part> {
    let whole = |is_array| {
        let (name, ty) = (name.into(), spell(ty));
        vec![Part { capture, name, ty, is_array, is_used: true, is_written: false }]
    };
    match ty {
        Type::Reference(pointee) => parts(capture, name, pointee),
        Type::Array(element, len) if matches!(ty.row_part(), RowPart::Parts) => (0..*len)
            .flat_map(|index| parts(capture, &format!("{name}[{index}]"), element))
            .collect(),
        // Nested data is packed into two arrays.
        Type::Array(element, _) | Type::Slice(element) if !element.is_device_copy() => whole(true)
            .into_iter()
            .chain(parts(capture, &format!("{name}[..]"), &Type::Slice(u64::device_type().into())))
            .collect(),
        Type::Array(..) | Type::Slice(_) => whole(true),
        Type::Record(record) if matches!(ty.row_part(), RowPart::Parts) => {
            let of = |field: &omp_front::Field| {
                parts(capture, &format!("{name}.{}", field.name), &field.ty)
            };
            let fields: Vec<_> = record.fields.iter().flat_map(of).collect();
            if fields.iter().any(|part| part.is_array) { fields } else { whole(false) }
        }
        Type::Record(record) => whole(record.bytes > MAX_BY_VALUE_BYTES),
        Type::Primitive(_) | Type::Option(..) | Type::Opaque => whole(false),
    }
}

/// Whether a launch that reads a capture of this type sees its length.
pub(super) fn is_slice(ty: &Type) -> bool {
    match ty {
        Type::Reference(pointee) => is_slice(pointee),
        _ => matches!(ty, Type::Array(..) | Type::Slice(_)),
    }
}

/// A type as Rust has it, but for `usize` and `isize`, which a kernel knows only by their width.
pub(super) fn spell(ty: &Type) -> String {
    match ty {
        Type::Primitive(Primitive::Bool) => "bool".into(),
        Type::Primitive(Primitive::F32) => "f32".into(),
        Type::Primitive(Primitive::F64) => "f64".into(),
        Type::Primitive(Primitive::Int { bits, signed: true }) => format!("i{bits}"),
        Type::Primitive(Primitive::Int { bits, signed: false }) => format!("u{bits}"),
        Type::Record(record) => record.name.into(),
        Type::Array(element, len) => format!("[{}; {len}]", spell(element)),
        Type::Slice(element) => format!("[{}]", spell(element)),
        Type::Reference(pointee) => spell(pointee),
        Type::Option(payload, _) => format!("Option<{}>", spell(payload)),
        Type::Opaque => "_".into(),
    }
}
