//! The default batch is small, so a change to the generator can take a whole feature out of it.

use omp_kernel_generator::{DEFAULT_SEEDS, generate};

/// For each feature, pieces of text that one kernel with it must all have.
const FEATURES: &[(&str, &[&str])] = &[
    ("a subscript from a function", &["cells[cell_at("]),
    ("a subscript from a method", &["cells[extent.at("]),
    ("a subscript from a closure", &["cells[at("]),
    ("a struct's own subscript", &["self[(x, y)]"]),
    ("a method beside a written field", &["self.near("]),
    ("a quotient and a remainder", &["i % n.width"]),
    ("a triangle", &["collapse(2)", "for x in y"]),
    ("a segment's counter", &["for x in starts["]),
    ("a segment's slice", &["cells[starts["]),
    ("a compaction", &["scan(+: kept)"]),
    ("a swap on a device", &["#[target]", "independent", "cells.swap("]),
    ("a shared read", &["independent", "cells[n.shared]"]),
    ("a scatter on host threads", &["#[parallel]", "independent"]),
    ("an enum with data", &["#[target]", "Shape::Line("]),
    ("an integer of 128 bits", &["#[target]", "u128"]),
    ("a vector", &["#[target]", "Vec3::new("]),
    ("a matrix", &["#[target]", "::from_cols("]),
    ("a quaternion", &["#[target]", "Quat::"]),
    ("f16", &["#[target]", "f16::"]),
    ("bf16", &["#[target]", "brain::"]),
    ("char", &["#[target]", "char::"]),
    ("Wrapping", &["#[target]", "Wrapping("]),
    ("a closure from the enclosing function", &["#[target]", "\n    let f_"]),
    ("a closure that is passed", &["#[target]", "fn callee("]),
    ("nested vectors", &["#[target]", "[vec!["]),
    ("structs with vectors", &["#[target]", "Bag::of("]),
    ("a view that is read", &["#[target]", "sheet("]),
    ("a view that is written", &["#[target]", "with_columns("]),
    ("the least tuple", &["#[target]", ", 99usize);"]),
    ("a reduction by `if`", &["#[target]", ", 77usize);"]),
    ("a recursion", &["#[target]", "(level"]),
    ("binary_search", &["#[target]", ".binary_search"]),
    ("partition_point", &["#[target]", ".partition_point("]),
    ("sort_unstable", &["#[target]", ".sort_unstable"]),
    ("total_cmp", &["#[target]", ".total_cmp("]),
];

#[test]
fn the_default_batch_has_each_feature() {
    // One type's name ends with the other's.
    let kernels: Vec<_> =
        DEFAULT_SEEDS.map(|seed| generate(seed).marked.replace("bf16", "brain")).collect();
    let is_met =
        |pieces: &[&str]| kernels.iter().any(|it| pieces.iter().all(|piece| it.contains(piece)));
    let missing: Vec<_> = FEATURES.iter().filter(|it| !is_met(it.1)).map(|it| it.0).collect();
    assert!(missing.is_empty(), "no kernel has {missing:?}");
}
