//! A loop runs over what the type after `in` says.

use crate::case::assert_panics;
use omp_suite_macros::{case, scenario};
use std::cell::Cell;
use std::fmt::Debug;
use std::ops::Range;
use std::slice::{Chunks, Iter};
use std::sync::Arc;

struct Plan {
    rows: Range<usize>,
    weights: &'static [u32],
}

fn odd(plan: &Plan) -> std::ops::RangeInclusive<i32> {
    -1..=plan.rows.end as i32 - 2
}

#[case]
fn ranges_and_slices_come_from_any_expression() -> impl Debug {
    let (plan, mut out, mut sum) = (Plan { rows: 1..4, weights: &[2, 3, 4] }, [0; 5], 0);
    #[parallel_for]
    for i in odd(&plan).rev() {
        out[(i + 1) as usize] += i;
    }
    #[parallel_for]
    for (i, &weight) in plan.rows.clone().zip(plan.weights) {
        out[i] *= weight as i32;
    }
    #[parallel_for]
    for i in plan.rows {
        out[i] += 100;
    }
    for part in [plan.weights, &[7]] {
        #[parallel_for(reduction(+: sum))]
        for &value in part {
            sum += value;
        }
    }
    #[parallel_for(reduction(+: sum))]
    for value in plan.weights.repeat(2) {
        sum += value;
    }
    (out, sum)
}

#[case(parallel)]
fn owned_items_are_moved_and_the_rest_dropped() -> impl Debug {
    let (shared, mut sum) = (Arc::new(5), 0);
    let (sole, copies) = ([1, 2].map(Arc::new), vec![Arc::clone(&shared); 900]);
    #[parallel_for(reduction(+: sum))]
    for item in sole {
        sum += Arc::into_inner(item).unwrap_or(1000);
    }
    #[parallel_for(reduction(+: sum))]
    for (k, item) in copies.into_iter().enumerate().skip(3).step_by(7) {
        sum += *item * k;
    }
    (sum, Arc::strong_count(&shared))
}

#[scenario(parallel)]
fn a_panic_drops_each_owned_item_once() {
    let shared = Arc::new(());
    let items: Vec<_> = (0..500).map(|k| (k, Arc::clone(&shared))).collect();
    assert_panics(&["item 77"], || {
        #[parallel_for]
        for (k, _held) in items {
            assert!(k != 77, "item {k}");
        }
    });
    assert_eq!(Arc::strong_count(&shared), 1);
}

#[case(parallel)]
fn elements_need_only_be_send() -> impl Debug {
    let mut cells = vec![Cell::new(1); 50];
    #[parallel_for]
    for cell in cells.iter_mut() {
        cell.set(cell.get() + 1);
    }
    #[parallel_for]
    for i in 0..50 {
        cells[i] = Cell::new(cells[i].get() * i);
    }
    for half in Vec::from_iter(cells.chunks_mut(25)) {
        #[parallel_for]
        for cell in half {
            *cell.get_mut() += 1;
        }
    }
    cells
}

struct Image(Vec<u32>);

impl Image {
    fn iter(&self) -> Iter<'_, u32> {
        self.0.iter()
    }

    fn chunks(&self, rows: usize) -> Chunks<'_, u32> {
        self.0[1..].chunks(rows * 4)
    }
}

impl<'a> IntoIterator for &'a Image {
    type Item = &'a u32;
    type IntoIter = Iter<'a, u32>;

    fn into_iter(self) -> Iter<'a, u32> {
        self.0[10..].iter()
    }
}

#[case]
fn a_types_own_iterators_are_run() -> impl Debug {
    let (image, mut firsts, mut sum) = (Image((0..20).collect()), [(0, 0); 4], 0);
    #[parallel_for]
    for (first, band) in firsts.iter_mut().zip(image.chunks(2)) {
        *first = (band[0], band.len());
    }
    #[parallel_for(reduction(+: sum))]
    for value in &image {
        sum += value;
    }
    (firsts, sum)
}

#[scenario]
fn an_open_range_overflows_as_the_profile_says() {
    let mut out = [0; 300];
    let mut number = |len: usize| {
        #[parallel_for]
        for (out, k) in out[..len].iter_mut().zip(0u8..) {
            *out = k;
        }
        out[len - 1]
    };
    assert_eq!(number(255), 254);
    if cfg!(debug_assertions) {
        assert_panics(&["attempt to add with overflow"], || number(256));
    } else {
        assert_eq!(number(300), 43);
    }
}

#[scenario]
fn an_open_range_on_the_left_makes_one_item_more() {
    let mut out = [0; 255];
    let mut number = |most: usize| {
        #[parallel_for]
        for (k, out) in (0u8..).zip(&mut out).step_by(2).take(most) {
            *out = k;
        }
        out[254]
    };
    assert_eq!(number(128), 254);
    if cfg!(debug_assertions) {
        assert_panics(&["attempt to add with overflow"], || number(129));
    }
}

#[case]
fn a_collapsed_range_is_evaluated_for_each_row() -> impl Debug {
    let (calls, mut out) = (Cell::new(0), [0; 12]);
    let width = || {
        calls.set(calls.get() + 1);
        3
    };
    #[parallel_for(collapse(2))]
    for i in 0..4 {
        for j in 0..width() {
            out[i * 3 + j] = i + j;
        }
    }
    (calls, out)
}

#[scenario]
fn a_collapsed_range_that_changes_is_refused() {
    let mut widths = [2, 3].into_iter();
    assert_panics(&["omp: ", "differs between rows"], || {
        #[parallel_for(collapse(2))]
        for _ in 0..2 {
            for _ in 0..widths.next().unwrap() {}
        }
    });
}

#[case(parallel)]
fn an_unbound_item_lives_through_its_iteration() -> Vec<usize> {
    let (shared, counts) = (Arc::new(()), std::sync::Mutex::new(Vec::new()));
    #[parallel_for(if(false))]
    for _ in vec![Arc::clone(&shared); 3] {
        counts.lock().unwrap().push(Arc::strong_count(&shared));
    }
    counts.into_inner().unwrap()
}

#[case(parallel)]
fn other_collections_give_their_items() -> impl Debug {
    use std::collections::{BTreeMap, VecDeque};
    let mut queue = VecDeque::from([2, 3, 4]);
    queue.push_front(1);
    let mut names: BTreeMap<usize, String> = (0..50).map(|k| (k, k.to_string())).collect();
    let (mut words, mut sum) = (vec![String::from("ab"); 9], 0);
    #[parallel_for]
    for (k, item) in queue.iter_mut().rev().enumerate() {
        *item *= k;
    }
    #[parallel_for]
    for (key, name) in &mut names {
        name.push_str(&"!".repeat(key % 3));
    }
    #[parallel_for(reduction(+: sum))]
    for (word, name) in words.drain(2..7).zip(names.values().skip(8)) {
        sum += (word + name).len();
    }
    (queue, names, words, sum)
}

#[case]
fn a_kernel_drains_a_vector() -> impl Debug {
    let (mut values, mut sum) = (Vec::from_iter(0..20u32), 0);
    #[parallel_for(reduction(+: sum))]
    for value in values.drain(5..15) {
        sum += value;
    }
    (values, sum)
}
