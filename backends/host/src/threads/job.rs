//! A launch that a team shares: how its iterations are divided, and its time and panics.
//!
//! The iterations are cut into units, and each member of the team starts with the same contiguous
//! share at every launch. A member claims a few units at a time, and then steals from the others.

use std::any::Any;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::PoisonError;
use std::sync::atomic::Ordering::Relaxed;

use super::clock::{self, MICROSECOND, Ticks};
use super::default_device::DefaultDevice;
use super::distribution::Dealer;
use super::membership::Membership;
use super::schedule::{Schedule, Work};
use super::share::{ShareEnd, WorkShare};
use super::sync::{AtomicU64, Mutex};
use crate::lanes::LANES;
use omp_backend::thresholds::Crossing;

const UNITS_PER_SHARE: u64 = 1024;
/// A shorter claim is mostly overhead.
const SHORTEST_CLAIM: Ticks = MICROSECOND / 2;
/// A longer claim keeps work from idle threads, and saves nothing.
const LONGEST_CLAIM: Ticks = 50 * MICROSECOND;
/// If claims don't start at a group's boundary, this many groups make up for that.
const GROUPS_PER_CLAIM: u64 = 4;

type Payload = Box<dyn Any + Send>;

pub(crate) struct TeamJob<'a> {
    work: &'a dyn Work,
    iterations: Range<u64>,
    /// The iterations in a unit.
    grain: u64,
    /// Whether each unit is a reduction block with its own result slot. If not, each member has a
    /// slot.
    has_blocks: bool,
    shortest_claim: u32,
    longest_claim: u32,
    /// Whether each share is one claim, and only the launcher takes those of absent members.
    is_brief: bool,
    threads: usize,
    default_device: DefaultDevice,
    shares: &'a [WorkShare],
    /// Hands out the units in place of `shares`, under a `schedule` clause.
    dealer: Option<Dealer>,
    /// The start of the lowest claim that has panicked. Only claims below it still matter.
    failed: AtomicU64,
    panics: Mutex<Vec<(u64, Payload)>>,
}

impl<'a> TeamJob<'a> {
    pub fn new(
        work: &'a mut dyn Work,
        iterations: Range<u64>,
        schedule: &Schedule<'_>,
        estimate: Option<Ticks>,
        shares: &'a [WorkShare],
    ) -> Self {
        let (count, members) = (iterations.end - iterations.start, shares.len() as u64);
        let grain = schedule.block.or(schedule.distribution.map(|_| 1)).unwrap_or_else(|| {
            let grain = count.div_ceil(members * UNITS_PER_SHARE);
            // Round up to whole vectors, if that leaves enough units to balance.
            let is_long = count / members >= 32 * LANES as u64;
            let half_share = (count / members / 2).max(1);
            let group = Some(work.group())
                .filter(|&it| it <= half_share)
                .unwrap_or(1 << half_share.ilog2());
            grain.next_multiple_of(if is_long && (LANES as u64).is_multiple_of(group) {
                LANES as u64
            } else {
                group
            })
        });
        let units = count.div_ceil(grain);
        let dealer = schedule.distribution.map(|each| Dealer::new(each, grain, units, members));
        let shared = if dealer.is_some() { 0 } else { units };
        let boundary = |member: u64| (shared * member / members) as u32;
        for (member, share) in (0..).zip(shares) {
            share.assign(boundary(member)..boundary(member + 1));
        }
        work.reserve(if schedule.block.is_some() { units as usize } else { shares.len() });
        // However cheap the loop was before, no claim takes more than half a share, so that the
        // rest can be stolen.
        let half = (units / members / 2).max(1);
        let units_in = |time: Ticks| {
            estimate.map_or(1, |estimate| (units * time / estimate.max(1)).clamp(1, half) as u32)
        };
        // Stealing from a steady loop that is this short costs more than it evens out: the thief
        // waits for the owner's cache lines, and then the owner for the thief's at the next launch.
        let is_brief =
            schedule.is_steady && estimate.is_some_and(|it| it / members < LONGEST_CLAIM);
        Self {
            work,
            iterations,
            grain,
            has_blocks: schedule.block.is_some(),
            shortest_claim: units_in(SHORTEST_CLAIM),
            longest_claim: units_in(LONGEST_CLAIM),
            is_brief,
            threads: schedule.threads,
            default_device: DefaultDevice::get(),
            shares,
            dealer,
            failed: AtomicU64::new(u64::MAX),
            panics: Mutex::default(),
        }
    }

    /// Whether the launcher must wait for late members, because a static schedule gives them work.
    pub fn needs_everyone(&self) -> bool {
        self.dealer.as_ref().is_some_and(Dealer::needs_everyone)
    }

    /// Runs units until none is left to claim, and gives the time that they took. It does not unwind.
    ///
    /// # Safety
    ///
    /// No two threads may take part as the same member.
    pub unsafe fn take_part(&self, member: usize) -> Ticks {
        let _membership = Membership::enter(member, self.threads);
        self.default_device.install();
        let amount = |left: u32| {
            if self.is_brief {
                return left;
            }
            // Code that was compiled during the launch may want more than a unit at a time.
            let group = self.work.group();
            let wanted = if group > self.grain { GROUPS_PER_CLAIM * group / self.grain } else { 0 };
            (left / 2).clamp(self.shortest_claim, self.longest_claim.max(wanted as u32))
        };
        let (before, from_own) = self.shares.split_at(member);
        let (mut end, mut busy) = (ShareEnd::Front, 0);
        let mut run = |units: Range<u64>| {
            let slot = 1 + if self.has_blocks { units.start as usize } else { member };
            let start = clock::now();
            // SAFETY: the slots belong to units that only this thread has claimed, or to `member`,
            // which our caller gives to no other thread.
            unsafe { self.run(units, slot) };
            busy += clock::since(start);
            Crossing::Helped.note(member > 0);
        };
        if let Some(dealer) = &self.dealer {
            let dealt = (0..).map_while(|turn| dealer.deal(member as u64, turn));
            // A member's chunks ascend, so it stops at the first one past a panic. There may be as
            // many chunks as iterations.
            dealt.take_while(|units| self.matters(self.iteration(units.start))).for_each(&mut run);
        }
        let visited = if self.is_brief && member > 0 { 1 } else { self.shares.len() };
        for share in from_own.iter().chain(before).take(visited) {
            while let Some(units) = share.claim(end, amount) {
                run(units.start.into()..units.end.into());
            }
            end = ShareEnd::Back;
        }
        busy
    }

    /// # Safety
    ///
    /// No other thread may be using the result slots of these units, from `slot` on.
    unsafe fn run(&self, units: Range<u64>, slot: usize) {
        let (start, end) = (self.iteration(units.start), self.iteration(units.end));
        if !self.matters(start) {
            return;
        }
        // SAFETY: our caller guarantees that no other thread uses these slots.
        let run = AssertUnwindSafe(|| unsafe { self.work.run(start..end, slot) });
        if let Err(payload) = panic::catch_unwind(run) {
            self.failed.fetch_min(start, Relaxed);
            let panics = self.panics.lock();
            panics.unwrap_or_else(PoisonError::into_inner).push((start, payload));
        }
    }

    /// The first iteration of a unit.
    fn iteration(&self, unit: u64) -> u64 {
        let offset = self.grain.saturating_mul(unit);
        self.iterations.start.saturating_add(offset).min(self.iterations.end)
    }

    /// Whether no lower iteration has panicked.
    fn matters(&self, iteration: u64) -> bool {
        iteration <= self.failed.load(Relaxed)
    }

    /// Resumes the lowest iteration's panic, if there is one.
    pub fn finish(self) {
        let panics = self.panics.into_inner().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, payload)) = panics.into_iter().min_by_key(|&(start, _)| start) {
            panic::resume_unwind(payload);
        }
    }
}
