//! Writes a group's loads. Fields that lie together are fetched together, and then taken apart.

use super::Vectorizer;
use super::serial::LIST_SLOT;
use crate::Cost;
use crate::analysis::{Treatment, Version};
use crate::build::Sum;
use crate::ir::*;
use omp_ir::Binary;
use omp_ir::Type::I32;

/// How many nodes after a load its neighbours are looked for.
const LOOKAHEAD: usize = 200;
/// The bytes that one lane fetches at once, for cells of 4 or 8 bytes and for narrower ones.
const ROW_BYTES: i64 = 16;
const WORD_BYTES: i64 = 4;

/// Loads of one iteration that are near each other.
struct Cluster {
    /// Each load, with its distance from the lowest.
    members: Vec<(Value, u8)>,
    /// The distance from the load that comes first in the code to the lowest.
    start: i32,
    bytes: u8,
}

impl Vectorizer<'_> {
    /// Writes the load `value`, which `following` comes after.
    pub fn read(&mut self, value: Value, location: Location, following: &[Node]) -> Value {
        if self.preloaded.contains_key(&value) {
            return self.member(value);
        }
        self.flush_stores_to(location);
        let element = location.cell.register();
        let mask = (self.lanes > 1 && !self.is_private(location.memory))
            .then(|| self.partial_mask())
            .flatten();
        let (access, can_use_first) = self.access(location, mask.is_some());
        let ty = self.vector_of(element);
        match access.layout {
            Layout::Single => return self.out.load(Ty::scalar(element), access),
            _ if self.has_gaps && matches!(location.memory, Memory::Buffer(_)) => {
                return self.read_exactly(location, access, mask);
            }
            _ if mask
                .map_or(access.is_consecutive(), |_| self.out.instructions.can_mask(access)) =>
            {
                let mask = mask.map(|mask| self.out.resize(mask, ty.bits));
                return self.out.load(ty, Access { mask, ..access });
            }
            _ => {}
        }
        let mask = if access.layout == Layout::Scattered { self.partial_mask() } else { mask };
        let cluster = self.cluster(value, location, access, following);
        let whole =
            Access { address: access.address.plus(cluster.start), bytes: cluster.bytes, ..access };
        let is_strided = |access: Access| matches!(access.layout, Layout::Strided(stride) if mask.is_none() && self.out.instructions.can_stride(access.bytes, stride));
        let is_far = matches!(access.layout, Layout::Strided(it) if mask.is_none() && i64::from(it.abs()) >= ROW_BYTES);
        // Loads of one cell are no cluster. Its fetch would be wider than they are.
        let is_cluster = cluster.bytes > access.bytes;
        if is_cluster && if access.bytes < 4 { is_strided(whole) } else { is_far } {
            return self.load_cluster(value, whole, &cluster);
        }
        if is_strided(access) {
            return self.out.load(ty, access);
        }
        self.remark(Cost::Gather, Some(location.memory));
        let scattered = self.as_scattered(access);
        let index = scattered.address.index.expect("it is scattered");
        // The masked version seldom runs, and a gather is less code.
        let is_hot = self.version() == Version::Fast || self.widths.fast.is_empty();
        if is_hot && self.out.element(index) == I32 && (mask.is_none() || can_use_first) {
            let listed = self.listed(scattered, index, mask);
            return match is_cluster
                && cluster.bytes != 3
                && (mask.is_none() || listed.address.displacement + cluster.start >= 0)
            {
                true => self.load_cluster(
                    value,
                    Access {
                        address: listed.address.plus(cluster.start),
                        bytes: cluster.bytes,
                        ..listed
                    },
                    &cluster,
                ),
                false => self.out.load(ty, listed),
            };
        }
        let access = Access { mask: mask.map(|mask| self.out.resize(mask, ty.bits)), ..scattered };
        if access.bytes >= 4 { self.out.load(ty, access) } else { self.gather_narrow(access) }
    }

    /// A load that fetches no bytes but those of the lanes that are on.
    fn read_exactly(&mut self, location: Location, access: Access, mask: Option<Value>) -> Value {
        let (element, instructions) = (location.cell.register(), self.out.instructions);
        let (ty, backwards) = (self.vector_of(element), -i32::from(access.bytes));
        let is_plain = match mask {
            Some(_) => access.is_consecutive() && instructions.can_mask(access),
            None if access.layout == Layout::Strided(backwards) => {
                instructions.can_stride(access.bytes, backwards)
            }
            None => access.is_consecutive(),
        };
        if is_plain {
            let mask = mask.map(|mask| self.out.resize(mask, ty.bits));
            return self.out.load(ty, Access { mask, ..access });
        }
        self.remark(Cost::Gather, Some(location.memory));
        if access.bytes >= 4 {
            let mask = self.partial_mask().map(|mask| self.out.resize(mask, ty.bits));
            let scattered = self.as_scattered(access);
            return self.out.load(ty, Access { mask, ..scattered });
        }
        let index = self.lane_indices(access);
        self.map_lanes(element, [index], |this, [index]| {
            let address = this.lane_address(access, index);
            this.out.load(Ty::scalar(element), Access::single(address, access.bytes))
        })
    }

    /// The same memory, with the indices in the frame. Lanes that are off get index 0.
    fn listed(&mut self, access: Access, index: Value, mask: Option<Value>) -> Access {
        let (zero, list) = (self.out.like(index, 0), self.slot(LIST_SLOT));
        let index = mask.map_or(index, |mask| self.out.select(mask, index, zero));
        self.out.store(Access::consecutive(list, 4), index);
        Access {
            address: Address { index: None, ..access.address },
            layout: Layout::Listed(list.displacement),
            ..access
        }
    }

    /// The loads that are sure to follow `value`, of bytes that one fetch can cover.
    fn cluster(
        &self,
        value: Value,
        location: Location,
        access: Access,
        following: &[Node],
    ) -> Cluster {
        let (function, bytes) = (self.function, i64::from(access.bytes));
        let window = match access.layout {
            _ if matches!(location.memory, Memory::Array(_)) => bytes,
            _ if bytes >= 4 => ROW_BYTES,
            Layout::Strided(stride) => WORD_BYTES.min(stride.abs().into()),
            _ => WORD_BYTES,
        };
        let is_passable = |node: &&Node| match **node {
            Node::Let(it) => !function.op(it).has_effect(),
            Node::Write(to, _) => to.memory != location.memory,
            Node::If(condition, _) => {
                self.analysis.shapes.treatment(condition) == Treatment::Known(0)
            }
            _ => matches!(node, Node::Commit),
        };
        let mut near = vec![(value, 0)];
        near.extend(following.iter().take(LOOKAHEAD).take_while(is_passable).filter_map(|node| {
            let Node::Let(other) = *node else { return None };
            let Op::Read(from) = function.op(other) else { return None };
            let is_alike =
                from.memory == location.memory && from.cell.bytes() == location.cell.bytes();
            let is_free = !self.preloaded.contains_key(&other) && !self.is_unstored(from);
            let distance = (is_alike && is_free)
                .then(|| Sum::distance(function, location.offset, from.offset))??;
            (distance % bytes == 0 && distance.unsigned_abs() <= (window - bytes) as u64)
                .then_some((other, distance))
        }));
        let start = near.iter().map(|it| it.1).fold(0, i64::min);
        near.retain(|it| it.1 + bytes <= start + window);
        let end = near.iter().map(|it| it.1 + bytes).fold(0, i64::max);
        let members =
            near.into_iter().map(|(member, distance)| (member, (distance - start) as u8)).collect();
        Cluster { members, start: start as i32, bytes: (end - start) as u8 }
    }

    /// Fetches all of a cluster, and gives the member `wanted`.
    fn load_cluster(&mut self, wanted: Value, access: Access, cluster: &Cluster) -> Value {
        let ty = self.vector_of(self.function.element(wanted));
        let is_narrow = self.cell_bytes(wanted) < 4;
        let whole =
            self.out.define(ty, if is_narrow { Op::Load(access) } else { Op::Rows(access) });
        self.preloaded
            .extend(cluster.members.iter().map(|&(member, distance)| (member, (whole, distance))));
        self.member(wanted)
    }

    fn cell_bytes(&self, load: Value) -> u8 {
        self.function.op(load).location().expect("it is a load").cell.bytes() as u8
    }

    /// Takes a load out of the cluster that has been fetched for it.
    fn member(&mut self, load: Value) -> Value {
        let ((whole, distance), bytes) =
            (self.preloaded.remove(&load).expect("it is a member"), self.cell_bytes(load));
        if bytes >= 4 {
            return self.out.define(
                self.vector_of(self.function.element(load)),
                Op::Field(whole, distance / bytes),
            );
        }
        let shifted = self.out.binary_with(Binary::ShrU, whole, 8 * u64::from(distance));
        self.out.binary_with(Binary::And, shifted, (1 << (8 * bytes)) - 1)
    }

    /// Gathers the aligned words that hold the values. Such a word never reaches into another page.
    fn gather_narrow(&mut self, access: Access) -> Value {
        let Address { base, index, displacement, .. } = access.address;
        let start = self.out.binary_with(Binary::Add, base, i64::from(displacement) as u64);
        let [aligned, excess] = [!3, 3].map(|mask| self.out.binary_with(Binary::And, start, mask));
        let index = index.expect("a gather has an index");
        let excess = self.out.cast(excess, self.out.element(index));
        let excess = self.out.splat(excess, self.lanes);
        let position = self.out.add(index, excess);
        let address =
            Address::at(aligned, 0).indexed(self.out.binary_with(Binary::And, position, !3), 1);
        let words = self.out.load(self.vector_of(I32), Access { address, bytes: 4, ..access });
        let position = self.out.cast(position, I32);
        let byte = self.out.binary_with(Binary::And, position, 3);
        let shift = self.out.binary_with(Binary::Mul, byte, 8);
        let shifted = self.out.binary(Binary::ShrU, words, shift);
        self.out.binary_with(Binary::And, shifted, (1 << (8 * access.bytes)) - 1)
    }
}
