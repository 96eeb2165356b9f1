//! Failures on request.

use crate::{misuse, setting};
use std::sync::LazyLock;

/// The variable that [`Failures::from_env`] reads.
pub const FAIL_VARIABLE: &str = "OMP_STAND_IN_FAIL";

/// Starts the line on standard error that names a call which was made to fail.
pub const INJECTED: &str = "stand-in driver: failing ";

/// The code of an unknown error, in both CUDA and HIP.
const UNKNOWN_ERROR: u32 = 999;

/// The failures that `OMP_STAND_IN_FAIL` asks for, as a list with commas. `N` counts from 1, and
/// `:1` may be left out. Letter case and spaces don't matter.
///
/// | Item | Effect |
/// |---|---|
/// | `no-device` | The driver finds no device. |
/// | `out-of-memory:N` | Device allocations fail, from the Nth on. |
/// | `launch:N` | The Nth launch is refused. The device stays usable. |
/// | `lost:N` | The Nth launch is accepted, and loses the device when it runs. |
/// | `call:N=CODE` | The Nth call of any function fails with `CODE`, by default 999. |
/// | `FUNCTION:N=CODE` | The same for the Nth call of one function, such as `cuInit=803`. |
#[derive(Debug, Default)]
pub struct Failures(Vec<Rule>);

#[derive(Debug)]
struct Rule {
    name: String,
    nth: u64,
    code: u32,
    seen: u64,
}

/// How a launch fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LaunchFailure {
    /// The call fails, and nothing else does.
    Refused,
    /// The call succeeds. Once the kernel has had its turn, every call on the device fails.
    Lost,
}

impl Failures {
    /// Reads [`FAIL_VARIABLE`]. A bad value is a [`misuse`].
    pub fn from_env() -> Self {
        let text = setting(FAIL_VARIABLE).unwrap_or_default();
        Self::parse(&text).unwrap_or_else(|| {
            misuse(format_args!(
                "{FAIL_VARIABLE}={text:?} is not a list of no-device, out-of-memory[:N], \
                 launch[:N], lost[:N], call[:N][=CODE] and FUNCTION[:N][=CODE]"
            ))
        })
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.split_whitespace().collect::<String>().to_ascii_lowercase();
        let rules = text.split(',').filter(|item| !item.is_empty()).map(|item| {
            let (item, code) = item.split_once('=').map_or((item, None), |(a, b)| (a, Some(b)));
            let (name, nth) = item.split_once(':').unwrap_or((item, "1"));
            let known = matches!(name, "no-device" | "out-of-memory" | "launch" | "lost" | "call")
                || name.starts_with("cu")
                || name.starts_with("hip");
            let nth = nth.parse().ok().filter(|&nth| known && nth > 0)?;
            let code = code.map_or(Ok(UNKNOWN_ERROR), str::parse).ok()?;
            Some(Rule { name: name.into(), nth, code, seen: 0 })
        });
        rules.collect::<Option<_>>().map(Self)
    }

    /// Whether the driver finds no device.
    pub fn no_device(&self) -> bool {
        self.0.iter().any(|rule| rule.name == "no-device")
    }

    /// Counts a call of `function`, and gives the code that it fails with.
    pub fn call(&mut self, function: &str) -> Option<u32> {
        static IS_TRACED: LazyLock<bool> =
            LazyLock::new(|| setting("OMP_STAND_IN_TRACE").is_some());
        if *IS_TRACED {
            eprintln!("stand-in driver: calling {function}");
        }
        let any = self.count("call", u64::eq);
        let code = self.count(function, u64::eq).or(any);
        code.inspect(|_| eprintln!("{INJECTED}{function}"))
    }

    /// Counts an allocation of device memory, and tells whether it fails.
    pub fn out_of_memory(&mut self) -> bool {
        self.count("out-of-memory", u64::ge).is_some()
    }

    /// Counts a launch, and tells how it fails.
    pub fn launch(&mut self) -> Option<LaunchFailure> {
        let lost = self.count("lost", u64::eq).map(|_| LaunchFailure::Lost);
        self.count("launch", u64::eq).map(|_| LaunchFailure::Refused).or(lost)
    }

    fn count(&mut self, name: &str, due: fn(&u64, &u64) -> bool) -> Option<u32> {
        let rules = self.0.iter_mut().filter(|rule| rule.name.eq_ignore_ascii_case(name));
        rules.fold(None, |code, rule| {
            rule.seen += 1;
            code.or(due(&rule.seen, &rule.nth).then_some(rule.code))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_rule_fires_at_its_count() {
        let text = " Out-Of-Memory : 2, launch, lost:3, call:2, cuInit:2 = 803,";
        let mut failures = Failures::parse(text).unwrap();
        assert!(!failures.no_device());
        assert_eq!([(); 3].map(|()| failures.out_of_memory()), [false, true, true]);
        let launches = [Some(LaunchFailure::Refused), None, Some(LaunchFailure::Lost), None];
        assert_eq!([(); 4].map(|()| failures.launch()), launches);
        let codes = ["cuInit", "cuOther", "cuInit", "cuInit"].map(|name| failures.call(name));
        assert_eq!(codes, [None, Some(999), Some(803), None]);
    }

    #[test]
    fn mistakes_are_refused() {
        for text in ["oom", "launch:0", "launch:x", "call=x"] {
            assert!(Failures::parse(text).is_none(), "{text}");
        }
    }
}
