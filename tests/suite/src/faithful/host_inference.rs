//! Wrapping host code keeps its types inferable, its coercions and its order of evaluation.

use crate::data::sum;
use omp::prelude::*;
use omp_suite_macros::case;
use std::cell::RefCell;
use std::fmt::Debug;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy)]
struct Style(u32);

impl Style {
    fn fill(self, color: u32) -> Self {
        Self(self.0 + color)
    }
}

struct User {
    name: String,
    style: Style,
}

#[target]
fn describe(users: &[User]) -> impl Debug + use<> {
    let log = users.iter().fold(Vec::new(), |mut log, user| {
        log.push(format!("{log:?} {}", user.name));
        log
    });
    let repeats = users.iter().scan(None, |last, user| {
        let is_repeat = *last == Some(&user.name);
        *last = Some(&user.name);
        Some(is_repeat)
    });
    let colors: u32 = users.iter().map(|user| user.style.fill(1).0).sum();
    (log, repeats.collect::<Vec<_>>(), colors)
}

#[case]
fn closures_whose_types_are_inferred_late() -> impl Debug {
    describe(&["a", "a"].map(|name| User { name: name.into(), style: Style(sum(&[1, 2])) }))
}

/// A subscript that can't be cloned.
struct Left;

struct Sides(Vec<u32>);

impl Index<Left> for Sides {
    type Output = Vec<u32>;

    fn index(&self, _: Left) -> &Vec<u32> {
        &self.0
    }
}

impl IndexMut<Left> for Sides {
    fn index_mut(&mut self, _: Left) -> &mut Vec<u32> {
        &mut self.0
    }
}

struct Tables {
    rows: Vec<Vec<u32>>,
    labels: [Vec<Box<dyn Debug>>; 1],
    sides: Sides,
    first: u32,
}

fn advance(position: &mut usize) -> u32 {
    *position += 1;
    7
}

impl Tables {
    #[target]
    fn extend(&mut self) {
        let mut position = 0;
        self.rows[0].insert(position, self.first + advance(&mut position));
        self.labels[0].push(Box::new(self.first));
        self.sides[Left].push(position as u32);
    }
}

#[case]
fn arguments_of_a_method_of_an_element() -> impl Debug {
    let (rows, sides) = (vec![vec![1, 2]], Sides(Vec::new()));
    let mut tables = Tables { rows, labels: [Vec::new()], sides, first: sum(&[1, 2]) };
    tables.extend();
    (tables.rows, tables.labels, tables.sides.0)
}

#[target]
fn names_and_lengths(users: &[User], notes: &mut [RefCell<String>]) -> impl Debug + use<> {
    let mut names = vec![None; users.len()];
    for (user, name) in users.iter().zip(&mut names) {
        if *name == None {
            *name = Some(user.name.clone());
        }
    }
    (names, length(&notes[0].borrow()))
}

#[expect(clippy::ptr_arg, reason = "a sized type is expected of the guard")]
fn length(text: &String) -> usize {
    text.len()
}

#[case]
fn a_zipped_item_and_a_guard_that_is_coerced() -> impl Debug {
    let user = User { name: "a".into(), style: Style(sum(&[1, 2])) };
    names_and_lengths(&[user], &mut [RefCell::new("note".into())])
}

fn width<T: From<u8>>(user: &User) -> T {
    T::from(user.name.len() as u8)
}

fn whole(values: &[u32]) -> &[u32] {
    values
}

fn give_up(user: &User) -> ! {
    panic!("{}", user.name)
}

#[target]
#[deny(unreachable_code, unused_variables)]
fn late_types(users: &[User], values: &Vec<u32>) -> impl Debug + use<> {
    let first = if users.is_empty() { give_up(&users[0]) } else { &users[0] };
    // Only the last use shows this to be no device type.
    let wide = width(first);
    let shown = format!("{wide:?}");
    let is_longer = |limit| first.name.len() > limit && sum(&values[limit..]) > 0;
    let lengths = [values, whole(values)].map(|it| it.len());
    let is_named = match users.split_first() {
        Some((user, rest)) if user.name.len() > rest.len() => true,
        _ => is_longer(1),
    };
    (shown, lengths, is_named, u128::count_ones(wide))
}

#[case]
fn results_and_parameters_whose_types_are_inferred_late() -> impl Debug {
    late_types(&[User { name: "a".into(), style: Style(0) }], &vec![sum(&[1, 2])])
}

impl Tables {
    fn advance(&mut self) -> u32 {
        self.first += 1;
        self.first
    }

    #[target]
    fn grows(&mut self) -> bool {
        self.first < self.advance() && self.first != self.advance()
    }
}

#[case]
fn a_comparison_whose_right_side_changes_the_left() -> bool {
    let (rows, sides) = (Vec::new(), Sides(Vec::new()));
    Tables { rows, labels: [Vec::new()], sides, first: sum(&[1, 2]) }.grows()
}
