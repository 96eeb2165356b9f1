//! Outside checks of compiled kernels.

use crate::{printed, require, require_ok};
use object::{Object, ObjectSymbol, SymbolKind};
use std::fs;
use std::path::Path;
use std::process::Command;

const ANOTHER_RELEASE: &str = "the one in PATH doesn't know it; scripts/test installs one";

/// What `ptxas` made of a file.
#[derive(Debug)]
pub struct Assembled {
    /// The kernels that the cubin exports.
    pub symbols: Vec<String>,
    /// The registers and memory that they use, in words.
    pub report: String,
}

/// Assembles a PTX file for `arch` with NVIDIA's `ptxas`.
///
/// # Panics
/// On any error or warning.
#[track_caller]
pub fn assemble_ptx(path: &Path, arch: &str) -> Option<Assembled> {
    let program = require("ptxas")?;
    let is_known = accepts(Command::new(&program).arg("--help")).contains(&format!("'{arch}'"));
    require_ok(&format!("a ptxas for {arch}"), is_known.then_some(()).ok_or(ANOTHER_RELEASE))?;
    let mut ptxas = Command::new(program);
    let cubin = tempfile::NamedTempFile::new().expect("a temporary file can be made");
    ptxas.args(["--warning-as-error", "--verbose", "--gpu-name", arch, "--output-file"]);
    let report = accepts(ptxas.args([cubin.path(), path]));
    Some(Assembled { symbols: exported_symbols(cubin.path()), report })
}

/// Checks a SPIR-V file against Vulkan 1.2's rules with `spirv-val`.
///
/// # Panics
/// If it breaks one.
#[track_caller]
pub fn validate_spirv(path: &Path) -> Option<()> {
    accepts(Command::new(require("spirv-val")?).args(["--target-env", "vulkan1.2"]).arg(path));
    Some(())
}

#[track_caller]
fn accepts(checker: &mut Command) -> String {
    let output = checker.output().expect("the tool can be started");
    let printed = printed(&output);
    assert!(output.status.success(), "{checker:?}: {}\n{printed}", output.status);
    printed
}

/// The kernels that a driver would find in an AMD code object, a cubin or a SPIR-V module.
///
/// # Panics
/// If the file is none of these. For PTX, use [`assemble_ptx`].
#[track_caller]
pub fn exported_symbols(path: &Path) -> Vec<String> {
    let bytes = fs::read(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
    let symbols = entry_points(&bytes).or_else(|| global_functions(&bytes));
    symbols.unwrap_or_else(|| panic!("{} is neither ELF nor SPIR-V", path.display()))
}

/// Weak functions are left out: they are the assembler's own routines, as for division.
fn global_functions(elf: &[u8]) -> Option<Vec<String>> {
    let file = object::File::parse(elf).ok()?;
    let is_linked = file.dynamic_symbol_table().is_some();
    let symbols = if is_linked { file.dynamic_symbols() } else { file.symbols() };
    symbols
        .filter(|symbol| symbol.is_global() && !symbol.is_weak() && symbol.is_definition())
        .filter(|symbol| symbol.kind() == SymbolKind::Text)
        .map(|symbol| symbol.name().ok().map(String::from))
        .collect()
}

fn entry_points(spirv: &[u8]) -> Option<Vec<String>> {
    const MAGIC: u32 = 0x0723_0203;
    const OP_ENTRY_POINT: u16 = 15;
    let mut rest = spirv.strip_prefix(&MAGIC.to_le_bytes())?.get(16..)?;
    let mut names = Vec::new();
    while let Some(&[a, b, c, d]) = rest.first_chunk() {
        let (opcode, words) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
        let instruction;
        (instruction, rest) = rest.split_at_checked(4 * usize::from(words.max(1)))?;
        if opcode == OP_ENTRY_POINT {
            let name = std::ffi::CStr::from_bytes_until_nul(instruction.get(12..)?).ok()?;
            names.push(name.to_str().ok()?.into());
        }
    }
    Some(names)
}
