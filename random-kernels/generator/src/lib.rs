//! Writes a random kernel as Rust source. `random-kernels/README.md` says how it is used.

mod grammar;
mod literal;
mod rule;
mod types;
mod writer;

use types::Type;
use writer::{Variable, Writer};

/// The length of `Row::notes`.
const NOTES: usize = 8;

/// A loop's head, and what its body calls the row that it reads and the one that it writes.
const LOOPS: [[&str; 3]; 4] = [
    ["for i in 0..rows.len()", "rows[i]", "out[i]"],
    ["for i in (0..rows.len() as u32).rev()", "rows[i as usize]", "out[i as usize]"],
    ["for (to, row) in out.iter_mut().zip(rows)", "(*row)", "(*to)"],
    ["for (i, to) in out.iter_mut().enumerate()", "rows[i]", "(*to)"],
];

const CAPTURES: [&str; 4] =
    ["let @T = $T;\n", "let @opt_T = $opt_T;\n", "let @arr_T = $arr_T;\n", ""];

/// A reduction's operator, its accumulator's type, and its update. None depends on the order.
const REDUCTIONS: [(&str, char, &str); 8] = [
    ("^", 'I', "total ^= $T;"),
    ("&", 'I', "total &= $T;"),
    ("|", 'I', "total = total | $T;"),
    ("min", 'I', "total = total.min($T);"),
    ("max", 'I', "if $bool {\ntotal = total.max($T);\n}"),
    ("max", 'F', "total = total.max(not_nan($T) + 0.0);"),
    ("min", 'F', "total = total.min(not_nan($T) + 0.0);"),
    ("+", 'I', "total += ($T & 1);"),
];

/// Two modules, each with a function `kernel` on the same lines.
pub struct Source {
    /// With the directives, and with the functions and types that the kernel uses.
    pub marked: String,
    /// Without the directives. It must be a child of the other.
    pub serial: String,
}

/// The kernel of this seed.
pub fn generate(seed: u64) -> Source {
    let mut writer = Writer::new(seed);
    let function = kernel(&mut writer);
    let is_directive = |line: &&str| line.starts_with("#[");
    let serial = function.lines().map(|line| if is_directive(&line) { "" } else { line });
    let serial = serial.collect::<Vec<_>>().join("\n");
    Source {
        marked: indented(&format!("use super::*;\n{function}\n\n{}", writer.items)),
        serial: indented(&format!("use super::*;\n{serial}")),
    }
}

fn variable(name: &str, ty: Type, mutable: bool) -> Variable {
    Variable { name: name.into(), ty, mutable }
}

fn kernel(writer: &mut Writer) -> String {
    let captures = captures(writer);
    let [head, row, out] = LOOPS[writer.rng.usize(..LOOPS.len())];
    let reduction = REDUCTIONS.get(writer.rng.usize(..4 * REDUCTIONS.len()));
    let accumulator = writer.choose_type(reduction.map_or('I', |it| it.1));
    let clause = reduction.map(|(operator, ..)| format!("(reduction({operator}: total))"));

    writer.scope.variables[0].name = match writer.rng.u8(..6) {
        0 => "table[table.len() - 1]".into(),
        1 => format!("table[usize::from({row}.bools[0])]"),
        2 => format!("table[{row}.usizes[1]]"),
        _ => "fixed".into(),
    };
    writer.scope.variables.push(variable(out, Type::row(), true));
    writer.scope.variables.push(variable(row, Type::row(), false));
    let mut body = body(writer, out);
    if let Some((.., update)) = reduction {
        writer.fuel = 2;
        body += &writer.expand(update, &accumulator, 2).expect("it needs nothing");
    }
    format!(
        "#[target]\n\
         pub fn kernel(rows: &[Row], out: &mut [Row], table: &[Row], fixed: &mut Row) {{\n\
         {captures}let mut total = 1 as {accumulator};\n\
         #[parallel_for{}]\n'rows: {head} {{\n{body}\n}}\n\
         fixed.{accumulator}s[0] = total;\n}}",
        clause.unwrap_or_default()
    )
}

/// The statements before the loop. They can't panic.
fn captures(writer: &mut Writer) -> String {
    if writer.rng.u8(..4) == 0 {
        let field = |at| (format!("m{at}"), Type::random_plain(&mut writer.rng, 1));
        let fields: Vec<_> = (0..3).map(field).collect();
        let list: String = fields.iter().map(|(name, ty)| format!("{name}: {ty},\n")).collect();
        writer.items += "#[derive(Clone, Copy, Debug, PartialEq, DeviceCopy)]\n";
        writer.items += &format!("struct Record {{\n{list}}}\n\n");
        writer.record = Some(Type::Struct("Record".into(), fields));
    }
    writer.scope.variables.push(variable("fixed", Type::row(), false));
    let rule = CAPTURES[writer.rng.usize(..CAPTURES.len())];
    let element = writer.record.clone().unwrap_or_else(|| Type::random_plain(&mut writer.rng, 1));
    writer.expand(rule, &element, 0).expect("it needs nothing")
}

/// Statements, and then notes of the variables' values, so that no work is dead.
fn body(writer: &mut Writer, out: &str) -> String {
    let outer = writer.scope.variables.len();
    let mut text = String::new();
    for step in 0..writer.rng.u8(2..5) {
        writer.fuel = writer.rng.u32(2..8);
        text += &match step {
            0 => writer.expand("let @mut_N = $N;", &Type::Suit, 4).expect("it needs nothing"),
            _ => writer.statement(4),
        };
        text += "\n";
        if writer.rng.u8(..4) == 0 && writer.scope.jumps.is_empty() {
            writer.scope.jumps.push(("continue 'rows".into(), Type::Suit));
        }
    }
    let mut notes = Vec::new();
    for Variable { name, ty, .. } in &writer.scope.variables[outer..] {
        notes.extend(words(name, ty));
    }
    writer.rng.shuffle(&mut notes);
    for (at, note) in notes.iter().take(NOTES).enumerate() {
        text += &format!("{out}.notes[{at}] = {note};\n");
    }
    text
}

/// An expression of type `u64` for each number in a place.
fn words(place: &str, ty: &Type) -> Vec<String> {
    match ty {
        _ if ty.fits('F') => vec![format!("not_nan({place}).to_bits() as u64")],
        Type::Primitive(_) | Type::Suit => vec![format!("{place} as u64")],
        Type::Array(element, len) => {
            (0..*len).flat_map(|at| words(&format!("{place}[{at}]"), element)).collect()
        }
        Type::Option(payload) => {
            let unwrapped = |word| format!("if let Some(it) = {place} {{ {word} }} else {{ 77 }}");
            words("it", payload).into_iter().map(unwrapped).collect()
        }
        _ => {
            ty.parts().iter().flat_map(|(by, part)| words(&format!("{place}{by}"), part)).collect()
        }
    }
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
