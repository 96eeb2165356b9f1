//! The primary context, and each thread's stack of contexts.

use super::stream::Work;
use super::{Code, Driver, Handle, Out, device, reject, require};
use crate::ptx::Entry;
use omp_stand_in::{Mark, Memory, PINNED_MEMORY, Timeline};
use std::cell::Cell;
use std::collections::HashMap;
use std::ffi::c_int;

pub struct Context {
    handle: Handle,
    references: u32,
    /// After a kernel has failed, every call fails like it.
    pub lost: Option<Code>,
    pub memory: Memory,
    pub pinned: Memory,
    pub streams: HashMap<Handle, Timeline<Work>>,
    /// The stream and place at which each event was last recorded.
    pub events: HashMap<Handle, Option<(Handle, Mark)>>,
    /// The functions of each module.
    pub modules: HashMap<Handle, Vec<Handle>>,
    pub functions: HashMap<Handle, Entry>,
}

thread_local! {
    /// The context on this thread's stack, and how often it has been pushed. Having no destructor,
    /// it can be used while the thread ends.
    static STACK: Cell<(Handle, u32)> = const { Cell::new((0, 0)) };
}

impl Driver {
    pub fn current(&mut self) -> &mut Context {
        let (top, depth) = STACK.get();
        let current = self.context.as_mut().filter(|context| depth > 0 && context.handle == top);
        current.unwrap_or_else(|| reject("no context is current on this thread"))
    }
}

export! {
    fn cuDevicePrimaryCtxRetain(driver, context: Out<Handle>, device: c_int) needs Initialization {
        device::check(device);
        let handle = driver.new_handle();
        let primary = driver.context.get_or_insert_with(|| Context {
            handle,
            references: 0,
            lost: None,
            memory: Memory::new(device::memory()),
            pinned: Memory::new(PINNED_MEMORY),
            streams: HashMap::new(),
            events: HashMap::new(),
            modules: HashMap::new(),
            functions: HashMap::new(),
        });
        primary.references += 1;
        context.set(primary.handle)
    }

    fn cuDevicePrimaryCtxRelease_v2(driver, device: c_int) needs Initialization {
        device::check(device);
        let primary = driver.context.as_mut().unwrap_or_else(|| reject("it is not retained"));
        primary.references -= 1;
        driver.context.take_if(|primary| primary.references == 0);
        Ok(())
    }

    fn cuCtxPushCurrent_v2(driver, context: Handle) needs Initialization {
        let retained = driver.context.as_ref().is_some_and(|primary| primary.handle == context);
        require(retained, "the context is not retained");
        STACK.set((context, STACK.get().1 + 1));
        Ok(())
    }

    fn cuCtxPopCurrent_v2(_, context: Out<Handle>) needs Initialization {
        let (top, depth) = STACK.get();
        require(depth > 0, "no context is current on this thread");
        STACK.set((top, depth - 1));
        context.set(top)
    }
}
