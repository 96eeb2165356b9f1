//! What a loop's rewriting could move, repeat or drop: effects, destructors and addresses.

use omp_suite_macros::case;
use std::fmt::Debug;
use std::ops::{Index, IndexMut, Sub};
use std::ptr;
use std::sync::Mutex;

#[derive(Debug, Default)]
struct Log(Mutex<Vec<&'static str>>);

impl Log {
    fn note<T>(&self, event: &'static str, value: T) -> T {
        self.0.lock().unwrap().push(event);
        value
    }

    fn held(&self, name: &'static str) -> Held<'_> {
        Held { log: self, name, zero: 0 }
    }
}

struct Held<'a> {
    log: &'a Log,
    name: &'static str,
    zero: usize,
}

impl Drop for Held<'_> {
    fn drop(&mut self) {
        self.log.note(self.name, ());
    }
}

#[case(parallel)]
fn what_a_pattern_leaves_is_dropped_last_and_from_the_left() -> impl Debug {
    let log = Log::default();
    let items = |name| [log.held(name)];
    #[parallel_for]
    for ((_first, _), _) in items("a").into_iter().zip(items("b")).zip(items("c")) {
        log.note("body", ());
    }
    log
}

struct Table<'a>(&'a Log, [[usize; 2]; 2]);

impl Index<usize> for Table<'_> {
    type Output = [usize; 2];

    fn index(&self, row: usize) -> &[usize; 2] {
        self.0.note("index", &self.1[row])
    }
}

impl IndexMut<usize> for Table<'_> {
    fn index_mut(&mut self, row: usize) -> &mut [usize; 2] {
        self.0.note("index_mut", &mut self.1[row])
    }
}

#[case(parallel)]
fn subscripts_and_their_temporaries_keep_their_turns() -> impl Debug {
    let log = Log::default();
    let mut tables = [Table(&log, [[0; 2]; 2])];
    #[parallel_for]
    for i in 0..1 {
        tables[i][log.note("row", 1)][log.note("column", 0)] = log.note("value", 7);
        log.note("call", tables[i].1[log.held("temporary").zero][1]);
    }
    format!("{log:?}")
}

#[case(parallel)]
fn a_small_capture_keeps_its_address() -> impl Debug {
    let (weights, scale, mut seen) = ([1u32, 2, 3], 5u32, [[false; 2]]);
    let (chosen, address) = (&weights[1], ptr::from_ref(&scale).addr());
    #[parallel_for]
    for each in seen.iter_mut() {
        each[0] = weights.iter().any(|weight| ptr::eq(weight, chosen));
        each[1] = (&raw const scale).addr() == address;
    }
    seen
}

#[derive(Clone, Copy)]
struct Width<'a>(&'a Log);

impl Width<'_> {
    fn len(self) -> usize {
        self.0.note("len", 2)
    }
}

impl Sub<usize> for Width<'_> {
    type Output = usize;

    fn sub(self, margin: usize) -> usize {
        self.0.note("sub", 3 - margin)
    }
}

#[case(parallel)]
fn a_collapsed_range_calls_the_programs_len_and_operators_in_each_row() -> impl Debug {
    let (log, mut sum) = (Log::default(), 0);
    let width = Width(&log);
    #[parallel_for(collapse(2), reduction(+: sum))]
    for i in 0..3 {
        for j in width - 2..width.len() {
            sum += i * j;
        }
    }
    (sum, log)
}

#[case]
fn kernels_find_the_array_before_the_argument() -> impl Debug {
    let (log, mut values) = (Log::default(), [0u32; 4]);
    #[kernels]
    {
        values[log.note("array", 1)..].fill(log.note("value", 5));
        values[log.note("array", 2)..].copy_from_slice(log.note("source", &[6, 7]));
    }
    (log, values)
}

#[case]
fn cfg_takes_out_loops_and_whole_array_statements() -> impl Debug {
    let mut values = [0u32; 2];
    #[cfg_attr(true, cfg(false))]
    #[parallel_for]
    for value in values.iter_mut() {
        *value = 1;
    }
    #[kernels]
    {
        #[cfg(false)]
        values.fill(2);
        for value in values.iter_mut() {
            *value += 4;
        }
    }
    values
}

#[case(parallel)]
fn a_method_that_only_reads_is_reached_through_index() -> impl Debug {
    let log = Log::default();
    let mut rows = [(Table(&log, [[1, 2]; 2]), None)];
    #[parallel_for]
    for i in 0..1 {
        rows[i].1 = rows[i].0[0].binary_search(&2).ok().or(rows[i].0[1].to_vec().pop());
    }
    format!("{log:?} {:?}", rows[0].1)
}

#[case]
fn a_collapsed_counter_hides_the_outer_item() -> impl Debug {
    let (items, mut sum) = ([70usize, 80], 0);
    #[parallel_for(collapse(2), reduction(+: sum))]
    for (i, &_k) in items.iter().enumerate() {
        for _k in 0..3usize {
            sum += i + _k;
        }
    }
    sum
}
