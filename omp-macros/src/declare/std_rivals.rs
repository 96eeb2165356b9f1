//! Finds out which of std's types have an inherent method with the name of a marked trait's method.

use crate::generated::front;
use crate::kernel::names;
use omp_syntax::builtin::lists;
use proc_macro2::{Ident, TokenStream};
use quote::quote;

/// An instance of each `StdOwner`, with the methods that a path on that instance can't name:
/// generic ones, and those that only other instances have.
const OWNERS: &[(&str, &str)] = &[
    ("bool", "then then_some"),
    ("char", ""),
    ("f32 f64", "to_int_unchecked"),
    ("u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize", ""),
    (
        "::core::result::Result<u8,u8>",
        "and and_then as_deref as_deref_mut cloned copied flatten inspect inspect_err is_err_and \
        is_ok_and map map_err map_or map_or_else or or_else transpose unwrap_or_else",
    ),
    (
        "[u8]",
        "align_to align_to_mut array_windows as_array as_chunks as_chunks_mut as_chunks_unchecked \
         as_chunks_unchecked_mut as_flattened as_flattened_mut as_mut_array as_rchunks as_rchunks_mut \
         binary_search_by binary_search_by_key chunk_by chunk_by_mut concat connect copy_within \
         fill_with first_chunk first_chunk_mut get get_disjoint_mut get_disjoint_unchecked_mut get_mut \
         get_unchecked get_unchecked_mut into_vec is_sorted_by is_sorted_by_key join last_chunk \
         last_chunk_mut partition_point rsplit rsplit_mut rsplitn rsplitn_mut select_nth_unstable_by \
         select_nth_unstable_by_key sort_by sort_by_cached_key sort_by_key sort_unstable_by \
         sort_unstable_by_key split split_first_chunk split_first_chunk_mut split_inclusive \
         split_inclusive_mut split_last_chunk split_last_chunk_mut split_mut split_off split_off_mut \
         splitn splitn_mut strip_prefix strip_suffix",
    ),
    ("[u8;1]", "map"),
    (
        "::std::vec::Vec<u8>",
        "dedup_by dedup_by_key drain extend_from_within extract_if into_flattened pop_if resize_with \
         retain retain_mut splice",
    ),
    (
        "::core::option::Option<u8>",
        "and and_then as_deref as_deref_mut cloned copied filter flatten get_or_insert_with inspect \
         is_none_or is_some_and map map_or map_or_else ok_or ok_or_else or_else take_if transpose \
         unwrap_or_else unzip zip",
    ),
    ("::core::cmp::Ordering", "then_with"),
    (
        "::core::ops::RangeInclusive<u8> ::core::ops::Range<u8> ::core::ops::RangeFrom<u8>",
        "contains",
    ),
    ("::core::slice::IterMut<'static,u8> ::core::slice::ChunksExactMut<'static,u8>", ""),
    ("::core::array::IntoIter<u8,1>", ""),
    ("::core::slice::Iter<'static,u8> ::core::slice::ChunksExact<'static,u8>", ""),
];

/// Whether a path with this name may fail to compile for one of std's types.
pub fn is_unnameable(name: &Ident) -> bool {
    OWNERS.iter().any(|(_, unnameable)| lists(unnameable, &names::text(name)))
}

/// An expression with a bit for each of std's types that has an inherent method `name`. With no
/// trait in scope, a stand-in constant of nonzero size answers for the other types, whereas a
/// function has size zero.
pub fn owners(name: &Ident) -> TokenStream {
    let front = front();
    let bits = OWNERS.iter().flat_map(|&(types, unnameable)| {
        let (front, is_listed) = (&front, lists(unnameable, &names::text(name)));
        types.split(' ').map(move |ty| {
            let ty: TokenStream = ty.parse().expect("the table holds types");
            let bit = quote!(<#ty as #front::dispatch::StdOwner>::BIT);
            if is_listed { bit } else { quote!(#bit * (size_of_val(&<#ty>::#name) == 0) as u32) }
        })
    });
    quote!({
        #[no_implicit_prelude]
        mod __omp_std {
            use ::core::{marker::Sized, mem::size_of_val};

            trait StandIn {
                const #name: u8 = 0;
            }
            impl<T: ?Sized> StandIn for T {}

            // The trait being implemented stays in scope until another `impl` begins, so begin one.
            pub(super) struct Owners;
            impl Owners {
                pub(super) const BITS: u32 = #(#bits)|*;
            }
        }
        __omp_std::Owners::BITS
    })
}
