//! Tests on every Vulkan device that is present, under the validation layer.
//!
//! The loader reads its settings from the environment, so each test runs itself again in a child
//! process. They are inside the crate so that they can pass any device off as a discrete GPU.

mod conformance;
mod discovery;
mod floats;
mod limits;
mod loops;
mod queue;

use crate::adapter::{self, VulkanAdapter};
use crate::queue::VulkanQueue;
use omp_backend::{DeviceKind, Dispatch, Pointer, Program, Queue};
use omp_ir::{Address, Buffer, Builder, Cell, Convert, Kernel, Op, Query, Type, Value};
use omp_test_tools::{
    assert_mentions, fails, in_child, passes, require_ok, rerun, vulkan_validation,
};
use std::mem::MaybeUninit;

/// Runs `test` on each device, and fails if the validation layer has anything to say.
fn on_devices(test: impl Fn(&VulkanAdapter)) {
    let Some(adapters) = require_ok("a Vulkan device", adapter::enumerate()) else { return };
    if in_child().is_none() {
        return print!("{}", passes(vulkan_validation(&mut rerun(""))));
    }
    for adapter in adapters {
        println!("on {}", adapter.info.name);
        test(&adapter);
    }
}

/// Also runs `test` the way of a discrete GPU: copies are staged, and the host runs ahead.
fn on_both_paths(test: impl Fn(&VulkanAdapter)) {
    on_devices(|adapter| {
        test(adapter);
        if adapter.info.kind != DeviceKind::Discrete {
            test(&as_discrete(adapter));
        }
    });
}

fn as_discrete(adapter: &VulkanAdapter) -> VulkanAdapter {
    let mut discrete = adapter.clone();
    discrete.info.kind = DeviceKind::Discrete;
    discrete
}

/// A queue with safe methods, for tests that keep within their allocations.
struct Rig(VulkanQueue);

impl Rig {
    fn new(adapter: &VulkanAdapter) -> Self {
        Self(VulkanQueue::open(adapter).unwrap())
    }

    fn zeroed(&self, len: usize) -> Pointer {
        let allocation = self.0.allocate(len.next_multiple_of(256) as u64).unwrap();
        let pointer = Pointer { allocation, offset: 0 };
        // SAFETY: the range is the new allocation.
        unsafe { self.0.fill(pointer, len as u64, 0).unwrap() };
        pointer
    }

    fn write(&self, to: Pointer, bytes: &[u8]) {
        // SAFETY: the bytes are only read, and the test keeps within its allocation.
        unsafe { self.0.upload(to, &*(bytes as *const _ as *const [MaybeUninit<u8>])).unwrap() }
    }

    fn read(&self, from: Pointer, len: usize) -> Vec<u8> {
        let mut bytes = vec![0xEE; len];
        // SAFETY: a download writes initialized bytes, and the test keeps within its allocation.
        unsafe {
            self.0.download(&mut *(&raw mut *bytes as *mut [MaybeUninit<u8>]), from).unwrap()
        };
        bytes
    }

    fn words(&self, from: Pointer, count: usize) -> Vec<u64> {
        self.read(from, 8 * count).as_chunks().0.iter().copied().map(u64::from_le_bytes).collect()
    }

    fn load(&self, kernel: &Kernel) -> Program {
        let image = self.0.compile(kernel).unwrap();
        // SAFETY: the image is the kernel's.
        unsafe { self.0.load(kernel, &image).unwrap() }
    }

    fn launch(&self, program: Program, buffers: &[Pointer], arguments: &[u64]) {
        // SAFETY: the test passes what its kernel takes.
        unsafe { self.0.launch(Dispatch { program, teams: 1, buffers, arguments }).unwrap() }
    }

    /// Runs one team of a kernel whose only buffer is `count` zeroed words, and gives them.
    fn run(&self, program: Program, count: usize, arguments: &[u64]) -> Vec<u64> {
        let out = self.zeroed(8 * count);
        self.launch(program, &[out], arguments);
        self.words(out, count)
    }
}

/// The start of the 64-bit word at `index`.
fn word(b: &mut Builder, buffer: Buffer, index: Value, cell: Cell) -> Address {
    Address::Buffer { buffer, offset: b.binary_with(omp_ir::Binary::Shl, index, 3), cell }
}

/// The thread's number, as an `I64`.
fn thread(b: &mut Builder) -> Value {
    let thread = b.op(Op::Query(Query::Thread));
    b.convert(Convert::ZeroExtend, thread, Type::I64)
}

#[test]
fn the_validation_layer_stops_a_process_that_forgets_a_barrier() {
    if in_child().is_some() {
        let rig = Rig::new(&adapter::enumerate().unwrap()[0]);
        let position = rig.0.transfers().position(rig.zeroed(256).allocation.0);
        let fill_twice = |raw: &ash::Device, commands| {
            for word in [1, 2] {
                // SAFETY: the range is the allocation's, and the commands are never submitted.
                unsafe {
                    raw.cmd_fill_buffer(commands, position.buffer, position.offset, 256, word)
                };
            }
        };
        return rig.0.transfers().timeline.record(fill_twice).unwrap();
    }
    if require_ok("a Vulkan device", adapter::enumerate()).is_none() {
        return;
    }
    // SAFETY: the library is the Vulkan loader, and the query has no conditions.
    let layers = unsafe { ash::Entry::load().unwrap().enumerate_instance_layer_properties() };
    let wanted = Some(c"VK_LAYER_KHRONOS_validation");
    let layer =
        layers.unwrap().into_iter().find(|layer| layer.layer_name_as_c_str().ok() == wanted);
    if require_ok("the validation layer", layer.ok_or("install vulkan-validationlayers")).is_some()
    {
        let printed = fails(vulkan_validation(&mut rerun("")));
        assert_mentions(&printed, &["SYNC-HAZARD-WRITE"]);
        let check = || omp_test_tools::assert_no_validation_messages(&printed);
        assert!(std::panic::catch_unwind(check).is_err());
    }
}
