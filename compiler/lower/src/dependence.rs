//! Why a loop's iterations can't be split.

/// What makes an iteration depend on the earlier ones, and what to write instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs)]
pub enum SerialDependence {
    #[error(
        "what an iteration adds to a `scan` variable may depend on the running total, or on what \
         the iteration has written; compute it in a `let` at the start of the body"
    )]
    Contribution,
    #[error(
        "the right side of `&&` or `||` in a reduction, or what its `if` assigns, has an effect or a \
         `while`, and may be skipped; if every iteration may run it, compute it in a `let` first"
    )]
    ShortCircuit,
    #[error(
        "the new value of a compare-and-swap or of a reduction's `if` has an effect, which only the \
         winner has; if every iteration should have it, compute it in a `let` first"
    )]
    Swap,
    #[error(
        "a reduction's operation is not std's, or may overflow a vector, or a complex or 128-bit \
         number; implement `omp::Reduce` and write `reduction(combine: ..)`"
    )]
    Operator,
    #[error(
        "a sum of your own type runs in parallel only in a `reduction` that adds whole values with \
         `+=`, if that only adds or compares each number with its counterpart, no overflow check \
         covers it, and adding zeros changes nothing; otherwise implement `omp::Reduce` and write \
         `combine` for `+`"
    )]
    OwnSum,
    #[error(
        "the compared tuple has a float after its first member, where a NaN would make the result \
         depend on the order; compare only the first member, or the later float's `to_bits()`"
    )]
    LateFloat,
}
