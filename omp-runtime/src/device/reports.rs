//! The buffers through which a launch's kernels report to the host: panics, partial reductions and
//! printed output.
//!
//! A launch that goes well costs no fill and no copy. Its status buffer is as clean as the last
//! launch left it, and the rest is in host memory that the device writes directly.

use crate::device::OpenDevice;
use crate::error::Result;
use crate::memory::DeviceBuffer;
use omp_backend::{Mutex, Pointer};
use omp_lower::{BufferRole, Lowered, PRINT_BUFFER_WORDS};

const WORD: usize = size_of::<u64>();
/// A device keeps enough clean channels for one thread's unfinished loops, and for one more.
const KEPT_CHANNELS: usize = super::pending::MAX_LOOPS + 1;
/// The most words in the mailbox of each.
const KEPT_WORDS: usize = 32 << 10;

/// A device's channels that no launch is using. Their status and alarm are all ones.
#[derive(Default)]
pub(crate) struct CleanChannels(Mutex<Vec<Channel>>);

struct Channel {
    status: DeviceBuffer,
    /// The alarm's word, and then the partials.
    mailbox: DeviceBuffer,
}

/// Where one launch reports.
pub(crate) struct ReportBuffers {
    open: &'static OpenDevice,
    channel: Option<Channel>,
    prints: Option<DeviceBuffer>,
    status_words: usize,
    partial_words: usize,
}

/// The contents of [`ReportBuffers`] after their launch.
#[derive(Default)]
pub(crate) struct KernelReports {
    /// Empty if the kernels have left it clean.
    pub(crate) status: Vec<u64>,
    mailbox: Vec<u64>,
    pub(crate) prints: Vec<u64>,
}

impl Channel {
    fn take(open: &'static OpenDevice, status_words: usize, mailbox_words: usize) -> Result<Self> {
        let [status, mailbox] = [status_words, mailbox_words].map(|words| words * WORD);
        let mut clean = open.clean_channels.0.lock();
        let fits = |it: &Self| it.status.len() >= status && it.mailbox.len() >= mailbox;
        if let Some(position) = clean.iter().rposition(fits) {
            return Ok(clean.remove(position));
        }
        // The oldest makes way, or many small channels could keep out a larger one for ever.
        let _retired = (clean.len() == KEPT_CHANNELS).then(|| clean.remove(0));
        drop(clean);
        let (status, mailbox) = (open.pool.allocate(status)?, open.mapped.allocate(mailbox)?);
        status.fill(0, status.len(), 0xFF)?;
        mailbox.fill(0, WORD, 0xFF)?;
        Ok(Self { status, mailbox })
    }

    fn give_back(self, open: &OpenDevice) {
        let mut clean = open.clean_channels.0.lock();
        if clean.len() < KEPT_CHANNELS && self.mailbox.len() <= KEPT_WORDS * WORD {
            clean.push(self);
        }
    }
}

impl ReportBuffers {
    pub(crate) fn new(open: &'static OpenDevice, lowered: &Lowered, teams: u32) -> Result<Self> {
        let status_words = lowered.status_bytes() / WORD;
        let partial_words = lowered.partial_words() * teams as usize;
        let channel = || Channel::take(open, status_words, 1 + partial_words);
        let channel = (status_words + partial_words > 0).then(channel).transpose()?;
        let prints = || {
            let buffer = open.pool.allocate(PRINT_BUFFER_WORDS * WORD)?;
            buffer.fill(0, WORD, 0).map(|()| buffer)
        };
        let prints = lowered.uses(&BufferRole::Prints).then(prints).transpose()?;
        Ok(Self { open, channel, prints, status_words, partial_words })
    }

    /// The start of the buffer that has this role.
    pub(crate) fn pointer(&self, role: &BufferRole) -> Pointer {
        match (role, &self.channel, &self.prints) {
            (BufferRole::Status, Some(channel), _) => channel.status.pointer(),
            (BufferRole::Alarm, Some(channel), _) => channel.mailbox.pointer(),
            (BufferRole::Partials, Some(it), _) => it.mailbox.pointer().offset_by(WORD as i64),
            (BufferRole::Prints, _, Some(prints)) => prints.pointer(),
            _ => unreachable!("a kernel that reports has room for it"),
        }
    }

    pub(crate) fn bytes(&self) -> usize {
        let prints = self.prints.as_ref().map_or(0, DeviceBuffer::len);
        (self.status_words + self.partial_words) * WORD + prints
    }

    /// Waits for the kernels, and reads what they report. Without a buffer, it returns at once.
    pub(crate) fn read(self) -> Result<KernelReports> {
        let mut reports = KernelReports::default();
        if let Some(channel) = self.channel {
            reports.mailbox = channel.mailbox.download_words(1 + self.partial_words)?;
            match reports.mailbox[0] {
                u64::MAX => channel.give_back(self.open),
                _ => reports.status = channel.status.download_words(self.status_words)?,
            }
        }
        if let Some(prints) = self.prints {
            reports.prints = prints.download_words(PRINT_BUFFER_WORDS)?;
        }
        Ok(reports)
    }
}

impl KernelReports {
    pub(crate) fn partials(&self) -> &[u64] {
        self.mailbox.get(1..).unwrap_or_default()
    }
}
