//! Puts the allocated registers into the instructions, lays out the blocks, and encodes them.

use super::machine::{Arg, FRAME, Inst, Kind, MASKS, Machine, Off, SLOT_BYTES, Size};
use super::{evex, parking};
use crate::InstructionSet;
use iced_x86::{Code, Encoder, IcedError, Instruction, MemoryOperand, OpKind, Register};
use regalloc2::{Allocation, Block, Edit, InstOrEdit, Output, PReg, RegClass, SpillSlot};
use rustc_hash::FxHashMap;

/// The registers that a System V function must preserve.
const PRESERVED: [Register; 6] =
    [Register::RBX, Register::RBP, Register::R12, Register::R13, Register::R14, Register::R15];
/// The size of a cache line, at which the code and its short loops start.
const LINE: usize = 64;
/// The most nodes in a loop that is aligned.
const SHORT_LOOP: usize = 24;
/// The most instructions in a loop's test that is repeated.
const MAX_REPEATED: usize = 3;
/// The instructions that do nothing, by their lengths.
const NO_OPERATIONS: [&[u8]; 8] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0f, 0x1f, 0],
    &[0x0f, 0x1f, 0x40, 0],
    &[0x0f, 0x1f, 0x44, 0, 0],
    &[0x66, 0x0f, 0x1f, 0x44, 0, 0],
    &[0x0f, 0x1f, 0x80, 0, 0, 0, 0],
    &[0x0f, 0x1f, 0x84, 0, 0, 0, 0, 0],
];
/// EVEX scales a one-byte displacement, and some emulators scale these wrongly. Four bytes
/// are not scaled.
const LONG_DISPLACEMENT: [Code; 2] =
    [Code::VEX_Vpinsrb_xmm_xmm_r32m8_imm8, Code::VEX_Vpextrw_r32m16_xmm_imm8];

type Result<T = ()> = std::result::Result<T, IcedError>;

/// The bytes of the code, and the position of its entry. `spills` is the spill slots' offset in
/// the frame.
pub fn encode(machine: &Machine, places: &Output, spills: usize) -> Result<(Vec<u8>, usize)> {
    let resolver = Resolver { machine, places, spills, parked: parking::park(machine, places) };
    let bodies = (0..machine.blocks.len()).map(|block| resolver.block(Block::new(block)));
    let bodies: Vec<_> = bodies.collect::<Result<_>>()?;
    let ending = |block: usize| machine.insts[machine.blocks[block].insts.end - 1].kind;
    // A block that only jumps is skipped, unless it jumps to itself in the end.
    let passes_on =
        |block: usize| block > 0 && bodies[block].is_empty() && matches!(ending(block), Kind::Jump);
    let successor = |block: usize, number: usize| machine.blocks[block].successors[number].index();
    let destination = |block: usize| {
        let mut chain =
            std::iter::successors(Some(block), |&it| passes_on(it).then(|| successor(it, 0)));
        chain.by_ref().take(bodies.len()).find(|&it| !passes_on(it)).unwrap_or(block)
    };
    let mut order: Vec<_> =
        (0..bodies.len()).filter(|&block| destination(block) == block).collect();
    order.sort_by_key(|&block| machine.blocks[block].is_exit);

    let mut code = machine.pool.clone();
    code.resize(code.len().next_multiple_of(LINE), 0);
    let (entry, mut starts) = (code.len(), vec![0; bodies.len()]);
    let mut writer = Writer { encoder: Encoder::new(64), position: entry, jumps: Vec::new() };
    writer.encoder.set_buffer(code);
    PRESERVED.iter().try_for_each(|&it| writer.write(&Instruction::with1(Code::Push_r64, it)?))?;
    // A loop that starts with a short test repeats that at its end, which saves a jump in each trip.
    let is_short_test = |block: usize| {
        machine.blocks[block].loop_size.is_some()
            && bodies[block].len() <= MAX_REPEATED
            && matches!(ending(block), Kind::Branch(_))
    };
    for (position, &block) in order.iter().enumerate() {
        let test = order[..position].last().copied().filter(|&it| is_short_test(it));
        let head = test.or(Some(block).filter(|&it| !is_short_test(it)));
        if head.and_then(|it| machine.blocks[it].loop_size).is_some_and(|it| it <= SHORT_LOOP) {
            writer.align()?;
        }
        starts[block] = writer.position;
        let target = |block, number| destination(successor(block, number));
        let next = order.get(position + 1).copied();
        let repeated = matches!(ending(block), Kind::Jump).then(|| target(block, 0));
        let repeated = repeated.filter(|&it| Some(it) != next && is_short_test(it));
        let mut instructions =
            bodies[block].iter().chain(repeated.iter().flat_map(|&it| &bodies[it]));
        instructions.try_for_each(|instruction| writer.write(instruction))?;
        let last = repeated.unwrap_or(block);
        match ending(last) {
            Kind::Branch(flags) if next == Some(target(last, 0)) || repeated.is_some() => {
                writer.jump(flags.opposite().jump(), target(last, 1))?;
                writer.go_on(target(last, 0), next)?;
            }
            Kind::Branch(flags) => {
                writer.jump(flags.jump(), target(last, 0))?;
                writer.go_on(target(last, 1), next)?;
            }
            Kind::Jump => writer.go_on(target(last, 0), next)?,
            _ => writer.leave()?,
        }
    }
    let mut code = writer.encoder.take_buffer();
    for (end, block) in writer.jumps {
        let distance = starts[block] as i32 - end as i32;
        code[end - 4..end].copy_from_slice(&distance.to_le_bytes());
    }
    Ok((code, entry))
}

struct Writer {
    encoder: Encoder,
    position: usize,
    /// The end of each jump, whose last four bytes are to be the distance to the block.
    jumps: Vec<(usize, usize)>,
}

impl Writer {
    fn write(&mut self, instruction: &Instruction) -> Result {
        self.position += self.encoder.encode(instruction, self.position as u64)?;
        Ok(())
    }

    /// Pads up to the next cache line. A short loop that straddles two may take twice as long.
    fn align(&mut self) -> Result {
        while let missing @ 1.. = self.position.wrapping_neg() % LINE {
            self.write(&Instruction::with_declare_byte(
                NO_OPERATIONS[missing.min(NO_OPERATIONS.len()) - 1],
            )?)?;
        }
        Ok(())
    }

    fn jump(&mut self, code: Code, block: usize) -> Result {
        self.write(&Instruction::with_branch(code, 0)?)?;
        self.jumps.push((self.position, block));
        Ok(())
    }

    fn go_on(&mut self, block: usize, next: Option<usize>) -> Result {
        if next == Some(block) { Ok(()) } else { self.jump(Code::Jmp_rel32_64, block) }
    }

    fn leave(&mut self) -> Result {
        PRESERVED
            .iter()
            .rev()
            .try_for_each(|&it| self.write(&Instruction::with1(Code::Pop_r64, it)?))?;
        // The caller's SSE code would be slow while the upper halves are in use.
        [Code::VEX_Vzeroupper, Code::Retnq]
            .into_iter()
            .try_for_each(|it| self.write(&Instruction::with(it)))
    }
}

fn register(place: PReg, size: Size, instructions: InstructionSet) -> Register {
    let number = place.hw_enc() as u32;
    match size {
        // The high bytes of the first four registers come after their low bytes.
        Size::Byte if number >= 4 => Register::SPL + (number - 4),
        Size::Byte => Register::AL + number,
        Size::Word => Register::AX + number,
        Size::Dword => Register::EAX + number,
        Size::Qword => Register::RAX + number,
        Size::Whole if instructions == InstructionSet::Avx512 => Register::ZMM0 + number,
        Size::Half if instructions == InstructionSet::Avx512 => Register::YMM0 + number,
        Size::Whole => Register::YMM0 + number,
        Size::Xmm | Size::Half => Register::XMM0 + number,
        Size::Mask => Register::K0 + number,
    }
}

fn memory(base: Register, index: Register, scale: u8, displacement: i64) -> MemoryOperand {
    // With a size of 1, the encoder picks the shortest form that holds the displacement.
    let size = if base == Register::RIP { 8 } else { (displacement != 0).into() };
    MemoryOperand::new(base, index, scale.into(), displacement, size, false, Register::None)
}

/// An operand with its registers known.
#[derive(Clone, Copy)]
enum Resolved {
    Register(Register),
    Memory(MemoryOperand),
    Masked(Register, Off),
    Immediate(OpKind, i64),
}

fn instruction(code: Code, operands: &[Resolved]) -> Result<Instruction> {
    let mut instruction = Instruction::default();
    instruction.set_code(code);
    for (position, &operand) in (0..).zip(operands) {
        match operand {
            Resolved::Register(register) => {
                instruction.try_set_op_kind(position, OpKind::Register)?;
                instruction.try_set_op_register(position, register)?;
            }
            Resolved::Memory(memory) => {
                instruction.try_set_op_kind(position, OpKind::Memory)?;
                instruction.set_memory_base(memory.base);
                instruction.set_memory_index(memory.index);
                instruction.set_memory_index_scale(memory.scale);
                instruction.set_memory_displ_size(memory.displ_size);
                instruction.set_memory_displacement64(memory.displacement as u64);
                instruction.set_is_broadcast(memory.is_broadcast);
            }
            Resolved::Masked(mask, off) => {
                instruction.set_op_mask(mask);
                instruction.set_zeroing_masking(off == Off::Zero);
            }
            Resolved::Immediate(kind, number) => {
                instruction.try_set_op_kind(position, kind)?;
                instruction.try_set_immediate_i64(position, number)?;
            }
        }
    }
    Ok(instruction)
}

struct Resolver<'a> {
    machine: &'a Machine,
    places: &'a Output,
    spills: usize,
    parked: FxHashMap<SpillSlot, PReg>,
}

impl Resolver<'_> {
    /// A block's instructions, without the one that ends it.
    fn block(&self, block: Block) -> Result<Vec<Instruction>> {
        let mut body = Vec::new();
        for step in self.places.block_insts_and_edits(self.machine, block) {
            match step {
                InstOrEdit::Inst(inst) => {
                    self.inst(
                        &self.machine.insts[inst.index()],
                        self.places.inst_allocs(inst),
                        &mut body,
                    )?;
                }
                InstOrEdit::Edit(&Edit::Move { from, to }) => body.push(self.copy(from, to)?),
            }
        }
        Ok(body)
    }

    fn register(&self, place: Allocation, size: Size) -> Register {
        register(place.as_reg().expect("it is a register"), size, self.machine.instructions)
    }

    fn frame(&self) -> Register {
        self.register(Allocation::reg(FRAME), Size::Qword)
    }

    fn place(&self, place: Allocation, size: Size) -> Resolved {
        match (place.as_reg(), place.as_stack()) {
            (Some(_), _) => Resolved::Register(self.register(place, size)),
            (_, slot) => {
                let offset = self.spills + slot.expect("it is allocated").index() * SLOT_BYTES;
                Resolved::Memory(memory(self.frame(), Register::None, 1, offset as i64))
            }
        }
    }

    fn copy(&self, from: Allocation, to: Allocation) -> Result<Instruction> {
        let parked = |it: Allocation| Some(Allocation::reg(*self.parked.get(&it.as_stack()?)?));
        if let Some(from) = parked(from) {
            let operands = [self.place(to, Size::Qword), self.place(from, Size::Xmm)];
            return self.instruction(Code::VEX_Vmovq_rm64_xmm, &operands);
        } else if let Some(to) = parked(to) {
            let operands = [self.place(to, Size::Xmm), self.place(from, Size::Qword)];
            return self.instruction(Code::VEX_Vmovq_xmm_rm64, &operands);
        }
        let class = from.as_reg().or(to.as_reg()).expect("a move has a register").class();
        let (code, size) = match (class, to.is_reg()) {
            (RegClass::Vector, true) => (Code::VEX_Vmovaps_ymm_ymmm256, Size::Whole),
            (RegClass::Vector, false) => (Code::VEX_Vmovaps_ymmm256_ymm, Size::Whole),
            (MASKS, true) => (Code::VEX_Kmovq_kr_km64, Size::Mask),
            (MASKS, false) => (Code::VEX_Kmovq_m64_kr, Size::Mask),
            (_, true) => (Code::Mov_r64_rm64, Size::Qword),
            (_, false) => (Code::Mov_rm64_r64, Size::Qword),
        };
        self.instruction(code, &[to, from].map(|it| self.place(it, size)))
    }

    fn instruction(&self, code: Code, operands: &[Resolved]) -> Result<Instruction> {
        match self.machine.instructions {
            InstructionSet::Avx2 => instruction(code, operands),
            InstructionSet::Avx512 => {
                let mut instruction = instruction(evex::widened(code), operands)?;
                if LONG_DISPLACEMENT.contains(&code) && instruction.memory_displ_size() == 1 {
                    instruction.set_memory_displ_size(8);
                }
                Ok(instruction)
            }
        }
    }

    fn inst(&self, inst: &Inst, places: &[Allocation], body: &mut Vec<Instruction>) -> Result {
        let operands = self.operands(&inst.args, places);
        match inst.kind {
            Kind::Plain(code) | Kind::Locked(code) => {
                let mut instruction = self.instruction(code, &operands)?;
                instruction.set_has_lock_prefix(matches!(inst.kind, Kind::Locked(_)));
                body.push(instruction);
            }
            Kind::Gather(code) => body.extend(self.gather(code, &operands, places)?),
            Kind::Jump | Kind::Branch(_) | Kind::Return => {}
        }
        Ok(())
    }

    /// Clears the result, since a gather keeps the lanes that are off and would wait for their last
    /// values. Then fills the scratch mask, which the gather consumes.
    fn gather(
        &self,
        code: Code,
        operands: &[Resolved],
        places: &[Allocation],
    ) -> Result<[Instruction; 3]> {
        let has_mask = operands.len() > 3;
        let scratch = places[places.len() - 1 - usize::from(has_mask)];
        let mask = places[places.len() - 1];
        let (lanes, fill) = if self.machine.instructions.has_mask_registers() {
            let unused = Resolved::Register(Register::K0);
            let lanes = Resolved::Masked(self.register(scratch, Size::Mask), Off::Kept);
            (lanes, self.instruction(Code::VEX_Kxnorw_kr_kr_kr, &[operands[2], unused, unused]))
        } else {
            let whole = self.place(scratch, Size::Whole);
            (operands[2], self.instruction(Code::VEX_Vpcmpeqd_ymm_ymm_ymmm256, &[whole; 3]))
        };
        let result = self.place(places[0], Size::Whole);
        Ok([
            self.instruction(Code::VEX_Vpxor_ymm_ymm_ymmm256, &[result; 3])?,
            if has_mask { self.copy(mask, scratch)? } else { fill? },
            self.instruction(code, &[operands[0], operands[1], lanes])?,
        ])
    }

    fn operands(&self, args: &[Arg], places: &[Allocation]) -> Vec<Resolved> {
        let (mut places, mut operands) = (places.iter().copied(), Vec::with_capacity(args.len()));
        let mut next = || places.next().expect("each operand has a place");
        for &arg in args {
            operands.push(match arg {
                Arg::Def(it) | Arg::EarlyDef(it) | Arg::Use(it) | Arg::Spillable(it) => {
                    self.place(next(), it.size)
                }
                Arg::Update(_, output) => self.place([next(), next()][1], output.size),
                Arg::Again => operands[0],
                Arg::Memory(it) | Arg::Repeated(it) => {
                    let mut part = |size| self.register(next(), size);
                    let base = it.base.map_or(self.frame(), |_| part(Size::Qword));
                    let index = it.index.map_or(Register::None, |index| part(index.size));
                    Resolved::Memory(MemoryOperand {
                        is_broadcast: matches!(arg, Arg::Repeated(_)),
                        ..memory(base, index, it.scale, it.displacement.into())
                    })
                }
                Arg::Pool(position) | Arg::Broadcast(position) => Resolved::Memory(MemoryOperand {
                    is_broadcast: matches!(arg, Arg::Broadcast(_)),
                    ..memory(Register::RIP, Register::None, 1, position.into())
                }),
                Arg::Masked(mask, off) => Resolved::Masked(self.register(next(), mask.size), off),
                Arg::Immediate(kind, number) => Resolved::Immediate(kind, number),
                Arg::ImpliedUse(..) | Arg::ImpliedDef(..) => {
                    next();
                    continue;
                }
            });
        }
        operands
    }
}
