//! Loops in which the program can tell if their rewriting changes a borrow, a type or a count.

use crate::case::catch;
use omp_suite_macros::{case, scenario};
use std::fmt::Debug;
use std::ops::{Deref, DerefMut, Index, IndexMut};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// Enough iterations for the host to make a scan's first pass.
const LONG: usize = 70_000;

#[derive(Clone, Copy, Debug)]
struct Dial(u32);

impl Dial {
    fn reading(&self) -> &u32 {
        &self.0
    }

    fn turn(&mut self) {
        self.0 += 1;
    }
}

/// Counts its mutable borrows.
#[derive(Clone, Copy, Debug)]
struct Tracked<T> {
    inner: T,
    borrows: u32,
}

fn tracked<T>(inner: T) -> Tracked<T> {
    Tracked { inner, borrows: 0 }
}

impl<T> Deref for Tracked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.inner
    }
}

impl<T> DerefMut for Tracked<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.borrows += 1;
        &mut self.inner
    }
}

impl Index<usize> for Tracked<[Dial; 2]> {
    type Output = Dial;

    fn index(&self, position: usize) -> &Dial {
        &self.inner[position]
    }
}

impl IndexMut<usize> for Tracked<[Dial; 2]> {
    fn index_mut(&mut self, position: usize) -> &mut Dial {
        self.borrows += 10;
        &mut self.inner[position]
    }
}

#[case(parallel)]
fn a_method_that_reads_borrows_its_row_shared() -> impl Debug {
    let (mut rows, mut pairs) = ([tracked([Dial(1); 2]); 3], [tracked((Dial(1), Dial(5))); 3]);
    let mut sums = [0; 3];
    #[parallel_for]
    for i in 0..3 {
        rows[i][0].turn();
        pairs[i].0.turn();
        let kept = rows[i][0].reading();
        sums[i] = pairs[i].0.reading() + pairs[i].1.reading() + kept;
    }
    (rows, pairs, sums)
}

#[case(parallel)]
fn an_inner_reduction_borrows_only_where_it_updates() -> impl Debug {
    let mut totals = [tracked(0.0); 2];
    #[teams_distribute]
    for i in 0..2 {
        let mut total = tracked(0.0f32);
        #[parallel_for(reduction(+: *total))]
        for k in 0..5 {
            *total += k as f32;
        }
        totals[i] = total;
    }
    totals
}

#[case(parallel)]
fn a_borrowed_array_stays_an_array_in_a_serial_block() -> impl Debug {
    let (cells, mut name): (&mut [u32; 3], _) = (&mut [1, 2, 3], "");
    #[serial]
    {
        cells[0] = 7;
        name = std::any::type_name_of_val(cells);
    }
    (*cells, name)
}

#[case]
#[allow(clippy::into_iter_on_ref, reason = "that is what is tested")]
fn a_borrowed_array_lends_its_items_in_a_serial_block() -> impl Debug {
    let cells: &mut [u32; 3] = &mut [1, 2, 3];
    #[serial]
    {
        cells.reverse();
        for cell in cells.into_iter() {
            *cell += 1;
        }
    }
    *cells
}

#[case]
fn all_the_numbers_can_be_zipped() -> impl Debug {
    let mut numbers = [9; 3];
    #[parallel_for]
    for (number, slot) in (0..=u64::MAX).zip(&mut numbers) {
        *slot = number;
    }
    numbers
}

#[scenario(parallel)]
fn a_type_that_a_macro_hides_is_noticed() {
    type Count = i64;
    macro_rules! narrow {
        ($name:ident) => {
            type $name = u8;
        };
    }
    let (mut cells, end) = ([0; 4], std::hint::black_box(-1 as Count));
    let outcome = catch(|| {
        #[parallel_for]
        for i in 0..1 {
            narrow!(Count);
            for k in 0..end as Count {
                cells[4 * i + k as usize] = 1;
            }
        }
    });
    assert!(outcome.unwrap_err().message.contains("changes what one of its names means"));
}

#[case]
#[allow(clippy::needless_late_init, reason = "the first pass must take such a `let`")]
fn an_assertion_stops_a_scan_before_its_endless_loop() -> Result<u64, String> {
    let mut lengths = vec![3u64; LONG];
    lengths[100] = u64::MAX;
    let run = || {
        let mut total = 0;
        #[parallel_for(scan(+: total), num_threads(2))]
        for i in 0..LONG {
            assert!(lengths[i] < 10, "too long");
            let mut mixed;
            mixed = 1u64;
            for k in 0..lengths[i] {
                mixed = mixed.wrapping_mul(3) ^ k;
            }
            total += mixed;
        }
        total
    };
    catch(run).map_err(|panic| panic.message)
}

#[case]
fn an_assertion_on_the_total_stops_a_scan_before_its_endless_loop() -> Result<u64, String> {
    let run = || {
        let (lengths, mut total) = ([3, u64::MAX, 3], 0u64);
        #[parallel_for(scan(+: total))]
        for i in 0..3 {
            let (length, mut mixed) = (lengths[i], 1u64);
            assert!(length < total + 10, "too long");
            for k in 0..length {
                mixed = mixed.wrapping_mul(3) ^ k;
            }
            total += mixed;
        }
        total
    };
    catch(run).map_err(|panic| panic.message)
}

#[scenario(parallel)]
fn an_assertion_that_holds_costs_a_scan_no_threads() {
    let (lengths, mut threads, mut total) = (vec![3usize; LONG], vec![0; LONG], 0);
    #[parallel_for(scan(+: total), num_threads(2))]
    for i in 0..LONG {
        assert_ne!(lengths[i], 0);
        threads[i] = omp::num_threads();
        let mut sum = 0;
        for k in 0..lengths[i] {
            sum += k;
        }
        total += sum + lengths.len() / LONG;
    }
    assert_eq!((total, threads), (4 * LONG, vec![2; LONG]));
}

mod counted {
    use super::*;

    trait Counted {
        fn len(&self) -> usize;
    }

    impl Counted for [AtomicUsize; 1] {
        fn len(&self) -> usize {
            self[0].fetch_add(1, Relaxed);
            2
        }
    }

    #[case(parallel)]
    fn a_scan_calls_a_traits_len_once() -> impl Debug {
        let (calls, mut total) = ([AtomicUsize::new(0)], 0);
        #[parallel_for(scan(+: total), num_threads(2))]
        for _ in 0..LONG {
            total += calls.len();
        }
        (total, calls)
    }
}
