//! One case of the suite, and how it is judged.

use omp::Device;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

/// What `#[case]` and `#[scenario]` register.
pub struct Case {
    pub module: &'static str,
    pub name: &'static str,
    pub run: fn(),
    pub runs_on: RunsOn,
}

/// Where a case's loops are to run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum RunsOn {
    Device,
    Both,
    Host,
}

inventory::collect!(Case);

impl Case {
    /// All cases, by name.
    pub fn all() -> Vec<&'static Self> {
        let mut all: Vec<_> = inventory::iter::<Self>().collect();
        all.sort_by_key(|case| (case.module, case.name));
        all
    }

    /// Whether `device` has what it tests. Not every device's memory has addresses.
    pub fn is_supported(&self, device: Device) -> bool {
        let take_pointer = || device.pointer(&omp::Mapped::to(vec![0u32])[..]).is_some();
        let is_refused = |panic: Panic| panic.message.contains("has no addresses");
        !self.module.ends_with("::pointers")
            || !catch(|| device.install(take_pointer)).is_err_and(is_refused)
    }

    /// It passes only if its loops ran where they are meant to, and nowhere else.
    pub fn check(&self, device: Device) -> Result<(), String> {
        let launches = || [device, Device::host()].map(|each| each.stats().launches);
        let before = launches();
        catch(|| device.install(self.run)).map_err(|panic| panic.to_string())?;
        let [on_device, on_host] = [0, 1].map(|place| launches()[place] > before[place]);
        let mistake = match self.runs_on {
            _ if !on_device && !on_host => "no loop ran",
            _ if device.is_host() => return Ok(()),
            RunsOn::Device if on_host => "a loop fell back to the host",
            RunsOn::Both if !on_device => "no loop ran on the device",
            RunsOn::Host if on_device => "a loop left the host",
            _ => return Ok(()),
        };
        Err(mistake.into())
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let module = self.module.split_once("::").map_or("", |(_, inside)| inside);
        write!(f, "{module}::{}", self.name)
    }
}

/// A panic that was caught.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Panic {
    pub message: String,
    /// The file and the line.
    pub location: String,
}

impl fmt::Display for Panic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (at {})", self.message, self.location)
    }
}

/// Runs `work`, and catches its panic without printing it.
pub fn catch<R>(work: impl FnOnce() -> R) -> Result<R, Panic> {
    // A host loop panics on any of its threads, and only the payload reaches the caller.
    static SEEN: std::sync::Mutex<Vec<Panic>> = std::sync::Mutex::new(Vec::new());
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        panic::set_hook(Box::new(|info| {
            let message = info.payload_as_str().unwrap_or_default().to_owned();
            let location = info.location().map(|at| format!("{}:{}", at.file(), at.line()));
            SEEN.lock().unwrap().push(Panic { message, location: location.unwrap_or_default() });
        }));
    });
    panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
        let owned = payload.downcast_ref::<String>().map(String::as_str);
        let message = owned.or(payload.downcast_ref::<&str>().copied()).unwrap_or_default();
        let seen = SEEN.lock().unwrap();
        seen.iter().rfind(|panic| panic.message == message).expect("the hook saw it").clone()
    })
}

/// The message of the panic that `work` must end in.
#[track_caller]
pub fn panic_of<R>(work: impl FnOnce() -> R) -> String {
    catch(work).err().expect("this should panic").message
}

/// The body of a `#[case]`.
pub fn compare(marked: fn() -> String, serial: fn() -> String, panics: bool) {
    let [actual, expected] = [marked, serial].map(catch);
    assert!(expected.is_err() == panics, "the serial loop gives {:.300}", format!("{expected:?}"));
    let (actual, expected) = (format!("{actual:?}"), format!("{expected:?}"));
    let Some(same) = actual.chars().zip(expected.chars()).position(|(a, b)| a != b) else { return };
    let around =
        |text: &str| text.chars().skip(same.saturating_sub(150)).take(350).collect::<String>();
    panic!(
        "the results differ at character {same}\n  marked: {}\n  serial: {}",
        around(&actual),
        around(&expected)
    );
}

/// Asserts that `work` panics with a message that contains all of `parts`.
#[track_caller]
pub fn assert_panics<R>(parts: &[&str], work: impl FnOnce() -> R) {
    let message = panic_of(work);
    assert!(parts.iter().all(|part| message.contains(part)), "{parts:?} are not all in: {message}");
}
