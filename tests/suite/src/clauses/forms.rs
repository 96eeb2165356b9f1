//! Each way to write a statement under a directive.

use omp::prelude::*;
use omp_suite_macros::case;

#[declare_target]
fn scale(values: &mut [u32], by: u32) {
    values.iter_mut().for_each(|value| *value *= by);
}

#[declare_target]
fn bump(counter: &mut u64) {
    *counter += 1;
}

#[derive(Clone, Copy, Debug, DeviceCopy)]
struct Tally {
    sum: u32,
    last: i8,
}

#[declare_target]
impl Tally {
    fn weight(self) -> u32 {
        self.sum + self.last as u32
    }
}

#[case]
fn a_serial_block_uses_any_index_and_assigns_scalars() -> String {
    let (mut storage, order) = (vec![1u32; 12], [3usize, 0, 7]);
    let (mut steps, mut tally, mut weight) = (5u64, Tally { sum: 1, last: 0 }, 0);
    let mut scratch = [0u32; 4];
    let (values, counter): (&mut [u32], _) = (&mut storage, &mut steps);
    #[serial]
    {
        for i in 2..values.len() {
            values[i] = values[i - 1] + values[i - 2];
        }
        values.swap(order[0], order[2]);
        scale(values, 3);
        scratch.fill(2);
        scale(&mut scratch, values[order[2]]);
        bump(counter);
        *counter *= 2;
        tally.sum += values.iter().sum::<u32>();
        tally.last = 4;
        weight += tally.weight();
    }
    format!("{:?}", (storage, steps, tally, weight, scratch))
}

#[case]
fn lastprivate_keeps_the_last_iteration() -> (usize, f32, u8) {
    let (mut place, mut half, mut untouched) = (0, 0.0f32, 9u8);
    #[parallel_for(collapse(2), lastprivate(place, half))]
    for i in (0..40usize).rev() {
        for j in (0..30).step_by(7) {
            place = i * 100 + j;
            half = place as f32 / 2.0;
        }
    }
    #[parallel_for(lastprivate(untouched))]
    for i in std::hint::black_box(3)..3 {
        untouched = i;
    }
    (place, half, untouched)
}

#[case]
fn atomics_take_scalars_fields_and_references() -> String {
    let (weights, mut bins) = ([1u32, 2, 3, 4, 5].repeat(60), [Tally { sum: 0, last: 0 }; 3]);
    let (mut product, mut tickets, mut owner, mut winners, mut ticket_sum) =
        (1u64, 0u32, 0i16, 0, 0);
    #[parallel_for(reduction(+: winners, ticket_sum))]
    for (i, weight) in weights.iter().enumerate() {
        #[atomic]
        bins[i * i % 3].sum += weight;
        #[atomic]
        bins[i % 3].last = bins[i % 3].last.max((i % 100) as i8);
        if i % 100 == 0 {
            #[atomic]
            product <<= 3;
        }
        #[atomic]
        let ticket = {
            let old = tickets;
            tickets += 1;
            old
        };
        ticket_sum += ticket;
        #[atomic]
        let won = if owner == 0 {
            owner = 7;
            true
        } else {
            false
        };
        winners += u32::from(won);
    }
    format!("{:?}", (bins, product, tickets, owner, winners, ticket_sum))
}

#[case]
fn scans_run_in_place_and_under_conditions() -> String {
    let mut values: Vec<u32> = (0..40_000).map(|i| i * 7 % 10).collect();
    let (mut total, mut peak, mut odd) = (5, 0, 0u32);
    #[parallel_for(scan(+: total), reduction(max: peak))]
    for value in values.iter_mut() {
        let size = *value;
        *value = total;
        peak = peak.max(size);
        total += size;
    }
    let (mut kept, mut count) = (vec![0; values.len()], 0);
    #[parallel_for(scan(+: count), reduction(+: odd))]
    for i in 0..values.len() {
        if values[i] % 2 == 1 {
            odd += 1;
            continue;
        }
        if values[i].is_multiple_of(3) {
            count += 1;
        }
        kept[i] = count;
    }
    format!("{:?}", (values, total, peak, kept, count, odd))
}

#[case]
fn arrays_are_reduced_element_by_element() -> String {
    let (mut counts, mut grid, mut balance) = (vec![3u64; 7], [[i32::MIN; 3]; 2], [5000u32; 2]);
    #[parallel_for(reduction(+: counts, balance[..]), reduction(max: grid))]
    for i in 0..5000usize {
        counts[i * i % 7] += 2;
        balance[i % 2] -= 1;
        grid[i % 2][i % 3] = grid[i % 2][i % 3].max(i as i32 % 97);
    }
    format!("{:?}", (counts, grid, balance))
}

#[declare_target]
impl Tally {
    fn draw(&mut self) -> u32 {
        self.sum = self.sum.wrapping_mul(69_069).wrapping_add(1);
        self.sum >> 20
    }
}

#[case]
fn a_method_writes_its_element_only_if_it_can() -> (Vec<u32>, u32) {
    struct Work<'a> {
        fixed: &'a [Tally],
        drawn: Vec<Tally>,
    }
    let fixed: Vec<_> = (0..50).map(|sum| Tally { sum, last: 2 }).collect();
    let mut work = Work { fixed: &fixed, drawn: fixed.clone() };
    let mut results = vec![0; 50];
    #[parallel_for]
    for i in 0..50 {
        results[i] = work.fixed[i].weight() + work.drawn[i].draw();
    }
    (results, work.drawn[49].sum)
}

#[case]
fn subscripts_follow_tuples_and_constants() -> Vec<u32> {
    struct Inputs<'a> {
        weights: &'a [u32],
    }
    let (inputs, offsets) = (Inputs { weights: &[2, 3, 5, 7] }, [10u32, 20, 30, 40]);
    let mut pairs = vec![0; 12];
    #[parallel_for]
    for (i, (offset, weight)) in offsets.into_iter().zip(inputs.weights).enumerate() {
        const STRIDE: usize = 3;
        let (first, last) = (STRIDE * i, STRIDE * i + 2);
        pairs[first] = offset;
        pairs[last] = offset * weight;
    }
    pairs
}
