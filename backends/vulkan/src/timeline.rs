//! An in-order stream of commands, submitted in batches and as late as possible.
//!
//! Batches are numbered from 1, and each signals a timeline semaphore with its number when it ends.
//! A few command buffers are reused in rotation, so memory is bounded however far the host runs
//! ahead.

use crate::device::LogicalDevice;
use crate::error::During;
use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stages};
use omp_backend::{DeviceKind, Error, Result, lock};
use std::hint;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// The most batches that are open or in flight.
const BATCHES: u64 = 4;
/// A batch is submitted as soon as it has this many commands.
const BATCH_COMMANDS: u32 = 64;
/// How long a wait polls. A thread that sleeps instead learns of the end about 30 µs later.
const POLLING: Duration = Duration::from_millis(1);

const WORK: Stages = Stages::from_raw(Stages::COMPUTE_SHADER.as_raw() | Stages::TRANSFER.as_raw());
const WRITES: Access =
    Access::from_raw(Access::SHADER_WRITE.as_raw() | Access::TRANSFER_WRITE.as_raw());

pub struct CommandTimeline {
    device: Arc<LogicalDevice>,
    semaphore: vk::Semaphore,
    /// This lock is never held while waiting for the device.
    recorder: Mutex<RecordingState>,
    /// The last batch that is known to have ended.
    completed: AtomicU64,
    /// The first failed submission or wait. It is permanent, since later results can't be trusted
    /// once work is lost.
    failure: OnceLock<Error>,
}

/// The objects that Vulkan requires to be used by one thread at a time, and the open batch.
#[derive(Default)]
struct RecordingState {
    queue: vk::Queue,
    pool: vk::CommandPool,
    buffers: Vec<vk::CommandBuffer>,
    submitted: u64,
    /// The number of commands in the open batch, or 0 if none is open.
    commands: u32,
}

impl RecordingState {
    fn open_buffer(&self) -> vk::CommandBuffer {
        self.buffers[(self.submitted % BATCHES) as usize]
    }
}

impl CommandTimeline {
    /// Takes over the device's only queue.
    pub fn new(device: &Arc<LogicalDevice>) -> Result<Self> {
        let mut timeline = Self {
            device: Arc::clone(device),
            semaphore: vk::Semaphore::null(),
            recorder: Mutex::default(),
            completed: AtomicU64::new(0),
            failure: OnceLock::new(),
        };
        let (raw, family) = (&device.raw, device.adapter.family);
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let semaphore = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        let reusable = vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER
            | vk::CommandPoolCreateFlags::TRANSIENT;
        let pool = vk::CommandPoolCreateInfo::default().flags(reusable).queue_family_index(family);
        let buffers = vk::CommandBufferAllocateInfo::default().command_buffer_count(BATCHES as u32);
        let recorder = timeline.recorder.get_mut().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: `LogicalDevice::create` enabled timeline semaphores, and created one queue of
        // this family.
        unsafe {
            timeline.semaphore =
                raw.create_semaphore(&semaphore, None).during("vkCreateSemaphore")?;
            recorder.queue = raw.get_device_queue(family, 0);
            recorder.pool = raw.create_command_pool(&pool, None).during("vkCreateCommandPool")?;
            recorder.buffers = raw
                .allocate_command_buffers(&buffers.command_pool(recorder.pool))
                .during("vkAllocateCommandBuffers")?;
        }
        Ok(timeline)
    }

    /// Appends the commands that `write` records, after a barrier that makes all earlier writes
    /// visible to them.
    pub fn record(&self, write: impl FnOnce(&ash::Device, vk::CommandBuffer)) -> Result<()> {
        let mut recorder = self.open_batch()?;
        self.barrier(recorder.open_buffer());
        write(&self.device.raw, recorder.open_buffer());
        recorder.commands += 1;
        if recorder.commands == BATCH_COMMANDS {
            self.submit_from(recorder)?;
        }
        Ok(())
    }

    /// Records a barrier between two commands of one [`record`](Self::record) call. `buffer` must
    /// be the command buffer that `record` passed.
    pub fn barrier(&self, buffer: vk::CommandBuffer) {
        self.publish(buffer, WORK, WRITES | Access::SHADER_READ | Access::TRANSFER_READ);
    }

    /// Submits all recorded work, and returns the number of the last batch.
    pub fn submit(&self) -> Result<u64> {
        self.submit_from(self.lock()?)
    }

    /// Waits for a submitted batch, after which its writes are visible to the host.
    pub fn wait_for(&self, batch: u64) -> Result<()> {
        if self.completed.load(Acquire) < batch {
            self.poll(batch);
            let (semaphores, values) = ([self.semaphore], [batch]);
            let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
            // SAFETY: the semaphore is a timeline, which any number of threads may wait on.
            let result = unsafe { self.device.raw.wait_semaphores(&info, u64::MAX) };
            self.remember(result.during("vkWaitSemaphores"))?;
            self.completed.fetch_max(batch, Release);
        }
        Ok(())
    }

    /// Returns once `batch` has ended, or has turned out to be long. A software device needs the
    /// core more.
    fn poll(&self, batch: u64) {
        let (start, is_gpu) =
            (Instant::now(), self.device.adapter.info.kind != DeviceKind::Software);
        // SAFETY: the semaphore is a timeline, which any number of threads may read.
        let ended = || unsafe { self.device.raw.get_semaphore_counter_value(self.semaphore) };
        while is_gpu && ended().is_ok_and(|it| it < batch) && start.elapsed() < POLLING {
            hint::spin_loop();
        }
    }

    /// Waits for all recorded work.
    pub fn finish(&self) -> Result<()> {
        self.wait_for(self.submit()?)
    }

    /// Whether all recorded work is known to have ended.
    pub fn is_idle(&self) -> Result<bool> {
        let recorder = self.lock()?;
        Ok(recorder.commands == 0 && recorder.submitted == self.completed.load(Acquire))
    }

    fn lock(&self) -> Result<MutexGuard<'_, RecordingState>> {
        let recorder = lock(&self.recorder);
        self.failure.get().cloned().map_or(Ok(recorder), Err)
    }

    fn remember(&self, result: Result<()>) -> Result<()> {
        result.map_err(|error| self.failure.get_or_init(|| error).clone())
    }

    fn open_batch(&self) -> Result<MutexGuard<'_, RecordingState>> {
        loop {
            let recorder = self.lock()?;
            if recorder.commands > 0 {
                return Ok(recorder);
            }
            let last_user = (recorder.submitted + 1).saturating_sub(BATCHES);
            if self.completed.load(Acquire) >= last_user {
                let once = vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT;
                let info = vk::CommandBufferBeginInfo::default().flags(once);
                // SAFETY: the last batch that used this command buffer has completed, and the lock
                // gives us exclusive use of its pool.
                unsafe { self.device.raw.begin_command_buffer(recorder.open_buffer(), &info) }
                    .during("vkBeginCommandBuffer")?;
                return Ok(recorder);
            }
            drop(recorder);
            self.wait_for(last_user)?;
        }
    }

    fn submit_from(&self, mut recorder: MutexGuard<'_, RecordingState>) -> Result<u64> {
        if recorder.commands > 0 {
            self.remember(self.submit_open_batch(&recorder))?;
            recorder.submitted += 1;
            recorder.commands = 0;
        }
        let batch = recorder.submitted;
        drop(recorder);
        // A software driver compiles and runs on threads of this process, and crashes if the
        // process exits meanwhile. Waiting loses little, since it shares the host's cores anyway.
        if self.device.adapter.info.kind == DeviceKind::Software {
            self.wait_for(batch)?;
        }
        Ok(batch)
    }

    fn submit_open_batch(&self, recorder: &RecordingState) -> Result<()> {
        let buffers = [recorder.open_buffer()];
        self.publish(buffers[0], Stages::HOST, Access::HOST_READ | Access::HOST_WRITE);
        let (semaphores, values) = ([self.semaphore], [recorder.submitted + 1]);
        let mut signal =
            vk::TimelineSemaphoreSubmitInfo::default().signal_semaphore_values(&values);
        let info = vk::SubmitInfo::default()
            .command_buffers(&buffers)
            .signal_semaphores(&semaphores)
            .push_next(&mut signal);
        let raw = &self.device.raw;
        // SAFETY: the command buffer is recording, and the lock on `recorder` gives us exclusive
        // use of its pool and the queue. Each batch signals a larger value than the last.
        unsafe {
            raw.end_command_buffer(buffers[0]).during("vkEndCommandBuffer")?;
            raw.queue_submit(recorder.queue, &[info], vk::Fence::null()).during("vkQueueSubmit")
        }
    }

    /// Records a barrier that makes the writes of all earlier commands, in any batch, visible to
    /// later accesses in `stages`.
    fn publish(&self, buffer: vk::CommandBuffer, stages: Stages, access: Access) {
        let memory = [vk::MemoryBarrier::default().src_access_mask(WRITES).dst_access_mask(access)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: every caller passes the open batch's command buffer while holding the recorder's
        // lock, so the buffer is recording and no other thread uses its pool.
        unsafe {
            self.device.raw.cmd_pipeline_barrier(buffer, WORK, stages, flags, &memory, &[], &[]);
        }
    }
}

impl Drop for CommandTimeline {
    fn drop(&mut self) {
        let recorder = self.recorder.get_mut().unwrap_or_else(PoisonError::into_inner);
        let raw = &self.device.raw;
        // SAFETY: the handles are ours or null, and `&mut self` excludes other users of the queue.
        // After the wait the device is idle or lost, so nothing uses them.
        unsafe {
            let _ = raw.device_wait_idle();
            raw.destroy_command_pool(recorder.pool, None);
            raw.destroy_semaphore(self.semaphore, None);
        }
    }
}
