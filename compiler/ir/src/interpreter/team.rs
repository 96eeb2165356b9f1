//! Runs the threads of one team, and brings them together at shuffles and barriers.

use super::code::{END, FlatStatement};
use super::memory::{ArrayContents, read, write};
use crate::*;

pub(super) struct RunningTeam<'a, 'm> {
    pub kernel: &'a Kernel,
    pub code: &'a [FlatStatement<'a>],
    pub grid: Grid,
    pub number: u32,
    pub buffers: &'a mut [Memory<'m>],
    pub arguments: &'a [u64],
    pub arrays: ArrayContents<'a>,
    pub watch: &'a mut dyn FnMut(Access),
}

struct Thread {
    number: u32,
    /// The step that it runs next.
    step: usize,
    steps_left: u64,
    values: Vec<u64>,
    variables: Vec<u64>,
}

/// The number of the failing thread, its step, and what went wrong.
type Fault = (u32, usize, Violation);

impl Thread {
    fn fault(&self, violation: Violation) -> Fault {
        (self.number, self.step, violation)
    }
}

impl RunningTeam<'_, '_> {
    pub fn run(&mut self) -> Result<(), Fault> {
        let mut threads: Vec<_> = (0..self.kernel.team_size)
            .map(|number| Thread {
                number,
                step: self.code.len().checked_sub(1).unwrap_or(END),
                steps_left: self.grid.step_limit,
                values: vec![0; self.kernel.values.len()],
                variables: vec![0; self.kernel.variables.len()],
            })
            .collect();
        loop {
            for subgroup in threads.chunks_mut(self.grid.subgroup_size as usize) {
                self.run_subgroup(subgroup)?;
            }
            let Some(waiting) = threads.iter().find(|thread| thread.step != END) else {
                return Ok(());
            };
            if threads.iter().any(|thread| thread.step != waiting.step) {
                return Err(waiting.fault(Violation::DivergentBarrier));
            }
            threads.iter_mut().for_each(|thread| thread.step = self.code[thread.step].next);
        }
    }

    /// Runs until each lane is at a barrier or at its end.
    fn run_subgroup(&mut self, lanes: &mut [Thread]) -> Result<(), Fault> {
        loop {
            for lane in lanes.iter_mut() {
                self.run_thread(lane).map_err(|violation| lane.fault(violation))?;
            }
            let shuffle =
                lanes.iter().find_map(|lane| match *self.code.get(lane.step)?.statement {
                    Statement::Let(result, Op::ShuffleXor { value, mask }) => {
                        Some((lane, result, value, mask as usize))
                    }
                    _ => None,
                });
            let Some((waiting, result, value, mask)) = shuffle else { return Ok(()) };
            if lanes.iter().any(|lane| lane.step != waiting.step) {
                return Err(waiting.fault(Violation::DivergentShuffle));
            }
            if mask >= lanes.len() {
                return Err(waiting.fault(Violation::OversizeMask));
            }
            for lane in 0..lanes.len() {
                lanes[lane].values[result.index()] = lanes[lane ^ mask].values[value.index()];
                lanes[lane].step = self.code[lanes[lane].step].next;
            }
        }
    }

    /// Runs until the thread reaches a barrier, a shuffle or its end.
    fn run_thread(&mut self, thread: &mut Thread) -> Result<(), Violation> {
        while thread.step != END {
            let FlatStatement { statement, mut next, taken } = self.code[thread.step];
            if thread.steps_left == 0 {
                return Err(Violation::StepLimit);
            }
            thread.steps_left -= 1;
            match *statement {
                Statement::Barrier | Statement::Let(_, Op::ShuffleXor { .. }) => break,
                Statement::Let(value, ref op) => {
                    thread.values[value.index()] = self.op(thread, op)?
                }
                Statement::Set(variable, value) => {
                    thread.variables[variable.index()] = thread.values[value.index()];
                }
                Statement::Store(address, value) => {
                    write(
                        self.place(thread, address, Effect::Store)?,
                        thread.values[value.index()],
                    );
                }
                Statement::If(condition, ..) if thread.values[condition.index()] != 0 => {
                    next = taken;
                }
                _ => {}
            }
            thread.step = next;
        }
        Ok(())
    }

    fn op(&mut self, thread: &Thread, op: &Op) -> Result<u64, Violation> {
        let kernel = self.kernel;
        let operand = |value: Value| Constant {
            ty: kernel.type_of(value),
            bits: thread.values[value.index()],
        };
        Ok(match *op {
            Op::Argument(position) => self.arguments[position as usize],
            Op::Query(query) => self.query(thread.number, query).into(),
            Op::Misalignment(buffer) => self.buffers[buffer.index()].base.cast_unsigned() % 4,
            Op::Get(variable) => thread.variables[variable.index()],
            Op::Load(address) => read(self.place(thread, address, Effect::Load)?),
            Op::Atomic(op, address, value) => {
                let effect =
                    if op == Atomic::Exchange { Effect::AtomicStore } else { Effect::AtomicUpdate };
                update(self.place(thread, address, effect)?, |old| atomic(op, old, operand(value)))
            }
            Op::CompareExchange { address, expected, new } => {
                let (expected, new) = (operand(expected).bits, operand(new).bits);
                let place = self.place(thread, address, Effect::AtomicUpdate)?;
                update(place, |old| if old == expected { new } else { old })
            }
            _ => evaluate(op, operand).expect("the other operations are pure")?.bits,
        })
    }

    fn query(&self, thread: u32, query: Query) -> u32 {
        match query {
            Query::Thread => thread,
            Query::Team => self.number,
            Query::Teams => self.grid.teams,
            Query::Lane => thread % self.grid.subgroup_size,
            Query::Subgroup => thread / self.grid.subgroup_size,
            Query::SubgroupSize => self.grid.subgroup_size,
        }
    }

    fn place(
        &mut self,
        thread: &Thread,
        address: Address,
        effect: Effect,
    ) -> Result<&mut [u8], Violation> {
        let at = thread.values[address.operand().index()];
        match address {
            Address::Buffer { buffer, cell, .. } => {
                let memory = &mut self.buffers[buffer.index()];
                let position = memory.base.wrapping_add_unsigned(at) as usize;
                let bytes = memory.cell(at, cell)?;
                (self.watch)(Access {
                    team: self.number,
                    buffer,
                    position,
                    len: bytes.len(),
                    effect,
                });
                Ok(bytes)
            }
            Address::Array { array, .. } => self.arrays.element(array, thread.number, at),
        }
    }
}

fn update(place: &mut [u8], new: impl FnOnce(u64) -> u64) -> u64 {
    let old = read(place);
    write(place, new(old));
    old
}

fn atomic(op: Atomic, old: u64, operand: Constant) -> u64 {
    let signed_old = Constant::new(operand.ty, old).signed();
    match op {
        Atomic::Add => old.wrapping_add(operand.bits),
        Atomic::And => old & operand.bits,
        Atomic::Or => old | operand.bits,
        Atomic::Xor => old ^ operand.bits,
        Atomic::MinU => old.min(operand.bits),
        Atomic::MaxU => old.max(operand.bits),
        Atomic::MinS => signed_old.min(operand.signed()).cast_unsigned(),
        Atomic::MaxS => signed_old.max(operand.signed()).cast_unsigned(),
        Atomic::Exchange => operand.bits,
        Atomic::FAdd if operand.ty == Type::F32 => {
            (f32::from_bits(old as u32) + f32::from_bits(operand.bits as u32)).to_bits().into()
        }
        Atomic::FAdd => (f64::from_bits(old) + f64::from_bits(operand.bits)).to_bits(),
    }
}
