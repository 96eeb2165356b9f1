//! Resolves calls: what a method may do to its receiver, and which names are functions.

use super::Resolver;
use super::place::Usage;
use crate::directive::DirectiveKind;

use crate::generated::hidden;
use crate::marked_loop::table::Doubt;
use crate::place::FieldPath;
use crate::variables::Callable;
use omp_syntax::builtin::{self, Effect};
use quote::ToTokens;
use syn::visit_mut::VisitMut;
use syn::{Expr, ExprCall, ExprMethodCall};

/// Methods that grow one of std's collections, with which serial loops often gather results.
const RESIZES: &[&str] = &["push", "push_str", "push_back", "extend", "extend_from_slice"];

/// The methods of iterators that take `self`, which may be a `&mut` to one.
const BY_VALUE: &str = "into_iter take skip step_by zip chain enumerate rev map filter filter_map \
    flat_map flatten take_while skip_while map_while scan peekable inspect fuse copied cloned sum \
    product count last fold for_each reduce collect min max min_by max_by min_by_key max_by_key";

impl Resolver<'_> {
    pub(super) fn function_call(&mut self, call: &mut ExprCall) {
        self.callee(&mut call.func);
        if call.func.to_token_stream().to_string().ends_with("size_of_val")
            && let Some(Expr::Reference(borrow)) = call.args.first()
            && FieldPath::of(&borrow.expr).is_some_and(|it| it.last_derefs() == 0)
        {
            self.refuse_sliced(&borrow.expr, "measure its elements, as in `&a[..]`");
        }
        let takes_function = matches!(&*call.func, Expr::Path(function)
            if function.path.segments.last().is_some_and(|last| last.ident == "from_fn"));
        self.arguments(call.args.iter_mut(), takes_function);
    }

    pub(super) fn method_call(&mut self, call: &mut ExprMethodCall, doubt: Doubt) {
        self.visit_attributes_mut(&mut call.attrs);
        let name = call.method.to_string();
        let usage = match builtin::effect(&name, call.args.len()) {
            _ if matches!(&*name, "len" | "is_empty") && call.args.is_empty() => Usage::Length,
            _ if RESIZES.contains(&&*name)
                && FieldPath::of(&call.receiver)
                    .is_some_and(|place| self.function.variables.is_writable(&place.root)) =>
            {
                Usage::Rearrange
            }
            _ if is_atomic_swap(call) => Usage::Read,
            Some(Effect::Updates) => Usage::Rearrange,
            Some(Effect::Overwrites) => Usage::Fill,
            Some(Effect::Reads) if doubt == Doubt::LikelyReads => {
                let is_of_numbers = |it: builtin::Method| it.receivers & builtin::NUMBER != 0;
                if builtin::method(&name).is_some_and(is_of_numbers) {
                    Usage::Operand
                } else {
                    Usage::Read
                }
            }
            _ => self.receiver_usage(call, doubt),
        };
        if builtin::lists(BY_VALUE, &name) && self.lend_iterator(call) {
            let borrow = &call.receiver;
            *call.receiver = syn::parse_quote!((#borrow));
            return self
                .arguments(call.args.iter_mut(), builtin::closure_parameters(&name).is_some());
        } else if name == "into_iter" {
            // The slice would yield references where the array yields copies.
            let remedy = "say how to run over it: `.iter()` or `.iter_mut()`. To run over a copy, \
                          make one before the block";
            self.refuse_sliced(&call.receiver, remedy);
        }
        self.note_sliced_receiver(call);
        self.note_setter(call);
        self.place(&mut call.receiver, usage);
        self.arguments(call.args.iter_mut(), builtin::closure_parameters(&name).is_some());
    }

    /// Rewrites `a.swap(i, j)` on a captured array, so that it borrows only those two elements.
    pub(super) fn spell_out_swap(&mut self, expr: &mut Expr) {
        let Expr::MethodCall(call) = expr else { return };
        let is_captured = |it: FieldPath| {
            self.is_tracked(&it.root)
                && self.function.variables.is_writable(&it.root)
                && !self.cells.held.iter().any(|held| held.overlaps(&it))
        };
        let is_swap = call.method == "swap"
            && !is_atomic_swap(call)
            && call.attrs.is_empty()
            && self.kind != DirectiveKind::Serial;
        let [i, j] = call.args.iter().collect::<Vec<_>>()[..] else { return };
        if !is_swap || !FieldPath::of(&call.receiver).is_some_and(is_captured) {
            return;
        }
        self.resolved.sliced_calls.push(call.clone());
        self.last_swap = Some(Expr::MethodCall(call.clone()));
        let (array, span) = (&call.receiver, call.method.span());
        let [first, second] = ["first_swapped", "second_swapped"].map(hidden);
        *expr = syn::parse_quote_spanned!(span=> {
            let (#first, #second) = (#i, #j);
            if #first == #second {
                let _ = &mut #array[#first];
            } else {
                ::core::mem::swap(&mut #array[#first], &mut #array[#second]);
            }
        });
    }

    /// Reborrows the receiver if it is a `&mut` variable that may point to an iterator.
    fn lend_iterator(&mut self, call: &mut ExprMethodCall) -> bool {
        let root = crate::place::root_of(&call.receiver);
        let is_array =
            root.and_then(|it| self.function.variables.find(it)).is_some_and(|it| it.is_array());
        (call.method == "into_iter" || !is_array) && self.lend(&mut call.receiver)
    }

    /// With `takes_function`, the last argument may be a function's name.
    fn arguments<'e>(
        &mut self,
        arguments: impl ExactSizeIterator<Item = &'e mut Expr>,
        takes_function: bool,
    ) {
        let count = arguments.len();
        for (position, argument) in arguments.enumerate() {
            // A method of the user's may have that name, and take a variable.
            let is_variable = FieldPath::of(argument).is_some_and(|it| self.is_tracked(&it.root));
            if takes_function && position + 1 == count && !is_variable {
                self.callee(argument);
            } else {
                self.visit_expr_mut(argument);
            }
        }
    }

    fn callee(&mut self, callee: &mut Expr) {
        let Some(place) = FieldPath::of(callee).filter(|it| self.local(&it.root).is_none()) else {
            return self.visit_expr_mut(callee);
        };
        let variables = &self.function.variables;
        if variables.callable(&place) == Some(Callable::Exclusive) {
            let message = "all iterations share this closure, so it must be `Fn`; \
                           change its bound, and combine results with `reduction`";
            self.diagnostics.error(callee, message);
        } else if variables.get(&place.root).is_some() {
            self.visit_expr_mut(callee);
            for capture in self.resolved.captures.iter_mut().filter(|it| it.place == place) {
                capture.callable.get_or_insert(Callable::Shared);
            }
        }
    }
}

/// Whether `call` is a `swap` that ends in a memory ordering.
fn is_atomic_swap(call: &ExprMethodCall) -> bool {
    let is_ordering = |it: &syn::PathSegment| {
        builtin::lists("Relaxed Acquire Release AcqRel SeqCst", &it.ident.to_string())
    };
    call.method == "swap"
        && matches!(call.args.last(), Some(Expr::Path(last)) if last.path.segments.last().is_some_and(is_ordering))
}
