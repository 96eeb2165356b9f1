//! What several tests of the suite's program know about its cases.

/// Whether a warning is of a loop that is no kernel on any device, in a case that tests just that.
pub fn is_meant_to_be_refused(warning: &str) -> bool {
    let causes = ["calls itself", "that kernels know by that name", "is not marked"];
    causes.iter().any(|cause| warning.contains(cause))
        || warning.contains("the loop at tests/suite/src/faithful/kernel/refused.rs")
}
