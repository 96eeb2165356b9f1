//! Turns kernels into code objects, with whichever installed compiler knows the chip.

mod clang;
mod comgr;
mod comgr_sys;
#[cfg(test)]
mod tests;

use crate::emit::{Pointers, emit};
use crate::target_id::TargetId;
use clang::Clang;
use comgr::Comgr;
use omp_backend::{DiskCache, Error, Image, Result, lock};
use omp_ir::{Builder, Kernel};
use std::collections::BTreeMap;
use std::sync::Mutex;

/// A version of the code object format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum CodeObject {
    /// Loaded by HIP 5, 6 and 7.
    V4 = 4,
    /// The default from HIP 6 on.
    V5 = 5,
    /// The first with generic processors.
    V6 = 6,
}

/// A tool that is known to build for one target.
#[derive(Clone)]
pub struct Compiler {
    tool: Tool,
    target: TargetId,
    version: CodeObject,
    /// The tool's output for an empty kernel. It is part of the disk cache's key, to tell apart
    /// different compiler versions with the same name.
    trial: Vec<u8>,
}

#[derive(Clone)]
enum Tool {
    Comgr(&'static Comgr),
    Clang(Clang),
}

/// Why a tool gave no code object.
#[derive(Debug, thiserror::Error)]
enum BuildFailure {
    #[error("is not installed")]
    Missing,
    #[error("doesn't know this processor")]
    UnknownProcessor,
    #[error("failed ({0})")]
    Other(String),
}

impl BuildFailure {
    /// Keeps the first error line of a compiler's `log`, or `otherwise` if there is none. The rest
    /// of a log is often a stack trace or a command line.
    fn from_log(log: &[u8], otherwise: impl ToString) -> Self {
        let log = String::from_utf8_lossy(log);
        let error = log.lines().find(|line| line.contains("error"));
        Self::Other(error.map_or_else(|| otherwise.to_string(), |line| line.trim().into()))
    }
}

impl Compiler {
    /// The first of comgr and the installed clangs that can build for `target`.
    pub fn find(target: &TargetId, version: CodeObject) -> Result<Self> {
        static FOUND: Mutex<BTreeMap<(TargetId, CodeObject), Result<Compiler>>> =
            Mutex::new(BTreeMap::new());
        let version = if target.is_generic() { CodeObject::V6 } else { version };
        let key = (target.clone(), version);
        lock(&FOUND).entry(key).or_insert_with(|| Self::search(target, version)).clone()
    }

    fn search(target: &TargetId, version: CodeObject) -> Result<Self> {
        let (comgr, mut reasons) = match Comgr::get() {
            Ok(comgr) => (Some(Tool::Comgr(comgr)), Vec::new()),
            Err(error) => (None, vec![error.to_string()]),
        };
        let trial = Builder::new("trial", 64).finish();
        let mut has_clang = false;
        for tool in comgr.into_iter().chain(Clang::candidates().map(Tool::Clang)) {
            let compiler = Self { tool, target: target.clone(), version, trial: Vec::new() };
            match compiler.build(&compiler.source(&trial)?) {
                Ok(trial) => return Ok(Self { trial, ..compiler }),
                Err(BuildFailure::Missing) => continue,
                Err(failure) => reasons.push(format!("{} {failure}", compiler.name())),
            }
            has_clang |= matches!(compiler.tool, Tool::Clang(_));
        }
        if !has_clang {
            reasons.push("clang is not installed".into());
        }
        Err(Error::Unavailable(format!(
            "no installed compiler builds code for {target}: {}. If the name is right, install a \
             ROCm that is newer than the chip (for libamd_comgr), or a recent clang and lld",
            reasons.join("; ")
        )))
    }

    pub fn compile(&self, kernel: &Kernel) -> Result<Image> {
        let bytes = self
            .build_once(&self.source(kernel)?)
            .map_err(|failure| self.refuse(kernel, format!("{} {failure}", self.name())))?;
        Ok(Image { arch: self.target.to_string(), extension: "co", bytes })
    }

    fn source(&self, kernel: &Kernel) -> Result<String> {
        let pointers = match self.tool {
            Tool::Comgr(comgr) => comgr.pointers(),
            Tool::Clang(_) => Pointers::Opaque,
        };
        emit(kernel, &self.target, pointers).map_err(|refusal| self.refuse(kernel, refusal))
    }

    /// Builds `source`, or takes its code object from the disk cache.
    fn build_once(&self, source: &str) -> std::result::Result<Vec<u8>, BuildFailure> {
        let Some(cache) = DiskCache::shared() else { return self.build(source) };
        let tool = format!("{} {} {:?}", self.name(), self.target, self.version);
        let key = [tool.as_bytes(), &self.trial, source.as_bytes()];
        let build = || self.build(source).inspect(|code| cache.put(&key, code));
        cache.get(&key).map_or_else(build, Ok)
    }

    fn build(&self, source: &str) -> std::result::Result<Vec<u8>, BuildFailure> {
        // Comgr runs clang's driver too, so both tools take these options and optimize the IR.
        let version = format!("-mcode-object-version={}", self.version as u8);
        let options = ["-O3", "-nogpulib", &version];
        match &self.tool {
            Tool::Comgr(comgr) => comgr.build(source, &self.target, &options),
            Tool::Clang(clang) => clang.build(source, &self.target, &options),
        }
    }

    fn name(&self) -> String {
        match &self.tool {
            Tool::Comgr(comgr) => comgr.to_string(),
            Tool::Clang(clang) => clang.to_string(),
        }
    }

    fn refuse(&self, kernel: &Kernel, reason: impl std::fmt::Display) -> Error {
        let (name, target) = (&kernel.name, &self.target);
        Error::Unsupported(format!("kernel {name:?} can't be built for {target}: {reason}"))
    }
}
