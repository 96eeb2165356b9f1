//! A borrow of a present array has current values wherever the function's statements put it.

use crate::data::{add, assert_copies, sum};
use omp::Resident;
use omp::prelude::*;
use omp_suite_macros::{case, scenario};
use std::collections::{HashMap, VecDeque};
use std::fmt::Debug;
use std::ops::DerefMut;
use std::{iter, mem};

struct Holder<'a> {
    row: &'a [u32],
}

fn hold(row: &[u32]) -> Holder<'_> {
    Holder { row }
}

fn all(values: &[u32]) -> &[u32] {
    values
}

fn rows(values: &[u32]) -> Vec<&[u32]> {
    values.chunks(2).collect()
}

fn gather<'a>(list: &mut Vec<&'a [u32]>, values: &'a [u32]) {
    list.push(values);
}

#[case]
fn a_variable_is_used_before_the_loop_assigns_it() -> impl Debug {
    let (mut values, mut seen) = (vec![1; 4], Vec::new());
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 1);
        let (mut last, mut holder): (&[u32], _) = (&[0], Holder { row: &[0] });
        for chunk in values.chunks(2) {
            seen.push([last[0], holder.row[0]]);
            (last, holder) = (chunk, hold(chunk));
        }
    }
    seen
}

#[case]
fn chunks_go_into_other_values() -> impl Debug {
    let (mut values, mut seen) = (vec![1u32, 2, 3, 4], Vec::new());
    #[target_data(map(tofrom: values))]
    for round in 0..9 {
        add(&mut values, 1);
        let (mut list, mut queue, mut table) = (Vec::new(), VecDeque::new(), HashMap::new());
        for chunk in values.chunks(2) {
            match round {
                0 => list.push(chunk),
                1 => queue.push_back((chunk, 1)),
                2 => _ = table.insert(0, chunk),
                3 => seen.push(format!("{:?}", Some(chunk))),
                4 => seen.push((chunk < &[6, 8][..]).to_string()),
                5 => list.extend([chunk]),
                6 => gather(&mut list, chunk),
                7 => seen.push(format!("{:?}", iter::once(chunk).flatten().max())),
                _ => seen.push(format!("{:?}", (all(chunk), rows(chunk)))),
            }
        }
        seen.push(format!("{list:?} {queue:?} {table:?}"));
        let mut kept = Vec::new();
        for chunk in values.chunks_mut(2) {
            kept.push(chunk);
        }
        kept.iter_mut().flat_map(|it| it.iter_mut()).for_each(|value| *value *= 2);
        seen.push(sum(&values).to_string());
    }
    seen
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Model {
    cells: Vec<u32>,
    table: [u32; 3],
}

#[target]
fn take_out(model: &mut Model, models: &mut Vec<Model>) -> [u32; 2] {
    let (taken, popped) = (mem::take(model), models.pop().unwrap());
    let seen = [taken.cells[0], popped.cells[0]];
    *model = taken;
    models.push(popped);
    seen
}

#[target]
fn through_items(models: &mut [Model], round: u32) -> u32 {
    match round {
        0 => iter::zip(&*models, 0..).map(|(model, i)| model.cells[i]).sum(),
        1 => models.iter().map(|model| &model.cells).map(|cells| cells[1]).sum(),
        2 => models.iter().flat_map(|model| &model.cells).sum(),
        3 => models.chunks(1).flatten().map(|model| model.cells[0]).sum(),
        4 => {
            let Model { ref cells, .. } = models[0];
            cells[0]
        }
        5 => {
            let Model { ref mut cells, .. } = models[0];
            cells[0] += 7;
            0
        }
        _ => {
            let mut pairs = models.iter_mut().zip([1]);
            let (model, i) = pairs.next().unwrap();
            model.cells[i] += 1;
            model.cells[0]
        }
    }
}

#[case]
fn structs_are_moved_out_or_reached_through_adaptors() -> impl Debug {
    let mut model = Model { cells: vec![1; 2], table: [0; 3] };
    let (mut models, mut seen) = (vec![model.clone()], Vec::new());
    #[target_data(map(tofrom: model.cells, models[0].cells))]
    {
        add(&mut model.cells, 1);
        add(&mut models[0].cells, 2);
        seen.extend(take_out(&mut model, &mut models));
        for round in 0..7 {
            add(&mut models[0].cells, 1);
            seen.push(through_items(&mut models, round));
        }
    }
    (seen, model, models)
}

#[target]
fn read_rows(rows: &mut Vec<Vec<u32>>, round: u32) -> String {
    match round {
        0 => format!("{rows:?}"),
        1 => format!("{:?}", rows.concat()),
        2 => format!("{:?}", rows.clone()),
        3 => format!("{:?}", rows.iter().skip(1).flatten().sum::<u32>()),
        4 => format!("{:?}", rows.iter().cloned().max()),
        5 => format!("{:?}", rows.iter().filter(|row| !row.is_empty()).flatten().sum::<u32>()),
        6 => format!("{:?}", rows.contains(&vec![9, 9])),
        7 => format!("{:?}", rows.iter().map(Vec::as_slice).map(|row| row[0]).sum::<u32>()),
        _ => format!("{:?}", rows.iter_mut().flatten().map(|it| *it += 1).count()),
    }
}

#[case]
fn a_vector_of_vectors_is_read_whole() -> impl Debug {
    let (mut rows, mut seen) = (vec![vec![1; 2], vec![2; 2]], Vec::new());
    #[target_data(map(tofrom: rows[0], rows[1]))]
    for round in 0..10 {
        for row in &mut rows {
            add(row, 1);
        }
        seen.push(read_rows(&mut rows, round));
    }
    (seen, rows)
}

#[scenario]
fn rows_that_are_only_handed_on_are_not_copied() {
    #[target]
    fn add_to_all(rows: &mut [Vec<u32>]) -> u32 {
        rows.iter_mut().enumerate().for_each(|(i, row)| add(row, i as u32));
        for row in rows.iter_mut().rev() {
            add(row, 1);
        }
        add(rows.last_mut().unwrap(), 1);
        rows.iter().map(|row| sum(row)).sum()
    }
    let mut rows = vec![vec![1; 100]; 2];
    #[target_data(map(tofrom: rows[0], rows[1]))]
    {
        assert_copies(0, 0, || assert_eq!(add_to_all(&mut rows), 600));
    }
}

#[target]
fn total<'a>(items: impl IntoIterator<Item = &'a u32>) -> u32 {
    items.into_iter().sum()
}

#[target]
fn double<'a>(items: impl IntoIterator<Item = &'a mut u32>) {
    for item in items {
        *item *= 2;
    }
}

#[target]
fn show(value: impl Debug, other: Option<&Vec<u32>>) -> String {
    format!("{value:?} {other:?}")
}

#[scenario]
fn generic_parameters_and_options() {
    let mut values = vec![1; 2];
    #[target_data(map(tofrom: values))]
    {
        add(&mut values, 1);
        assert_eq!([total(&values), total(&values[1..])], [4, 2]);
        add(&mut values, 1);
        double(&mut values);
        add(&mut values, 1);
        assert_eq!(show(&values, None), "[7, 7] None");
    }
    let mut owner = Resident::to(values);
    add(owner.device_mut(), 1);
    assert_eq!(show_owner(&owner), "[[8, 8]] Some([8, 8])");
}

fn show_owner(owner: &Resident<Vec<u32>>) -> String {
    show(vec![&owner.device()[..]], Some(owner.device()))
}

#[derive(Clone, Debug, DeviceView)]
struct Pair {
    vector: Vec<u32>,
    inline: [u32; 2],
}

#[target]
fn add_to_both(pair: &mut Pair) {
    add(&mut pair.vector, 1);
    add(&mut pair.inline, 1);
}

#[scenario]
fn what_a_resident_hands_out_is_cloned_copied_and_assigned() {
    let mut pair = Resident::to(Pair { vector: vec![1; 2], inline: [1; 2] });
    add_to_both(pair.device_mut());
    let copy = pair.device().clone();
    assert_eq!((copy.vector, copy.inline), (vec![2; 2], [2; 2]));
    add_to_both(pair.device_mut());
    let inline = pair.device().inline;
    assert_eq!(inline, [3; 2]);
    pair.device_mut().inline = [10, 20];
    add_to_both(pair.device_mut());
    assert_eq!(format!("{:?}", pair.device()), "Pair { vector: [4, 4], inline: [11, 21] }");
    add_to_both(pair.device_mut());
    let both = pair.device_mut();
    let inline = both.inline;
    both.inline = inline.map(|it| it * 2);
    add_to_both(both);
    assert_eq!(pair.inline, [25, 45]);
}

enum Source<'a> {
    Row(&'a [u32]),
    Nothing,
}

fn odd(values: &[u32]) -> impl Iterator<Item = &u32> {
    values.iter().skip(1).step_by(2)
}

fn checked(values: &[u32]) -> Result<&[u32], ()> {
    Ok(values)
}

fn with_first(values: &[u32]) -> (&[u32], &u32) {
    (values, &values[0])
}

#[case]
fn patterns_and_std_look_inside_other_values() -> impl Debug {
    let (mut values, mut seen) = (vec![1u32; 4], Vec::new());
    #[target_data(map(tofrom: values))]
    for round in 0..8 {
        add(&mut values, 1);
        seen.push(match round {
            0 => {
                let source = Source::Row(&values);
                matches!(source, Source::Row([2, ..]) | Source::Nothing).to_string()
            }
            1 => {
                let row = checked(&values).ok();
                match row {
                    Some([first, ..]) if *first > 2 => first.to_string(),
                    _ => matches!(Source::Nothing, Source::Nothing).to_string(),
                }
            }
            2 => {
                let items = odd(&values);
                items.sum::<u32>().to_string()
            }
            3 => (0..2).flat_map(|_| odd(&values)).sum::<u32>().to_string(),
            4 => format!("{:?}", checked(&values).map(<[u32]>::to_vec)),
            5 => format!("{:?}", with_first(&values)),
            6 => {
                let (row, &first) = with_first(&values);
                (row[1] + first).to_string()
            }
            _ => HashMap::from([(vec![9; 4], ())]).contains_key(&values).to_string(),
        });
    }
    seen
}

#[target]
fn taken_apart((row, first): (&[u32], &u32), &[last]: &[u32; 1]) -> u32 {
    row[1] + first + last
}

#[target]
fn drain<'a>(items: impl Iterator<Item = &'a u32>) -> u32 {
    items.sum()
}

#[target]
fn reverse(mut values: impl DerefMut<Target = [u32]>) {
    values.reverse();
}

#[scenario]
fn parameters_are_taken_apart_drained_and_dereferenced() {
    let mut values = Mapped::to(vec![1, 2]);
    add(values.device_mut(), 1);
    assert_eq!(in_plain_code(values.device()), [8, 3]);
    reverse(values.device_mut());
    assert_eq!(values.into_vec(), [3, 2]);
}

fn in_plain_code(values: &[u32]) -> [u32; 2] {
    [taken_apart(with_first(values), values.last_chunk().unwrap()), drain(odd(values))]
}
