use super::DeviceBuffer;
use crate::error::Error;
use crate::mock::Machine;

const MIB: usize = 1 << 20;

#[test]
fn small_requests_share_a_block_and_large_ones_are_reused() {
    let machine = Machine::new();
    let pool = &machine.open().pool;
    for _ in 0..3 {
        let _small: Vec<_> = (0..1000).map(|bytes| pool.allocate(bytes).unwrap()).collect();
        let _large = pool.allocate(6 * MIB).unwrap();
    }
    drop(pool.allocate(6 * MIB - 5000).unwrap());
    assert_eq!(machine.gpu.calls("allocate"), 2);
}

#[test]
fn the_cache_is_bounded() {
    let machine = Machine::new();
    let pool = &machine.open().pool;
    drop([5, 6, 7, 8, 20].map(|size| pool.allocate(size * MIB).unwrap()));
    assert_eq!(machine.gpu.state().used(), (7 + 8) * MIB);
}

#[test]
fn the_cache_makes_way_when_memory_runs_out() {
    let machine = Machine::new();
    let pool = &machine.open().pool;
    drop(pool.allocate(10 * MIB).unwrap());
    let held = [32, 31].map(|size| pool.allocate(size * MIB).unwrap());
    // There is no room for a shared block, but there is for the request itself.
    let _small = pool.allocate(100).unwrap();
    let full = pool.allocate(2 * MIB).err().unwrap();
    assert_eq!(full, Error::NoRoom { bytes: 2 << 20, used: (63 << 20) + 256, memory: 64 << 20 });
    drop(held);
    assert!(pool.allocate(2 * MIB).is_ok());
}

#[test]
fn a_request_past_the_limit_never_reaches_the_driver() {
    let machine = Machine::with(&[], |info| info.max_allocation = 4096 + 100);
    let pool = &machine.open().pool;
    for bytes in [4097, usize::MAX] {
        assert_eq!(
            pool.allocate(bytes).err(),
            Some(Error::TooLarge { bytes: bytes as u64, limit: 4096 })
        );
    }
    assert_eq!(machine.gpu.calls("allocate"), 0);
    assert!(pool.allocate(4096).is_ok() && pool.allocate(1).is_ok());
}

#[test]
fn buffers_of_many_threads_are_padded_and_disjoint() {
    let machine = Machine::with(&[], |info| info.max_allocation = 16 << 10);
    machine.on_threads(6, |thread| {
        let mut rng = fastrand::Rng::with_seed(thread as u64);
        let mut live: Vec<(DeviceBuffer, usize, u8)> = Vec::new();
        for _ in 0..500 {
            let (bytes, mark) = (rng.usize(1..3000), rng.u8(..));
            let buffer = machine.open().pool.allocate(bytes).unwrap();
            assert_eq!(buffer.pointer().offset % 256, 0);
            buffer.fill(0, bytes.next_multiple_of(4), mark).unwrap();
            live.push((buffer, bytes.div_ceil(4), mark));
            if live.len() > 12 {
                let (buffer, words, mark) = live.swap_remove(rng.usize(..12));
                for word in (0..words).step_by(64).chain([words - 1]) {
                    assert_eq!(machine.gpu.get(buffer.pointer(), word).to_ne_bytes(), [mark; 4]);
                }
            }
        }
    });
    assert!(machine.gpu.state().used() <= 64 * (16 << 10));
}
