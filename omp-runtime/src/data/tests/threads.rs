use super::*;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// Threads map one array at once while uploads are slow. Gives the bytes that they uploaded.
fn map_together(machine: Machine) -> u64 {
    machine.gpu.state().upload_delay = Duration::from_millis(20);
    let (shared, all_inside, uploaded) = ([7u32; 50], Barrier::new(8), AtomicU64::new(0));
    machine.on_threads(8, |_| {
        let _region = region("shared", To, &shared);
        let seen = machine.read(&shared);
        all_inside.wait();
        assert_eq!(seen, shared);
        uploaded.fetch_add(machine.traffic().0, Ordering::Relaxed);
    });
    assert!(!machine.device.is_present(&shared));
    uploaded.into_inner()
}

#[test]
fn threads_wait_for_the_first_copy() {
    assert_eq!(map_together(Machine::new()), 200);
}

#[test]
fn threads_never_use_an_entry_whose_first_copy_failed() {
    let machine = Machine::new();
    machine.gpu.fail_next("upload");
    assert!(map_together(machine) >= 200);
}

#[test]
fn host_changes_are_uploaded_by_one_thread() {
    let machine = Machine::new();
    let mut values = Mapped::to(vec![0u32; 50]);
    values.host_mut().fill(3);
    machine.gpu.state().upload_delay = Duration::from_millis(20);
    machine.on_threads(8, |_| assert_eq!(machine.read(&values), [3; 50]));
    assert_eq!(machine.gpu.calls("upload"), 2);
}

#[test]
fn threads_share_inputs_and_keep_their_own_outputs() {
    let machine = Machine::new();
    let (mapped, unmapped): (Vec<u32>, Vec<u32>) = ((0..40).collect(), (40..80).collect());
    machine.on_threads(8, |thread| {
        for round in 0..200 {
            // Fresh vectors make the allocator pass addresses from thread to thread.
            let mut own = vec![round; 1 + thread];
            let (outer, inner) = (region("own", ToFrom, &own), region("mapped", To, &mapped));
            assert_eq!(machine.read(&mapped[thread..][..9]), mapped[thread..][..9]);
            drop(inner);
            for input in [&mapped, &unmapped] {
                assert_eq!(machine.read(&input[thread..][..9]), input[thread..][..9]);
            }
            machine.increment(&mut own);
            end(outer, ToFrom, &mut own);
            assert_eq!(own, vec![round + 1; 1 + thread]);
        }
    });
    assert!(!machine.device.is_present(&mapped));
}
