//! What some code may call or name, by the role that each name has in it.

use crate::generic::{Words, words};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Ident};

#[derive(Default)]
pub struct Mentions {
    /// The variables of the whole body. A path with such a name means an item only if it is called.
    variables: Words,
    /// Types, traits and free functions.
    pub names: Words,
    /// The methods that are called by `.` or by an operator.
    methods: Words,
    /// The last two segments of each path, as in `Point::new`.
    paths: Words,
}

impl Mentions {
    /// None yet, for code in `body`.
    pub fn in_body(body: &Block) -> Self {
        struct Variables(Words);

        impl Visit<'_> for Variables {
            fn visit_pat_ident(&mut self, pattern: &syn::PatIdent) {
                self.0.insert(pattern.ident.to_string());
                visit::visit_pat_ident(self, pattern);
            }
        }

        let mut variables = Variables(Words::new());
        variables.visit_block(body);
        Self { variables: variables.0, ..Self::default() }
    }

    pub fn len(&self) -> usize {
        self.names.len() + self.methods.len() + self.paths.len()
    }

    pub fn has_method(&self, name: &Ident) -> bool {
        self.methods.contains(&name.to_string())
    }

    /// Whether a path ends in `name`, after an owner that `is_owner` accepts.
    pub fn has_path(&self, name: &Ident, is_owner: impl Fn(&str) -> bool) -> bool {
        let mut pairs = self.paths.iter().filter_map(|path| path.split_once("::"));
        pairs.any(|(owner, last)| name == last && is_owner(owner))
    }
}

impl<'a> Visit<'a> for Mentions {
    fn visit_expr(&mut self, expr: &'a Expr) {
        let sole = |expr: &Expr| match expr {
            Expr::Path(path) => path.path.get_ident().map(ToString::to_string),
            _ => None,
        };
        match expr {
            // The host evaluates these.
            Expr::Const(_) => return,
            Expr::Repeat(repeat) => return self.visit_expr(&repeat.expr),
            _ if sole(expr).is_some_and(|name| self.variables.contains(&name)) => return,
            Expr::Call(call) => self.names.extend(sole(&call.func)),
            Expr::MethodCall(call) => self.methods.extend([call.method.to_string()]),
            Expr::Index(_) => self.methods.extend(["index".into(), "index_mut".into()]),
            Expr::Binary(binary) => self.methods.extend(words(binary.op)),
            Expr::Unary(unary) => self.methods.extend(words(unary.op)),
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_path(&mut self, path: &'a syn::Path) {
        let names = Vec::from_iter(path.segments.iter().map(|it| it.ident.to_string()));
        match &names[..] {
            [owners @ .., owner, last] => {
                self.paths.insert(format!("{owner}::{last}"));
                self.names.extend(owners.iter().chain([owner]).cloned());
            }
            _ => self.names.extend(names),
        }
        visit::visit_path(self, path);
    }

    /// A macro's arguments show no roles.
    fn visit_macro(&mut self, call: &'a syn::Macro) {
        let all = words(&call.tokens);
        self.names.extend(all.difference(&self.variables).cloned());
        self.paths.extend(all.iter().map(|word| format!("Self::{word}")));
        self.methods.extend(all);
    }

    fn visit_type_array(&mut self, array: &'a syn::TypeArray) {
        self.visit_type(&array.elem);
    }

    fn visit_item(&mut self, _: &'a syn::Item) {}
}
