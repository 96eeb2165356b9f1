//! `omp-suite run`: the chosen cases, on the default device.

use crate::case::Case;

/// Starts the line that `--verbose` prints before a case.
pub const RUNNING: &str = "running ";

#[derive(Default)]
pub struct Options<'a> {
    parts: Vec<&'a str>,
    verbose: bool,
    /// The place of the first case, and the distance to the next.
    share: Option<(usize, usize)>,
}

impl<'a> Options<'a> {
    pub fn parse(arguments: &[&'a str]) -> Option<Self> {
        let mut options = Self::default();
        for &argument in arguments {
            if let Some(share) = argument.strip_prefix("--share=") {
                let (own, all) = share.split_once('/')?;
                let (own, all): (usize, _) = (own.parse().ok()?, all.parse().ok()?);
                options.share = Some((own.checked_sub(1).filter(|&first| first < all)?, all));
            } else if argument == "--verbose" {
                options.verbose = true;
            } else if argument.starts_with('-') {
                return None;
            } else {
                options.parts.push(argument);
            }
        }
        Some(options)
    }

    fn chooses(&self, name: &str) -> bool {
        self.parts.is_empty() || self.parts.iter().any(|part| name.contains(part))
    }

    /// Whether there was a case, and all passed.
    pub fn run(&self) -> bool {
        let (device, (first, step)) = (omp::default_device(), self.share.unwrap_or((0, 1)));
        let mut cases = Case::all();
        cases.retain(|case| self.chooses(&case.to_string()));
        let (mut passed, mut failed) = (0, 0);
        for case in cases.into_iter().skip(first).step_by(step) {
            if self.verbose {
                println!("{RUNNING}{case}");
            }
            if !case.is_supported(device) {
                println!("NOT SUPPORTED {case}: the device's memory has no addresses");
                continue;
            }
            match case.check(device) {
                Ok(()) => passed += 1,
                Err(why) => {
                    println!("FAILED {case}: {why}");
                    failed += 1;
                }
            }
        }
        if device.is_host() {
            let omp::Stats { launches, vector_launches, .. } = device.stats();
            println!("{vector_launches} of {launches} launches ran as vector code");
        }
        println!("{device}: {passed} passed, {failed} failed");
        failed == 0 && passed > 0
    }
}
