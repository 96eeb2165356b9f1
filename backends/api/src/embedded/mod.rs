//! The images that `cargo omp build` puts in an executable.
//!
//! They lie in an ELF section that is not loaded, so a program reads them from its own file.

mod container;
mod elf;

pub use container::Embedded;
pub use elf::{SECTION_NAME, SECTION_TYPE, read_sections};

use omp_ir::Kernel;
use std::fs::File;
use std::sync::LazyLock;

/// The images in this process's executable for the back end called `backend`.
pub fn own_images(backend: &str) -> impl Iterator<Item = &'static Embedded<'static>> {
    static IMAGES: LazyLock<Vec<Embedded<'static>>> = LazyLock::new(|| {
        // `/proc/self/exe` opens the running executable even if a rebuild has replaced the file.
        let file = cfg!(target_os = "linux").then(|| File::open("/proc/self/exe").ok()).flatten();
        let bytes = file.and_then(|mut file| read_sections(&mut file).ok()).unwrap_or_default();
        Embedded::decode_all(bytes.leak()).unwrap_or_default()
    });
    IMAGES.iter().filter(move |image| image.backend == backend)
}

/// The hexadecimal SHA-256 of the library's version and the kernel's IR, without the kernel's name.
///
/// The name is left out since it depends on the order in which loops are first launched.
pub fn digest(kernel: &Kernel) -> String {
    let nameless = Kernel { name: String::new(), ..kernel.clone() };
    let text = format!("{}\n{nameless}", env!("CARGO_PKG_VERSION"));
    hmac_sha256::Hash::hash(text.as_bytes()).map(|byte| format!("{byte:02x}")).concat()
}

#[test]
fn a_digest_depends_on_all_but_the_name() {
    let of = |name, team_size| digest(&omp_ir::Builder::new(name, team_size).finish());
    assert_eq!(of("first", 64), of("second", 64));
    assert_ne!(of("first", 64), of("first", 128));
}
