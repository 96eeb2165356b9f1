//! Generic code that has only the bounds of the serial program.

use omp::prelude::*;
use omp_suite_macros::scenario;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Neg};

#[target]
fn map(count: u32, function: impl Fn(u32) -> u32) -> Vec<u32> {
    let mut results = vec![0; count as usize];
    #[parallel_for]
    for (i, result) in results.iter_mut().enumerate() {
        *result = function(i as u32);
    }
    results
}

/// Asserts that a kernel computes what the host does.
macro_rules! same_on_the_host {
    ($closure:ident) => {
        assert_eq!(map(9, $closure), Vec::from_iter((0..9).map($closure)))
    };
}

#[declare_target]
trait Cost {
    fn cost(&self, i: usize) -> u32;

    fn twice(&self, i: usize) -> u32 {
        2 * self.cost(i)
    }
}

#[derive(DeviceView)]
struct Table(Vec<u32>);

#[declare_target]
impl Cost for Table {
    fn cost(&self, i: usize) -> u32 {
        self.0[i]
    }
}

#[declare_target]
impl Cost for u32 {
    fn cost(&self, i: usize) -> u32 {
        self * i as u32
    }
}

#[declare_target]
impl<A: Cost, B: Cost> Cost for (A, B) {
    fn cost(&self, i: usize) -> u32 {
        self.0.cost(i) + self.1.twice(i)
    }
}

#[derive(DeviceView)]
struct Largest<C>(Vec<C>);

#[declare_target]
impl<C: Cost> Cost for Largest<C> {
    fn cost(&self, i: usize) -> u32 {
        self.0.iter().map(|part| part.cost(i)).max().unwrap_or(0)
    }
}

#[target]
fn costs<C: Cost, L: ToString>(model: &C, other: &impl Cost, label: L) -> (Vec<u32>, String) {
    let mut results = vec![0; 3];
    #[parallel_for]
    for i in 0..results.len() {
        results[i] = model.cost(i) + other.twice(i);
    }
    (results, label.to_string())
}

fn costs_for_a_caller<C: Cost>(model: &C) -> Vec<u32> {
    costs(model, &0, "").0
}

#[scenario]
fn a_loop_captures_any_implementor() {
    let table = || Table(vec![5, 6, 7]);
    assert_eq!(costs(&table(), &1, String::from("host")), (vec![5, 8, 11], "host".into()));
    assert_eq!(costs_for_a_caller(&(table(), (1, 2))), [5, 16, 27]);
    assert_eq!(costs_for_a_caller(&Largest(vec![2, 9, 4])), [0, 9, 18]);
}

#[target]
fn transposed<T: Copy + Default>(matrix: &[T], width: usize) -> Vec<T> {
    let (mut result, height) = (vec![T::default(); matrix.len()], matrix.len() / width);
    #[parallel_for]
    for (i, element) in result.iter_mut().enumerate() {
        *element = matrix[i % height * width + i / height];
    }
    result
}

#[target]
fn fill<T: Copy>(value: T, array: &mut [T]) {
    #[parallel_for]
    for element in array {
        *element = value;
    }
}

#[scenario]
fn a_loop_copies_any_element() {
    assert_eq!(transposed(&[1u8, 2, 3, 4, 5, 6], 3), [1, 4, 2, 5, 3, 6]);
    let mut pairs = [(0, None); 2];
    fill((1, Some(0.5)), &mut pairs);
    assert_eq!(pairs, [(1, Some(0.5)); 2]);
}

struct Solver<C, L> {
    model: C,
    log: Vec<L>,
    cells: Vec<u32>,
}

impl<C: Cost, L> Solver<C, L> {
    #[target]
    fn step(&mut self) {
        #[parallel_for]
        for i in 0..self.cells.len() {
            self.cells[i] += self.model.cost(i) + self.log.len() as u32;
        }
    }
}

#[scenario]
fn a_method_bounds_only_the_fields_that_it_captures() {
    let mut solver = Solver { model: 3, log: vec![String::new()], cells: vec![10; 3] };
    solver.step();
    assert_eq!(solver.cells, [11, 14, 17]);
}

#[declare_target]
trait System {
    type State: Copy;
    type Name;

    fn start(&self) -> Self::State;
    fn step(&self, state: Self::State) -> Self::State;
    fn energy(&self, state: &Self::State) -> u32;

    fn after_two_steps(&self) -> u32 {
        self.energy(&self.step(self.step(self.start())))
    }
}

#[declare_target]
impl System for u32 {
    type State = [u32; 2];
    type Name = String;

    fn start(&self) -> [u32; 2] {
        [1, *self]
    }

    fn step(&self, [a, b]: [u32; 2]) -> [u32; 2] {
        [b, a + b]
    }

    fn energy(&self, state: &[u32; 2]) -> u32 {
        state[1]
    }
}

#[declare_target]
fn energy_after<S: System>(system: &S, steps: usize) -> u32 {
    system.energy(&(0..steps).fold(system.start(), |state, _| system.step(state)))
}

#[target]
fn evolve<S: System>(system: &S) -> (Vec<S::State>, u32) {
    let (mut states, mut total) = (vec![system.start(); 2], 0);
    #[parallel_for(reduction(+: total))]
    for (i, state) in states.iter_mut().enumerate() {
        *state = system.step(*state);
        total += energy_after(system, i) + system.after_two_steps();
    }
    (states, total)
}

#[scenario]
fn kernels_use_associated_types() {
    assert_eq!(evolve(&4), (vec![[4, 5]; 2], 4 + 5 + 2 * 9));
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, DeviceCopy)]
struct Residue(u32);

#[declare_target]
impl Add for Residue {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self((self.0 + other.0) % 7)
    }
}

#[declare_target]
impl Mul for Residue {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0 * other.0 % 7)
    }
}

#[declare_target]
impl From<Residue> for u64 {
    fn from(residue: Residue) -> Self {
        100 + Self::from(residue.0)
    }
}

#[declare_target]
trait Ring: Copy + Add<Output = Self> + Mul<Output = Self> {
    const ONE: Self;

    fn squared(self) -> Self {
        self * self
    }
}

#[declare_target]
impl Ring for Residue {
    const ONE: Self = Self(1);
}

#[declare_target]
impl Ring for u32 {
    const ONE: Self = 1;
}

#[declare_target]
fn polynomial<R: Ring>(x: R) -> R {
    x.squared() + x + R::ONE
}

#[derive(Clone, Copy, DeviceCopy)]
struct Pair<T>(T, T);

#[declare_target]
impl<T: Add<Output = T>> Add for Pair<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

#[declare_target]
fn negated_sum<T: Copy + Sum + AddAssign + Neg<Output = T> + From<u8>>(values: &[T]) -> T {
    let mut sum: T = values.iter().copied().sum();
    sum += T::from(3);
    -sum
}

#[target]
fn multiply_add<T: Copy + Add<Output = T> + Mul<Output = T>>(a: T, x: &[T], y: &mut [T]) {
    #[parallel_for]
    for i in 0..y.len() {
        y[i] = a * x[i] + y[i];
    }
}

#[scenario]
fn operators_come_from_the_bounds_of_std() {
    let function = #[declare_target]
    |i: u32| {
        let pair = Pair(Residue(i), Residue(5)) + Pair(Residue(3), Residue(i));
        let sum = negated_sum(&[i as i32, -40]) as u32;
        polynomial(i) + 100 * polynomial(pair.0).0 + 1000 * pair.1.0 + sum
    };
    same_on_the_host!(function);
    let mut residues = [Residue(1), Residue(6)];
    multiply_add(Residue(3), &[Residue(4), Residue(5)], &mut residues);
    assert_eq!(residues, [Residue(6), Residue(0)]);
}

#[declare_target]
fn defaults<T: Copy + Default>() -> [T; 2] {
    [T::default(); 2]
}

#[declare_target]
fn first_default<T: Copy + Default>() -> T {
    defaults()[0]
}

#[declare_target]
fn widened(narrow: impl Into<u64>) -> u64 {
    narrow.into()
}

#[declare_target]
fn total(items: impl IntoIterator<Item = u32>) -> u32 {
    items.into_iter().sum()
}

#[declare_target]
fn count_odd<'a, I: IntoIterator<Item = &'a u32>>(items: I) -> u32 {
    items.into_iter().filter(|item| *item % 2 == 1).count() as u32
}

#[scenario]
fn defaults_conversions_and_iterables_come_from_the_bounds_of_std() {
    let function = #[declare_target]
    |i: u32| {
        let wide = widened(i) + widened(Residue(i)) + widened(i > 3) + widened(7u64);
        let items = total(0..i) + total([i, 2]) + total(Some(i)) + total((0..i).map(|k| k * k));
        wide as u32 + items + count_odd(&[i, 3, i / 2]) + first_default::<Residue>().0
    };
    same_on_the_host!(function);
}

#[declare_target]
fn median<T: Ord + Clone>(a: &T, b: &T, c: &T) -> T {
    let (low, high) = (a.clone().min(b.clone()), a.clone().max(b.clone()));
    c.clone().clamp(low, high)
}

#[declare_target]
fn order<T: Ord>(a: T, b: &T) -> u32 {
    u32::from(a.cmp(b).is_lt()) + 2 * u32::from(b.partial_cmp(&a).is_some_and(|it| it.is_le()))
}

#[scenario]
fn clones_and_comparisons_come_from_the_bounds_of_std() {
    let function = #[declare_target]
    |i: u32| {
        let medians = median(&2, &i, &6) + median(&(i, 1), &(4, 2), &(5, 3)).1;
        let others = median(&Residue(i), &Residue(3), &Residue(5)).0 + *median(&&i, &&1, &&7);
        medians + 10 * others + 1000 * (order(i, &4) + 4 * order(Some(5), &Some(i)))
    };
    same_on_the_host!(function);
}

#[target]
fn dot<T: Copy + Default + AddAssign + Mul<Output = T>>(a: &[T], b: &[T]) -> T {
    let mut sum = T::default();
    #[parallel_for(reduction(+: sum))]
    for i in 0..a.len() {
        sum += a[i] * b[i];
    }
    sum
}

#[target]
fn extremes<T: Copy + Ord>(values: &[T]) -> (T, T, usize) {
    let (mut most, mut least, mut at) = (values[0], values[0], 0);
    #[parallel_for(reduction(max: most), reduction(min: least))]
    for (i, &value) in values.iter().enumerate() {
        most = most.max(value);
        if value < least {
            least = value;
            at = i;
        }
    }
    (most, least, at)
}

#[scenario]
fn a_loop_reduces_any_number() {
    assert_eq!((dot(&[1, 2], &[3, 4]), dot(&[0.5, 2.0], &[3.0, 4.0])), (11, 9.5));
    assert_eq!(extremes(&[3u8, 9, 1, 1]), (9, 1, 2));
}

#[declare_target]
trait Rule {
    type Cell: Copy;
    const OUTSIDE: Self::Cell;

    fn next(left: Self::Cell, right: Self::Cell) -> Self::Cell;
}

/// No kernel has a value of this type.
struct Parity;

#[declare_target]
impl Rule for Parity {
    type Cell = bool;
    const OUTSIDE: bool = false;

    fn next(left: bool, right: bool) -> bool {
        left != right
    }
}

#[target]
fn next_row<R: Rule>(row: &[R::Cell]) -> Vec<R::Cell> {
    let mut next = row.to_vec();
    #[parallel_for]
    for i in 0..row.len() {
        next[i] = R::next(if i == 0 { R::OUTSIDE } else { row[i - 1] }, row[i]);
    }
    next
}

fn after_two_rows<R: Rule>(row: &[R::Cell]) -> Vec<R::Cell> {
    next_row::<R>(&next_row::<R>(row))
}

impl<C: Cost, L> Solver<C, L> {
    fn run(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.step());
    }
}

#[scenario]
fn a_marked_trait_is_enough_for_an_unmarked_caller() {
    assert_eq!(after_two_rows::<Parity>(&[true, false, false]), [true, false, true]);
    let mut solver = Solver { model: (1, Table(vec![1, 2])), log: vec![()], cells: vec![0; 2] };
    solver.run(2);
    assert_eq!(solver.cells, [6, 12]);
}

#[target]
fn sums<T: Copy + Add<Output = T>>(pairs: &[Pair<T>], skipped: Option<T>) -> Vec<Option<T>> {
    let mut sums = vec![None; pairs.len()];
    #[parallel_for]
    for (sum, pair) in sums.iter_mut().zip(pairs) {
        *sum = Some((*pair + *pair).0 + pair.1).filter(|_| skipped.is_none());
    }
    sums
}

#[scenario]
fn a_parameter_inside_a_plain_type_is_copied() {
    assert_eq!(sums(&[Pair(1, 2), Pair(3, 4)], None), [Some(4), Some(10)]);
}

#[target]
fn count<T: PartialEq>(values: &[T], wanted: &T) -> usize {
    let mut count = 0;
    #[parallel_for(reduction(+: count))]
    for value in values {
        count += usize::from(value == wanted);
    }
    count
}

fn count_first<T: PartialEq + DeviceView>(values: &[T]) -> usize {
    count(values, &values[0])
}

#[scenario]
fn an_unmarked_caller_writes_the_bound() {
    assert_eq!(count_first(&[(1, true), (1, false), (1, true)]), 2);
}

#[target]
fn add_each<I: Iterator<Item = u32>>(
    terms: I,
    more: impl IntoIterator<Item = u32>,
    out: &mut [u32],
) {
    let more: Vec<_> = more.into_iter().collect();
    for term in terms {
        #[parallel_for]
        for i in 0..out.len() {
            out[i] += term * more[i];
        }
    }
}

/// Only the host combines or makes a `T`.
#[target]
fn exchange<T: omp::DeviceCopy + Default + std::ops::BitXor<Output = T>>(
    from: &[T],
    to: &mut [T],
) -> T {
    #[parallel_for]
    for i in 0..to.len() {
        let sum = usize::default();
        to[i] = from[(i + sum) ^ 1];
    }
    T::default() ^ from[0]
}

fn exchange_plainly<T: omp::DeviceCopy + Default + std::ops::BitXor<Output = T>>(
    from: &[T],
    to: &mut [T],
) -> T {
    exchange(from, to)
}

#[omp_suite_macros::scenario]
fn what_only_the_host_uses_gets_no_bound() {
    let mut out = [0; 2];
    add_each((1..3).map(|it| it * it), std::collections::LinkedList::from([1, 10]), &mut out);
    assert_eq!(out, [5, 50]);
    assert_eq!((exchange_plainly(&[7, 8, 9], &mut out), out), (7, [8, 7]));
}
