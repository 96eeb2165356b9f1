//! Writes a random kernel as Rust source. `tests/random-kernels/README.md` says how it is used.

mod function;
mod grammar;
mod literal;
mod loops;
mod notes;
mod rule;
mod types;
mod writer;

use function::{Kind, function};
use types::Type;
use writer::{Variable, Writer};

/// Each of them starts a line of its own.
const DIRECTIVES: [&str; 4] = ["#[target", "#[parallel", "#[teams_distribute", "#[atomic"];

/// Two modules, each with a function `kernel` on the same lines.
pub struct Source {
    /// With the directives, and with the functions and types that the kernel uses.
    pub marked: String,
    /// Without the directives. It must be a child of the other.
    pub serial: String,
    /// Whether it is for a device, and not only for host threads.
    pub offloads: bool,
}

/// The kernel of this seed.
pub fn generate(seed: u64) -> Source {
    let mut writer = Writer::new(seed);
    let kind = match writer.rng.u8(..5) {
        0 => Kind::Parallel,
        1 => Kind::Teams,
        _ => Kind::Target,
    };
    let function = match writer.rng.u8(..8) {
        0 => written_by_a_macro(&mut writer, kind),
        _ => function(&mut writer, kind),
    };
    let is_directive = |line: &str| DIRECTIVES.iter().any(|start| line.starts_with(start));
    let serial = function.lines().map(|line| if is_directive(line) { "" } else { line });
    let serial = serial.collect::<Vec<_>>().join("\n");
    Source {
        marked: indented(&format!("use super::*;\n{function}\n\n{}", writer.items)),
        serial: indented(&format!("use super::*;\n{serial}")),
        offloads: kind != Kind::Parallel,
    }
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
