//! What a running kernel sees of the stand-in.

use corosensei::Yielder;
use omp_stand_in::{Memory, misuse};
use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::ops::Range;
use std::ptr;

/// Why a thread has stopped. A site is a line of the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    Barrier { site: u32 },
    Permute { site: u32 },
    End,
}

/// The state of one launch. It begins as `%Machine` in `prelude.ll`.
#[repr(C)]
pub struct Machine<'a> {
    pub thread: Cell<u32>,
    pub team: Cell<u32>,
    access: extern "C" fn(&Self, u64, u64),
    bad_index: extern "C" fn(&Self, u32, u32),
    barrier: extern "C" fn(&Self, u32),
    permute: extern "C" fn(&Self, u32, u32, u32) -> u32,

    /// The running thread's way back to the scheduler.
    yielder: Cell<*const Yielder<u32, Stop>>,
    /// The operands of the `ds_bpermute` at which a thread has just stopped.
    pub permute_operands: Cell<(u32, u32)>,
    name: &'a str,
    memory: &'a Memory,
    /// The few blocks that the launch has used, which are quicker to search than all.
    blocks: RefCell<Vec<Range<u64>>>,
}

impl<'a> Machine<'a> {
    pub fn new(name: &'a str, memory: &'a Memory) -> Self {
        Self {
            thread: Cell::new(0),
            team: Cell::new(0),
            access: Self::access,
            bad_index: Self::bad_index,
            barrier: Self::barrier,
            permute: Self::permute,
            yielder: Cell::new(ptr::null()),
            permute_operands: Cell::default(),
            name,
            memory,
            blocks: RefCell::default(),
        }
    }

    /// Ends the process over what the current thread did.
    #[cold]
    pub fn fault(&self, what: impl Display) -> ! {
        let (name, team, thread) = (self.name, self.team.get(), self.thread.get());
        misuse(format_args!("kernel {name}, team {team}, thread {thread}: {what}"))
    }

    /// Runs `thread` so that it can stop, and then stops it.
    pub fn run_stoppable(&self, yielder: &Yielder<u32, Stop>, thread: impl Fn()) {
        self.yielder.set(yielder);
        thread();
        self.stop(Stop::End);
    }

    fn stop(&self, stop: Stop) -> u32 {
        let yielder = self.yielder.get();
        // SAFETY: each thread sets its own yielder when it starts, and whenever it goes on.
        let reply = unsafe { yielder.as_ref() }.expect("the thread can stop").suspend(stop);
        self.yielder.set(yielder);
        reply
    }

    extern "C" fn access(&self, address: u64, len: u64) {
        if address & (len - 1) != 0 {
            self.fault(format_args!("{len} bytes at {address:#x} are misaligned"));
        }
        let mut blocks = self.blocks.borrow_mut();
        if !blocks.iter().any(|block| block.contains(&address) && len <= block.end - address) {
            blocks.push(self.memory.block(address, len).unwrap_or_else(|error| self.fault(error)));
        }
    }

    extern "C" fn bad_index(&self, index: u32, len: u32) {
        self.fault(format_args!("index {index} is outside an array of {len}"));
    }

    extern "C" fn barrier(&self, site: u32) {
        self.stop(Stop::Barrier { site });
    }

    extern "C" fn permute(&self, site: u32, address: u32, value: u32) -> u32 {
        self.permute_operands.set((address, value));
        self.stop(Stop::Permute { site })
    }
}
