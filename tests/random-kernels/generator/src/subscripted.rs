//! Writes a kernel whose subject is its subscripts, and which has races for some inputs.

use crate::Check;
use crate::function::{Kind, directive, shape};
use crate::grammar::subscripts::*;
use crate::types::Type;
use crate::writer::{Variable, Writer};

const PARAMETERS: &str = "pattern: &Pattern, rows: &[Row]";
const PATTERN: &str = "let (n, starts, counts, order) = (pattern.sizes, &pattern.starts[..], &pattern.counts[..], &pattern.order[..]);";

struct Parts {
    kind: Kind,
    check: Check,
    clauses: Vec<&'static str>,
    /// The loop, and any statements before it. The directive replaces `LOOP`.
    text: String,
    is_method: bool,
}

/// The function `kernel`. The forms take turns, so that a few kernels have them all.
pub fn subscripted(writer: &mut Writer) -> (String, Kind, Check) {
    writer.risk = 0;
    writer.scope.variables.push(Variable::new("rows[0]", Type::row(), false));
    let element = writer.choose_type('X');
    let first =
        writer.expand("[$leaf_T, $leaf_T, $leaf_T]", &element, 0).expect("it needs nothing");
    writer.scope.variables[0].name = "rows[y % 40]".into();
    writer.scope.variables.push(Variable::new("y", Type::Primitive("usize"), false));
    // An odd number of turns gives each form to both profiles.
    let (round, turn) = (writer.turn / 13, writer.turn % 13);
    let mut parts = match turn {
        0 => scatter(writer, &element, Kind::Parallel),
        1 | 2 => scatter(writer, &element, Kind::Target),
        3 => scatter(writer, &element, Kind::Teams),
        4 => sliced(writer, &element),
        5 => compaction(writer, &element),
        _ => computed(writer, &element, round * 7 + turn - 6),
    };
    parts.clauses.push(shape(writer, parts.kind));

    (function(writer, &parts, &first), parts.kind, parts.check)
}

fn function(writer: &mut Writer, parts: &Parts, first: &str) -> String {
    let name = if parts.kind == Kind::Teams { "teams_distribute" } else { "parallel_for" };
    let directive = directive(name, &parts.clauses);
    let ends = "}\n".repeat(parts.text.matches('{').count() - parts.text.matches('}').count());
    let text = format!("{}\n{ends}", parts.text.replace("LOOP", &directive));
    let attribute = parts.kind.attribute();
    let all = format!(
        "let first = {first};\nlet mut all = Vec::from_iter(first.into_iter().cycle().take(pattern.len));"
    );
    if parts.is_method {
        return format!(
            "impl Grid {{\n{attribute}\nfn update(&mut self, {PARAMETERS}) {{\n{PATTERN}\n{text}}}\n}}\n\n\
             pub fn kernel({PARAMETERS}) -> String {{\n{all}\n\
             let mut grid = Grid {{ n: pattern.sizes, cells: all, others: first }};\n\
             grid.update(pattern, rows);\nformat!(\"{{:?}}\", grid.cells)\n}}"
        );
    }
    let cells = if writer.rng.bool() { "all.as_mut_slice()" } else { "all" };
    format!(
        "{attribute}\npub fn kernel({PARAMETERS}) -> String {{\n{PATTERN}\n{all}\n\
         let (mut cells, mut kept) = ({cells}, 0usize);\n{text}format!(\"{{:?}}\", (cells, kept))\n}}"
    )
}

fn expand(writer: &mut Writer, rules: &[&str], element: &Type) -> String {
    writer.fuel = writer.rng.u32(..4);
    let rule = rules[writer.rng.usize(..rules.len())];
    writer.expand(rule, element, 3).expect("it needs nothing")
}

/// The numbers of nests and of routes are coprime, so each pair gets its turn.
fn computed(writer: &mut Writer, element: &Type, number: usize) -> Parts {
    let (nest, route) = (&NESTS[number % NESTS.len()], &ROUTES[number % ROUTES.len()]);
    let formula = expand(writer, nest.formulas, element);
    let items = expand(writer, &[if route.is_method { GRID } else { route.items }], element);
    writer.items += &(items.replace("FORMULA", &formula) + "\n\n");
    let head = expand(writer, &[nest.head], element);
    writer.scope.variables.push(Variable::new("x", Type::Primitive("usize"), false));
    let update =
        expand(writer, UPDATES, element).replace("OWN", route.own).replace("NEAR", route.near);
    let text =
        format!("{}\n{head}\n{}\n{update}", route.start, route.local).replace("FORMULA", &formula);
    Parts {
        kind: nest.kind,
        check: Check::AtLaunch,
        clauses: vec![nest.clause],
        text,
        is_method: route.is_method,
    }
}

fn sliced(writer: &mut Writer, element: &Type) -> Parts {
    let text = expand(writer, SLICED, element);
    Parts {
        kind: Kind::Target,
        check: Check::AtLaunch,
        clauses: Vec::new(),
        text,
        is_method: false,
    }
}

fn compaction(writer: &mut Writer, element: &Type) -> Parts {
    let text = format!(
        "LOOP\nfor y in 0..counts.len() {{\nITERATION\n{}",
        expand(writer, COMPACTIONS, element)
    );
    let kind = if writer.rng.u8(..4) == 0 { Kind::Parallel } else { Kind::Target };
    Parts { kind, check: Check::ByClaims, clauses: vec!["scan(+: kept)"], text, is_method: false }
}

fn scatter(writer: &mut Writer, element: &Type, kind: Kind) -> Parts {
    let (clause, head) = SCATTER_LOOPS[writer.rng.usize(..SCATTER_LOOPS.len())];
    let statements: Vec<_> =
        (0..writer.rng.u8(1..4)).map(|_| expand(writer, SCATTERS, element)).collect();
    let text = format!("LOOP\n{head}\n{}", statements.join("\n"));
    Parts {
        kind,
        check: Check::ByClaims,
        clauses: vec!["independent", clause],
        text,
        is_method: false,
    }
}
