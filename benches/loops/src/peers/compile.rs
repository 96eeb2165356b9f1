//! Builds the C and ISPC functions of the selected loops.

use crate::group::Loop;
use omp_harness::Error;
use omp_harness::native::{Build, Compiler, Library};
use std::{panic, thread};

/// The compiler of the thread team that calls ISPC's functions. gcc's threads spin without
/// yielding, which costs them milliseconds on a busy machine.
pub fn team_compiler() -> Compiler {
    if Compiler::CLANG.is_installed() { Compiler::CLANG } else { Compiler::GCC }
}

pub fn c(compiler: Compiler, loops: &[&Loop]) -> Result<Library, Error> {
    let source = joined(loops.iter().map(|it| (it.name, it.c)), "c");
    let mut build = Build::new(compiler.program, compiler)?;
    build.add_c(&[include_str!("prelude.h"), &source].concat(), &["-ffp-contract=off"])?;
    build.load()
}

/// Gives a library for each of ISPC's widths.
pub fn ispc(loops: &[&Loop]) -> Result<Vec<Library>, Error> {
    let source = &joined(loops.iter().map(|it| (it.name, it.ispc)), "ispc");
    let build = |target: &str| {
        let lanes = target.rsplit('x').next().unwrap_or(target);
        let mut build = Build::new(&format!("ISPC x{lanes}"), team_compiler())?;
        build.add_c(include_str!("team.c"), &[])?;
        build.add_ispc(source, target)?;
        build.load()
    };
    thread::scope(|scope| {
        let builds = Vec::from_iter(ispc_targets().iter().map(|it| scope.spawn(|| build(it))));
        builds
            .into_iter()
            .map(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it)))
            .collect()
    })
}

/// One, two and four vectors at a time, of the widest kind that we may use too.
pub fn ispc_targets() -> &'static [&'static str] {
    #[cfg(target_arch = "x86_64")]
    {
        if is_x86_feature_detected!("avx512bw") && !omp_harness::native::is_limited_to_avx2() {
            return &["avx512skx-i32x16", "avx512skx-i16x32", "avx512skx-i8x64"];
        }
        if is_x86_feature_detected!("avx2") {
            return &["avx2-i32x8", "avx2-i32x16", "avx2-i8x32"];
        }
    }
    &[]
}

/// Joins the files, since starting a compiler takes longer than compiling one of them.
pub fn joined<'a>(files: impl Iterator<Item = (&'a str, &'a str)>, extension: &str) -> String {
    files.map(|(name, text)| format!("#line 1 \"{name}.{extension}\"\n{text}\n")).collect()
}
