//! What would differ from the serial loop, although its tokens look harmless.

use omp::prelude::*;

#[parallel]
fn an_argument_that_cfg_removes(a: &mut [u32]) {
    #[parallel_for]
    for i in 0..9 {
        a[i + usize::from(#[cfg(false)] 0u8, #[cfg(true)] 4u8)] = 1;
    }
}

#[target]
fn a_move_closure_copies_all_of_a_written_array(mut a: [u32; 2]) {
    #[parallel_for]
    for i in 0..2 {
        let before = move || a[i];
        a[i] = 50;
        a[i] += before();
    }
}

struct Work {
    done: usize,
    parts: [u32; 3],
}

impl Work {
    fn left(&self) -> usize {
        9 - self.done
    }

    #[parallel]
    fn a_range_reads_an_accumulator(&mut self) {
        #[parallel_for(collapse(2), reduction(+: self.done))]
        for _ in 0..3 {
            for _ in 0..self.left() {
                self.done += 1;
            }
        }
    }

    #[target]
    fn an_array_of_unknown_type_is_copied_and_changed(&mut self) {
        #[serial]
        {
            for part in self.parts.into_iter() {
                self.parts[2] += part;
            }
        }
    }
}

#[parallel]
fn a_row_keeps_a_variable(a: &mut [usize]) {
    #[parallel_for(collapse(2))]
    for mut i in 0..3 {
        for j in 0..3 {
            i += 1;
            a[j] = i;
        }
    }
}

macro_rules! beside_an_item {
    ($index:ident) => {
        #[parallel]
        fn hygiene(a: &mut [usize]) {
            #[parallel_for]
            for k in 0..9 {
                mod nothing {}
                let $index = k + 4;
                let i = k;
                a[$index] = i;
            }
        }
    };
}

beside_an_item!(i);

#[parallel]
fn shared_elements_must_be_sync(cells: &mut [std::cell::Cell<u32>]) {
    #[parallel_for]
    for i in 1..9 {
        cells[i] = cells[0].clone();
    }
}

fn main() {}
