//! Expands one rule of the grammar. [`crate::grammar`] has the notation.

use crate::grammar;
use crate::literal::{literal, word};
use crate::types::{FLOATS, SIGNED, Type, UNSIGNED};
use crate::writer::{SPARE, Scope, Variable, Writer};
use std::collections::HashMap;

pub struct Expansion<'a> {
    writer: &'a mut Writer,
    depth: u32,
    text: String,
    /// The scope at the start of the rule.
    outer: Scope,
    /// What the rule's letters stand for.
    types: HashMap<char, Type>,
    names: HashMap<String, String>,
    /// The length of the rule's arrays.
    len: usize,
    /// The variables that are declared and not yet visible.
    pending: Vec<Variable>,
    /// Where the text so far goes, if that is not where the rule is used.
    elsewhere: Option<Destination>,
}

enum Destination {
    /// A marked function.
    Item,
    /// A statement before the loop.
    Preparation,
    /// A closure that the caller gives.
    Argument,
}

impl<'a> Expansion<'a> {
    pub fn new(writer: &'a mut Writer, result: &Type, depth: u32) -> Self {
        let mut types = HashMap::from([('T', result.clone())]);
        let mut len = writer.rng.usize(1..6);
        if let Type::Array(element, _) | Type::Option(element) | Type::Result(element) = result {
            types.insert('E', Type::clone(element));
        }
        if let Type::Library(library) = result {
            types.insert('E', library.component());
        }
        if let Type::Array(_, own) = result {
            len = *own;
        }
        let (outer, text, names, pending) =
            (writer.scope.clone(), String::new(), HashMap::new(), Vec::new());
        Self { writer, depth, text, outer, types, names, len, pending, elsewhere: None }
    }

    /// Gives `None` if the rule needs something that the scope lacks.
    pub fn run(mut self, rule: &str) -> Option<String> {
        let outcome = self.write(rule);
        self.writer.scope = self.outer;
        outcome?;
        self.writer.scope.variables.extend(self.pending);
        Some(self.text)
    }

    fn write(&mut self, mut rule: &str) -> Option<()> {
        while let Some(at) = rule.find(['$', '#', '@']) {
            let (sigil, rest) = rule[at..].split_at(1);
            self.text += &rule[..at];
            let end = rest.find(|it: char| !it.is_alphanumeric() && it != '_');
            let (hole, after) = rest.split_at(end.unwrap_or(rest.len()));
            rule = after;
            let text = match sigil {
                "$" if let Some(list) = rest.strip_prefix('{') => {
                    let words;
                    (words, rule) = list.split_once('}').expect("the list ends");
                    word(&mut self.writer.rng, words).to_owned()
                }
                "$" if let Some(rest) = rest.strip_prefix('$') => {
                    rule = rest;
                    sigil.to_owned()
                }
                _ if hole.is_empty() => sigil.to_owned(),
                "$" => self.fill(hole)?,
                "@" => self.declare(hole)?,
                _ => self.spell(hole)?,
            };
            self.text += &text;
        }
        self.text += rule;
        Some(())
    }

    fn ty(&mut self, name: &str) -> Option<Type> {
        Some(match name.split_once('_') {
            Some(("opt", inner)) => Type::Option(self.ty(inner)?.into()),
            Some(("res", inner)) => Type::Result(self.ty(inner)?.into()),
            Some(("arr", inner)) => self.ty(inner)?.array(self.len),
            Some(("signed", inner)) => self.ty(inner)?.twin(&SIGNED)?,
            Some(("unsigned", inner)) => self.ty(inner)?.twin(&UNSIGNED)?,
            Some(("float", inner)) => self.ty(inner)?.twin(&FLOATS)?,
            Some(("narrower", inner)) => {
                let (wide, narrow) = (self.ty(inner)?, self.writer.choose_type('I'));
                let is_sized = |ty: &Type| !ty.is_among(&["isize", "usize"]);
                let converts =
                    narrow.width() < wide.width() && (narrow.fits('U') || !wide.fits('U'));
                (converts && is_sized(&wide)).then_some(narrow)?
            }
            Some(("part", inner)) => self.ty(inner)?.parts().pop()?.1,
            Some(("bytes", inner)) => {
                Type::Primitive("u8").array(self.ty(inner)?.width() as usize / 8)
            }
            _ if name == "Suit" => Type::Suit,
            _ if name == "Shape" => Type::Shape,
            _ if name == "Padded" => Type::padded(),
            _ if let Ok(letter) = name.parse() => {
                self.types.entry(letter).or_insert_with(|| self.writer.choose_type(letter)).clone()
            }
            _ => Type::named(name),
        })
    }

    fn name(&mut self, name: &str) -> String {
        self.names.entry(name.into()).or_insert_with(|| self.writer.fresh(name)).clone()
    }

    fn spell(&mut self, hole: &str) -> Option<String> {
        match hole {
            "L" => Some(self.len.to_string()),
            "f" | "l" | "n" | "x" => Some(self.name(hole)),
            _ => self.ty(hole).map(|ty| ty.to_string()),
        }
    }

    fn declare(&mut self, hole: &str) -> Option<String> {
        let (mode, ty) = match hole.split_once('_') {
            Some(split @ ("mut" | "ref" | "refmut", _)) => split,
            _ => ("", hole),
        };
        let (ty, name) = (self.ty(ty)?, self.writer.fresh("v"));
        self.names.entry("x".into()).or_insert_with(|| name.clone());
        let place = if mode.starts_with("ref") { format!("(*{name})") } else { name.clone() };
        self.pending.push(Variable { name: place, ty, mutable: mode.ends_with("mut") });
        Some(if mode == "mut" { format!("mut {name}") } else { name })
    }

    fn fill(&mut self, hole: &str) -> Option<String> {
        let depth = self.depth;
        if self.change_scope(hole) {
            return Some(String::new());
        }
        Some(match hole.split_once('_').unwrap_or((hole, "")) {
            ("stmts", _) => self.writer.statements(depth),
            ("jump", _) => {
                let (rule, ty) = self.writer.rng.choice(&self.writer.scope.jumps)?.clone();
                self.writer.expand(&rule, &ty, depth)?
            }
            ("count", _) => self.writer.choose(grammar::COUNTS, &Type::Suit, depth),
            ("leaf", ty) => {
                let (ty, fuel) = (self.ty(ty)?, std::mem::take(&mut self.writer.fuel));
                let leaf = self.writer.expression(&ty, 0);
                self.writer.fuel = fuel;
                leaf
            }
            (form @ ("place" | "borrow"), ty) => self.mutable_place(ty, form == "borrow")?,
            (form @ ("lit" | "iter" | "slice"), ty) => match (form, self.ty(ty)?) {
                ("lit", ty) => ty.fits('P').then(|| literal(&mut self.writer.rng, &ty))?,
                ("iter", ty) => self.writer.choose(&grammar::iterators(&ty), &ty, depth),
                (_, ty) => self.writer.choose(grammar::SLICES, &ty, depth),
            },
            _ => {
                let ty = self.ty(hole)?;
                self.writer.expression(&ty, depth)
            }
        })
    }

    /// Any letter or length that is still free is taken from the place.
    fn mutable_place(&mut self, name: &str, borrowed: bool) -> Option<String> {
        let element = name.strip_prefix("arr_");
        let free = element.unwrap_or(name).parse().ok().filter(|it| !self.types.contains_key(it));
        let fixed = if free.is_none() { Some(self.ty(name)?) } else { None };
        let wanted = |ty: &Type| match (free, ty) {
            (None, _) => fixed.as_ref() == Some(ty),
            (Some(letter), _) if element.is_none() => ty.fits(letter),
            (Some(letter), Type::Array(element, _)) => element.fits(letter),
            _ => false,
        };
        let (text, mut ty, root) = self.writer.place(&wanted, true)?;
        if let (Some(_), Type::Array(inner, len)) = (element, &ty) {
            (ty, self.len) = (Type::clone(inner), *len);
        }
        self.types.extend(free.map(|letter| (letter, ty)));
        if borrowed {
            self.writer.scope.variables.remove(root);
        }
        Some(text)
    }

    /// Gives `false` for any other hole.
    fn change_scope(&mut self, hole: &str) -> bool {
        let (label, result) = (self.name("l"), self.types[&'T'].clone());
        let scope = &mut self.writer.scope;
        let mut allow = |jumps: &[&str]| {
            scope.jumps.retain(|(jump, _)| jump.contains(' '));
            scope.jumps.extend(jumps.iter().map(|it| (it.replace("#l", &label), result.clone())));
        };
        match hole {
            "loop" => allow(&["break", "continue", "break '#l", "continue '#l"]),
            "labelled" => allow(&["break '#l $T"]),
            "bind" => {}
            "closure" => scope.jumps.clear(),
            "returning" => scope.jumps = vec![("return $T".into(), result)],
            "moved" => {
                scope.jumps = vec![("return $T".into(), result)];
                scope.variables.retain(Variable::is_copied);
                scope.enclosing = None;
                scope.variables.iter_mut().for_each(|it| it.mutable |= it.name == SPARE);
            }
            "item" | "inner" => {
                let jumps = vec![("return $T".into(), result)];
                self.elsewhere = (hole == "item").then_some(Destination::Item);
                *scope = Scope { jumps, on_host: hole == "inner", ..Scope::default() };
            }
            "enclosing" => {
                let (enclosing, jumps) =
                    (scope.enclosing.take(), vec![("return $T".into(), result)]);
                let variables = enclosing.clone().expect("only then is the rule chosen");
                self.elsewhere = Some(Destination::Preparation);
                *scope = Scope { variables, jumps, on_host: false, enclosing };
            }
            "passed" => {
                let variables =
                    ["rows[0]", "table[1]"].map(|it| Variable::new(it, Type::row(), false)).into();
                self.elsewhere = Some(Destination::Argument);
                *scope = Scope {
                    variables,
                    jumps: vec![("return $T".into(), result)],
                    ..Scope::default()
                };
            }
            "freeze" => {
                scope.variables.iter_mut().for_each(|variable| variable.mutable = false);
                return true;
            }
            "end" => {
                *scope = self.outer.clone();
                if let Some(destination) = self.elsewhere.take() {
                    let text = std::mem::take(&mut self.text);
                    match destination {
                        Destination::Item => {
                            self.writer.items += &format!("#[declare_target]\n{}\n\n", text.trim())
                        }
                        Destination::Preparation => {
                            self.writer.preparations += &format!("{text}\n")
                        }
                        Destination::Argument => self.writer.passed.push(text),
                    }
                }
            }
            _ => return false,
        }
        scope.variables.append(&mut self.pending);
        true
    }
}
