//! What the functions and methods of std, rayon, rand and ndarray do with an array, by name.

use super::names::Mention;
use omp_syntax::builtin::lists;
use syn::ExprMethodCall;

/// These give the same elements again, or pieces of them.
pub const VIEWS: &str = "as_slice as_mut_slice as_flattened as_flattened_mut as_ref as_mut device device_mut \
    view view_mut";
pub const CUTS: &str = "split_at split_at_mut";
pub const ITERATOR_CUTS: &str = "chunks chunks_mut chunks_exact chunks_exact_mut rchunks \
    rchunks_mut rchunks_exact rchunks_exact_mut windows";

pub const NEUTRAL: &str = "len is_empty capacity as_ptr as_mut_ptr as_ptr_range as_mut_ptr_range";
pub const READING: &str = "iter to_vec contains windows chunks chunks_exact rchunks rchunks_exact \
    chunk_by split_at split_at_checked split_first split_last binary_search binary_search_by \
    binary_search_by_key partition_point is_sorted is_sorted_by is_sorted_by_key starts_with \
    ends_with as_chunks as_rchunks first_chunk last_chunk split_first_chunk split_last_chunk \
    as_flattened array_windows index get_unchecked is_ascii par_iter par_chunks par_chunks_exact \
    par_windows";
/// Other types have methods of these names that take more than `&self`.
pub const READING_IF_ARRAY: &str = "concat join repeat split splitn rsplit rsplitn split_inclusive \
    strip_prefix strip_suffix";
/// Those of `ndarray`. A mapped struct's methods of these names are handed it all the same.
pub const READING_IF_MAPPED: &str = "view t sum product mean dot fold for_each mapv row column rows \
    columns lanes outer_iter axis_iter indexed_iter index_axis slice diag sum_axis mean_axis";
pub const READING_WHOLE: &str = "clone to_owned clone_into each_ref hash as_ref";
/// These borrow an array, but consume an iterator.
pub const COMPARING: &str = "eq ne cmp partial_cmp lt le gt ge";
pub const CONSUMING: &str = "into_iter into_boxed_slice into_vec into try_into map";
pub const PICKING: &str = "as_slice get first last get_mut first_mut last_mut";
pub const REPLACING: &str = "fill fill_with copy_from_slice clone_from_slice";
pub const CHANGING: &str = "swap reverse sort sort_by sort_by_key sort_by_cached_key sort_unstable \
    sort_unstable_by sort_unstable_by_key rotate_left rotate_right copy_within swap_with_slice \
    shuffle par_sort par_sort_by par_sort_by_key par_sort_unstable par_sort_unstable_by assign \
    mapv_inplace map_inplace scaled_add zip_mut_with";
pub const LENDING: &str = "par_iter_mut par_chunks_mut par_chunks_exact_mut view_mut row_mut \
    column_mut rows_mut columns_mut outer_iter_mut axis_iter_mut indexed_iter_mut slice_mut \
    iter_mut chunks_mut chunks_exact_mut rchunks_mut rchunks_exact_mut \
    chunk_by_mut split_at_mut split_at_mut_checked split_first_mut split_last_mut split_mut \
    splitn_mut rsplit_mut split_inclusive_mut as_chunks_mut as_rchunks_mut first_chunk_mut \
    last_chunk_mut get_disjoint_mut get_unchecked_mut each_mut as_mut as_mut_slice as_flattened_mut \
    select_nth_unstable select_nth_unstable_by select_nth_unstable_by_key index_mut";
/// Of those that change an array, the ones that take `&mut self` on other types too.
pub const SURELY_MUTABLE: &str = "fill fill_with copy_from_slice clone_from_slice copy_within \
    sort sort_by sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key iter_mut chunks_mut \
    chunks_exact_mut rchunks_mut rchunks_exact_mut split_at_mut par_iter_mut par_chunks_mut";
pub const RESIZING: &str = "push pop insert remove swap_remove clear truncate resize resize_with extend \
    extend_from_slice extend_from_within append retain retain_mut drain splice split_off dedup \
    dedup_by dedup_by_key reserve reserve_exact shrink_to shrink_to_fit clone_from";
/// These read their arguments, or keep them.
pub const USING_ARGUMENTS: &str = "copy_from_slice clone_from_slice swap_with_slice extend \
    extend_from_slice append clone_from zip chain eq ne cmp partial_cmp starts_with ends_with \
    contains write_all push push_back push_front insert";
/// Of those, the ones that go through an argument's items.
pub const ITERATING_ARGUMENTS: &str =
    "copy_from_slice clone_from_slice extend extend_from_slice zip chain";
/// And the ones that take a `&`, which a `&mut` becomes.
pub const SHARING_ARGUMENTS: &str = "copy_from_slice clone_from_slice extend_from_slice write_all";
/// These take an element by value or by `&`.
pub const ON_NUMBERS: &str = "abs sqrt cbrt powi powf exp ln log2 log10 sin cos tan floor ceil round \
    trunc min max clamp pow signum recip hypot mul_add to_bits to_string is_nan is_finite abs_diff \
    total_cmp cmp into rotate_left rotate_right count_ones rem_euclid div_ceil wrapping_add \
    wrapping_sub wrapping_mul saturating_add saturating_sub checked_add checked_sub checked_mul";
/// These call the closures of an iterator, or their own, for many items, and give none of them back.
pub const ITERATING: &str = "for_each try_for_each fold try_fold reduce sum product count collect \
    extend unzip partition all any find find_map position rposition max min max_by min_by max_by_key \
    min_by_key last sort_by sort_by_key sort_by_cached_key sort_unstable_by sort_unstable_by_key \
    retain fill_with resize_with dedup_by_key is_sorted_by_key";
/// These give none back either.
pub const SPENDING: &str = "unwrap expect unwrap_or unwrap_or_else map_or map_or_else is_some \
    is_some_and is_none_or or_insert_with ok_or_else binary_search_by binary_search_by_key \
    partition_point next nth";
/// What these give borrows no array, or has a type that only its use decides.
pub const OWNING: &str =
    "len is_empty count sum product parse into try_into collect to_vec to_string";
/// Functions under these paths are std's.
pub const OF_STD: &str = "std core alloc iter slice str Vec VecDeque Box Rc Arc String Some Ok Err zip \
    Clone ToOwned PartialEq IntoIterator";
pub const CONVERTING: &str = "from try_from from_iter";
pub const NOT_READING: &str = "size_of_val align_of_val from_ref from_mut addr_eq black_box drop";

/// Whether a method that changes arrays, if it is one, takes this receiver by `&mut`. Anything else
/// may have such a method that takes `&self`.
pub fn takes_mutable(call: &ExprMethodCall, receiver: &Mention) -> bool {
    match receiver.is_writable {
        _ if receiver.is_indexed && !receiver.is_section => {
            receiver.is_writable == Some(true) && (receiver.is_mapped || call.method != "swap")
        }
        Some(false) => false,
        _ if receiver.is_array || receiver.is_section || is_named(SURELY_MUTABLE, call) => true,
        writable => writable.is_some() && (receiver.is_mapped || receiver.base.depth() <= 1),
    }
}

/// Whether its result may keep the receiver borrowed.
pub fn may_borrow(call: &ExprMethodCall) -> bool {
    [READING, LENDING, PICKING, VIEWS].iter().any(|list| is_named(list, call))
}

pub fn is_named(list: &str, call: &ExprMethodCall) -> bool {
    lists(list, &call.method.to_string())
}
