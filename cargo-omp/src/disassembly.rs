//! Disassembles an embedded image: PTX, SPIR-V or an AMD code object.

use omp_backend::embedded::Embedded;
use rspirv::binary::Disassemble;
use std::io::Write;
use std::ops::RangeInclusive;
use std::process::Command;
use tempfile::NamedTempFile;

/// The versions to look for as `llvm-objdump-N`. The newest wins, since old ones lack recent chips.
const VERSIONS: RangeInclusive<u32> = 15..=32;

/// Why an image can't be shown.
#[derive(Debug, thiserror::Error)]
pub enum NoText {
    #[error("LLVM has no disassembler for GFX6 and GFX7")]
    TooOld,
    #[error("AMD code takes llvm-objdump, which is not installed")]
    NoTool,
    #[error("{0}")]
    Failed(String),
}

pub fn text(image: &Embedded<'_>) -> Result<String, NoText> {
    match image.extension {
        "co" if ["gfx6", "gfx7"].iter().any(|old| image.arch.starts_with(old)) => {
            Err(NoText::TooOld)
        }
        "co" => code_object(image.code),
        "spv" => Ok(rspirv::dr::load_bytes(image.code).map_err(failed)?.disassemble() + "\n"),
        _ => String::from_utf8(image.code.into()).map_err(failed),
    }
}

fn code_object(code: &[u8]) -> Result<String, NoText> {
    let mut file = NamedTempFile::new().map_err(failed)?;
    file.write_all(code).map_err(failed)?;
    let numbered = VERSIONS.rev().map(|version| format!("llvm-objdump-{version}"));
    let programs = ["/opt/rocm/llvm/bin/llvm-objdump".into()].into_iter().chain(numbered);
    let run =
        |program: String| Command::new(program).arg("--disassemble").arg(file.path()).output().ok();
    let output = programs.chain(["llvm-objdump".into()]).find_map(run).ok_or(NoText::NoTool)?;
    // The lines before this one name the temporary file.
    match String::from_utf8_lossy(&output.stdout).split_once("section .text:\n\n") {
        Some((_, text)) if output.status.success() => Ok(text.into()),
        _ => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            Err(failed(format!(
                "llvm-objdump failed: {}",
                complaint.lines().next().unwrap_or_default()
            )))
        }
    }
}

fn failed(cause: impl ToString) -> NoText {
    NoText::Failed(cause.to_string())
}
