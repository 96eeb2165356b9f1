//! Sweeps and their hulls. A *sweep* is the set of cells that one access touches over the whole
//! loop, and a *hull* is a sweep that covers several others.

use super::form::{Fit, Polynomial};
use super::forms::Forms;
use super::iteration::MarkedAccess;
use omp_plan::AccessKind;
use std::collections::HashSet;

/// A condition that is the same in all iterations, and what it must be for an access to run.
pub type InvariantGuard = (Polynomial, bool);

/// `size` cells from `base`, plus a step for each trip of each axis and of each inner counter.
#[derive(Clone, PartialEq)]
pub struct Sweep {
    pub kind: AccessKind,
    pub base: Polynomial,
    pub size: i64,
    /// The step for each axis, which is zero if the offset doesn't depend on that axis.
    pub axes: Vec<Polynomial>,
    /// The step and the exclusive limit of each other counter.
    pub inner: Vec<[Polynomial; 2]>,
    /// The terms of the offset that are [formulas](super::formulas), which `inner` leaves out.
    pub formulas: Polynomial,
    pub guards: Vec<InvariantGuard>,
    pub fits: Vec<Fit>,
}

/// The distinct sweeps of some accesses, or `None` if one of them can be anywhere.
pub fn of_accesses(accesses: &[MarkedAccess], forms: &mut Forms<'_, '_>) -> Option<Vec<Sweep>> {
    let mut offsets = Vec::new();
    for access in accesses {
        let choices = forms.of(access.offset)?;
        offsets.push(choices.into_iter().map(|form| forms.in_segments(form)).collect::<Vec<_>>());
    }
    // Only offsets may ask for an axis. One for the `i % 2` of a condition would add trips in vain.
    let (wanted, mut sweeps) = (forms.wanted.clone(), Vec::<Sweep>::new());
    for (access, choices) in accesses.iter().zip(offsets) {
        let guard = |&(condition, truth): &_| match &forms.of(condition)?[..] {
            [only] if only.fits.is_empty() && only.number.is_invariant() => {
                Some((only.number.clone(), truth))
            }
            _ => None,
        };
        let guards: Vec<_> = access.guards.iter().filter_map(guard).collect();
        forms.wanted.clone_from(&wanted);
        for form in choices {
            let (base, mut steps) = form.number.split();
            let axes =
                (0..forms.axes).map(|axis| steps.remove(&axis).unwrap_or_default()).collect();
            let mut formulas = Polynomial::default();
            for &(counter, _) in &forms.formulas {
                let step = steps.remove(&counter).unwrap_or_default();
                formulas = formulas.plus(&step.times(&Polynomial::counter(counter))?, 1);
            }
            let limited =
                |(counter, step): (usize, _)| [step, forms.limits[counter - forms.axes].clone()];
            let inner = steps.into_iter().map(limited).collect();
            let (kind, size, guards) = (access.kind, access.size as i64, guards.clone());
            let sweep = Sweep { kind, base, size, axes, inner, formulas, guards, fits: form.fits };
            if !sweeps.iter_mut().rev().any(|known| known.absorb(&sweep)) {
                sweeps.push(sweep);
            }
        }
    }
    // Drop a read that has the same sweep as a write, since it adds no conflict.
    let is_written = |read: &Sweep| {
        read.kind == AccessKind::Read
            && sweeps.contains(&Sweep { kind: AccessKind::Write, ..read.clone() })
    };
    Some(sweeps.iter().filter(|sweep| !is_written(sweep)).cloned().collect())
}

/// Merges the sweeps that differ only in where they start.
pub fn hulls(sweeps: &[Sweep]) -> Vec<Sweep> {
    let mut classes = Vec::<Vec<&Sweep>>::new();
    for sweep in sweeps {
        match classes.iter_mut().find(|class| class[0].moves_like(sweep)) {
            Some(class) => class.push(sweep),
            None => classes.push(vec![sweep]),
        }
    }
    classes.iter().map(|class| hull(class)).collect()
}

/// The hull of `class`. Each term in which the bases differ becomes a counter, like `k` in
/// `a[i + k * n]`.
fn hull(class: &[&Sweep]) -> Sweep {
    let mut products: Vec<_> = class.iter().flat_map(|sweep| sweep.base.0.keys()).collect();
    products.sort();
    products.dedup();
    let mut hull = Sweep { base: Polynomial::default(), fits: Vec::new(), ..class[0].clone() };
    for factors in products {
        let coefficients = class.iter().map(|sweep| sweep.base.coefficient(factors));
        let least = coefficients.clone().min().unwrap_or(0);
        let distances = coefficients.map(|coefficient| coefficient.abs_diff(least));
        let (step, widest) =
            distances.fold((0, 0), |(step, widest), it| (gcd(step, it), it.max(widest)));
        hull.base = hull.base.plus(&Polynomial::term(factors.clone(), least), 1);
        if let Some(steps) = widest.checked_div(step) {
            let limit = Polynomial::term(
                Vec::new(),
                i64::try_from(steps).map_or(-1, |it| it.saturating_add(1)),
            );
            hull.inner.push([Polynomial::term(factors.clone(), step.cast_signed()), limit]);
        }
    }
    hull.size = class.iter().fold(0, |size, sweep| sweep.size.max(size));
    let (fits, mut seen) = (class.iter().flat_map(|sweep| &sweep.fits), HashSet::new());
    hull.fits = fits.filter(|&fit| seen.insert(fit)).cloned().collect();
    hull
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl Sweep {
    fn moves_like(&self, other: &Self) -> bool {
        (self.kind, &self.axes, &self.inner, &self.formulas, &self.guards)
            == (other.kind, &other.axes, &other.inner, &other.formulas, &other.guards)
    }

    /// Extends this sweep over `other`, if that starts inside it or right after it. Gives whether
    /// it did.
    fn absorb(&mut self, other: &Self) -> bool {
        let distance = (self.moves_like(other) && self.fits == other.fits)
            .then(|| other.base.clone().plus(&self.base, -1).as_constant());
        let distance = distance.flatten().filter(|distance| (0..=self.size).contains(distance));
        distance.inspect(|distance| self.size = self.size.max(distance + other.size)).is_some()
    }
}
