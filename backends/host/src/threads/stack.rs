//! Stack space for large accumulators. An unoptimized launch has dozens of copies of them on the
//! stack, where the serial loop has a few.

use std::panic;
use std::thread;

use super::DefaultDevice;
use super::membership::{Membership, is_in_loop};
use super::team::STACK_SIZE;

/// The most bytes of accumulators for which the caller's own stack will do.
const SMALL: usize = 8 << 10;
/// Upper bounds on the copies that a launch keeps on the launching thread's stack, and on a
/// worker's.
const LAUNCHER_COPIES: usize = 128;
const WORKER_COPIES: usize = 32;

pub(crate) const fn fits_a_worker<A>() -> bool {
    size_of::<A>() <= STACK_SIZE / WORKER_COPIES
}

/// Runs a launch with the accumulators `A` on a stack that is large enough. That may be a new
/// thread's, which inherits the caller's default device and nesting.
#[inline(always)]
pub fn with_stack_for<A>(mut launch: impl FnMut() + Send) {
    if const { size_of::<A>() <= SMALL } {
        launch()
    } else {
        elsewhere(size_of::<A>(), &mut launch)
    }
}

fn elsewhere(bytes: usize, launch: &mut (dyn FnMut() + Send)) {
    let (device, is_nested) = (DefaultDevice::get(), is_in_loop());
    let stand_in = || {
        device.install();
        let _membership = is_nested.then(|| Membership::enter(0, 1));
        launch();
    };
    let builder = thread::Builder::new().stack_size(STACK_SIZE + LAUNCHER_COPIES * bytes);
    match thread::scope(|scope| builder.spawn_scoped(scope, stand_in).map(|thread| thread.join())) {
        Ok(result) => result.unwrap_or_else(|payload| panic::resume_unwind(payload)),
        // No thread could be started, so try the caller's stack.
        Err(_) => launch(),
    }
}
