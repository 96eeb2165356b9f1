//! Writes a random kernel as Rust source. `tests/random-kernels/README.md` says how it is used.

mod function;
mod grammar;
mod library;
mod literal;
mod loops;
mod notes;
mod rule;
mod subscripted;
mod types;
mod writer;

use function::{Kind, function};
use types::Type;
use writer::{Variable, Writer};

/// The batch that `cargo test` runs.
pub const DEFAULT_SEEDS: std::ops::Range<u64> = 0..80;

/// Each of them starts a line of its own.
const DIRECTIVES: [&str; 6] = [
    "#[declare_target",
    "#[derive(DeviceView",
    "#[target",
    "#[parallel",
    "#[teams_distribute",
    "#[atomic",
];

/// Two modules, each with a function `kernel` on the same lines.
pub struct Source {
    /// With the directives, and with the functions and types that the kernel uses.
    pub marked: String,
    /// Without the directives. It must be a child of the other.
    pub serial: String,
    /// Whether it is for a device, and not only for host threads.
    pub offloads: bool,
    /// How its races are found, if it is a kernel of subscripts.
    pub check: Option<Check>,
}

/// It mirrors the enum of the same name in `omp-random-kernels`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Check {
    /// By the race check.
    AtLaunch,
    /// As the loop runs.
    ByClaims,
}

/// The kernel of this seed.
pub fn generate(seed: u64) -> Source {
    // Two neighbours in eight are kernels of subscripts, so that both profiles get them.
    let (group, place) = (seed as usize / 8, seed as usize % 8);
    if place >= 6 {
        return with_subscripts(Writer::new(seed, group * 2 + place - 6));
    }
    let mut writer = Writer::new(seed, group * 6 + place);
    let kind = match writer.rng.u8(..5) {
        0 => Kind::Parallel,
        1 => Kind::Teams,
        _ => Kind::Target,
    };
    let function = match writer.rng.u8(..8) {
        0 => written_by_a_macro(&mut writer, kind),
        _ => function(&mut writer, kind),
    };
    // The macros take `s!` and `row_mut` for ndarray's only in a file that names it.
    let imports =
        if function.contains("s![") { "use super::*; use ndarray::s;" } else { "use super::*;" };
    Source {
        marked: indented(&format!("{imports}\n{function}\n\n{}", writer.items)),
        serial: indented(&format!("{imports}\n{}", without_directives(&function))),
        offloads: kind != Kind::Parallel,
        check: None,
    }
}

/// The serial module has types of its own, whose vector notes what each iteration touches.
fn with_subscripts(mut writer: Writer) -> Source {
    let (function, kind, check) = subscripted::subscripted(&mut writer);
    let text = format!("{function}\n\n{}", writer.items);
    let serial = without_directives(&text).replace("ITERATION", "start_iteration();");
    Source {
        marked: indented(&format!("use super::*;\n{}", text.replace("ITERATION", ""))),
        serial: indented(&format!("use super::{{Traced as Vec, *}};\n{serial}")),
        offloads: kind != Kind::Parallel,
        check: Some(check),
    }
}

fn without_directives(text: &str) -> String {
    let is_directive = |line: &str| DIRECTIVES.iter().any(|start| line.starts_with(start));
    let lines = text.lines().map(|line| if is_directive(line) { "" } else { line });
    lines.collect::<Vec<_>>().join("\n")
}

/// The fragment is in an invisible group, which has to bind as parentheses would.
fn written_by_a_macro(writer: &mut Writer, kind: Kind) -> String {
    writer.scope.variables.push(Variable::new("(7 - $sum)", Type::Primitive("u32"), false));
    let function = function(writer, kind);
    format!("macro_rules! define {{\n($sum:expr) => {{\n{function}\n}};\n}}\ndefine!(1u32 + 2);")
}

fn indented(text: &str) -> String {
    let mut level = 0;
    let indent = |line: &str| {
        let line = line.trim();
        level -= usize::from(line.starts_with('}'));
        let indented = "    ".repeat(level) + line + "\n";
        level += usize::from(line.ends_with('{'));
        indented
    };
    text.lines().map(indent).collect()
}
