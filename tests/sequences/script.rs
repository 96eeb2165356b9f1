//! What a sequence does, as data.

use fastrand::Rng;
use omp::Device;
use std::ops::Range;

/// That of each array.
pub const LEN: usize = 12;
const MAX_DEPTH: u32 = 3;

/// Declares an enum, and the list of its variants.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident: $($variant:ident)*;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($variant),* }

        impl $name {
            fn any(rng: &mut Rng) -> Self {
                rng.choice([$(Self::$variant),*]).unwrap()
            }
        }
    )*};
}

choices! {
    /// A host statement.
    Statement: Read Assign Update Fill Copy Print Sum Walk Reverse Exchange Borrow Split Pick Escape
        Return Plain Late Stored Accessor Element Items Drained Held Generic;
    Loop: Mix Later Overwrite Stride Sum SumInto ScaleBy Bounded Kernels Serial Parallel;
    /// What maps the two arrays of a block.
    Region: None ToFrom From To Section Local;
    /// How an owner is handed to a block.
    Access: Device Deref Host;
    /// A use of the owners themselves.
    Use: Block Read Write Loop Move Swap Resize;
}

#[derive(Debug)]
pub enum Action {
    Statement(Statement),
    /// With the value of its `if` clause.
    Loop(Loop, bool),
    /// On a part of each array, perhaps with their roles exchanged.
    Block(Region, bool, Vec<Step>),
}

#[derive(Debug)]
pub struct Step {
    pub action: Action,
    pub device: Device,
    /// It is not empty.
    pub part: Range<usize>,
    pub at: usize,
    pub number: u32,
}

#[derive(Debug)]
pub struct OwnerUse {
    pub kind: Use,
    pub access: [Access; 2],
    /// Two different ones of the four arrays.
    pub arrays: [usize; 2],
    pub step: Step,
}

#[derive(Debug)]
pub struct Script {
    /// Where the two `Mapped` and the `Resident` begin.
    pub homes: [Device; 3],
    pub turns: Vec<OwnerUse>,
}

struct Generator<'a> {
    rng: Rng,
    devices: &'a [Device],
}

pub fn generate(seed: u64, devices: &[Device]) -> Script {
    let mut rng = Rng::with_seed(seed);
    // Few devices meet more often than many.
    let devices = [(); 3].map(|()| *rng.choice(devices).unwrap());
    let mut generator = Generator { rng, devices: &devices };
    let homes = [(); 3].map(|()| generator.device());
    Script { homes, turns: (0..8).map(|_| generator.turn()).collect() }
}

impl Generator<'_> {
    fn device(&mut self) -> Device {
        *self.rng.choice(self.devices).unwrap()
    }

    fn turn(&mut self) -> OwnerUse {
        let kind = if self.rng.u8(..3) == 0 { Use::Block } else { Use::any(&mut self.rng) };
        let first = self.rng.usize(..4);
        let arrays = [first, (first + self.rng.usize(1..4)) % 4];
        let access = [(); 2].map(|()| match self.rng.bool() {
            true => Access::Device,
            false => Access::any(&mut self.rng),
        });
        let step = self.step(LEN, |this, len| match kind {
            Use::Block => this.block(len, 0),
            _ => Action::Statement(Statement::Read),
        });
        OwnerUse { kind, access, arrays, step }
    }

    fn step(&mut self, len: usize, action: impl FnOnce(&mut Self, usize) -> Action) -> Step {
        let start = self.rng.usize(..len);
        let part = if self.rng.bool() { 0..len } else { start..self.rng.usize(start + 1..=len) };
        let (device, at, number) = (self.device(), self.rng.usize(..len), self.rng.u32(..1000));
        Step { action: action(self, part.len()), device, part, at, number }
    }

    fn block(&mut self, len: usize, depth: u32) -> Action {
        let region = Region::any(&mut self.rng);
        let steps = (0..self.rng.usize(2..7)).map(|_| {
            let mut step = self.step(len, |this, len| match this.rng.u8(..9) {
                0 if depth < MAX_DEPTH && region != Region::Section => this.block(len, depth + 1),
                0..5 => Action::Loop(Loop::any(&mut this.rng), this.rng.u8(..5) > 0),
                _ => Action::Statement(Statement::any(&mut this.rng)),
            });
            // A device or an update refuses an array that is only partly present.
            if region == Region::Section {
                step.device = Device::host();
                if matches!(step.action, Action::Statement(Statement::Plain)) {
                    step.action = Action::Statement(Statement::Sum);
                }
            }
            step
        });
        let steps = steps.collect();
        Action::Block(region, self.rng.bool(), steps)
    }
}
