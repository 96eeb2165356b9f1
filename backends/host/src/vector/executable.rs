//! Compiled code in memory that can run it. That memory is never writable and executable at once.

use memmap2::{Mmap, MmapMut};
use omp_vector::{Ending, FRAME_ALIGNMENT, Frame, Program};
use std::cell::Cell;
use std::io;
use std::ops::Range;

/// A program that can be called.
pub struct Executable {
    code: Mmap,
    entry: usize,
    /// The layout of the memory that [`call`](Self::call) hands out.
    pub frame: Frame,
}

thread_local! {
    /// The memory of this thread's frames. Compiled code calls nothing, so there is one at a time.
    static FRAME: Cell<Vec<u64>> = const { Cell::new(Vec::new()) };
}

impl Executable {
    /// Fails where the system forbids new code.
    pub fn new(program: &Program) -> io::Result<Self> {
        let mut code = MmapMut::map_anon(program.code.len())?;
        code.copy_from_slice(&program.code);
        Ok(Self { code: code.make_exec()?, entry: program.entry, frame: program.frame.clone() })
    }

    /// The addresses of the instructions.
    pub fn addresses(&self) -> Range<usize> {
        let all = self.code[self.entry..].as_ptr_range();
        all.start.addr()..all.end.addr()
    }

    /// Runs some teams. `prepare` fills in the frame's parameters, and `finish` gets the ending.
    ///
    /// # Safety
    /// The CPU must have the program's instructions. The parameters must meet its assumptions and
    /// its kernel's preconditions, and other threads may only touch its memory as other teams would.
    pub unsafe fn call<T>(
        &self,
        teams: Range<u32>,
        prepare: impl FnOnce(&mut [u64]),
        finish: impl FnOnce(Ending<'_>) -> T,
    ) -> T {
        // A loop may run while the thread's locals are being destroyed.
        let mut memory = FRAME.try_with(Cell::take).unwrap_or_default();
        let words = self.frame.words() + FRAME_ALIGNMENT / size_of::<u64>();
        memory.resize(memory.len().max(words), 0);
        let start = memory.as_ptr().addr().wrapping_neg() % FRAME_ALIGNMENT / size_of::<u64>();
        let frame = &mut memory[start..];
        prepare(frame);
        self.frame.set_teams(frame, teams);
        // SAFETY: the frame is aligned, large enough and filled in. Our caller guarantees the rest.
        unsafe { self.enter(frame.as_mut_ptr()) };
        let result = finish(self.frame.ending(frame));
        _ = FRAME.try_with(|kept| kept.set(memory));
        result
    }

    #[cfg(target_arch = "x86_64")]
    unsafe fn enter(&self, frame: *mut u64) {
        type Entry = unsafe extern "sysv64" fn(*mut u64);
        // SAFETY: the program's entry is a function of this type, in memory that is executable.
        let entry =
            unsafe { std::mem::transmute::<*const u8, Entry>(&raw const self.code[self.entry]) };
        // SAFETY: `call` passes on its caller's guarantees, and has prepared the frame.
        unsafe { entry(frame) }
    }

    #[cfg(not(target_arch = "x86_64"))]
    unsafe fn enter(&self, _: *mut u64) {
        unreachable!("no instruction set is offered for this CPU")
    }
}
