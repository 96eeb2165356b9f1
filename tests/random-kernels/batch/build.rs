//! Writes the kernels of the seeds in `SEEDS`: the even ones for the package with overflow checks,
//! and the odd ones for the other. Those that `REFUSED_SEEDS` lists are left out.

use omp_kernel_generator::DEFAULT_SEEDS;
use std::fmt::Write;
use std::ops::Range;
use std::{env, fs};

fn seeds(text: &str) -> Option<Range<u64>> {
    let (start, end) = text.split_once("..")?;
    Some(start.parse().ok()?..end.parse().ok()?)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=SEEDS");
    println!("cargo::rerun-if-env-changed=REFUSED_SEEDS");
    let refused = env::var("REFUSED_SEEDS").unwrap_or_default();
    let refused: Vec<u64> = refused.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
    let seeds = env::var("SEEDS").map_or(Some(DEFAULT_SEEDS), |text| seeds(&text));
    let seeds = seeds.ok_or("SEEDS must be a range, such as 0..500")?;
    let (folder, checked) = (env::var("OUT_DIR")?, env!("CARGO_PKG_NAME").contains("checked"));
    fs::remove_dir_all(&folder)?;
    fs::create_dir(&folder)?;

    let (mut modules, mut list) = (String::new(), String::new());
    for seed in seeds.filter(|seed| seed.is_multiple_of(2) == checked && !refused.contains(seed)) {
        let source = omp_kernel_generator::generate(seed);
        let (marked, serial) =
            (format!("{folder}/{seed}.rs"), format!("{folder}/{seed}_serial.rs"));
        // ndarray's `s!` allows unsafe code for itself, which `forbid` rejects.
        if !source.marked.contains("s![") {
            modules += "#[forbid(unsafe_code)]\n";
        }
        fs::write(&marked, source.marked)?;
        fs::write(&serial, source.serial)?;
        writeln!(
            modules,
            "mod k{seed} {{ include!({marked:?}); pub mod serial {{ include!({serial:?}); }} }}"
        )?;
        let offloads = source.offloads;
        let pair = format!("Pair {{ marked: k{seed}::kernel, serial: k{seed}::serial::kernel }}");
        let code = match source.check {
            None => format!("Code::Rows({pair})"),
            Some(check) => format!("Code::Subscripts({pair}, Check::{check:?})"),
        };
        writeln!(
            list,
            "Kernel {{ seed: {seed}, path: {marked:?}, offloads: {offloads}, code: {code} }},"
        )?;
    }
    let constants =
        format!("pub const CHECKED: bool = {checked};\npub static ALL: &[Kernel] = &[\n{list}];");
    Ok(fs::write(format!("{folder}/kernels.rs"), modules + &constants)?)
}
