//! The table of std's and num-traits' functions that kernels can call.
//!
//! The macro accepts a call if it is in this table, and `omp-lower` implements each entry by name.

/// A set of the kinds of receiver below, as bits.
pub type Receivers = u8;

/// Integers, floats, `bool` and `char`.
pub const NUMBER: Receivers = 1;
/// Slices, and what dereferences to one.
pub const SLICE: Receivers = 2;
/// `Option` and `Result`.
pub const OPTION: Receivers = 4;
/// Iterators and ranges.
pub const ITERATOR: Receivers = 8;
/// The user's own types.
pub const RECORD: Receivers = 16;
/// Tuples and `Ordering`.
pub const COMPARED: Receivers = 32;

/// What a method does to its receiver.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Reads it.
    Reads,
    /// May read and write it.
    Updates,
    /// Replaces all of it.
    Overwrites,
}

/// Whether std defines a method inherently or through a trait, on a number, a slice or an `Option`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum MethodOrigin {
    Inherent,
    Trait,
}

struct MethodRow {
    receivers: Receivers,
    effect: Effect,
    origin: MethodOrigin,
    /// Separated by spaces.
    names: &'static str,
}

const fn row(
    receivers: Receivers,
    effect: Effect,
    origin: MethodOrigin,
    names: &'static str,
) -> MethodRow {
    MethodRow { receivers, effect, origin, names }
}

use Effect::{Overwrites, Reads, Updates};
use MethodOrigin::{Inherent, Trait};

/// The methods of floats whose last bits differ between one library and another.
pub const ELEMENTARY_FUNCTIONS: &str = "exp exp2 exp_m1 ln log log2 log10 ln_1p cbrt hypot powi powf \
    sin cos tan sin_cos asin acos atan atan2 sinh cosh tanh asinh acosh atanh";

/// The powers for which every implementation of `powi` gives the same bits.
pub const PLAIN_POWERS: std::ops::RangeInclusive<u64> = 0..=4;

const METHODS: &[MethodRow] = &[
    row(NUMBER | SLICE | OPTION | ITERATOR | RECORD | COMPARED, Reads, Trait, "clone"),
    row(NUMBER | OPTION | COMPARED, Reads, Trait, "min max clamp"),
    row(NUMBER | SLICE | OPTION | RECORD | COMPARED, Reads, Trait, "cmp partial_cmp"),
    // From num-traits, for type parameters.
    row(
        NUMBER,
        Reads,
        Inherent,
        "is_zero is_one to_f32 to_f64 to_i32 to_i64 to_u32 to_u64 to_usize",
    ),
    row(NUMBER, Reads, Inherent, "abs signum div_euclid rem_euclid midpoint then then_some"),
    // Integers.
    row(NUMBER, Reads, Inherent, "pow isqrt ilog2 abs_diff unsigned_abs is_positive is_negative"),
    row(NUMBER, Reads, Inherent, "div_ceil next_multiple_of is_multiple_of is_power_of_two"),
    row(NUMBER, Reads, Inherent, "next_power_of_two cast_signed cast_unsigned"),
    row(NUMBER, Reads, Inherent, "carrying_add borrowing_sub carrying_mul carrying_mul_add"),
    row(NUMBER, Reads, Inherent, "ilog10 ilog unbounded_shl unbounded_shr"),
    row(NUMBER, Reads, Inherent, "to_le to_be from_le from_be"),
    row(NUMBER, Reads, Inherent, "is_ascii is_ascii_digit is_ascii_alphabetic is_ascii_whitespace"),
    row(NUMBER, Reads, Inherent, "is_ascii_alphanumeric is_ascii_lowercase is_ascii_uppercase"),
    row(NUMBER, Reads, Inherent, "to_ascii_lowercase to_ascii_uppercase"),
    row(NUMBER, Reads, Inherent, "is_ascii_hexdigit is_ascii_punctuation is_ascii_graphic"),
    row(NUMBER, Reads, Inherent, "is_ascii_control eq_ignore_ascii_case"),
    row(NUMBER, Reads, Inherent, "is_digit to_digit from_digit from_u32 len_utf8 len_utf16"),
    row(NUMBER, Reads, Inherent, "count_ones count_zeros leading_zeros leading_ones reverse_bits"),
    row(
        NUMBER,
        Reads,
        Inherent,
        "trailing_zeros trailing_ones rotate_left rotate_right swap_bytes",
    ),
    // Floats.
    row(NUMBER, Reads, Inherent, "sqrt recip mul_add copysign abs_sub to_degrees to_radians"),
    row(NUMBER, Reads, Inherent, "floor ceil round round_ties_even trunc fract next_up next_down"),
    row(NUMBER, Reads, Inherent, ELEMENTARY_FUNCTIONS),
    row(NUMBER, Reads, Inherent, "classify total_cmp"),
    row(NUMBER, Reads, Inherent, "is_nan is_infinite is_finite is_normal is_subnormal"),
    row(NUMBER, Reads, Inherent, "is_sign_positive is_sign_negative to_bits from_bits"),
    row(NUMBER, Reads, Inherent, "to_le_bytes to_be_bytes to_ne_bytes"),
    row(NUMBER, Reads, Inherent, "from_le_bytes from_be_bytes from_ne_bytes"),
    row(COMPARED, Reads, Inherent, "is_lt is_le is_eq is_ne is_ge is_gt then then_with"),
    row(SLICE, Reads, Inherent, "get first split_at contains as_slice"),
    row(SLICE | ITERATOR, Reads, Inherent, "len is_empty last"),
    row(SLICE, Reads, Inherent, "iter chunks chunks_exact windows"),
    row(SLICE, Updates, Inherent, "get_mut first_mut last_mut split_at_mut swap as_mut_slice"),
    row(SLICE, Updates, Inherent, "iter_mut chunks_mut chunks_exact_mut reverse"),
    row(COMPARED, Reads, Inherent, "reverse"),
    row(SLICE, Overwrites, Inherent, "fill copy_from_slice"),
    row(SLICE, Reads, Inherent, "split_first split_last split_at_checked first_chunk last_chunk"),
    row(SLICE, Reads, Inherent, "as_chunks as_flattened each_ref rchunks starts_with ends_with"),
    row(SLICE, Reads, Inherent, "binary_search binary_search_by binary_search_by_key"),
    row(SLICE, Reads, Inherent, "partition_point is_sorted is_sorted_by is_sorted_by_key"),
    row(SLICE, Updates, Inherent, "split_first_mut split_last_mut first_chunk_mut last_chunk_mut"),
    row(SLICE, Updates, Inherent, "as_chunks_mut as_flattened_mut each_mut rchunks_mut"),
    row(SLICE, Updates, Inherent, "sort sort_by sort_by_key sort_unstable sort_unstable_by"),
    row(SLICE, Updates, Inherent, "sort_unstable_by_key rotate_left rotate_right copy_within"),
    row(SLICE, Updates, Inherent, "swap_with_slice clone_from_slice fill_with"),
    row(SLICE, Updates, Inherent, "select_nth_unstable select_nth_unstable_by"),
    row(SLICE, Updates, Inherent, "select_nth_unstable_by_key split_at_mut_checked as_mut_array"),
    row(SLICE, Reads, Inherent, "split chunk_by strip_prefix strip_suffix as_array"),
    row(SLICE | OPTION | ITERATOR, Reads, Trait, "into_iter"),
    row(SLICE | OPTION | ITERATOR, Reads, Inherent, "map"),
    row(OPTION | ITERATOR, Reads, Inherent, "copied cloned filter"),
    row(OPTION, Reads, Inherent, "is_some is_none is_some_and is_none_or and_then map_or or"),
    row(OPTION, Reads, Inherent, "unwrap unwrap_or unwrap_or_else unwrap_or_default or_else"),
    row(OPTION, Reads, Inherent, "expect map_or_else and xor zip unzip flatten inspect iter"),
    row(OPTION, Reads, Inherent, "ok_or ok_or_else as_ref is_ok is_err is_ok_and is_err_and"),
    row(OPTION, Reads, Inherent, "ok err map_err"),
    row(OPTION, Reads, Inherent, "is_break is_continue break_value continue_value"),
    row(
        OPTION,
        Updates,
        Inherent,
        "as_mut replace insert get_or_insert get_or_insert_with take_if",
    ),
    row(OPTION | ITERATOR, Reads, Trait, "take"),
    row(ITERATOR, Reads, Inherent, "contains start end remainder as_slice"),
    row(ITERATOR, Updates, Inherent, "peek next_if next_if_eq"),
    row(ITERATOR, Reads, Trait, "zip enumerate rev step_by skip chain scan take_while skip_while"),
    row(
        ITERATOR,
        Reads,
        Trait,
        "filter_map flat_map flatten map_while inspect fuse cycle peekable",
    ),
    row(ITERATOR, Reads, Trait, "rfold is_sorted is_sorted_by is_sorted_by_key"),
    row(ITERATOR, Updates, Trait, "next next_back nth rfind rposition try_fold try_for_each"),
    row(ITERATOR, Reads, Trait, "reduce min_by max_by min_by_key max_by_key find_map"),
    row(ITERATOR, Reads, Trait, "sum product fold for_each any all count min max position find"),
    row(ITERATOR, Reads, Trait, "eq ne cmp partial_cmp"),
    row(ITERATOR, Updates, Trait, "by_ref"),
];

/// Names that a user's method is as likely to have as std's, with another effect.
const OFTEN_OWN: &str = "next next_back nth replace insert take_if as_mut and xor ok err start end \
    inspect expect sort sort_by sort_by_key fill_with remainder fuse rfind rposition try_fold \
    try_for_each get_or_insert get_or_insert_with as_ref unzip then_with cycle peek next_if next_if_eq \
    split as_array";

/// Every `wrapping_`, `saturating_`, `checked_`, `overflowing_` and `strict_` method is one of
/// these operations with a [`Policy`].
const OVERFLOWING_OPERATIONS: &str = "add sub mul div rem neg abs pow shl shr div_euclid \
    rem_euclid add_signed sub_signed add_unsigned sub_unsigned next_power_of_two \
    next_multiple_of ilog2 ilog10 ilog isqrt";

/// What an integer method does when its result doesn't fit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs)]
pub enum Policy {
    Wrapping,
    Saturating,
    Checked,
    Overflowing,
    Strict,
}

/// Splits a name such as `checked_add`.
pub fn with_policy(name: &str) -> Option<(Policy, &str)> {
    let (prefix, operation) = name.split_once('_')?;
    let policy = match prefix {
        "wrapping" => Policy::Wrapping,
        "saturating" => Policy::Saturating,
        "checked" => Policy::Checked,
        "overflowing" => Policy::Overflowing,
        "strict" => Policy::Strict,
        _ => return None,
    };
    lists(OVERFLOWING_OPERATIONS, operation).then_some((policy, operation))
}

/// What the table says of a method name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Method {
    /// What it can be called on.
    pub receivers: Receivers,
    /// What it does to its receiver.
    pub effect: Effect,
    /// Whether it is never a std trait's method on a number, a slice or an `Option`. Any trait
    /// method of this name on those types is then the user's.
    pub inherent: bool,
}

/// Looks a method up.
pub fn method(name: &str) -> Option<Method> {
    if with_policy(name).is_some() {
        return Some(Method { receivers: NUMBER, effect: Reads, inherent: true });
    }
    METHODS
        .iter()
        .filter(|row| lists(row.names, name))
        .map(|row| Method {
            receivers: row.receivers,
            effect: row.effect,
            inherent: row.origin == Inherent,
        })
        .reduce(|a, b| Method {
            receivers: a.receivers | b.receivers,
            inherent: a.inherent && b.inherent,
            ..a
        })
}

/// What a call of `name` does to its receiver, if the name is enough to tell.
pub fn effect(name: &str, arguments: usize) -> Option<Effect> {
    // Without an argument, `take` is `Option::take`, which writes its receiver.
    let is_told = (name != "take" || arguments > 0) && !lists(OFTEN_OWN, name);
    method(name).filter(|_| is_told).map(|method| method.effect)
}

/// Whether std's method `name` borrows its receiver mutably. Where two types have the name, the
/// arguments or the result tell them apart.
pub fn changes_receiver(name: &str, arguments: usize, has_result: bool) -> bool {
    match name {
        "take" => arguments == 0,
        "reverse" | "rotate_left" | "rotate_right" => !has_result,
        _ => method(name).is_none_or(|method| method.effect != Reads),
    }
}

/// The number of parameters of the closure that the built-in `name` takes last, if it takes one.
pub fn closure_parameters(name: &str) -> Option<usize> {
    const UNARY: &str = "map filter for_each any all position find is_some_and is_none_or \
        and_then map_or from_fn take_while skip_while filter_map flat_map find_map min_by_key \
        max_by_key map_or_else map_err is_ok_and is_err_and inspect take_if map_while rfind \
        rposition try_for_each partition_point binary_search_by binary_search_by_key sort_by_key \
        sort_unstable_by_key is_sorted_by_key successors next_if select_nth_unstable_by_key split";
    match name {
        "sort_by" | "sort_unstable_by" | "is_sorted_by" | "rfold" | "try_fold" => Some(2),
        "select_nth_unstable_by" | "chunk_by" => Some(2),
        "repeat_with" | "once_with" => Some(0),
        "ok_or_else" | "get_or_insert_with" | "then_with" | "fill_with" => Some(0),
        "fold" | "reduce" | "min_by" | "max_by" | "scan" => Some(2),
        "team_share" => Some(2),
        "atomic_update" => Some(1),
        "then" | "unwrap_or_else" | "or_else" => Some(0),
        _ => lists(UNARY, name).then_some(1),
    }
}

/// The trait of std from which a user's type may have the built-in method `name`.
pub fn inherited_from(name: &str, arguments: usize) -> Option<&'static str> {
    let is_of_iterator =
        METHODS.iter().any(|row| row.receivers & ITERATOR != 0 && lists(row.names, name));
    match name {
        "min" | "max" | "clamp" if arguments > 0 => Some("Ord"),
        _ if lists(
            "clone eq ne cmp partial_cmp len is_empty contains start end remainder",
            name,
        ) || lists(
            "as_slice peek next_if next_if_eq next_back rev rfold rfind rposition",
            name,
        ) =>
        {
            None
        }
        _ => is_of_iterator.then_some("Iterator"),
    }
}

/// The number of parameters of a number's built-in method `name`, counting its receiver.
pub fn number_parameters(name: &str) -> Option<usize> {
    const BINARY: &str = "add sub mul div rem shl shr pow powi powf log ilog hypot atan2 copysign \
        min max cmp partial_cmp total_cmp abs_diff abs_sub midpoint div_euclid rem_euclid div_ceil \
        add_signed sub_signed add_unsigned sub_unsigned next_multiple_of is_multiple_of then \
        then_some rotate_left rotate_right unbounded_shl unbounded_shr is_digit to_digit from_digit \
        eq_ignore_ascii_case";
    method(name).filter(|it| it.receivers & NUMBER != 0)?;
    Some(match with_policy(name).map_or(name, |(_, operation)| operation) {
        "carrying_mul_add" => 4,
        "clamp" | "mul_add" | "carrying_add" | "borrowing_sub" | "carrying_mul" => 3,
        operation => 1 + usize::from(lists(BINARY, operation)),
    })
}

/// Whether the built-in `name` may keep or return an argument that is a reference.
pub fn may_keep_reference(name: &str) -> bool {
    lists("then_some unwrap_or map_or fold scan fill replace swap min max clamp zip chain", name)
        || lists("ok_or insert get_or_insert rfold try_fold once repeat repeat_n", name)
}

/// Whether `Type::name()` is a constant, which the host evaluates when it compiles the kernel.
pub fn is_constant(name: &str) -> bool {
    lists("zero one neg_zero nan infinity neg_infinity epsilon min_value max_value", name)
        || lists("min_positive_value default size_of", name)
}

/// Whether a free function called `name` may be a built-in one.
pub fn is_function(name: &str) -> bool {
    lists("swap replace take min max min_by max_by min_by_key max_by_key", name)
        || lists("from_fn zip successors once repeat repeat_n repeat_with once_with empty", name)
        || lists("is_initial_device team_num num_teams thread_num num_threads", name)
        || is_intrinsic(name)
        || is_constructor_of_glam(name)
}

/// Whether glam has a free function `name` that only calls a type's constructor, such as `vec3`.
pub fn is_constructor_of_glam(name: &str) -> bool {
    let family = name.strip_suffix(['2', '3', '4']).unwrap_or_default();
    lists("vec dvec ivec uvec u8vec i64vec u64vec usizevec bvec mat dmat", family)
        || lists("vec3a bvec3a bvec4a mat3a quat dquat", name)
}

/// Whether `name` is that of a function in `omp_front::intrinsic`.
fn is_intrinsic(name: &str) -> bool {
    const ATOMIC: &str = "load swap add sub and or xor min max update compare_exchange";
    name.strip_prefix("atomic_").is_some_and(|operation| lists(ATOMIC, operation))
        || lists("team_share team_loop skippable in_order_if summand", name)
        || lists("speculative operand primitive computed_items", name)
}

/// Whether `name` is among `names`, which are separated by spaces.
pub fn lists(names: &str, name: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}
