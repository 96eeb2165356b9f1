//! Reads what a type's name says about the pointers in its values.
//!
//! A function that goes by the name needs no trait bound. So wrapping a value in it can't disturb
//! type inference, and it also sees through the caller's type parameters.

use omp_front::{RecordKind, Type};
use std::any::type_name;
use std::sync::OnceLock;
use std::{iter, mem, slice};

const VECTOR: &str = "alloc::vec::Vec<";
const BOX: &str = "alloc::boxed::Box<";
const ITERATOR: &str = "core::slice::iter::Iter";
const CLOSURE: &str = "{{closure}}";
const OPTION: &str = "core::option::Option<";

/// The outermost layer of a type, with the name of what it holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Layer {
    Shared(&'static str),
    Mutable(&'static str),
    Boxed(&'static str),
    Vector(&'static str),
    /// An `Option` of one of the four kinds above.
    Optional(&'static str),
    /// A slice's iterator, with whether it yields `&mut`.
    Iterator(&'static str, bool),
    Slice(&'static str),
    Array(&'static str, usize),
    Other,
}

impl Layer {
    pub(super) fn of(name: &'static str) -> Self {
        let argument = |prefix| name.strip_prefix(prefix)?.strip_suffix('>');
        if let Some(target) = name.strip_prefix('&') {
            target.strip_prefix("mut ").map_or(Self::Shared(target), Self::Mutable)
        } else if let Some(inner) = name.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            let array = |(element, len): (_, &str)| Some(Self::Array(element, len.parse().ok()?));
            inner.rsplit_once("; ").and_then(array).unwrap_or(Self::Slice(inner))
        } else if let Some(element) = argument(VECTOR) {
            Self::Vector(element)
        } else if let Some(target) = argument(BOX) {
            Self::Boxed(target)
        } else if let Some((kind, element)) = argument(ITERATOR).and_then(|it| it.split_once('<')) {
            Self::Iterator(element.trim_start_matches("'_, "), kind == "Mut")
        } else {
            argument(OPTION)
                .filter(|it| is_pointer(it.as_bytes()))
                .map_or(Self::Other, Self::Optional)
        }
    }

    /// Like [`of`](Self::of), but looks through an `Option`.
    pub(super) fn of_pointer(name: &'static str) -> Self {
        match Self::of(name) {
            Self::Optional(pointer) => Self::of(pointer),
            layer => layer,
        }
    }

    fn inner(self) -> Option<&'static str> {
        use Layer::*;
        match self {
            Shared(it) | Mutable(it) | Boxed(it) | Vector(it) | Optional(it) | Slice(it) => {
                Some(it)
            }
            Array(it, _) | Iterator(it, _) => Some(it),
            Other => None,
        }
    }
}

/// Strips any nesting of `[T]` and `[T; N]` from a type's name, leaving `T`.
pub(super) fn without_arrays(mut name: &'static str) -> &'static str {
    while let Layer::Slice(element) | Layer::Array(element, _) = Layer::of(name) {
        name = element;
    }
    name
}

/// Whether the type's innermost layer has ever been part of a present array. Only then are its
/// layers' sizes known.
pub(super) fn may_reach_present(name: &'static str) -> bool {
    known_sizes(innermost(name)).next().is_some()
}

pub(super) fn innermost(name: &'static str) -> &'static str {
    iter::successors(Some(name), |it| Layer::of(it).inner()).last().unwrap_or(name)
}

/// Whether the type's layers end in a primitive type.
pub(super) fn leads_to_numbers(name: &'static str) -> bool {
    innermost(name).bytes().all(|it| it.is_ascii_alphanumeric())
}

/// Whether the type may have borrows inside a layer that [`Layer`] doesn't know.
pub(super) fn is_opaque(name: &'static str) -> bool {
    let name = innermost(name);
    holds_references(name) || name.contains("'_>") || name.contains(CLOSURE)
}

/// Whether the type is an iterator that may put references in items which its name doesn't show.
pub(super) fn may_yield_tuples(name: &str) -> bool {
    holds_references(name) && ["::Enumerate<", "::Zip<", CLOSURE].iter().any(|it| name.contains(it))
}

/// Whether a `holder` may have a reference into an array of `element`. Only numbers rule that out.
pub(super) fn may_refer_to(holder: &str, element: &'static str) -> bool {
    let is_number = leads_to_numbers(element);
    !is_number
        || !holds_references(holder)
        || holder.contains("::")
        || holder.contains(innermost(element))
}

/// Whether the name shows a reference or a borrowing container, of anything but text.
pub(super) fn holds_references(name: &str) -> bool {
    let is_text =
        |rest: &str| rest.starts_with("str") && !rest[3..].starts_with(char::is_alphanumeric);
    ["&", "'_, "].into_iter().any(|mark| name.split(mark).skip(1).any(|rest| !is_text(rest)))
}

/// The size of a value at `address`, of a sized type for which [`may_reach_present`] holds.
pub(super) fn size_of_named(name: &'static str, address: usize) -> Option<usize> {
    match Layer::of(name) {
        Layer::Shared(target) | Layer::Mutable(target) | Layer::Boxed(target) => {
            let is_slice = matches!(Layer::of(target), Layer::Slice(_));
            Some(if is_slice { size_of::<&[u8]>() } else { size_of::<&u8>() })
        }
        Layer::Vector(_) => Some(size_of::<Vec<u8>>()),
        Layer::Iterator(..) => Some(size_of::<slice::Iter<'_, u8>>()),
        Layer::Optional(pointer) => size_of_named(pointer, address),
        Layer::Array(element, len) => Some(size_of_named(element, address)? * len),
        Layer::Slice(_) => None,
        Layer::Other => known_size(name, address),
    }
}

/// A node of the list of the types that present arrays have had. It only grows, so reading it takes
/// no lock.
struct KnownType {
    name: &'static str,
    size: usize,
    next: OnceLock<Box<Self>>,
}

static KNOWN_TYPES: OnceLock<Box<KnownType>> = OnceLock::new();

fn known_sizes(name: &str) -> impl Iterator<Item = usize> {
    let all = iter::successors(KNOWN_TYPES.get(), |it| it.next.get());
    all.filter(move |it| it.name == name).map(|it| it.size)
}

/// Whether a present array has held a `T`.
pub(super) fn has_been_present<T>() -> bool {
    known_sizes(without_arrays(type_name::<T>())).next().is_some()
}

/// If types of several sizes have this name, the array that is present at `address` tells which is
/// meant. Without one, the least size keeps the guess inside the value.
fn known_size(name: &'static str, address: usize) -> Option<usize> {
    let is_ambiguous = known_sizes(name).nth(1).is_some();
    let holders = is_ambiguous.then(|| super::coherence::entries(&(address..address + 1)));
    let present = holders.into_iter().flatten().find_map(|it| size_in(it.innermost_type(), name));
    present.or_else(|| known_sizes(name).min())
}

/// The size of the struct of this name that `ty` is or holds.
fn size_in(ty: &Type, name: &str) -> Option<usize> {
    match ty {
        Type::Array(element, _) => size_in(element, name),
        Type::Record(record) | Type::Option(_, record) if record.name == name => Some(record.bytes),
        Type::Record(record) => record.fields.iter().find_map(|it| size_in(&it.ty, name)),
        _ => None,
    }
}

/// Records the sizes of an element type and of its parts.
pub(super) fn learn(ty: &Type) {
    let name = match ty {
        Type::Array(element, _) => return learn(element),
        Type::Record(record) | Type::Option(_, record) => {
            if !matches!(record.kind, RecordKind::Enum(_) | RecordKind::Variants(_)) {
                record.fields.iter().for_each(|field| learn(&field.ty));
            }
            return learn_size(record.name, record.bytes);
        }
        Type::Primitive(primitive) => *primitive,
        _ => return,
    };
    let names = "bool f32 f64 u8 u16 u32 u64 usize i8 i16 i32 i64 isize".split(' ');
    names.filter(|it| super::part::is_named(name, it)).for_each(|it| learn_size(it, ty.bytes()));
}

fn learn_size(name: &'static str, size: usize) {
    let mut link = &KNOWN_TYPES;
    loop {
        let node = link.get_or_init(|| Box::new(KnownType { name, size, next: OnceLock::new() }));
        if (node.name, node.size) == (name, size) {
            return;
        }
        link = &node.next;
    }
}

// The tests below look at a few bytes of a constant, so the optimizer removes them, together with
// the code that they guard.

#[inline(always)]
fn without<'a>(name: &'a [u8], prefix: &str) -> &'a [u8] {
    name.strip_prefix(prefix.as_bytes()).unwrap_or(name)
}

#[inline(always)]
fn is_pointer(name: &[u8]) -> bool {
    matches!(name, [b'&', ..])
        || name.starts_with(VECTOR.as_bytes())
        || name.starts_with(BOX.as_bytes())
}

/// Whether a `T` may be, or hold, one of the pointers that [`Layer`] knows.
#[inline(always)]
pub(super) fn may_point<T: ?Sized>() -> bool {
    has_pointer(type_name::<T>().as_bytes())
}

#[inline(always)]
fn has_pointer(name: &[u8]) -> bool {
    matches!(name, [b'&' | b'[' | b'a' | b'c', ..])
        && (is_pointer(without(without(without(name, "["), "["), OPTION))
            || name.starts_with(ITERATOR.as_bytes()))
}

/// Like [`may_point`], but false for a reference to a single element.
#[inline(always)]
pub(super) fn may_point_at_array<T: ?Sized>() -> bool {
    match type_name::<T>().as_bytes() {
        [b'&', b'm', b'u', b't', b' ', target @ ..] | [b'&', target @ ..] => {
            matches!(target, [b'[', ..]) || has_pointer(target)
        }
        name => has_pointer(name),
    }
}

/// Whether `T` is a number, behind at most two references.
#[inline(always)]
pub(super) fn is_number<T: ?Sized>() -> bool {
    let name = without(without(type_name::<T>().as_bytes(), "&"), "mut ");
    let name = without(without(name, "&"), "mut ");
    matches!(
        name,
        [b'f' | b'i' | b'u', b'0'..=b'9']
            | [b'f' | b'i' | b'u', b'0'..=b'9', _]
            | b"usize"
            | b"isize"
            | b"bool"
    )
}

/// Whether `T` is an array, or a reference to one.
#[inline(always)]
pub(super) fn is_array<T: ?Sized>() -> bool {
    matches!(type_name::<T>().as_bytes(), [.., b']'])
}

/// Whether `T` is a collection of std or `ndarray`, a reference to one or its iterator. Its items
/// are current once the collection has been served.
#[inline(always)]
pub(super) fn is_collection<T: ?Sized>() -> bool {
    let name = without(without(type_name::<T>().as_bytes(), "&"), "mut ");
    matches!(name, [b'[', ..])
        || name.starts_with(b"alloc::collections::")
        || name.starts_with(b"alloc::boxed::Box<[")
        || name.starts_with(VECTOR.as_bytes())
        || name.starts_with(b"std::collections::")
        || name.starts_with(ITERATOR.as_bytes())
        || name.starts_with(b"ndarray::")
}

/// Whether a `T` may hold a borrow of anything but text.
#[inline(always)]
pub(super) fn may_borrow<T: ?Sized>() -> bool {
    match type_name::<T>().as_bytes() {
        b"&str" => false,
        [b'&', ..] => true,
        [b'[', b'f' | b'u' | b'i', b'0'..=b'9', ..] => false,
        name @ [.., b'>' | b')' | b']'] => name.iter().any(|it| matches!(it, b'&' | b'\'')),
        _ => false,
    }
}

/// A first test for [`is_opaque`], which is false for most types.
#[inline(always)]
pub(super) fn may_be_opaque<T: ?Sized>() -> bool {
    let name = without(without(type_name::<T>().as_bytes(), "&"), "mut ");
    let name = name.strip_prefix(OPTION.as_bytes()).map_or(name, |it| &it[..it.len() - 1]);
    matches!(name, [.., b'>' | b')'] | [.., b'>' | b')', b']'] | [b'[', b'(', ..])
        && name.iter().any(|it| matches!(it, b'&' | b'\'' | b'{'))
}

/// Whether no array can lie behind a `T`.
#[inline(always)]
pub(super) fn is_flat<T: ?Sized>() -> bool {
    !mem::needs_drop::<T>() && !may_borrow::<T>()
}
