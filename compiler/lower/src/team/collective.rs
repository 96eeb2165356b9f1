//! Reductions and scans across a team or a subgroup, by shuffles or through team memory. Operands
//! always keep the order of the threads' ranks, so the operator needn't commute.

use super::Team;
use crate::code::{Flow, Register, RegisterList, Scalars};
use crate::number::{Scalar, U32, U64, register_type};
use omp_ir::{Address, Op, Query, Space, Statement, Type};

/// The most words that each thread puts in the exchange array at once.
const WORDS_PER_THREAD: usize = 4;
/// The most words in a value that is reduced by shuffles. Each round inlines the operator again,
/// which is too much code for larger values.
const MAX_SHUFFLED: usize = 16;

/// Combines an earlier value with a later one. It never jumps out, so every thread reaches the next
/// barrier.
pub type CombineFn<'f, 'a> = &'f dyn Fn(Scalars<'a>, Scalars<'a>) -> Flow<Scalars<'a>>;

/// One thread's state in a butterfly reduction, whose blocks of ranks double in each round.
struct Butterfly<'f, 'a> {
    combine: CombineFn<'f, 'a>,
    rank: Scalar<'a>,
    /// The total of the thread's block. All threads of the block compute the same bits.
    total: RegisterList<'a>,
    /// For a scan, the total of the block's lower ranks. It is meaningless in the block's first
    /// rank.
    prefix: Option<RegisterList<'a>>,
}

impl<'a> Butterfly<'_, 'a> {
    /// Joins the block of `size` ranks to its neighbour, whose total is `other`.
    fn double(&self, size: Scalar<'a>, other: Scalars<'a>) -> Flow<()> {
        let (code, is_upper) = (size.code, (self.rank & size).differs(0));
        if let Some(prefix) = &self.prefix {
            code.when(is_upper, || {
                let own = prefix.get();
                prefix.set(&other);
                let has_own = (self.rank & (size - 1)).differs(0);
                code.when(has_own, || prefix.update(|other| (self.combine)(other, own)))
            })?;
        }
        self.total.update(|own| {
            let pairs = own.into_iter().zip(other);
            let (earlier, later) =
                pairs.map(|(a, b)| (is_upper.select(b, a), is_upper.select(a, b))).unzip();
            (self.combine)(earlier, later)
        })
    }

    /// `start`, combined with the values of all lower ranks.
    fn after(&self, start: Scalars<'a>) -> Flow<Scalars<'a>> {
        let (result, prefix) = (RegisterList::holding(&start), self.prefix.as_ref());
        let prefix = prefix.expect("it was asked for").get();
        let append = || result.update(|start| (self.combine)(start, prefix));
        self.rank.code.when(self.rank.differs(0), append).map(|()| result.get())
    }
}

impl<'a> Team<'a> {
    /// The total of the team's shares, which only the leader has.
    pub fn leader_total(
        &self,
        share: Scalars<'a>,
        combine: CombineFn<'_, 'a>,
    ) -> Flow<Scalars<'a>> {
        let by_subgroups = self.can_exchange_by_subgroups(share.len());
        let total = self.butterfly(share, combine, by_subgroups, false)?.total;
        if by_subgroups && let Some(subgroups) = self.publish_subgroups(&total.get())? {
            self.code.as_leader(|| {
                total.set(&self.published(&total.get(), subgroups.like(0)));
                self.absorb(&total, subgroups.like(1), subgroups, combine)
            })?;
        }
        Ok(total.get())
    }

    /// The total of the team's shares, with the same bits in every thread.
    pub fn total(&self, share: Scalars<'a>, combine: CombineFn<'_, 'a>) -> Flow<Scalars<'a>> {
        let total = self.leader_total(share, combine)?;
        if !self.can_exchange_by_subgroups(total.len()) || self.most_subgroups() == 1 {
            return Ok(total);
        }
        self.first_threads(&total)
    }

    /// [`total`](Self::total) for the host's vector code. Like the closure, it combines the lower
    /// half of the lanes with the upper one, until one lane is left.
    pub fn fold_lanes(&self, share: Scalars<'a>, combine: CombineFn<'_, 'a>) -> Flow<Scalars<'a>> {
        let (code, rank, half) = (self.code, self.by_number().rank, self.size / 2);
        let arrays =
            share.iter().map(|it| code.array(Space::Team, register_type(it.ty), 2 * self.size));
        let arrays: Vec<_> = arrays.collect();
        let places = |lane: Scalar<'a>| {
            arrays.iter().map(move |&array| Address::Array { array, index: lane.id })
        };
        let store = |lane, value: &[Scalar<'a>]| {
            places(lane)
                .zip(value)
                .for_each(|(place, it)| code.push(Statement::Store(place, it.id)));
            code.barrier();
        };
        let load = |lane| -> Scalars<'a> {
            places(lane).zip(&share).map(|(place, it)| code.op(it.ty, Op::Load(place))).collect()
        };
        // The first step moves whole registers. A smaller one would stall on the stores before it,
        // so the rest is scalar code, in which all threads read the same slots.
        code.barrier();
        store(rank, &share);
        store(rank + i64::from(self.size), &share);
        let pairs = combine(share.clone(), load(rank + i64::from(half)))?;
        code.barrier();
        store(rank, &pairs);
        let mut lanes: Vec<_> = (0..half).map(|lane| load(rank.like(lane.into()))).collect();
        while lanes.len() > 1 {
            let upper = lanes.split_off(lanes.len() / 2);
            lanes =
                lanes.into_iter().zip(upper).map(|(a, b)| combine(a, b)).collect::<Flow<_>>()?;
        }
        Ok(lanes.remove(0))
    }

    /// The first thread's value, in every thread.
    pub fn first_threads(&self, value: &[Scalar<'a>]) -> Flow<Scalars<'a>> {
        let first = self.code.constant(U32, 0);
        self.publish(value, first, 1, self.code.query(Query::Thread).equals(0))?;
        Ok(self.published(value, first))
    }

    /// `start`, combined with the shares of all the team's lower ranks.
    pub fn prefix(
        &self,
        share: Scalars<'a>,
        start: Scalars<'a>,
        combine: CombineFn<'_, 'a>,
    ) -> Flow<Scalars<'a>> {
        let by_subgroups = self.can_exchange_by_subgroups(share.len());
        let butterfly = self.butterfly(share, combine, by_subgroups, true)?;
        let start = RegisterList::holding(&start);
        if by_subgroups && self.publish_subgroups(&butterfly.total.get())?.is_some() {
            let own = self.code.query(Query::Subgroup);
            self.absorb(&start, own.like(0), own, combine)?;
        }
        butterfly.after(start.get())
    }

    /// The total of the subgroup's shares, or of the team's if it has no subgroups.
    pub fn group_total(&self, share: Scalars<'a>, combine: CombineFn<'_, 'a>) -> Flow<Scalars<'a>> {
        Ok(self.butterfly(share, combine, true, false)?.total.get())
    }

    /// The exclusive prefix after `start`, and the total, over the same threads as `group_total`.
    pub fn group_scan(
        &self,
        share: Scalars<'a>,
        start: Scalars<'a>,
        combine: CombineFn<'_, 'a>,
    ) -> Flow<[Scalars<'a>; 2]> {
        let butterfly = self.butterfly(share, combine, true, true)?;
        Ok([butterfly.after(start)?, butterfly.total.get()])
    }

    fn can_exchange_by_subgroups(&self, words: usize) -> bool {
        let room = WORDS_PER_THREAD * self.size as usize;
        self.subgroup_sizes.is_some()
            && words <= MAX_SHUFFLED
            && words * self.most_subgroups() as usize <= room
    }

    fn butterfly<'f>(
        &self,
        share: Scalars<'a>,
        combine: CombineFn<'f, 'a>,
        in_subgroup: bool,
        with_prefix: bool,
    ) -> Flow<Butterfly<'f, 'a>> {
        let (code, subgroup) = (self.code, self.subgroup().filter(|_| in_subgroup));
        let rank = subgroup.unwrap_or_else(|| self.all()).rank;
        let prefix = with_prefix.then(|| RegisterList::holding(&share));
        let butterfly = Butterfly { combine, rank, total: RegisterList::holding(&share), prefix };
        if let (Some(subgroup), Some([_, most])) = (subgroup, self.subgroup_sizes) {
            for mask in (0..most.ilog2()).map(|bit| 1 << bit) {
                code.when(subgroup.width.above(i64::from(mask)), || {
                    let other = butterfly.total.get().into_iter().map(|it| shuffled(it, mask));
                    butterfly.double(rank.like(mask.into()), other.collect())
                })?;
            }
        } else if self.size > 1 {
            let size = Register::holding(rank.like(1));
            code.repeat(|done| {
                let mut other = Vec::new();
                for part in butterfly.total.get().chunks(WORDS_PER_THREAD) {
                    self.publish(part, rank, self.size, code.bool(true))?;
                    other.extend(self.published(part, rank ^ size.get()));
                }
                butterfly.double(size.get(), other)?;
                size.set(size.get() * 2);
                code.when(size.get().equals(i64::from(self.size)), || code.leave(done))
            })?;
        }
        Ok(butterfly)
    }

    /// Writes each subgroup's total to the exchange array, and gives the number of subgroups. Does
    /// nothing if there is only one.
    fn publish_subgroups(&self, total: &[Scalar<'a>]) -> Flow<Option<Scalar<'a>>> {
        let Some(lanes) = self.subgroup().filter(|_| self.most_subgroups() > 1) else {
            return Ok(None);
        };
        let slot = self.code.query(Query::Subgroup);
        self.publish(total, slot, self.most_subgroups(), lanes.rank.equals(0))?;
        Ok(Some(slot.like(self.size.into()).divided_by(lanes.width).0))
    }

    /// Combines the values in the slots `start..end` into `total`.
    fn absorb(
        &self,
        total: &RegisterList<'a>,
        start: Scalar<'a>,
        end: Scalar<'a>,
        combine: CombineFn<'_, 'a>,
    ) -> Flow<()> {
        self.code.count(start, end, |slot| {
            total.update(|total| {
                let next = self.published(&total, slot);
                combine(total, next)
            })
        })
    }

    /// Each thread for which `takes_part` holds writes `value` to its `slot` of the exchange array,
    /// between two barriers. There are `slots` slots.
    fn publish(
        &self,
        value: &[Scalar<'a>],
        slot: Scalar<'a>,
        slots: u32,
        takes_part: Scalar<'a>,
    ) -> Flow<()> {
        let code = self.code;
        code.lengthen(self.exchange(), slots * value.len() as u32);
        code.barrier();
        code.when(takes_part, || {
            for (address, leaf) in self.slot(slot, value.len()).zip(value) {
                code.push(Statement::Store(address, leaf.word().id));
            }
            Ok(())
        })?;
        code.barrier();
        Ok(())
    }

    /// Reads a slot of the exchange array, as primitives with the types of `like`.
    fn published(&self, like: &[Scalar<'a>], slot: Scalar<'a>) -> Scalars<'a> {
        let words = self.slot(slot, like.len()).map(|it| self.code.op(U64, Op::Load(it)));
        words.zip(like).map(|(word, like)| word.reinterpret(like.ty)).collect()
    }

    fn slot(&self, slot: Scalar<'a>, words: usize) -> impl Iterator<Item = Address> {
        let (array, first) = (self.exchange(), slot * words as i64);
        (0..words as i64).map(move |word| Address::Array { array, index: (first + word).id })
    }

    fn exchange(&self) -> omp_ir::Array {
        *self.exchange.get_or_init(|| self.code.array(Space::Team, Type::I64, 1))
    }
}

/// The value of the lane numbered `lane ^ mask`.
fn shuffled(value: Scalar<'_>, mask: u32) -> Scalar<'_> {
    let shuffle = |half: Scalar<'_>| value.code.op(U32, Op::ShuffleXor { value: half.id, mask });
    match value.width() {
        64 => Scalar::from_halves(value.halves().map(shuffle), value.ty),
        _ => shuffle(value.bits().cast(U32)).reinterpret(value.ty),
    }
}
