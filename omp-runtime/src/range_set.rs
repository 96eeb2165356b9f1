//! Ranges of addresses, and sets of them.

use std::collections::BTreeMap;
use std::ops::Range;

/// The part that two ranges share, which may be empty.
pub(crate) fn intersection(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    let start = a.start.max(b.start);
    start..a.end.min(b.end).max(start)
}

/// The smallest range that holds every member of both.
pub(crate) fn hull(a: &Range<usize>, b: &Range<usize>) -> Range<usize> {
    match (a.is_empty(), b.is_empty()) {
        (true, _) => b.clone(),
        (_, true) => a.clone(),
        _ => a.start.min(b.start)..a.end.max(b.end),
    }
}

pub(crate) fn encloses(outer: &Range<usize>, inner: &Range<usize>) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

/// A set of numbers, stored as a map from start to end of non-empty ranges that don't touch.
#[derive(Debug, Default)]
pub(crate) struct RangeSet(BTreeMap<usize, usize>);

impl RangeSet {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().map(|(&start, &end)| start..end)
    }

    pub(crate) fn covers(&self, range: &Range<usize>) -> bool {
        self.overlapping(range).next().is_some_and(|member| encloses(&member, range))
    }

    pub(crate) fn meets(&self, range: &Range<usize>) -> bool {
        self.overlapping(range).next().is_some()
    }

    /// The parts of `range` that are in the set.
    pub(crate) fn within(&self, range: &Range<usize>) -> Self {
        let parts = self.overlapping(range).map(|member| intersection(&member, range));
        Self(parts.map(|part| (part.start, part.end)).collect())
    }

    /// The parts of `range` that are not in the set.
    pub(crate) fn gaps(&self, range: &Range<usize>) -> Self {
        let mut gaps = Self::from(range.clone());
        self.overlapping(range).for_each(|member| gaps.remove(member));
        gaps
    }

    /// The stored range that encloses `range`.
    pub(crate) fn around(&self, range: &Range<usize>) -> Option<Range<usize>> {
        self.overlapping(range).next().filter(|member| encloses(member, range))
    }

    /// The widest part of `bounds` that holds all of `range`, and nothing of the set.
    pub(crate) fn gap_around(
        &self,
        range: &Range<usize>,
        bounds: &Range<usize>,
    ) -> Option<Range<usize>> {
        let start = self.0.range(..range.end).next_back().map_or(0, |(_, &end)| end);
        let end = self.0.range(range.end..).next().map_or(usize::MAX, |(&start, _)| start);
        Some(intersection(&(start..end), bounds)).filter(|gap| encloses(gap, range))
    }

    pub(crate) fn insert(&mut self, mut range: Range<usize>) {
        if range.is_empty() || self.covers(&range) {
            return;
        }
        let around = range.start.saturating_sub(1)..range.end.saturating_add(1);
        while let Some(member) = self.take_overlapping(&around) {
            range = hull(&range, &member);
        }
        self.0.insert(range.start, range.end);
    }

    pub(crate) fn remove(&mut self, range: Range<usize>) {
        while let Some(member) = self.take_overlapping(&range) {
            let rests = [(member.start, range.start), (range.end, member.end)];
            self.0.extend(rests.into_iter().filter(|(start, end)| start < end));
        }
    }

    /// The stored ranges that overlap `range`, highest first.
    pub(crate) fn overlapping(&self, range: &Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let below = self.0.range(..range.end).rev().map(|(&start, &end)| start..end);
        below.take_while(|member| !range.is_empty() && range.start < member.end)
    }

    fn take_overlapping(&mut self, range: &Range<usize>) -> Option<Range<usize>> {
        let member = self.overlapping(range).next()?;
        self.0.remove(&member.start);
        Some(member)
    }
}

impl From<Range<usize>> for RangeSet {
    fn from(range: Range<usize>) -> Self {
        let mut set = Self::default();
        set.insert(range);
        set
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_table_of_flags() {
        let mut rng = fastrand::Rng::with_seed(1);
        let (mut set, mut flags) = (RangeSet::default(), [false; 40]);
        for _ in 0..3000 {
            let mut range = || crate::mock::random_range(&mut rng, 40);
            let (changed, asked) = (range(), range());
            let member = rng.bool();
            flags[changed.clone()].fill(member);
            if member {
                set.insert(changed)
            } else {
                set.remove(changed)
            }

            assert!(set.iter().all(|part| !part.is_empty()));
            assert!(set.iter().zip(set.iter().skip(1)).all(|(low, high)| low.end < high.start));
            assert!(set.iter().flatten().eq((0..40).filter(|&i| flags[i])));
            assert!(set.within(&asked).iter().flatten().eq(asked.clone().filter(|&i| flags[i])));
            assert!(set.gaps(&asked).iter().flatten().eq(asked.clone().filter(|&i| !flags[i])));
            assert_eq!(set.covers(&asked), !asked.is_empty() && asked.clone().all(|i| flags[i]));
        }
    }
}
