//! `Staging` over a stream that does its work as late as it may.

use omp_backend::{Error, Result, Staging, Stream};
use std::cell::{Cell, RefCell};
use std::mem::MaybeUninit;
use std::ptr::{self, NonNull};

const BUFFER: usize = 1024;
const MEMORY: usize = 8 * BUFFER;

#[derive(Default)]
struct Lazy {
    device: RefCell<Vec<u8>>,
    pinned: RefCell<Vec<Vec<u8>>>,
    copies: RefCell<Vec<(*mut u8, *const u8, usize)>>,
    done: Cell<usize>,
    events: RefCell<Vec<usize>>,
    live: Cell<usize>,
    waits: Cell<usize>,
    /// Waits that left a copy for the device to work on.
    overlaps: Cell<usize>,
    /// Makes one call in eight fail.
    faults: RefCell<Option<fastrand::Rng>>,
}

impl Lazy {
    fn new() -> Self {
        Self { device: vec![0; MEMORY].into(), ..Self::default() }
    }

    fn call(&self) -> Result<()> {
        let fails = self.faults.borrow_mut().as_mut().is_some_and(|rng| rng.u8(..8) == 0);
        if fails { Err(Error::Unavailable("injected".into())) } else { Ok(()) }
    }

    fn address(&self, address: u64, len: usize) -> *mut u8 {
        assert!(address as usize + len <= MEMORY);
        self.device.borrow_mut().as_mut_ptr().wrapping_add(address as usize)
    }

    fn start(&self, to: *mut u8, from: *const u8, len: usize) -> Result<()> {
        self.call().map(|()| self.copies.borrow_mut().push((to, from, len)))
    }
}

// SAFETY: copies are made in order, when an event behind them is waited for.
unsafe impl Stream for &Lazy {
    type Event = usize;
    const BUFFER_BYTES: usize = BUFFER;

    fn allocate_pinned(&self, bytes: usize) -> Result<NonNull<u8>> {
        self.call()?;
        self.live.update(|live| live + 1);
        Ok(NonNull::new(self.pinned.borrow_mut().push_mut(vec![0xA5; bytes]).as_mut_ptr()).unwrap())
    }

    unsafe fn free_pinned(&self, _: NonNull<u8>) {
        assert_eq!(self.done.get(), self.copies.borrow().len(), "freed under a copy");
        self.live.update(|live| live - 1);
    }

    fn create_event(&self) -> Result<usize> {
        self.call()?;
        self.live.update(|live| live + 1);
        self.events.borrow_mut().push(0);
        Ok(self.events.borrow().len() - 1)
    }

    unsafe fn destroy_event(&self, _: usize) {
        self.live.update(|live| live - 1);
    }

    unsafe fn record(&self, event: usize) -> Result<()> {
        self.call().map(|()| self.events.borrow_mut()[event] = self.copies.borrow().len())
    }

    unsafe fn wait_for(&self, event: usize) -> Result<()> {
        self.call()?;
        let copies = self.copies.borrow();
        let end = self.events.borrow()[event].max(self.done.get());
        for &(to, from, len) in &copies[self.done.replace(end)..end] {
            // SAFETY: the device and all pinned memory live as long as the stream.
            unsafe { ptr::copy_nonoverlapping(from, to, len) };
        }
        self.waits.update(|waits| waits + 1);
        self.overlaps.update(|overlaps| overlaps + usize::from(end < copies.len()));
        Ok(())
    }

    unsafe fn start_upload(&self, to: u64, from: *const u8, len: usize) -> Result<()> {
        self.start(self.address(to, len), from, len)
    }

    unsafe fn start_download(&self, to: *mut u8, from: u64, len: usize) -> Result<()> {
        self.start(to, self.address(from, len), len)
    }
}

fn upload(staging: &Staging<&Lazy>, to: usize, bytes: &[u8]) -> Result<()> {
    let bytes: Vec<_> = bytes.iter().copied().map(MaybeUninit::new).collect();
    // SAFETY: the stream checks the range.
    unsafe { staging.upload(to as u64, &bytes) }
}

fn download(staging: &Staging<&Lazy>, to: &mut [u8], from: usize) -> Result<()> {
    // SAFETY: the stream checks the range, and all its bytes are initialized.
    unsafe { staging.download(&mut *(ptr::from_mut(to) as *mut [MaybeUninit<u8>]), from as u64) }
}

#[test]
fn small_uploads_do_not_wait() {
    let stream = Lazy::new();
    let staging = Staging::new(&stream);
    (0..8).for_each(|i| upload(&staging, i, &[i as u8]).unwrap());
    assert_eq!(stream.waits.get(), 0);
    let mut bytes = [9; 8];
    download(&staging, &mut bytes, 0).unwrap();
    assert_eq!(bytes, [0, 1, 2, 3, 4, 5, 6, 7]);
}

#[test]
fn large_copies_keep_the_device_busy() {
    let stream = Lazy::new();
    let staging = Staging::new(&stream);
    upload(&staging, 0, &[1; MEMORY]).unwrap();
    assert_eq!((stream.waits.take(), stream.overlaps.take()), (6, 6));
    download(&staging, &mut [0; MEMORY], 0).unwrap();
    assert_eq!((stream.waits.take(), stream.overlaps.take()), (8, 7));
}

#[test]
fn random_copies_survive_failures_in_bounded_memory() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let stream = Lazy::new();
        stream.faults.replace((seed % 2 == 1).then(|| rng.fork()));
        let staging = Staging::new(&stream);
        let mut model = vec![0; MEMORY];
        for _ in 0..60 {
            let longest = rng.choice([16, BUFFER + 1, 4 * BUFFER]).unwrap();
            let len = rng.usize(1..=longest);
            let start = rng.usize(..=MEMORY - len);
            let model = &mut model[start..start + len];
            if rng.u8(..3) > 0 {
                rng.fill(model);
                while upload(&staging, start, model).is_err() {}
            } else {
                let mut bytes = vec![7; len];
                while download(&staging, &mut bytes, start).is_err() {
                    assert!(bytes.iter().zip(&*model).all(|(got, want)| got == want || *got == 7));
                }
                assert_eq!(bytes, model, "seed {seed}");
            }
        }
        stream.faults.take();
        drop(staging);
        assert_eq!(*stream.device.borrow(), model, "seed {seed}");
        assert!(stream.pinned.borrow().len() <= 4);
        assert_eq!(stream.live.get(), 0);
    }
}
