//! Lists of names from std, rayon, rand and ndarray, by what the function or method does to an
//! array.

use super::mention::Mention;
use omp_syntax::builtin::lists;
use syn::{Expr, ExprMethodCall, Lit};

/// Methods that return the same elements under another type. The two `CUTS` lists return pieces.
pub const VIEWS: &str = "as_slice as_mut_slice as_flattened as_flattened_mut as_ref as_mut device device_mut \
    view view_mut";
pub const CUTS: &str = "split_at split_at_mut";
pub const ITERATOR_CUTS: &str = "chunks chunks_mut chunks_exact chunks_exact_mut rchunks \
    rchunks_mut rchunks_exact rchunks_exact_mut windows";

/// The methods of `Mapped` and `Resident` that return their arrays without updating them.
pub const OF_OWNERS: &str = "device device_mut";
/// Methods that touch no element.
pub const NEUTRAL: &str = "len is_empty capacity as_ptr as_mut_ptr as_ptr_range as_mut_ptr_range";
/// Methods that read the elements through `&self`.
pub const READING: &str = "iter to_vec contains windows chunks chunks_exact rchunks rchunks_exact \
    chunk_by split_at split_at_checked split_first split_last binary_search binary_search_by \
    binary_search_by_key partition_point is_sorted is_sorted_by is_sorted_by_key starts_with \
    ends_with as_chunks as_rchunks first_chunk last_chunk split_first_chunk split_last_chunk \
    as_flattened array_windows get_unchecked is_ascii par_iter par_chunks par_chunks_exact \
    par_windows";
/// The reading methods whose namesakes on view types take `self`.
pub const SPLITTING: &str = "split_at split_at_checked split_first split_last chunks chunks_exact \
    rchunks rchunks_exact windows";
/// Reading methods of slices whose namesakes on other types take more than `&self`.
pub const READING_IF_ARRAY: &str = "concat join repeat split splitn rsplit rsplitn split_inclusive \
    strip_prefix strip_suffix index";
/// Reading methods of `ndarray`. A mapped struct with a method of such a name is still handed to
/// it.
pub const READING_IF_MAPPED: &str = "view t sum product mean dot fold for_each mapv row column rows \
    columns lanes outer_iter axis_iter indexed_iter index_axis slice diag sum_axis mean_axis";
/// Those of them that compute with the elements. A namesake seldom takes `&mut self`.
pub const READING_IF_STRIDED: &str = "sum product mean dot mapv sum_axis mean_axis t";
/// Methods that read the whole receiver, whatever its type.
pub const READING_WHOLE: &str = "clone to_owned clone_into each_ref hash as_ref";
/// Methods that borrow an array, but consume an iterator.
pub const COMPARING: &str = "eq ne cmp partial_cmp lt le gt ge";
/// Methods that take an array by value.
pub const CONSUMING: &str = "into_iter into_boxed_slice into_vec into try_into map";
/// Methods whose result, not the receiver, is brought up to date.
pub const PICKING: &str = "as_slice get first last get_mut first_mut last_mut";
/// Methods that overwrite every element without reading it.
pub const REPLACING: &str = "fill copy_from_slice";
/// Methods that read and write elements, and keep no borrow.
pub const CHANGING: &str = "swap reverse sort sort_by sort_by_key sort_by_cached_key sort_unstable \
    sort_unstable_by sort_unstable_by_key rotate_left rotate_right copy_within swap_with_slice \
    shuffle par_sort par_sort_by par_sort_by_key par_sort_unstable par_sort_unstable_by assign \
    mapv_inplace map_inplace scaled_add zip_mut_with fill_with clone_from_slice";
/// Methods whose result keeps the elements mutably borrowed.
pub const LENDING: &str = "par_iter_mut par_chunks_mut par_chunks_exact_mut view_mut row_mut \
    column_mut rows_mut columns_mut outer_iter_mut axis_iter_mut indexed_iter_mut slice_mut \
    iter_mut chunks_mut chunks_exact_mut rchunks_mut rchunks_exact_mut \
    chunk_by_mut split_at_mut split_at_mut_checked split_first_mut split_last_mut split_mut \
    splitn_mut rsplit_mut split_inclusive_mut as_chunks_mut as_rchunks_mut first_chunk_mut \
    last_chunk_mut get_disjoint_mut get_unchecked_mut each_mut as_mut as_mut_slice as_flattened_mut \
    select_nth_unstable select_nth_unstable_by select_nth_unstable_by_key index_mut";
/// The changing methods whose namesakes on other types take `&mut self` too.
pub const SURELY_MUTABLE: &str = "fill fill_with copy_from_slice clone_from_slice copy_within \
    sort sort_by sort_by_key sort_unstable sort_unstable_by sort_unstable_by_key iter_mut chunks_mut \
    chunks_exact_mut rchunks_mut rchunks_exact_mut split_at_mut par_iter_mut par_chunks_mut";
/// Methods that may change a vector's length or storage.
pub const RESIZING: &str = "push pop insert remove swap_remove clear truncate resize resize_with extend \
    extend_from_slice extend_from_within append retain retain_mut drain splice split_off dedup \
    dedup_by dedup_by_key reserve reserve_exact shrink_to shrink_to_fit clone_from pop_if \
    extract_if try_reserve try_reserve_exact push_mut insert_mut";
/// The resizing methods that keep a vector's storage, and add no element.
pub const SHRINKING: &str = "pop pop_if remove swap_remove clear truncate retain retain_mut drain \
    dedup dedup_by dedup_by_key extract_if";
/// The resizing methods that only add elements.
pub const GROWING: &str = "push extend extend_from_slice";
/// Methods that read or store their arguments on the host.
pub const USING_ARGUMENTS: &str = "copy_from_slice clone_from_slice swap_with_slice extend \
    extend_from_slice append clone_from clone_into zip chain eq ne cmp partial_cmp starts_with ends_with \
    contains write_all push push_back push_front insert lt le gt ge max min resize splice \
    fill or_insert get_or_insert entry get contains_key remove binary_search replace set send or \
    unwrap_or map_or then_some write read read_exact strip_prefix strip_suffix \
    eq_ignore_ascii_case get_mut get_key_value remove_entry read_to_end";
/// The methods of [`USING_ARGUMENTS`] that iterate over an argument.
pub const ITERATING_ARGUMENTS: &str =
    "copy_from_slice clone_from_slice extend extend_from_slice zip chain";
/// The methods of [`USING_ARGUMENTS`] that take a `&`, to which a `&mut` argument is coerced.
pub const SHARING_ARGUMENTS: &str = "copy_from_slice clone_from_slice extend_from_slice write_all";
/// Methods of numbers, which take an element by value or by `&`.
pub const ON_NUMBERS: &str = "abs sqrt cbrt powi powf exp ln log2 log10 sin cos tan floor ceil round \
    trunc min max clamp pow signum recip hypot mul_add to_bits to_string is_nan is_finite abs_diff \
    total_cmp cmp into rotate_left rotate_right count_ones rem_euclid div_ceil wrapping_add \
    wrapping_sub wrapping_mul saturating_add saturating_sub checked_add checked_sub checked_mul";
/// Methods that call closures, their own or their iterator's, for many items, and whose result
/// holds no closure.
pub const ITERATING: &str = "for_each try_for_each fold try_fold reduce sum product count collect \
    extend unzip partition all any find find_map position rposition max min max_by min_by max_by_key \
    min_by_key last sort_by sort_by_key sort_by_cached_key sort_unstable_by sort_unstable_by_key \
    retain fill_with resize_with dedup_by_key is_sorted_by_key";
/// Methods of iterators and options whose items are their receiver's, and so have a known type.
pub const KEEPING_ITEMS: &str = "iter iter_mut into_iter enumerate rev skip skip_while take take_while \
    step_by filter peekable cycle fuse inspect collect next nth last find min_by max_by min_by_key max_by_key \
    unwrap expect ok_or ok_or_else";
/// Methods whose closure takes a state first, and an item last.
pub const FOLDING: &str = "fold rfold try_fold scan";
/// Methods besides those of `ITERATING` that use up a closure, so their result doesn't hold it.
pub const SPENDING: &str = "unwrap expect unwrap_or unwrap_or_else map_or map_or_else is_some \
    is_some_and is_none_or or_insert_with ok_or_else binary_search_by binary_search_by_key \
    partition_point next nth";
/// Adaptors that yield their receiver's items without reading them.
pub const ADAPTING: &str = "enumerate rev skip skip_while take take_while step_by filter peekable cycle \
    fuse inspect zip chain copied by_ref into_iter";
/// Methods that read no item, and return one at most.
pub const SELECTING: &str = "next next_back nth nth_back last count unwrap expect ok ok_or is_some \
    is_none is_ok is_err";
/// Methods of iterators that read their items, or take them apart.
pub const OPENING: &str = "flatten cloned max min unzip partition";
/// Methods whose closure decides what their result holds.
pub const MAPPING: &str = "map filter_map flat_map map_while find_map and_then for_each fold";
/// Methods that compare the elements, which may be arrays themselves.
pub const SORTING: &str = "sort sort_unstable par_sort par_sort_unstable select_nth_unstable dedup";
/// Methods that may return one of std's guards.
pub const UNWRAPPING: &str = "unwrap expect borrow borrow_mut lock read write unwrap_or_else";
/// Methods whose result borrows no array.
pub const OWNING: &str = "len is_empty capacity count sum product parse to_string contains any all \
    position is_some is_none cmp partial_cmp total_cmp eq ne";
/// Those of [`OWNING`] that a user's accessor may well share a name with.
pub const ACCESSOR_NAMES: &str = "count sum product parse any all position";
/// The methods of `ndarray` that read another array.
pub const READING_STRIDED_ARGUMENTS: &str = "dot assign scaled_add zip_mut_with";
/// The first segments of paths that we take for std's.
pub const OF_STD: &str = "std core alloc fs iter slice str Vec VecDeque Box Rc Arc String Some Ok Err zip \
    Clone ToOwned PartialEq IntoIterator Iterator Option Result Ord PartialOrd Hash Debug Cow Cell \
    RefCell Mutex RwLock Reverse Cursor HashMap HashSet BTreeMap BTreeSet BinaryHeap cmp array";
/// Functions that convert their argument, and so read its elements.
pub const CONVERTING: &str = "from try_from from_iter";
/// Functions of std that don't read their argument's elements.
pub const NOT_READING: &str = "size_of_val align_of_val from_ref from_mut addr_eq black_box drop";

/// Whether `call`, if it names a method that changes arrays, takes this receiver by `&mut`. A
/// receiver that is no array may have a namesake that takes `&self`.
pub fn takes_mutable(call: &ExprMethodCall, receiver: &Mention) -> bool {
    match receiver.is_writable {
        _ if receiver.is_indexed && !receiver.is_section => match receiver.is_writable {
            Some(is_writable) => is_writable && (receiver.is_mapped || call.method != "swap"),
            None => is_named(SURELY_MUTABLE, call) && call.method != "fill",
        },
        Some(false) => false,
        None if call.method == "fill"
            && !receiver.is_typed
            && !receiver.is_array
            && !receiver.is_variable_mutable =>
        {
            false
        }
        _ if receiver.is_array || receiver.is_section || is_named(SURELY_MUTABLE, call) => true,
        writable => writable.is_some() && (receiver.is_mapped || receiver.base.depth() <= 1),
    }
}

/// Whether the result of `call` may keep its receiver borrowed.
pub fn may_borrow(call: &ExprMethodCall) -> bool {
    [READING, LENDING, PICKING, VIEWS].iter().any(|list| is_named(list, call))
}

/// Whether `call` may be `device()` or `device_mut()` of a `Mapped` or a `Resident`, whose result
/// may be stale on the host.
pub fn is_owners_array(call: &ExprMethodCall) -> bool {
    is_named(OF_OWNERS, call) && call.args.is_empty()
}

/// Whether `function` is a path such as `Mapped::device`.
pub fn is_owners_path(function: &Expr) -> bool {
    let Expr::Path(function) = function else { return false };
    let name = function.path.segments.iter().skip(1).next_back();
    name.is_some_and(|it| lists(OF_OWNERS, &it.ident.to_string()))
}

/// The `owners` of `owners.each_mut().map(Mapped::device_mut)` and its like.
pub fn each_owner(call: &ExprMethodCall) -> Option<&Expr> {
    let Expr::MethodCall(each) = &*call.receiver else { return None };
    let maps_owners = call.method == "map" && call.args.iter().all(is_owners_path);
    (maps_owners && is_named("each_ref each_mut", each)).then_some(&each.receiver)
}

pub fn is_named(list: &str, call: &ExprMethodCall) -> bool {
    lists(list, &call.method.to_string())
}

/// Whether `call` may be one of a slice's [`PICKING`] methods. The result of another `get` may have
/// a type that only its later use decides.
pub fn is_picking(call: &ExprMethodCall) -> bool {
    let is_position = |it: &Expr| !matches!(it, Expr::Lit(it) if matches!(it.lit, Lit::Str(_)));
    match is_named("get get_mut", call) {
        true => call.args.len() == 1 && is_position(&call.args[0]),
        false => is_named(PICKING, call),
    }
}

pub fn is_any(lists: &[&str], call: &ExprMethodCall) -> bool {
    lists.iter().any(|list| is_named(list, call))
}

pub fn has_closure(call: &ExprMethodCall) -> bool {
    call.args.iter().any(|it| matches!(it, Expr::Closure(_)))
}

/// Whether `call` may be a method of iterators or options.
pub fn is_of_iterators(call: &ExprMethodCall) -> bool {
    is_any(&[ITERATING, KEEPING_ITEMS, ADAPTING, SELECTING, OPENING], call)
        || (has_closure(call) && is_any(&[SPENDING, FOLDING, MAPPING], call))
}

/// Whether `call` is named like a method of std's arrays.
pub fn is_of_std(call: &ExprMethodCall) -> bool {
    let others = [NEUTRAL, READING_WHOLE, READING_IF_ARRAY, COMPARING, CONSUMING, RESIZING];
    may_borrow(call) || is_any(&[REPLACING, CHANGING], call) || is_any(&others, call)
}
