//! Writes expressions, places and statements by choosing among the grammar's rules.

use crate::grammar::{self, Rules, variants};
use crate::literal::{literal, wide_literal, word};
use crate::rule::Expansion;
use crate::types::Type;
use fastrand::Rng;

/// A place that the code may name.
#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub mutable: bool,
}

impl Variable {
    pub fn new(name: &str, ty: Type, mutable: bool) -> Self {
        Self { name: name.into(), ty, mutable }
    }

    /// Whether a `move` closure leaves it to the code around it.
    pub fn is_copied(&self) -> bool {
        ["v_", "rows[", "(*row)", SPARE].iter().any(|start| self.name.starts_with(start))
    }
}

/// A variable from outside the loop that is declared `mut`, for `move` closures to change copies of.
pub const SPARE: &str = "spare";

/// What the code at some point may use.
#[derive(Clone, Default)]
pub struct Scope {
    pub variables: Vec<Variable>,
    /// The statements that leave from here, as rules, each with the type of its value.
    pub jumps: Vec<(String, Type)>,
    /// Whether any Rust will do, since no kernel is made of it.
    pub on_host: bool,
    /// What the function around the loop may name, if code here may use that function's variables.
    pub enclosing: Option<Vec<Variable>>,
}

pub struct Writer {
    pub rng: Rng,
    /// The kernel's number among those of its sort, for what takes turns.
    pub turn: usize,
    pub scope: Scope,
    /// The functions and types that have been declared.
    pub items: String,
    /// The statements that the body needs before the loop.
    pub preparations: String,
    /// The closures that the function takes, each as `name: Type = closure`.
    pub passed: Vec<String>,
    /// The kernel's own struct, if it has one.
    pub record: Option<Type>,
    /// How many more rules may be used.
    pub fuel: u32,
    /// Out of 10, how often a rule that may panic is let through.
    pub risk: u8,
    names: u32,
}

impl Writer {
    pub fn new(seed: u64, turn: usize) -> Self {
        // Neighbouring seeds would start alike.
        let mut rng = Rng::with_seed(seed).fork();
        let risk = rng.u8(2..=10);
        Self {
            rng,
            turn,
            scope: Scope::default(),
            items: String::new(),
            preparations: String::new(),
            passed: Vec::new(),
            record: None,
            fuel: 0,
            risk,
            names: 0,
        }
    }

    pub fn fresh(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}_{}", self.names)
    }

    /// A type that fits `letter`. Those of the variables are likelier.
    pub fn choose_type(&mut self, letter: char) -> Type {
        loop {
            let ty = match (self.rng.u8(..12), self.rng.choice(&self.scope.variables), &self.record)
            {
                (0..4, Some(variable), _) => variable.ty.clone(),
                (4, _, Some(record)) => record.clone(),
                (5, ..) => Type::Option(self.choose_type('A').into()),
                _ => Type::random_plain(&mut self.rng, 2),
            };
            if ty.fits(letter) {
                return ty;
            }
        }
    }

    /// Expands one of the `rules`, for a result of type `ty`. The last one must always apply.
    pub fn choose(&mut self, rules: &[Rules], ty: &Type, depth: u32) -> String {
        let all = || rules.iter().flat_map(|set| set.iter());
        let count = all().count();
        self.fuel = self.fuel.saturating_sub(1);
        loop {
            let at = if self.fuel == 0 && depth == 0 { count - 1 } else { self.rng.usize(..count) };
            let rule = all().nth(at).expect("it was counted");
            if (!rule.starts_with('?') || self.rng.u8(..10) < self.risk)
                && let Some(text) = self.expand(rule.trim_start_matches('?'), ty, depth)
            {
                return text;
            }
        }
    }

    pub fn expand(&mut self, rule: &str, ty: &Type, depth: u32) -> Option<String> {
        Expansion::new(self, ty, depth.saturating_sub(1)).run(rule)
    }

    /// An expression that needs no parentheses around it.
    pub fn expression(&mut self, ty: &Type, depth: u32) -> String {
        if depth == 0 || self.fuel == 0 || self.rng.u8(..8) == 0 {
            return self.leaf(ty);
        }
        let own = grammar::expressions(ty);
        match self.rng.u8(..10) {
            0 | 1 if !ty.fits('P') => self.construct(ty, depth - 1),
            3 if self.scope.enclosing.is_some() && self.rng.bool() => {
                self.choose(&[grammar::ENCLOSING], ty, depth)
            }
            3.. if !own.is_empty() => self.choose(&own, ty, depth),
            _ => self.choose(&grammar::any(self.scope.on_host), ty, depth),
        }
    }

    fn leaf(&mut self, ty: &Type) -> String {
        if self.rng.u8(..5) > 0 {
            if let Some((place, ..)) = self.place(&|it| it == ty, false) {
                return place;
            }
            if ty.fits('N')
                && let Some((place, ..)) = self.place(&|it| it.fits('N'), false)
            {
                return format!("({place} as {ty})");
            }
        }
        self.construct(ty, 0)
    }

    fn construct(&mut self, ty: &Type, depth: u32) -> String {
        let mut list = |parts: Vec<(String, &Type)>| {
            let parts = parts.into_iter().map(|(label, ty)| label + &self.expression(ty, depth));
            parts.collect::<Vec<_>>().join(", ")
        };
        match ty {
            Type::Tuple(parts) => {
                format!("({})", list(parts.iter().map(|it| (String::new(), it)).collect()))
            }
            Type::Array(element, len) => {
                format!("[{}]", list(vec![(String::new(), element); *len]))
            }
            Type::Struct(name, fields) => {
                let fields = fields.iter().rev().map(|(name, ty)| (format!("{name}: "), ty));
                format!("({name} {{ {} }})", list(fields.collect()))
            }
            Type::Option(payload) => match self.rng.u8(..5) {
                0 => format!("None::<{payload}>"),
                1 | 2 => format!("Some({})", self.expression(payload, depth)),
                _ => self
                    .expand("$bool.then_some($T)", payload, depth + 1)
                    .expect("it needs nothing"),
            },
            Type::Result(_) => self.choose(&[variants::NEW_RESULT], ty, depth + 1),
            Type::Shape => self.choose(&[variants::NEW_SHAPE], ty, depth + 1),
            Type::Library(library) => {
                self.expand(library.new, ty, depth + 1).expect("it needs nothing")
            }
            Type::Wide(_) => wide_literal(&mut self.rng, ty),
            Type::Suit => format!("Suit::{}", word(&mut self.rng, "Clubs Hearts Spades")),
            Type::Primitive(_) => literal(&mut self.rng, ty),
        }
    }

    /// A part of a variable, its type, and the variable's position in the scope.
    pub fn place(
        &mut self,
        wanted: &dyn Fn(&Type) -> bool,
        mutable: bool,
    ) -> Option<(String, Type, usize)> {
        let variables = &self.scope.variables;
        let usable =
            |&at: &usize| (variables[at].mutable || !mutable) && variables[at].ty.holds(wanted);
        let usable: Vec<_> = (0..variables.len()).filter(usable).collect();
        // The later ones are likelier.
        let root = self.rng.choice(&usable).max(self.rng.choice(&usable)).copied()?;
        let Variable { name: mut text, mut ty, .. } = variables[root].clone();
        loop {
            let parts: Vec<_> = ty.parts().into_iter().filter(|it| it.1.holds(wanted)).collect();
            if parts.is_empty() || wanted(&ty) && self.rng.bool() {
                return Some((text, ty, root));
            }
            let (selector, part) = self.rng.choice(parts)?;
            text += &match ty {
                Type::Array(_, len) => format!("[{}]", self.index(len, root)),
                _ => selector,
            };
            ty = part;
        }
    }

    /// An index into the variable at `root`, which it doesn't use.
    fn index(&mut self, len: usize, root: usize) -> String {
        if self.fuel == 0 || self.rng.u8(..6) > 0 {
            return self.rng.usize(..len).to_string();
        }
        self.fuel -= 1;
        let indexed = self.scope.variables.remove(root);
        let index = self.leaf(&Type::Primitive("usize"));
        self.scope.variables.insert(root, indexed);
        if self.rng.u8(..30) < self.risk { index } else { format!("{index} % {len}") }
    }

    /// A few statements, whose bindings stay in the scope.
    pub fn statements(&mut self, depth: u32) -> String {
        let count = if self.fuel == 0 { 1 } else { self.rng.u8(1..3) };
        (0..count).map(|_| self.statement(depth)).collect::<Vec<_>>().join("\n")
    }

    pub fn statement(&mut self, depth: u32) -> String {
        match self.fuel > 0 && depth > 0 && self.rng.u8(..5) < 2 {
            true => {
                self.choose(&grammar::compound_statements(self.scope.on_host), &Type::Suit, depth)
            }
            false => self.choose(&[grammar::STATEMENTS], &Type::Suit, depth.max(1)),
        }
    }
}
