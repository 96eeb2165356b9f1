//! The variables that are in scope at a directive, and what their declarations show of them.
//!
//! These are hints. Where one is wrong, rustc rejects the expansion.

use crate::place::peeled;
use proc_macro2::Ident;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Pat, PatIdent, ReceiverKind, Signature, Type};

/// What a variable evidently is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    SharedReference,
    MutableReference,
    Other { mutable: bool },
}

impl Holding {
    /// Whether what it holds may be written.
    pub fn is_writable(self) -> bool {
        matches!(self, Self::MutableReference | Self::Other { mutable: true })
    }
}

pub struct Variables(Vec<(Ident, Holding)>);

impl Variables {
    pub fn of_parameters(signature: &Signature) -> Self {
        let mut variables = Self(Vec::new());
        for parameter in &signature.inputs {
            match parameter {
                FnArg::Typed(typed) => variables.declare(&Pat::Type(typed.clone()), None),
                FnArg::Receiver(receiver) => {
                    let owned = Holding::Other { mutable: receiver.mutability.is_some() };
                    let holding = match &receiver.kind {
                        ReceiverKind::Reference(.., mutability) => reference(mutability.is_some()),
                        ReceiverKind::Typed(_, ty) => of_type(ty).unwrap_or(owned),
                        _ => owned,
                    };
                    variables.0.push((Ident::new("self", receiver.self_token.span), holding));
                }
            }
        }
        variables
    }

    pub fn get(&self, name: &Ident) -> Option<Holding> {
        self.0.iter().rev().find(|(declared, _)| declared == name).map(|&(_, holding)| holding)
    }

    pub fn declare(&mut self, pattern: &Pat, value: Option<&Expr>) {
        let evident = match pattern {
            Pat::Type(typed) => of_type(&typed.ty),
            _ => value.and_then(|value| self.of_value(value)),
        };
        for binding in bindings(pattern) {
            let mutable = binding.mutability.is_some();
            let holding = match binding.by_ref {
                Some(_) => reference(mutable),
                None => evident.unwrap_or(Holding::Other { mutable }),
            };
            self.0.push((binding.ident.clone(), holding));
        }
    }

    pub fn mark(&self) -> usize {
        self.0.len()
    }

    pub fn forget_since(&mut self, mark: usize) {
        self.0.truncate(mark);
    }

    fn of_value(&self, value: &Expr) -> Option<Holding> {
        match peeled(value) {
            Expr::Reference(borrow) => Some(reference(borrow.mutability.is_some())),
            Expr::MethodCall(call) if call.method.to_string().contains("_mut") => {
                Some(Holding::MutableReference)
            }
            Expr::Path(path) => self
                .get(path.path.get_ident()?)
                .filter(|held| !matches!(held, Holding::Other { .. })),
            _ => None,
        }
    }
}

fn reference(mutable: bool) -> Holding {
    if mutable { Holding::MutableReference } else { Holding::SharedReference }
}

fn of_type(ty: &Type) -> Option<Holding> {
    match ty {
        Type::Reference(borrow) => Some(reference(borrow.mutability.is_some())),
        Type::Group(group) => of_type(&group.elem),
        _ => None,
    }
}

/// The names in a pattern that may be bindings.
pub fn bindings(pattern: &Pat) -> Vec<&PatIdent> {
    struct Bindings<'p>(Vec<&'p PatIdent>);

    impl<'p> Visit<'p> for Bindings<'p> {
        fn visit_pat_ident(&mut self, binding: &'p PatIdent) {
            self.0.push(binding);
            visit::visit_pat_ident(self, binding);
        }

        fn visit_expr(&mut self, _: &'p Expr) {}
    }

    let mut found = Bindings(Vec::new());
    found.visit_pat(pattern);
    found.0
}
