//! The HIP runtime that is installed on this machine.

use omp_backend::{Backend, Error};
use omp_hip::Hip;
use omp_test_tools::{announce_skip, require_ok};
use std::path::Path;

#[test]
fn each_gpu_conforms_or_the_error_says_why_there_is_none() {
    let message = match Hip.adapters() {
        Ok(adapters) => {
            assert!(!adapters.is_empty(), "having no GPU must be an error that says why");
            return adapters.iter().for_each(|gpu| omp_conformance::check(&**gpu));
        }
        Err(Error::Unavailable(message)) => message,
        Err(error) => panic!("{error:?} is not Unavailable"),
    };
    let installed = if message.starts_with("the HIP runtime lib") { Err(&message) } else { Ok(()) };
    if require_ok("the HIP runtime", installed).is_none() {
        return;
    }
    announce_skip("an AMD GPU", &message);
    if cfg!(target_os = "linux")
        && !["/dev/kfd", "/dev/dxg"].map(Path::new).iter().any(|p| p.exists())
    {
        let codes = ["hipErrorNoDevice (100)", "hipErrorInvalidDevice (101)"];
        assert!(message.starts_with("hip") && codes.iter().any(|code| message.contains(code)));
        assert!(message.contains("/dev/kfd is missing") && message.contains("install the driver"));
    }
}
