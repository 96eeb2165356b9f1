//! Questions about the types in a body, which rustc answers through the facade's `claim`.

use super::claim;
use crate::generated::{hidden, is_hidden};
use crate::marked_loop::Analysis;
use crate::marked_loop::resolve::Resolved;
use crate::marked_loop::subview::{Subview, is_on_an_array};
use crate::marker::{Marker, rewrite_markers};
use crate::place::{FieldPath, peeled};
use crate::strided;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::collections::BTreeSet;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprMethodCall, Item, Stmt, parse_quote};

/// What must hold for the host to split a loop, unless the kernel's IR shows that splitting is
/// safe.
#[derive(Clone, Default)]
pub struct Claims {
    /// The variables that hold rustc's answers.
    pub slots: Vec<Ident>,
    /// The answers that must hold even if the IR allows splitting. `None` if there is no kernel.
    pub kernel_slots: Option<Vec<Ident>>,
    /// The variables that give a local one type in both passes of a scan.
    pub ties: Vec<Ident>,
    /// The captures that must use the built-in indexing of slices.
    pub arrays: Vec<usize>,
    /// Whether the body has code that only the kernel's IR can show to be free of side effects.
    pub needs_kernel: bool,
    /// Whether the launch must have proved its planned subscripts in bounds.
    pub needs_bounds: bool,
    /// The types of the terms of sums.
    pub terms: super::Terms,
}

impl Claims {
    /// The dead code that asks `questions`, unless the kernel is needed anyway.
    pub fn ask(&mut self, questions: Vec<TokenStream>) -> Option<Stmt> {
        (!self.needs_kernel).then(|| settle(&mut self.slots, "claim", questions))?
    }

    /// The dead code that asks `questions` which the kernel's IR can't answer, if there is a
    /// kernel.
    pub fn ask_beside_kernel(&mut self, questions: Vec<TokenStream>) -> Option<Stmt> {
        settle(self.kernel_slots.as_mut()?, "kernel_claim", questions)
    }
}

/// Dead code that stores the answers to `questions` in a new slot.
///
/// After `loop {}`, rustc checks no borrows or moves. A literal there may lack the type that it has
/// in the body, so the lint on overflowing literals is off.
fn settle(slots: &mut Vec<Ident>, prefix: &str, questions: Vec<TokenStream>) -> Option<Stmt> {
    let all = questions.into_iter().reduce(|all, next| quote!((#all, #next)))?;
    let slot = hidden(format!("{prefix}_{}", slots.len()));
    slots.push(slot.clone());
    Some(parse_quote!(#[allow(overflowing_literals)] if false { loop {} #slot.settle(#all); };))
}

/// Dead code that refuses a use of an accumulator with fewer `*`s than its clause has, unless the
/// pointer is a `&mut` or a `Box`. The loop reduces into the place that the clause names.
pub fn confirm_pointers(analysis: &Analysis) -> Option<TokenStream> {
    let (mut checks, claim) = (TokenStream::new(), claim());
    rewrite_markers(&mut analysis.nest.body.clone(), &mut |expr| {
        let (Marker::Accumulator(number), written) = Marker::read(expr)? else { return None };
        let named = &analysis.clauses.reductions[number as usize].place;
        let place = FieldPath::of(written)?;
        for derefs in place.last_derefs()..named.last_derefs() {
            let pointer = place.behind(derefs);
            checks.extend(quote_spanned!(written.span()=> #claim::only_points(&#pointer);));
        }
        None
    });
    (!checks.is_empty()).then(|| quote!(if false { loop {} #checks }))
}

/// The question `name` about the type of `subject`, looking through up to `references` references.
/// `access` is the number of the enclosing access, if any.
pub fn question(subject: &Expr, access: Option<u32>, references: usize, name: &str) -> TokenStream {
    let (asking, name) = (asking(subject, access, references), Ident::new(name, Span::call_site()));
    quote!(#asking.#name())
}

/// The question whether `method`, which is `len` or `is_empty`, resolves to std's on `subject` and
/// not to a trait's.
pub fn question_of_len(subject: &Expr, access: Option<u32>, method: &Ident) -> TokenStream {
    let (claim, answer) = (claim(), try_len(&asking(subject, access, 2), method));
    quote!(#claim::Ask::about(&#answer).is_len_of_std())
}

/// Dead code that refuses a trait's `len` or `is_empty` on a capture, or its namesake of a method of
/// `ndarray`, since the host closure would call the view's method in its place.
pub fn confirm_lengths(Analysis { nest, resolved, .. }: &Analysis) -> Option<TokenStream> {
    /// Repeats the checks in each block that imports or declares a trait, among the same items.
    struct AmongItems<'a>(&'a Resolved, TokenStream);

    impl Visit<'_> for AmongItems<'_> {
        fn visit_block(&mut self, block: &Block) {
            let before = std::mem::take(&mut self.1);
            visit::visit_block(self, block);
            let mut checks = std::mem::replace(&mut self.1, before);
            let items = block.stmts.iter().filter(|it| matches!(it, Stmt::Item(_)));
            if items.clone().any(|it| matches!(it, Stmt::Item(Item::Use(_) | Item::Trait(_)))) {
                checks.extend(length_checks(parse_quote!(#block), self.0));
            }
            self.1.extend((!checks.is_empty()).then(|| quote!({ #(#items)* #checks })));
        }
    }

    let mut checks = AmongItems(resolved, length_checks(nest.body.clone(), resolved));
    checks.visit_expr(&nest.body);
    let AmongItems(_, checks) = checks;
    (!checks.is_empty()).then(|| quote!(if false { loop {} #checks }))
}

fn length_checks(mut code: Expr, resolved: &Resolved) -> TokenStream {
    let (mut checks, mut seen, claim) = (TokenStream::new(), BTreeSet::new(), claim());
    rewrite_markers(&mut code, &mut |expr| {
        let Expr::MethodCall(call @ ExprMethodCall { receiver, method, args, .. }) = expr else {
            return None;
        };
        let (Marker::Capture(capture), place) = Marker::read(receiver)? else { return None };
        let is_length = (method == "len" || method == "is_empty") && args.is_empty();
        let is_named = !is_hidden(&resolved.captures[capture as usize].place.root);
        if is_named && resolved.is_written(capture as usize) && is_taken_by_the_view(call) {
            checks.extend(strided::refuse_rivals(&quote!(&(#place)), method));
        }
        if is_length && is_named && seen.insert((capture, method.clone())) {
            let array = (!resolved.is_written(capture as usize)).then(|| quote!(.unless_array()));
            let asking = asking(place, None, 2);
            let answer = try_len(&quote!(#asking #array), method);
            checks.extend(quote_spanned!(method.span()=> #claim::require_len_of_std(#answer);));
        }
        None
    });
    checks
}

/// Whether the view of a written `ndarray` array would answer `call` in the array's place.
fn is_taken_by_the_view(call: &ExprMethodCall) -> bool {
    let is_length = call.method == "len" || call.method == "is_empty";
    is_length || strided::is_measuring(call) || is_on_an_array(call) && Subview::of(call).is_some()
}

fn try_len(asking: &TokenStream, method: &Ident) -> TokenStream {
    let claim = claim();
    quote_spanned!(method.span()=> { use #claim::LenOfStd as _; (*#asking.measured()).#method() })
}

fn asking(subject: &Expr, access: Option<u32>, references: usize) -> TokenStream {
    // The host closure reaches an element only through an access marker, even to ask about a field.
    let access = access.filter(|_| starts_an_access(subject));
    let subject = access.map_or(subject.clone(), |number| Marker::Access(number).wrap(subject));
    let (claim, referents) = (claim(), (0..references).map(|_| quote!(.referent())));
    quote!(#claim::Ask::about(&(#subject)) #(#referents)*)
}

/// Whether `place` is an element of a captured array or a part of one, without an access's marker.
fn starts_an_access(place: &Expr) -> bool {
    match (Marker::read(peeled(place)), peeled(place)) {
        (Some((Marker::Subscript(_), index)), _) => starts_an_access(index),
        (_, Expr::Field(field)) => starts_an_access(&field.base),
        (_, Expr::Index(index)) => {
            matches!(Marker::read(&index.expr), Some((Marker::Capture(_), _)))
                || starts_an_access(&index.expr)
        }
        _ => false,
    }
}
