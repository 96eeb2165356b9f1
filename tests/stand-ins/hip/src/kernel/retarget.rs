//! Rewrites an AMDGPU module for the CPU, line by line.
//!
//! The instructions stay as they are. AMDGPU's intrinsics become the functions of `prelude.ll`, and
//! each access to a buffer or an array gets a check in front.

use crate::pose::{MAX_TEAM_SIZE, POSE, TEAM_MEMORY};
use omp_stand_in::GARBAGE;

/// What a launch must know of a kernel.
#[derive(Default)]
pub struct Signature {
    pub name: String,
    /// Each is 64 bits wide.
    pub parameters: usize,
    pub team_size: u32,
    /// Whether it has a barrier or a shuffle.
    pub cooperates: bool,
}

/// The kernel's signature, and a module that exports `start_team` and `run_thread`.
pub fn retarget(source: &str) -> Result<(Signature, String), String> {
    let mut rewriter = Rewriter::default();
    for (site, line) in (1..).zip(source.lines()) {
        rewriter
            .line(site, line.trim())
            .ok_or_else(|| format!("line {site} is unclear: {line}"))?;
    }
    let Rewriter { signature, module, start_team, run_thread, team_bytes } = rewriter;
    if !source.starts_with("target triple = \"amdgcn-amd-amdhsa\"") || run_thread.is_empty() {
        return Err("the module is not a kernel for amdgcn-amd-amdhsa".into());
    }
    if !(1..=MAX_TEAM_SIZE).contains(&signature.team_size) || team_bytes > TEAM_MEMORY {
        return Err(format!("no team has {} threads and {team_bytes} bytes", signature.team_size));
    }
    if POSE.generation < 8 && source.contains("@llvm.amdgcn.ds.bpermute") {
        return Err(format!("{} has no ds_bpermute_b32", POSE.target_id));
    }
    let module = format!(
        "{}\n{module}\n\
         define void @start_team(ptr %machine) {{\n\
         store ptr %machine, ptr @machine\n{start_team}ret void\n}}\n\
         define void @run_thread(ptr %words) {{\n{run_thread}ret void\n}}\n",
        include_str!("prelude.ll")
    );
    Ok((signature, module))
}

#[derive(Default)]
struct Rewriter {
    signature: Signature,
    module: String,
    /// The bodies of the two exported functions.
    start_team: String,
    run_thread: String,
    team_bytes: u64,
}

impl Rewriter {
    fn line(&mut self, site: u32, line: &str) -> Option<()> {
        let (result, instruction) = line.split_once(" = ").unwrap_or(("", line));
        let opcode = instruction.split(' ').next()?;
        let mut output = portable(line);
        match opcode {
            "define" => output = self.definition(&output)?,
            "declare" if line.contains("@llvm.amdgcn.") => return Some(()),
            _ if result == "target triple" => return Some(()),
            "call" if line.contains("@llvm.amdgcn.") => {
                self.signature.cooperates |= line.contains("barrier") || line.contains("bpermute");
                let (callee, arguments) = output.split_once('(')?;
                let comma = if arguments == ")" { "" } else { ", " };
                output = format!("{}(i32 {site}{comma}{arguments}", callee.replace("@llvm.", "@"));
            }
            // All of a team runs on one host thread.
            "fence" => return Some(()),
            "load" | "store" | "atomicrmw" | "cmpxchg" if line.contains("addrspace(1)") => {
                let (_, rest) = instruction.split_once("addrspace(1)")?;
                let mut words = rest.split([' ', ',', '*']).filter(|word| !word.is_empty());
                let pointer = words.next()?;
                let ty = match opcode {
                    "load" | "store" => instruction.split([' ', ',']).nth(1),
                    _ => words.next(),
                };
                self.check("access", site, format!("ptr {pointer}, i64 {}", size_of_type(ty?)?));
            }
            "getelementptr" if line.contains('[') => {
                let ((len, _), (_, index)) = (array_type(line)?, line.rsplit_once(", ")?);
                self.check("index", site, format!("{index}, i32 {len}"));
            }
            "alloca" if line.contains('[') => output += &format!("\n{}", soil(result, line)?),
            "internal" if line.contains("addrspace(3) global") => {
                self.team_bytes += array_type(line).map(|(len, size)| len * size)?;
                self.start_team += &soil(result, line)?;
            }
            _ => {}
        }
        if let Some((_, sizes)) = line.split_once("\"amdgpu-flat-work-group-size\"=\"") {
            self.signature.team_size = sizes.split([',', '"']).nth(1)?.parse().ok()?;
        }
        self.module.extend([&output, "\n"]);
        Some(())
    }

    fn check(&mut self, what: &str, site: u32, arguments: String) {
        self.module += &format!("call void @check.{what}(i32 {site}, {arguments})\n");
    }

    /// The first line of the kernel, under a name that the prelude and libm don't have.
    fn definition(&mut self, line: &str) -> Option<String> {
        let (_, rest) = line.split_once("amdgpu_kernel void @")?;
        let (name, rest) = rest.split_once('(')?;
        let mut arguments = Vec::new();
        for (index, parameter) in rest.split_once(')')?.0.split(", ").enumerate() {
            let ty = match parameter.split(' ').next()? {
                "i64" => "i64",
                "ptr" | "i8*" => "ptr",
                _ => return None,
            };
            self.run_thread += &format!(
                "%at{index} = getelementptr i64, ptr %words, i64 {index}\n\
                 %word{index} = load {ty}, ptr %at{index}\n"
            );
            arguments.push(format!("{ty} %word{index}"));
        }
        self.run_thread += &format!("call void @the.kernel({})\n", arguments.join(", "));
        self.signature.name = name.trim_matches('"').into();
        self.signature.parameters = arguments.len();
        Some(format!("define internal void @the.kernel({rest}"))
    }
}

/// `line` without address spaces and synchronization scopes.
fn portable(line: &str) -> String {
    let mut line = line.to_owned();
    for marker in [", addrspace(", " addrspace(", " syncscope("] {
        while let Some(start) = line.find(marker)
            && let Some(len) = line[start..].find(')')
        {
            line.replace_range(start..=start + len, "");
        }
    }
    line
}

fn size_of_type(ty: &str) -> Option<u64> {
    match ty {
        "float" => Some(4),
        "double" => Some(8),
        _ => Some(ty.strip_prefix('i')?.parse::<u64>().ok()? / 8),
    }
}

/// The length and the element's size of the first `[N x T]` in `line`.
fn array_type(line: &str) -> Option<(u64, u64)> {
    let (len, element) = line.split_once('[')?.1.split_once(']')?.0.split_once(" x ")?;
    Some((len.parse().ok()?, size_of_type(element)?))
}

/// The instruction that fills the array `name`, which `line` declares, with garbage.
fn soil(name: &str, line: &str) -> Option<String> {
    let bytes = array_type(line).map(|(len, size)| len * size)?;
    Some(format!(
        "call void @llvm.memset.p0.i64(ptr {name}, i8 {GARBAGE}, i64 {bytes}, i1 false)\n"
    ))
}
