//! Writes the function around a loop: its directives, its effects and its body.

use crate::grammar::{
    self,
    effects::{self, Effect},
};
use crate::literal::word;
use crate::loops::{self, Loop};
use crate::notes::notes;
use crate::types::Type;
use crate::writer::{SPARE, Variable, Writer};

const CAPTURES: [&str; 4] =
    ["let @T = $T;\n", "let @opt_T = $opt_T;\n", "let @arr_T = $arr_T;\n", ""];
const DEVICE_SHAPES: &str =
    "num_teams(1) num_teams(3) thread_limit(1) thread_limit(3) thread_limit(40)";
const HOST_SHAPES: &str = "schedule(static) schedule(static,3) schedule(dynamic) schedule(guided)";
/// Each of these calls an operator or a method of the spy, which counts it.
const SPYING: [&str; 4] = ["spy[2]", "(*&spy).size", "(&spy + 1)", "spy.len()"];

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Target,
    Teams,
    Parallel,
}

impl Kind {
    pub fn attribute(self) -> &'static str {
        if self == Self::Parallel { "#[parallel]" } else { "#[target]" }
    }
}

/// An effect, with all that its rules leave open.
struct Chosen {
    effect: Effect,
    ty: Type,
    name: String,
    operator: &'static str,
    slot: String,
}

impl Chosen {
    /// Up to `most` effects.
    fn some(writer: &mut Writer, groups: &[&[Effect]], most: u8) -> Vec<Self> {
        let count = writer.rng.u8(..=most);
        let one = |_| {
            let group = groups[writer.rng.usize(..groups.len())];
            let effect = group[writer.rng.usize(..group.len())];
            let (ty, name) = (writer.choose_type(effect.letter), writer.fresh("e"));
            let operator = word(&mut writer.rng, effect.operators);
            Self { effect, ty, operator, slot: format!("{name}[AT]"), name }
        };
        (0..count).map(one).collect()
    }

    fn named(&self, text: &str) -> String {
        text.replace("NAME", &self.name).replace("OP", self.operator).replace("SLOT", &self.slot)
    }

    fn expand(&self, writer: &mut Writer, rule: &str) -> String {
        self.named(&writer.expand(rule, &self.ty, 0).expect("it needs nothing")) + "\n"
    }

    fn is_output(&self) -> bool {
        self.effect.is_unconditional && self.effect.clause.is_empty()
    }
}

/// The function `kernel`. It gives what its effects leave behind, as text.
pub fn function(writer: &mut Writer, kind: Kind) -> String {
    use effects::*;
    let (captures, mut text) = (captures(writer), String::new());
    let mut enclosing = writer.scope.variables.clone();
    enclosing.push(Variable::new("rows[0]", Type::row(), false));
    writer.scope.enclosing = Some(enclosing);
    let groups: &[_] = match kind {
        Kind::Target => {
            &[REDUCTIONS, SCANS, REDUCED_ARRAYS, COMPOUND_REDUCTIONS, ATOMICS, LAST_VALUES, OUTPUTS]
        }
        Kind::Teams => &[REDUCTIONS, COMPOUND_REDUCTIONS, ATOMICS],
        Kind::Parallel => &[
            REDUCTIONS,
            COMPOUND_REDUCTIONS,
            SCANS,
            REDUCED_ARRAYS,
            ATOMICS,
            LAST_VALUES,
            OUTPUTS,
            HOST_OUTPUTS,
        ],
    };
    let mut effects = Chosen::some(writer, groups, if kind == Kind::Teams { 1 } else { 3 });
    let mut results: String = effects.iter().map(|it| it.named(it.effect.result) + ", ").collect();
    text.extend(effects.iter().map(|it| it.expand(writer, it.effect.start)));
    if kind == Kind::Parallel {
        writer.scope.on_host = true;
        text += "let spy = Spy::default();\n";
        results += "&spy, ";
        let spying = SPYING[writer.rng.usize(..SPYING.len())];
        writer.scope.variables.push(Variable::new(spying, Type::Primitive("u32"), false));
    }
    text += &match kind {
        Kind::Teams => teams(writer, effects),
        _ => {
            let (mut over, shape) = (choose_loop(writer, kind), shape(writer, kind));
            let output = effects.iter_mut().find(|it| it.is_output()).filter(|_| writer.rng.bool());
            let name = output.map_or(String::new(), |output| {
                (over, output.slot) = (loops::OVER_SLOTS, "*slot".into());
                output.name.clone()
            });
            marked_loop(writer, over, &effects, shape).replace("NAME", &name)
        }
    };
    let body =
        format!("{captures}{}{text}format!(\"{{:?}}\", ({results}{SPARE},))", writer.preparations);
    with_signature(writer, kind, &body)
}

/// If the body calls closures that are passed to it, `kernel` passes them to a second function.
fn with_signature(writer: &Writer, kind: Kind, body: &str) -> String {
    let attribute = kind.attribute();
    let function = |name: &str, more: &str, body: &str| {
        format!(
            "{attribute}\npub fn {name}(rows: &[Row], out: &mut [Row], table: &[Row], fixed: &mut Row{more}) -> String {{\n{body}\n}}\n"
        )
    };
    if writer.passed.is_empty() {
        return function("kernel", "", body);
    }
    let (mut parameters, mut call) = (String::new(), "callee(rows, out, table, fixed".to_owned());
    for passed in &writer.passed {
        let (parameter, closure) = passed.split_once(" = ").expect("the rule has both");
        parameters += &format!(", {parameter}");
        call += &format!(",\n#[declare_target]\n{closure}");
    }
    function("callee", &parameters, body) + &function("kernel", "", &(call + ")"))
}

fn choose_loop(writer: &mut Writer, kind: Kind) -> Loop {
    match kind == Kind::Parallel && writer.rng.u8(..4) == 0 {
        true => loops::OWNING,
        false => loops::LOOPS[writer.rng.usize(..loops::LOOPS.len())],
    }
}

/// A clause that says who runs which iterations, or none.
pub fn shape(writer: &mut Writer, kind: Kind) -> &'static str {
    match writer.rng.u8(..4) {
        0 if kind != Kind::Parallel => word(&mut writer.rng, DEVICE_SHAPES),
        1 if kind != Kind::Teams => word(&mut writer.rng, HOST_SHAPES),
        _ => "",
    }
}

fn directive_for(name: &str, effects: &[Chosen], others: &[&str]) -> String {
    let own: Vec<_> = effects.iter().map(|it| it.named(it.effect.clause)).collect();
    directive(name, &[&own.iter().map(String::as_str).collect::<Vec<_>>(), others].concat())
}

/// Empty clauses are left out.
pub fn directive(name: &str, clauses: &[&str]) -> String {
    let clauses: Vec<_> = clauses.iter().copied().filter(|clause| !clause.is_empty()).collect();
    if clauses.is_empty() {
        format!("#[{name}]")
    } else {
        format!("#[{name}({})]", clauses.join(", "))
    }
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
    writer.scope.variables.insert(0, Variable::new("fixed", Type::row(), false));
    let rule = CAPTURES[writer.rng.usize(..CAPTURES.len())];
    let element = writer.record.clone().unwrap_or_else(|| Type::random_plain(&mut writer.rng, 1));
    let text = writer.expand(rule, &element, 0).expect("it needs nothing");
    let spare = writer.choose_type('P');
    let spare = if writer.rng.bool() { spare.array(2) } else { spare };
    let value = writer.expression(&spare, 0);
    writer.scope.variables.push(Variable::new(SPARE, spare, false));
    format!("{text}let mut {SPARE} = {value};\n")
}

/// A team has a statement and effects of its own, around a loop over its part of the rows.
fn teams(writer: &mut Writer, mut effects: Vec<Chosen>) -> String {
    use effects::*;
    let directive = directive_for("teams_distribute", &effects, &[shape(writer, Kind::Teams)]);
    let outer = writer.scope.variables.len();
    writer.scope.variables.push(Variable::new("out[0]", Type::row(), true));
    writer.scope.variables.push(Variable::new("rows[0]", Type::row(), false));
    writer.fuel = 2;
    let mut text = writer.statement(2) + "\n";
    writer.scope.variables.remove(outer);
    writer.scope.variables.iter_mut().for_each(|variable| variable.mutable = false);

    let own = Chosen::some(writer, &[REDUCTIONS, SCANS, ATOMICS, TILES, TILES], 3);
    writer.fuel = 0;
    text.extend(own.iter().map(|it| it.expand(writer, it.effect.start)));
    let end: String = own.iter().map(|it| it.expand(writer, it.effect.end)).collect();
    effects.extend(own);
    text += &marked_loop(writer, loops::INDEXED, &effects, "");
    let head = "for (part, rows) in out.chunks_mut(WIDTH).zip(rows.chunks(WIDTH))";
    format!("{directive}\n{head} {{\nlet out = &mut *part;\n{text}{end}}}\n")
        .replace("WIDTH", word(&mut writer.rng, "1 3 8 20 70"))
}

fn marked_loop(writer: &mut Writer, over: Loop, effects: &[Chosen], shape: &str) -> String {
    let Loop { start, clause, head, row, out, at } = over;
    writer.scope.variables[0].name = match writer.rng.u8(..6) {
        0 => "table[table.len() - 1]".into(),
        1 => format!("table[usize::from({row}.bools[0])]"),
        2 => format!("table[{row}.usizes[1]]"),
        _ => "fixed".into(),
    };
    // A light body is vectorized, batched, and split by a scan, where others are not.
    let is_light = !effects.is_empty() && writer.rng.u8(..3) == 0;
    if !is_light {
        writer.scope.variables.push(Variable::new(out, Type::row(), true));
    }
    writer.scope.variables.push(Variable::new(row, Type::row(), false));
    let body = body(writer, effects, is_light).replace("OUT", out).replace("AT", at);
    let directive = directive_for("parallel_for", effects, &[clause, shape]);
    format!("{start}\n{directive}\n{head}\n{body}{}", "}\n".repeat(head.matches('{').count()))
}

/// Statements and effects, and then notes of the variables' values, so that no work is dead.
fn body(writer: &mut Writer, effects: &[Chosen], is_light: bool) -> String {
    let (outer, mut text) = (writer.scope.variables.len(), String::new());
    let mut steps: Vec<_> = effects.iter().map(Some).collect();
    if !is_light {
        writer.fuel = writer.rng.u32(2..8);
        text = writer.expand("let @mut_N = $N;\n", &Type::Suit, 4).expect("it needs nothing");
        text += &featured(writer);
        steps.extend((0..writer.rng.usize(1..4 - effects.len().min(2))).map(|_| None));
    }
    writer.rng.shuffle(&mut steps);
    while let Some(step) = steps.pop() {
        writer.fuel = if step.is_some() { writer.rng.u32(1..4) } else { writer.rng.u32(2..8) };
        text += &match step {
            Some(it) => it.named(&writer.choose(&[it.effect.uses], &it.ty, 3)),
            None => writer.statement(4),
        };
        text += "\n";
        let may_leave = !steps.iter().flatten().any(|it| it.effect.is_unconditional);
        if may_leave && writer.rng.u8(..4) == 0 && writer.scope.jumps.is_empty() {
            writer.scope.jumps.push(("continue 'rows".into(), Type::Suit));
        }
    }
    text + &notes(&writer.scope.variables[outer..], &mut writer.rng)
}

/// Declares a variable with the value of the featured rule whose turn it is.
fn featured(writer: &mut Writer) -> String {
    let (ty, name) = (writer.choose_type('N'), writer.fresh("v"));
    writer.fuel = 1;
    let value = writer.expand(grammar::featured(writer.turn), &ty, 2).expect("it needs nothing");
    writer.scope.variables.push(Variable::new(&name, ty, false));
    format!("let {name} = {value};\n")
}
