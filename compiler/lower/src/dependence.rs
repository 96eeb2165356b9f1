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
        "the right side of `&&` or `||` in a reduction has an effect or a `while`, and is skipped \
         once the result is settled; if every iteration may run it, compute it in a `let` first"
    )]
    ShortCircuit,
    #[error(
        "the new value of a compare-and-swap has an effect, which only the winner has; if every \
         iteration should have it, compute it in a `let` first"
    )]
    Swap,
    #[error(
        "a reduction's operation is not std's on a primitive, or may overflow a vector or a \
         complex number; implement `omp::Reduce` and write `reduction(combine: ..)`"
    )]
    Operator,
}
