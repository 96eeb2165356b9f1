//! Machine instructions on virtual registers, in the form that `regalloc2` takes.

use crate::InstructionSet;
use iced_x86::{Code, OpKind};
use regalloc2::{Block, InstRange, MachineEnv, Operand, PReg, PRegSet, RegClass, VReg};
use regalloc2::{OperandConstraint, OperandKind, OperandPos};

/// The unit in which spill slots are counted.
pub const SLOT_BYTES: usize = 8;

/// Floats are in vector registers, so their class is free for the mask registers.
pub const MASKS: RegClass = RegClass::Float;
/// A gather's index is in one of the first so many registers. Some emulators reject the others.
const INDEX_REGISTERS: usize = 16;

pub const RAX: PReg = PReg::new(0, RegClass::Int);
pub const RDX: PReg = PReg::new(2, RegClass::Int);
const RSP: PReg = PReg::new(4, RegClass::Int);
/// The first argument of the System V convention. It holds the frame throughout.
pub const FRAME: PReg = PReg::new(7, RegClass::Int);

/// The part of a register that an instruction names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Size {
    Byte,
    Word,
    Dword,
    Qword,
    Xmm,
    /// Half a vector register.
    Half,
    /// A vector register: `ymm` in AVX2, and `zmm` in AVX-512.
    Whole,
    /// A mask register.
    Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reg {
    pub id: VReg,
    pub size: Size,
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    /// `None` stands for the frame.
    pub base: Option<VReg>,
    pub index: Option<Reg>,
    pub scale: u8,
    pub displacement: i32,
}

/// An operand of an instruction.
#[derive(Clone, Copy, Debug)]
pub enum Arg {
    Def(Reg),
    /// A result that may not share a register with any input.
    EarlyDef(Reg),
    /// An input, and the result that replaces it.
    Update(VReg, Reg),
    Use(Reg),
    /// An input that may be read from its spill slot.
    Spillable(Reg),
    /// The register of the first operand.
    Again,
    Memory(Memory),
    /// A scalar in memory, which the instruction repeats in each of its lanes.
    Repeated(Memory),
    /// The constant at this position of the code.
    Pool(u32),
    /// The constant at this position, which the instruction repeats in each of its lanes.
    Broadcast(u32),
    /// The lanes that the instruction works on. It comes after the operands.
    Masked(Reg, Off),
    Immediate(OpKind, i64),
    /// A register that the instruction implies.
    ImpliedUse(VReg, PReg),
    ImpliedDef(VReg, PReg),
}

/// What a masked instruction leaves in the lanes that are off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Off {
    /// What the destination held. A comparison gives zeros.
    Kept,
    Zero,
}

/// A condition on the flags. Each is next to its opposite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flags {
    Equal,
    NotEqual,
    Below,
    AboveOrEqual,
    BelowOrEqual,
    Above,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

#[derive(Clone, Copy, Debug)]
pub enum Kind {
    Plain(Code),
    Locked(Code),
    /// Has the result, the memory, a scratch register for the mask, and the mask if there is one.
    Gather(Code),
    Jump,
    /// Goes to the block's first successor if the flags hold, and else to its second.
    Branch(Flags),
    Return,
}

#[derive(Clone, Debug)]
pub struct Inst {
    pub kind: Kind,
    pub args: Vec<Arg>,
}

#[derive(Default)]
pub struct BasicBlock {
    pub insts: std::ops::Range<usize>,
    pub parameters: Vec<VReg>,
    pub predecessors: Vec<Block>,
    pub successors: Vec<Block>,
    /// What its jump passes.
    pub arguments: Vec<VReg>,
    /// Whether it only leaves for a distant block, and so is best placed out of line.
    pub is_exit: bool,
    /// If it starts a loop, the number of nodes in that.
    pub loop_size: Option<usize>,
}

pub struct Machine {
    pub instructions: InstructionSet,
    pub insts: Vec<Inst>,
    pub blocks: Vec<BasicBlock>,
    pub registers: usize,
    /// The constants, which go before the instructions.
    pub pool: Vec<u8>,
    operands: Vec<Operand>,
    /// Where the operands of each instruction start, and where the last one's end.
    operand_starts: Vec<usize>,
}

impl Size {
    pub fn class(self) -> RegClass {
        match self {
            Self::Byte | Self::Word | Self::Dword | Self::Qword => RegClass::Int,
            Self::Xmm | Self::Half | Self::Whole => RegClass::Vector,
            Self::Mask => MASKS,
        }
    }
}

impl Reg {
    pub fn sized(self, size: Size) -> Self {
        Self { size, ..self }
    }

    pub fn xmm(self) -> Self {
        self.sized(Size::Xmm)
    }

    pub fn whole(self) -> Self {
        self.sized(Size::Whole)
    }
}

impl Memory {
    pub fn plus(self, bytes: i32) -> Self {
        Self { displacement: self.displacement + bytes, ..self }
    }
}

impl From<Reg> for Arg {
    fn from(reg: Reg) -> Self {
        Self::Use(reg)
    }
}

impl From<Memory> for Arg {
    fn from(memory: Memory) -> Self {
        Self::Memory(memory)
    }
}

impl Arg {
    pub fn byte(bits: u8) -> Self {
        Self::Immediate(OpKind::Immediate8, bits.into())
    }
}

impl Flags {
    /// For each condition: itself, and the instructions that jump, set a byte, and move 64 bits.
    const TABLE: [(Self, Code, Code, Code); 10] = [
        (Self::Equal, Code::Je_rel32_64, Code::Sete_rm8, Code::Cmove_r64_rm64),
        (Self::NotEqual, Code::Jne_rel32_64, Code::Setne_rm8, Code::Cmovne_r64_rm64),
        (Self::Below, Code::Jb_rel32_64, Code::Setb_rm8, Code::Cmovb_r64_rm64),
        (Self::AboveOrEqual, Code::Jae_rel32_64, Code::Setae_rm8, Code::Cmovae_r64_rm64),
        (Self::BelowOrEqual, Code::Jbe_rel32_64, Code::Setbe_rm8, Code::Cmovbe_r64_rm64),
        (Self::Above, Code::Ja_rel32_64, Code::Seta_rm8, Code::Cmova_r64_rm64),
        (Self::Less, Code::Jl_rel32_64, Code::Setl_rm8, Code::Cmovl_r64_rm64),
        (Self::GreaterOrEqual, Code::Jge_rel32_64, Code::Setge_rm8, Code::Cmovge_r64_rm64),
        (Self::LessOrEqual, Code::Jle_rel32_64, Code::Setle_rm8, Code::Cmovle_r64_rm64),
        (Self::Greater, Code::Jg_rel32_64, Code::Setg_rm8, Code::Cmovg_r64_rm64),
    ];

    pub fn opposite(self) -> Self {
        Self::TABLE[self as usize ^ 1].0
    }

    pub fn jump(self) -> Code {
        Self::TABLE[self as usize].1
    }

    pub fn set(self) -> Code {
        Self::TABLE[self as usize].2
    }

    pub fn conditional_move(self) -> Code {
        Self::TABLE[self as usize].3
    }
}

impl Machine {
    pub fn new(instructions: InstructionSet) -> Self {
        let (insts, blocks, pool, operands) = Default::default();
        Self { instructions, insts, blocks, registers: 0, pool, operands, operand_starts: vec![0] }
    }

    /// Appends an instruction. The encoder reads its allocations in the order of this function.
    pub fn push(&mut self, inst: Inst) {
        let (operands, start) = (&mut self.operands, self.operand_starts[self.insts.len()]);
        for &arg in &inst.args {
            match arg {
                Arg::Def(reg) => operands.push(Operand::reg_def(reg.id)),
                Arg::EarlyDef(reg) => operands.push(Operand::reg_def_at_start(reg.id)),
                Arg::Update(input, output) => {
                    let position = operands.len() - start;
                    operands.extend([
                        Operand::reg_use(input),
                        Operand::reg_reuse_def(output.id, position),
                    ]);
                }
                Arg::Use(reg) | Arg::Masked(reg, _) => operands.push(Operand::reg_use(reg.id)),
                Arg::Spillable(reg) => operands.push(Operand::any_use(reg.id)),
                Arg::Memory(Memory { base, index, .. })
                | Arg::Repeated(Memory { base, index, .. }) => {
                    operands.extend(base.map(Operand::reg_use));
                    operands.extend(index.map(|Reg { id, size }| match size.class() {
                        RegClass::Vector
                            if self.instructions.vector_registers() > INDEX_REGISTERS =>
                        {
                            let limit = OperandConstraint::Limit(INDEX_REGISTERS);
                            Operand::new(id, limit, OperandKind::Use, OperandPos::Early)
                        }
                        _ => Operand::reg_use(id),
                    }));
                }
                Arg::ImpliedUse(id, place) => operands.push(Operand::reg_fixed_use(id, place)),
                Arg::ImpliedDef(id, place) => operands.push(Operand::reg_fixed_def(id, place)),
                Arg::Again | Arg::Pool(_) | Arg::Broadcast(_) | Arg::Immediate(..) => {}
            }
        }
        self.operand_starts.push(operands.len());
        self.insts.push(inst);
    }

    pub fn environment(&self) -> MachineEnv {
        let set = |class, numbers: std::ops::Range<usize>| {
            let all = numbers.map(|number| PReg::new(number, class));
            all.filter(|it| ![RSP, FRAME].contains(it)).fold(PRegSet::empty(), PRegSet::with)
        };
        // The last quarter is taken only if it is needed, which leaves registers for `parking`.
        let count = self.instructions.vector_registers();
        let [vectors, last] =
            [0..count * 3 / 4, count * 3 / 4..count].map(|it| set(RegClass::Vector, it));
        // As an instruction's mask, `k0` stands for none.
        let masks = set(MASKS, 1..8);
        MachineEnv {
            preferred_regs_by_class: [set(RegClass::Int, 0..16), masks, vectors],
            non_preferred_regs_by_class: [PRegSet::empty(), PRegSet::empty(), last],
            scratch_by_class: [None; 3],
            fixed_stack_slots: Vec::new(),
        }
    }
}

impl regalloc2::Function for Machine {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = &self.blocks[block.index()].insts;
        InstRange::new(regalloc2::Inst::new(insts.start), regalloc2::Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].successors
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.blocks[block.index()].predecessors
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.blocks[block.index()].parameters
    }

    fn is_ret(&self, inst: regalloc2::Inst) -> bool {
        matches!(self.insts[inst.index()].kind, Kind::Return)
    }

    fn is_branch(&self, inst: regalloc2::Inst) -> bool {
        matches!(self.insts[inst.index()].kind, Kind::Jump | Kind::Branch(_))
    }

    fn branch_blockparams(&self, block: Block, _: regalloc2::Inst, _: usize) -> &[VReg] {
        &self.blocks[block.index()].arguments
    }

    fn inst_operands(&self, inst: regalloc2::Inst) -> &[Operand] {
        &self.operands[self.operand_starts[inst.index()]..self.operand_starts[inst.index() + 1]]
    }

    fn inst_clobbers(&self, _: regalloc2::Inst) -> PRegSet {
        PRegSet::empty()
    }

    fn num_vregs(&self) -> usize {
        self.registers
    }

    fn spillslot_size(&self, class: RegClass) -> usize {
        if class == RegClass::Vector {
            4 * usize::from(self.instructions.lanes()) / SLOT_BYTES
        } else {
            1
        }
    }
}
