//! Skips a rehearsal when an earlier, harmless one is sure to have touched the same elements.
//!
//! A stencil that never writes the border of a `create`d grid would otherwise be rehearsed at each
//! step.

use crate::data::{Audit, LoopArray};
use crate::launch::Launch;
use omp_backend::Mutex;
use omp_front::Type;
use omp_plan::{Access, AccessKind, Step};
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

static HARMLESS: Mutex<BTreeSet<u64>> = Mutex::new(BTreeSet::new());

/// A hash of a loop, its launch numbers, and which scalars of its arrays may be stale.
#[derive(Clone, Copy)]
pub(super) struct Precedent(u64);

impl Precedent {
    /// Gives `None` if the loop's accesses to possibly stale arrays can depend on data.
    pub(super) fn of<'a>(
        launch: &Launch<'_>,
        arrays: impl Iterator<Item = (&'a LoopArray<'a>, &'a Audit)>,
    ) -> Option<Self> {
        let (numbers, mut hasher) = (&launch.numbers, DefaultHasher::new());
        (launch.site.identity(), numbers.shapes, numbers.cast_sources).hash(&mut hasher);
        numbers.axes.iter().for_each(|it| (it.start, it.step, it.count).hash(&mut hasher));
        numbers.parameters.iter().try_for_each(|it| it.map(|it| it.hash(&mut hasher)))?;
        for (array, audit) in arrays.filter(|(_, audit)| audit.has_doubts()) {
            let (number, mut accesses) = super::accesses(launch, array)?;
            let is_plain = matches!(array.extent().innermost_type(), Type::Primitive(_));
            let depth = numbers.shapes[number].len();
            (is_plain && accesses.all(|access| is_certain(access, depth))).then_some(())?;
            (number, &array.footprint.touched).hash(&mut hasher);
            audit.doubted().for_each(|leaf| leaf.hash(&mut hasher));
        }
        Some(Self(hasher.finish()))
    }

    pub(super) fn is_harmless(self) -> bool {
        HARMLESS.lock().contains(&self.0)
    }

    /// Notes that the rehearsal touched no scalar that may be stale.
    pub(super) fn note_harmless(self) {
        HARMLESS.lock().insert(self.0);
    }
}

/// Whether an access always reads or replaces one scalar, at a position that the launch's numbers
/// fix.
fn is_certain(access: &Access<'_>, depth: usize) -> bool {
    !access.conditional
        && matches!(access.kind, AccessKind::Read | AccessKind::Write)
        && access.path.len() == depth
        && access.path.iter().all(|step| matches!(step, Step::Index(_)))
}
