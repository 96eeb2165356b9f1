//! Runs an instance of a generic function before `main`.
//!
//! Rust has no generic statics, but assembly in a generic function is emitted for each instance.

/// Does nothing when it runs. Instantiating it adds each `$function` to the program's constructors,
/// of which lower priorities run first, and then the `$line`s of assembly.
///
/// # Safety
/// Each function must be `extern "C"`, take no arguments, and be sound to call before `main`.
macro_rules! before_main {
    ($($priority:literal => $function:path),+ $(; $($line:literal),+)?) => {
        #[cfg(all(
            target_os = "linux",
            any(target_arch = "x86_64", target_arch = "aarch64", target_arch = "riscv64")
        ))]
        std::arch::asm!(
            $(
                concat!(".pushsection .init_array.", $priority, ", \"aw\", %init_array"),
                ".balign 8",
                ".8byte {}",
                ".popsection",
            )+
            $($($line,)+)?
            $(sym $function,)+
            options(nomem, nostack, preserves_flags),
        );
    };
}

pub(crate) use before_main;
