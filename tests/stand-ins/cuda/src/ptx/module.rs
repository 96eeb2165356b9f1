//! Reads a module's directives and declarations.

use super::instruction::Decoder;
use super::scope::{Scope, Symbol};
use super::tokens::{Parsed, Tokens};
use super::types::Type;
use super::{Action, Entry, Instruction, Module, Space, Variable};

/// The first PTX version, times ten, that knows each target. Version 6.0 is the first with all the
/// instructions that are interpreted here.
const TARGETS: &[(u32, u32)] =
    &[(50, 60), (52, 60), (60, 60), (61, 60), (70, 60), (75, 63), (80, 70), (86, 71)];

/// The version of CUDA 11.4, which the stand-in claims to be.
const NEWEST_VERSION: u32 = 74;

/// Checks and decodes `text`. An error is the compiler's log.
pub fn parse(text: &str) -> Result<Module, String> {
    if let Some(index) = text.lines().position(|line| !line.is_ascii()) {
        return Err(format!("line {}: PTX is ASCII, even in comments", index + 1));
    }
    let mut tokens = Tokens::new(text);
    module(&mut tokens).map_err(|problem| format!("line {}: {problem}", tokens.line))
}

fn module(tokens: &mut Tokens<'_>) -> Parsed<Module> {
    tokens.expect(".version")?;
    let version = tokens.next().split_once('.').and_then(|(major, minor)| {
        Some(u32::from(major.parse::<u8>().ok()?) * 10 + u32::from(minor.parse::<u8>().ok()?))
    });
    let version = version.filter(|&version| version <= NEWEST_VERSION);
    let version = version.ok_or("this driver doesn't know that version")?;
    tokens.expect(".target")?;
    let target = tokens.next().strip_prefix("sm_").and_then(|number| number.parse().ok());
    let known = TARGETS.iter().find(|&&(known, since)| Some(known) == target && since <= version);
    let &(target, _) = known.ok_or("that version doesn't have this target")?;
    tokens.expect(".address_size")?;
    tokens.expect("64")?;
    let mut entries = Vec::new();
    while !tokens.peek().is_empty() {
        entries.push(entry(tokens)?);
    }
    Ok(Module { target, entries })
}

fn entry(tokens: &mut Tokens<'_>) -> Parsed<Entry> {
    let mut scope = Scope::default();
    tokens.accept(".visible");
    tokens.expect(".entry")?;
    scope.entry.name = tokens.identifier()?.into();
    tokens.expect("(")?;
    while !tokens.accept(")") {
        if !scope.entry.variables.is_empty() {
            tokens.expect(",")?;
        }
        tokens.expect(".param")?;
        variable(tokens, &mut scope, Space::Param)?;
    }
    if tokens.accept(".reqntid") {
        scope.entry.required_threads = Some(tokens.count(1024)?);
        for _ in 0..2 {
            if tokens.accept(",") {
                tokens.expect("1")?;
            }
        }
    }
    tokens.expect("{")?;
    while !tokens.accept("}") {
        statement(tokens, &mut scope)?;
    }
    scope.entry.code.push(Instruction { guard: None, action: Action::Exit, line: tokens.line });
    for (index, label) in std::mem::take(&mut scope.branches) {
        let Some(Symbol::Label(target)) = scope.find(label) else {
            tokens.line = scope.entry.code[index].line;
            return Err(format!("`{label}` is not a label"));
        };
        scope.entry.code[index].action = Action::Branch(target);
    }
    Ok(scope.entry)
}

fn statement<'a>(tokens: &mut Tokens<'a>, scope: &mut Scope<'a>) -> Parsed<()> {
    let mut ahead = tokens.clone();
    ahead.next();
    if ahead.next() == ":" {
        scope.declare(tokens.identifier()?, Symbol::Label(scope.entry.code.len() as u32))?;
        return tokens.expect(":");
    }
    if tokens.accept(".reg") {
        let (ty, name) = (declared_type(tokens)?, tokens.identifier()?);
        if tokens.accept("<") {
            scope.declare_family(name, ty, tokens.count(u32::MAX)?)?;
            tokens.expect(">")?;
        } else {
            scope.declare(name, Symbol::Register(ty))?;
        }
    } else if tokens.accept(".pragma") {
        ["\"", "nounroll", "\""].into_iter().try_for_each(|token| tokens.expect(token))?;
    } else if tokens.accept(".shared") {
        variable(tokens, scope, Space::Shared)?;
    } else if tokens.accept(".local") {
        variable(tokens, scope, Space::Local)?;
    } else {
        let instructions = Decoder { tokens, scope }.instruction()?;
        scope.entry.code.extend(instructions);
    }
    tokens.expect(";")
}

fn variable<'a>(tokens: &mut Tokens<'a>, scope: &mut Scope<'a>, space: Space) -> Parsed<()> {
    let alignment = if tokens.accept(".align") { Some(tokens.count(1024)? as usize) } else { None };
    let ty = declared_type(tokens)?;
    // This is about what a parameter points to.
    if space == Space::Param && tokens.accept(".ptr") && tokens.accept(".align") {
        tokens.count(1024)?;
    }
    let name = tokens.identifier()?;
    let element = usize::from(ty.bits() / 8);
    let alignment = alignment.unwrap_or(element);
    if element == 0 || !alignment.is_power_of_two() {
        return Err(format!("`{name}` has an impossible type or alignment"));
    }
    let mut bytes = element;
    if tokens.accept("[") {
        bytes *= tokens.count(u32::MAX)? as usize;
        tokens.expect("]")?;
    }
    scope.declare_variable(name, Variable { space, offset: 0, bytes, alignment })
}

fn declared_type(tokens: &mut Tokens<'_>) -> Parsed<Type> {
    let token = tokens.next();
    token.strip_prefix('.').and_then(Type::parse).ok_or_else(|| format!("`{token}` is not a type"))
}
