//! Ranges of addresses, and sets of them.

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

/// A set of numbers, as sorted ranges that are not empty and don't touch.
#[derive(Debug, Default)]
pub(crate) struct RangeSet(Vec<Range<usize>>);

impl RangeSet {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        self.0.iter().cloned()
    }

    pub(crate) fn covers(&self, range: &Range<usize>) -> bool {
        self.0[self.overlapping(range)].iter().any(|member| encloses(member, range))
    }

    /// The parts of `range` that are in the set.
    pub(crate) fn within(&self, range: &Range<usize>) -> Self {
        Self(self.0[self.overlapping(range)].iter().map(|part| intersection(part, range)).collect())
    }

    /// The parts of `range` that are not in the set.
    pub(crate) fn gaps(&self, range: &Range<usize>) -> Self {
        let mut gaps = Self::from(range.clone());
        self.within(range).iter().for_each(|part| gaps.remove(part));
        gaps
    }

    pub(crate) fn insert(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            let touching =
                self.overlapping(&(range.start.saturating_sub(1)..range.end.saturating_add(1)));
            let merged = self.0[touching.clone()].iter().fold(range, |all, part| hull(&all, part));
            self.0.splice(touching, [merged]);
        }
    }

    pub(crate) fn remove(&mut self, range: Range<usize>) {
        let hit = self.overlapping(&range);
        if !hit.is_empty() {
            let rests = [self.0[hit.start].start..range.start, range.end..self.0[hit.end - 1].end];
            self.0.splice(hit, rests.into_iter().filter(|rest| !rest.is_empty()));
        }
    }

    /// The indices of the members that share a number with `range`.
    fn overlapping(&self, range: &Range<usize>) -> Range<usize> {
        if range.is_empty() {
            return 0..0;
        }
        let first = self.0.partition_point(|member| member.end <= range.start);
        first..self.0.partition_point(|member| member.start < range.end)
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
            assert!(set.0.windows(2).all(|pair| pair[0].end < pair[1].start));
            assert!(set.iter().flatten().eq((0..40).filter(|&i| flags[i])));
            assert!(set.within(&asked).iter().flatten().eq(asked.clone().filter(|&i| flags[i])));
            assert!(set.gaps(&asked).iter().flatten().eq(asked.clone().filter(|&i| !flags[i])));
            assert_eq!(set.covers(&asked), !asked.is_empty() && asked.clone().all(|i| flags[i]));
        }
    }
}
