//! `reach` reads std's pointers by the names of their types, and as pointers to bytes.

use crate::data::type_names::Layer;
use std::any::type_name;
use std::ptr::NonNull;
use std::slice;

fn assert_read_as_bytes<T>(mut vector: Vec<T>) {
    vector.reserve(7);
    let (start, len) = (vector.as_ptr().cast::<u8>(), vector.len());
    let (slice, items) = (&vector[..], vector.iter());
    // SAFETY: the types have one size, and only the words themselves are read.
    let (header, fat, mut ends) = unsafe {
        let header = &*(&raw const vector).cast::<Option<Vec<u8>>>();
        let fat = (&raw const slice).cast::<NonNull<[u8]>>().read();
        (header, fat, (&raw const items).cast::<[*const u8; 2]>().read())
    };
    ends.sort();
    assert_eq!(header.as_ref().map(|it| (it.as_ptr(), it.len())), Some((start, len)));
    assert_eq!((fat.as_ptr().cast_const().cast(), fat.len()), (start, len));
    assert_eq!(ends, [start, start.wrapping_add(size_of_val(slice))]);
    let none = None::<Vec<T>>;
    // SAFETY: the types have one size, and only the niche is read.
    assert!(unsafe { &*(&raw const none).cast::<Option<Vec<u8>>>() }.is_none());
}

#[test]
fn the_layouts_of_pointers_do_not_depend_on_their_elements() {
    assert_read_as_bytes(vec![1u16; 3]);
    assert_read_as_bytes(vec![[1f64; 5]; 2]);
    assert_read_as_bytes(vec![vec![1u8]; 4]);
    assert_read_as_bytes(vec![&[1u32][..]; 5]);
}

#[test]
fn names_show_the_outermost_layer() {
    for (name, layer) in [
        (type_name::<&[u32]>(), Layer::Shared("[u32]")),
        (type_name::<&mut &u8>(), Layer::Mutable("&u8")),
        (type_name::<Box<[f32]>>(), Layer::Boxed("[f32]")),
        (type_name::<Vec<[u8; 2]>>(), Layer::Vector("[u8; 2]")),
        (type_name::<Option<&u8>>(), Layer::Optional("&u8")),
        (type_name::<Option<u8>>(), Layer::Other),
        (type_name::<[[u8; 2]]>(), Layer::Slice("[u8; 2]")),
        (type_name::<[[u8; 2]; 3]>(), Layer::Array("[u8; 2]", 3)),
        (type_name::<slice::Iter<'_, u8>>(), Layer::Iterator("u8", false)),
        (type_name::<slice::IterMut<'_, u8>>(), Layer::Iterator("u8", true)),
        (type_name::<(&u8, &u8)>(), Layer::Other),
    ] {
        assert_eq!(Layer::of(name), layer, "{name}");
    }
}
