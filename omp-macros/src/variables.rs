//! The variables that are in scope at a directive, and what their declarations show about them.
//!
//! These are only hints. Where one is wrong, rustc rejects the expansion.

use crate::kernel::Bounds;
use crate::place::{FieldPath, peeled};
use crate::std_macro::{MacroKind, StdMacro};
use proc_macro2::Ident;
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{Expr, FnArg, Pat, PatIdent, ReceiverKind, Signature, Type};

/// Whether a variable's declaration shows it to be a reference.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    SharedReference,
    MutableReference,
    Other { mutable: bool },
}

#[derive(Clone)]
pub struct VariableHints {
    name: Ident,
    pub holding: Holding,
    pub collection: Option<Collection>,
    callable: Option<Callable>,
    is_item: bool,
}

/// The kind of closure or function that a variable's declaration shows it to hold or borrow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Callable {
    /// A closure that is written in this function.
    Literal,
    /// Any other that can be called through `&`.
    Shared,
    /// Only `FnMut` or `FnOnce`.
    Exclusive,
}

/// The kind of collection that a variable's declaration shows it to hold or borrow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Collection {
    Range,
    /// `[T; N]`.
    Array,
    /// A slice or a vector.
    Slice,
    /// Another collection of std, whose items are not in one slice.
    Noncontiguous,
}

impl VariableHints {
    pub fn is_array(&self) -> bool {
        matches!(self.collection, Some(Collection::Array | Collection::Slice))
    }
}

#[derive(Clone)]
pub struct Variables(Vec<VariableHints>);

impl Variables {
    pub fn of_parameters(signature: &Signature, bounds: &Bounds) -> Self {
        let mut variables = Self(Vec::new());
        for parameter in &signature.inputs {
            match parameter {
                FnArg::Typed(typed) => {
                    variables.declare(&Pat::Type(typed.clone()), None);
                    variables.note_callable(&typed.pat, bounds.callable(&typed.ty));
                }
                FnArg::Receiver(receiver) => {
                    let owned = Holding::Other { mutable: receiver.mutability.is_some() };
                    let holding = match &receiver.kind {
                        ReceiverKind::Reference(.., mutability) => reference(mutability.is_some()),
                        ReceiverKind::Typed(_, ty) => of_type(ty).unwrap_or(owned),
                        _ => owned,
                    };
                    let name = Ident::new("self", receiver.self_token.span);
                    variables.0.push(VariableHints {
                        name,
                        holding,
                        collection: None,
                        callable: None,
                        is_item: false,
                    });
                }
            }
        }
        variables
    }

    pub fn find(&self, name: &Ident) -> Option<&VariableHints> {
        self.0.iter().rfind(|variable| variable.name == *name)
    }

    pub fn get(&self, name: &Ident) -> Option<Holding> {
        self.find(name).map(|variable| variable.holding)
    }

    /// Whether what the variable holds may be written.
    pub fn is_writable(&self, name: &Ident) -> bool {
        matches!(self.get(name), Some(Holding::MutableReference | Holding::Other { mutable: true }))
    }

    pub fn declare(&mut self, pattern: &Pat, value: Option<&Expr>) {
        if let Some(parts) = parts(pattern, value) {
            return parts.iter().for_each(|(part, value)| self.declare(part, *value));
        }
        let evident = match pattern {
            Pat::Type(typed) => of_type(&typed.ty),
            _ => value.and_then(|value| self.of_value(value)),
        };
        let collection = match (pattern, value.map(peeled)) {
            (Pat::Type(typed), _) if matches!(*typed.pat, Pat::Ident(_)) => collection(&typed.ty),
            (Pat::Ident(_), Some(Expr::Macro(call))) if call.mac.path.is_ident("vec") => {
                Some(Collection::Slice)
            }
            (Pat::Ident(_), Some(Expr::Array(_) | Expr::Repeat(_))) => Some(Collection::Array),
            (Pat::Ident(_), Some(Expr::Range(range))) if range.end.is_some() => {
                Some(Collection::Range)
            }
            (Pat::Ident(_), Some(Expr::Call(call))) if let Expr::Path(function) = &*call.func => {
                let mut names = function.path.segments.iter().map(|it| named_collection(&it.ident));
                names.nth_back(1).flatten().filter(|&it| it == Collection::Noncontiguous)
            }
            _ => None,
        };
        let callable = match pattern {
            Pat::Type(typed) => Bounds::default().callable(&typed.ty),
            _ => value.and_then(|value| self.callable_value(value)),
        };
        self.push(pattern, evident, collection);
        self.note_callable(pattern, callable);
    }

    fn callable_value(&self, value: &Expr) -> Option<Callable> {
        match peeled(value) {
            Expr::Closure(_) => Some(Callable::Literal),
            Expr::Reference(borrow) => self.callable_value(&borrow.expr),
            other => self.callable(&FieldPath::of(other)?),
        }
    }

    /// Adds to the hints of `pattern`, which has just been declared.
    fn note_callable(&mut self, pattern: &Pat, callable: Option<Callable>) {
        if let (Pat::Ident(_), Some(variable)) = (without_type(pattern), self.0.last_mut()) {
            variable.callable = callable;
        }
    }

    pub fn callable(&self, place: &FieldPath) -> Option<Callable> {
        self.find(&place.root).filter(|_| place.fields.is_empty())?.callable
    }

    /// The variable's number, which is below the marks that were taken after its declaration.
    pub fn position(&self, name: &Ident) -> Option<usize> {
        self.0.iter().rposition(|variable| variable.name == *name).filter(|&at| !self.0[at].is_item)
    }

    /// Declares the variables of a `for` over `items`.
    pub fn declare_item(&mut self, pattern: &Pat, items: &Expr) {
        if let Expr::MethodCall(call) = peeled(items) {
            let pair = if let Pat::Tuple(pair) = pattern {
                Vec::from_iter(&pair.elems)
            } else {
                Vec::new()
            };
            match (call.method.to_string().as_str(), &pair[..], call.args.first()) {
                ("zip", [left, right], Some(other)) => {
                    self.declare_item(left, &call.receiver);
                    return self.declare_item(right, other);
                }
                ("enumerate", [count, item], None) => {
                    self.push(count, None, None);
                    return self.declare_item(item, &call.receiver);
                }
                ("rev" | "skip" | "take" | "step_by", ..) => {
                    return self.declare_item(pattern, &call.receiver);
                }
                _ => {}
            }
        }
        let holding = match peeled(items) {
            Expr::MethodCall(call) if is_mutable_iterator(call) => Some(Holding::MutableReference),
            other => self.of_value(other),
        };
        self.push(pattern, holding, None);
    }

    fn push(&mut self, pattern: &Pat, evident: Option<Holding>, collection: Option<Collection>) {
        let is_name = matches!(without_type(pattern), Pat::Ident(_));
        let has_reference =
            !is_name && without_type(pattern).to_token_stream().to_string().contains('&');
        for binding in bindings(pattern) {
            let mutable = binding.mutability.is_some();
            // `&` and `mut` make a part a copy, whatever the whole value is.
            let evident = evident.filter(|_| is_name || !(mutable || has_reference));
            let holding = match binding.by_ref {
                Some(_) => reference(mutable),
                None => evident.unwrap_or(Holding::Other { mutable }),
            };
            let name = binding.ident.clone();
            self.0.push(VariableHints {
                name,
                holding,
                collection,
                callable: None,
                is_item: false,
            });
        }
    }

    /// Notes an item, which hides any variable of its name.
    pub fn hide(&mut self, item: &Ident) {
        let (name, holding) = (item.clone(), Holding::Other { mutable: false });
        self.0.push(VariableHints {
            name,
            holding,
            collection: None,
            callable: None,
            is_item: true,
        });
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
            Expr::MethodCall(call) if is_mutable_iterator(call) => {
                Some(Holding::Other { mutable: true })
            }
            Expr::MethodCall(call)
                if call.method.to_string().split('_').skip(1).any(|it| it == "mut") =>
            {
                Some(Holding::MutableReference)
            }
            Expr::Path(path) => self
                .get(path.path.get_ident()?)
                .filter(|held| !matches!(held, Holding::Other { .. })),
            _ => None,
        }
    }
}

/// A tuple pattern's parts, each with what is evident of its type and its value.
fn parts<'e>(pattern: &Pat, value: Option<&'e Expr>) -> Option<Vec<(Pat, Option<&'e Expr>)>> {
    let (pattern, ty) = if let Pat::Type(typed) = pattern {
        (&*typed.pat, Some(&*typed.ty))
    } else {
        (pattern, None)
    };
    let (Pat::Tuple(parts), Expr::Tuple(values)) = (pattern, peeled(value?)) else { return None };
    let part = |(position, (part, value)): (usize, (&Pat, &'e Expr))| {
        let ty = if let Some(Type::Tuple(types)) = ty { types.elems.get(position) } else { None };
        let typed = ty
            .filter(|ty| !matches!(ty, Type::Infer(_)))
            .map(|ty| Pat::Type(syn::parse_quote!(#part: #ty)));
        (typed.unwrap_or_else(|| part.clone()), Some(value))
    };
    let is_aligned = parts.elems.len() == values.elems.len()
        && !parts
            .elems
            .iter()
            .any(|part| matches!(part, Pat::Rest(_) | Pat::Or(_) | Pat::Guard(_)));
    is_aligned.then(|| parts.elems.iter().zip(&values.elems).enumerate().map(part).collect())
}

fn without_type(pattern: &Pat) -> &Pat {
    if let Pat::Type(typed) = pattern { &typed.pat } else { pattern }
}

fn reference(mutable: bool) -> Holding {
    if mutable { Holding::MutableReference } else { Holding::SharedReference }
}

fn is_mutable_iterator(call: &syn::ExprMethodCall) -> bool {
    ["iter_mut", "chunks_mut", "chunks_exact_mut"].iter().any(|name| call.method == name)
}

fn collection(ty: &Type) -> Option<Collection> {
    match ty {
        Type::Reference(syn::TypeReference { elem, .. })
        | Type::Group(syn::TypeGroup { elem, .. }) => collection(elem),
        Type::Path(path) => named_collection(&path.path.segments.last()?.ident),
        Type::Slice(_) => Some(Collection::Slice),
        Type::Array(_) => Some(Collection::Array),
        _ => None,
    }
}

fn named_collection(name: &Ident) -> Option<Collection> {
    match name.to_string().as_str() {
        "Vec" | "Mapped" => Some(Collection::Slice),
        "Range" | "RangeInclusive" => Some(Collection::Range),
        "VecDeque" | "LinkedList" | "BinaryHeap" | "HashMap" | "HashSet" | "BTreeMap"
        | "BTreeSet" => Some(Collection::Noncontiguous),
        _ => None,
    }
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

/// Whether some pattern in `code` may bind `name`.
pub fn declares(code: &Expr, name: &Ident) -> bool {
    struct Search<'a>(&'a Ident, bool);

    impl Visit<'_> for Search<'_> {
        fn visit_pat_ident(&mut self, binding: &PatIdent) {
            self.1 |= binding.ident == *self.0;
            visit::visit_pat_ident(self, binding);
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            let Some(Ok(mut known)) = StdMacro::parse(call) else { return };
            known.operands_mut().into_iter().for_each(|operand| self.visit_expr(operand));
            if let MacroKind::Matches { pattern, .. } = &known.kind {
                self.visit_pat(pattern);
            }
        }
    }
    let mut search = Search(name, false);
    search.visit_expr(code);
    search.1
}
