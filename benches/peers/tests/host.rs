//! The host's contenders give the same results. No time is asserted.

use omp_benchmark::host;

#[test]
fn the_rust_contenders_agree_on_every_kernel() {
    let rows = host::check().unwrap();
    assert_eq!(rows.len(), 18);
    assert!(rows.iter().all(|row| row.seconds.len() == 3));
}
