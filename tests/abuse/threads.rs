//! Many threads that map, launch and panic at once.

use super::*;
use std::cell::RefCell;
use std::sync::Barrier;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::thread;

/// More than the host has teams.
const THREADS: u32 = 12;
const LEN: usize = 40;

fn together(work: impl Fn(u32) + Sync) {
    let start = Barrier::new(THREADS as usize);
    thread::scope(|scope| {
        for number in 0..THREADS {
            let (start, work) = (&start, &work);
            scope.spawn(move || {
                start.wait();
                work(number);
            });
        }
    });
}

#[target]
fn look_up(values: &[u32], positions: &[usize]) -> u32 {
    let mut sum = 0;
    #[parallel_for(reduction(+: sum), thread_limit(8), schedule(dynamic))]
    for &position in positions {
        sum += values[position];
    }
    sum
}

/// Does one of several things with a new array, whose memory another thread may have just freed.
/// `ones` are shared by all threads.
#[target]
fn act(action: u8, mark: u32, ones: &[u32]) {
    let (mut own, device) = (vec![mark; LEN], omp::default_device());
    match action {
        0 => add(&mut own, ones),
        1 => {
            #[target_data(map(tofrom: own), map(to: ones))]
            {
                add(&mut own, ones);
                assert_eq!(sum(&ones[3..]), LEN as u32 - 3);
            }
        }
        2 => {
            let mut mapped = Mapped::to(own);
            add(mapped.device_mut(), ones);
            own = mapped.into_vec();
        }
        3 => {
            let beyond = [0, LEN + mark as usize, 1];
            assert_panics(&[&format!("the index is {}", beyond[1])], || look_up(ones, &beyond));
            add(&mut own, ones);
        }
        4 => {
            assert_panics(DIVISION, || divide_in_a_region(&mut own, 0, ones));
            own.fill(mark + 1);
        }
        _ => {
            assert_panics(&["the user's own"], || panic_in_a_region(&mut own, ones));
            own.fill(mark + 1);
        }
    }
    assert_eq!(sum(&own), (mark + 1) * LEN as u32, "action {action}");
    assert_eq!(own, [mark + 1; LEN], "action {action}");
    assert_eq!(device.is_present(&own), device.is_host());
}

#[target]
fn divide_in_a_region(values: &mut [u32], divisor: u32, shared: &[u32]) {
    #[target_data(map(tofrom: values), map(to: shared))]
    {
        divide(values, divisor);
    }
}

#[target]
fn panic_in_a_region(values: &mut [u32], shared: &[u32]) {
    #[target_data(map(tofrom: values), map(to: shared))]
    {
        add(values, shared);
        assert!(values.is_empty(), "the user's own panic");
    }
}

#[test]
fn each_gets_its_own_results_and_its_own_panics() {
    check_everywhere(|| {
        let (absent, present) = ([1; LEN], Mapped::to(vec![1; LEN]));
        together(|number| {
            let mut random = fastrand::Rng::with_seed(number.into());
            for round in 0..30 {
                let ones = if random.bool() { &absent } else { present.device() };
                act(random.u8(..6), 100 * number + round, ones);
            }
            taskwait();
            assert!(launches() >= 60);
        });
        let device = omp::default_device();
        assert_eq!(device.is_present(&absent), device.is_host());
    });
}

#[target]
fn increment(bytes: &mut [u8]) {
    #[parallel_for(nowait, thread_limit(8))]
    for byte in bytes.iter_mut() {
        *byte += 1;
    }
}

#[test]
fn neighbouring_bytes_of_a_present_array_belong_to_different_threads() {
    check_everywhere(|| {
        let mut bytes = Mapped::to(vec![0u8; 3 * THREADS as usize]);
        thread::scope(|scope| {
            for part in bytes.device_mut().chunks_mut(3) {
                scope.spawn(move || {
                    for round in 0..10 {
                        increment(part);
                        update_host(part);
                        assert_eq!(part, [2 * round + 1; 3]);
                        part.fill(2 * round + 2);
                        update_device(part);
                    }
                    increment(part);
                });
            }
        });
        assert_eq!(bytes.host(), [21; 3 * THREADS as usize]);
    });
}

#[test]
#[target]
fn a_fault_does_not_pass_to_the_next_array_at_its_address() {
    if tools::in_child().is_none() {
        return on_stand_ins("").iter_mut().for_each(|command| assert_silent(mandatory(command)));
    }
    let mut memory = [4; LEN];
    #[parallel_for(nowait, map(to: memory))]
    for value in memory.iter_mut() {
        *value /= *value - 4;
    }
    let mut next = omp::Resident::to(&mut memory[..]);
    thread::scope(|scope| _ = scope.spawn(|| update_host(next.device_mut())));
    assert_eq!(*next, [4; LEN]);
    assert_panics(DIVISION, taskwait);
}

#[test]
fn the_destructor_of_a_thread_local_may_map_and_launch() {
    static TOTAL: AtomicU32 = AtomicU32::new(0);
    struct Last(Mapped<u32>);
    impl Drop for Last {
        fn drop(&mut self) {
            let mut values = [6; LEN];
            omp::catch(|| divide_in_a_region(&mut values, 2, self.0.device())).unwrap();
            add(self.0.device_mut(), &values);
            TOTAL.store(self.0.host().iter().sum(), Relaxed);
        }
    }
    thread_local! {
        static LAST: RefCell<Option<Last>> = const { RefCell::new(None) };
    }
    check_everywhere(|| {
        let thread = thread::spawn(|| {
            // Its destructor comes after those of whatever the library makes later.
            LAST.with_borrow_mut(|last| *last = Some(Last(Mapped::to(vec![1; LEN]))));
            divide_in_a_region(&mut [1; LEN], 1, &[1]);
        });
        thread.join().unwrap();
        assert_eq!(TOTAL.load(Relaxed), 4 * LEN as u32);
    });
}
