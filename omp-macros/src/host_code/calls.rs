//! Calls that are given a place, or are methods of one.
//!
//! Those that `methods` lists use the elements on the host. Any other callee is handed the array.

use super::methods::*;
use super::names::{Mention, is_array};
use super::places::{Hoisted, names, subscripts_of};
use super::{Rewriter, support};
use crate::generated::hidden;
use crate::place::peeled;
use omp_syntax::builtin::lists;
use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::visit_mut::VisitMut;
use syn::{Expr, parse_quote};

/// The names in the path of the function, which are never none.
fn path_of(call: &syn::ExprCall) -> Vec<String> {
    match peeled(&call.func) {
        Expr::Path(path) => path.path.segments.iter().map(|it| it.ident.to_string()).collect(),
        _ => vec![String::new()],
    }
}

fn is_of_mem(path: &[String]) -> bool {
    path.len() == 1 || path[path.len() - 2] == "mem"
}

impl Rewriter {
    /// Says whether the callee is handed anything that may be present.
    pub(super) fn call(&mut self, expr: &mut Expr) -> bool {
        if let Expr::Call(call) = expr
            && let Some(effect) = self.swap_call(call)
        {
            self.precede(expr, &effect);
            return false;
        }
        let outer = self.handed.len();
        self.arguments(expr);
        let handed = self.handed.split_off(outer);
        let effect = self.before_handing(&handed);
        self.precede(expr, &effect);
        !handed.is_empty()
    }

    pub(super) fn arguments(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Call(call) => self.function_call(call),
            Expr::MethodCall(_) => self.method_call(expr),
            Expr::Struct(record) => {
                for field in &mut record.fields {
                    self.hand(&mut field.expr, "");
                    if !matches!(field.expr, Expr::Path(_)) {
                        field.colon_token.get_or_insert_default();
                    }
                }
                if let Some(rest) = &mut record.rest {
                    match self.names.mention(rest) {
                        Some(mention) if !mention.is_indexed => {}
                        _ => self.visit_expr_mut(rest),
                    }
                }
            }
            _ => {}
        }
    }

    fn function_call(&mut self, call: &mut syn::ExprCall) {
        let path = path_of(call);
        self.subscripts(&mut call.func);
        let (first, last) = (&path[0], &path[path.len() - 1]);
        let is_of_array = matches!(peeled(&call.func), Expr::Path(path)
            if path.qself.as_ref().is_some_and(|it| is_array(&it.ty)));
        let is_of_std = is_of_array || lists(OF_STD, first) || lists(CONVERTING, last);
        for position in 0..call.args.len() {
            let argument = &mut call.args[position];
            match (last.as_str(), position) {
                ("swap", 0 | 1) if is_of_mem(&path) => self.exchanged(argument, quote!(swapped)),
                ("replace" | "take", 0) if is_of_mem(&path) => {
                    self.exchanged(argument, quote!(emptied))
                }
                ("zip", _) if is_of_std => self.iterated(argument),
                _ if is_of_std && !lists(NOT_READING, last) => self.visit_expr_mut(argument),
                _ => self.hand_argument(&mut call.args, position),
            }
        }
    }

    fn hand_argument(
        &mut self,
        all: &mut syn::punctuated::Punctuated<Expr, syn::Token![,]>,
        at: usize,
    ) {
        // A variable that is a `&mut` may be read again in the same call, but only as it stands.
        if let Some(mention) = self.names.mention(&all[at]).filter(|it| !it.is_indexed)
            && all.iter().skip(at + 1).any(|other| names(other, &mention.root))
        {
            return self.handed.push(mention.base);
        }
        self.hand(&mut all[at], "");
    }

    /// An argument of `mem::swap` and the like. `how` is the runtime's method.
    fn exchanged(&mut self, argument: &mut Expr, how: TokenStream) {
        let (mention, borrow) = match argument {
            Expr::Reference(borrow) if borrow.mutability.is_some() => {
                (self.place(&mut borrow.expr), quote!(#borrow))
            }
            _ => match self.names.mention(argument).filter(|it| it.reference == Some(true)) {
                None => {
                    self.hand(argument, "");
                    return;
                }
                mention => (mention, quote!(&mut *#argument)),
            },
        };
        if let Some(mention) = mention {
            self.replace(argument, Self::about_to_be(&how, &borrow, &mention));
        }
    }

    /// What must come first, if `call` is a `mem::swap` of two whole places.
    fn swap_call(&mut self, call: &syn::ExprCall) -> Option<TokenStream> {
        let pointee = |argument: &Expr| match argument {
            Expr::Reference(borrow) => borrow.mutability.map(|_| (*borrow.expr).clone()),
            _ => (self.names.mention(argument)?.reference?).then(|| parse_quote!((*#argument))),
        };
        let path = path_of(call);
        let is_swap = call.args.len() == 2 && is_of_mem(&path) && path[path.len() - 1] == "swap";
        let places = call.args.iter().map(pointee).collect::<Option<Vec<_>>>();
        self.swap(&places.filter(|_| is_swap)?)
    }

    fn method_call(&mut self, expr: &mut Expr) {
        let Expr::MethodCall(call) = expr else { return };
        let mention = self.place(&mut call.receiver);
        let is_lending = mention.is_some() && is_named(LENDING, call);
        // The arguments come after the loan has begun, and must not end it.
        let known_loans = is_lending.then(|| std::mem::take(&mut self.known_loans));
        for position in 0..call.args.len() {
            let argument = &call.args[position];
            if is_named(SHARING_ARGUMENTS, call)
                && self.names.mention(argument).is_some_and(|it| it.reference == Some(true))
            {
                call.args[position] = parse_quote!(&*#argument);
            }
            match is_named(USING_ARGUMENTS, call) {
                true if is_named(ITERATING_ARGUMENTS, call) => {
                    self.iterated(&mut call.args[position])
                }
                true => self.visit_expr_mut(&mut call.args[position]),
                false => self.hand_argument(&mut call.args, position),
            }
        }
        self.known_loans.extend(known_loans.into_iter().flatten());
        let Some(mention) = mention.filter(|_| !is_named(NEUTRAL, call)) else { return };
        let is_element = mention.is_indexed && !mention.is_section;
        let (support, span) = support(call.method.span());
        let (receiver, is_evident) = (&call.receiver, mention.is_array || mention.is_section);
        let may_be_iterator = !is_evident && !mention.is_mapped && !mention.is_behind_reference;
        let reads_whole = is_named(READING_WHOLE, call)
            || (is_named(COMPARING, call) && (mention.is_indexed || !may_be_iterator));
        if is_element
            && is_named(ON_NUMBERS, call)
            && !(is_named(CHANGING, call) && mention.is_writable == Some(true))
        {
            self.read(&mut call.receiver);
        } else if is_named(READING, call)
            || (is_evident && !is_element && is_named(READING_IF_ARRAY, call))
            || (mention.is_mapped && !mention.is_indexed && is_named(READING_IF_MAPPED, call))
        {
            let borrow = match mention.reference {
                Some(_) => quote_spanned!(span=> &*#receiver),
                None => quote_spanned!(span=> (#receiver).__omp_shared()),
            };
            self.replace(
                &mut call.receiver,
                quote_spanned!(span=> #support::Whole(#borrow).elements()),
            );
        } else if reads_whole && is_element && !mention.is_mapped {
            self.read(&mut call.receiver);
        } else if reads_whole {
            self.read_whole(&mut call.receiver, &mention);
        } else if is_named(PICKING, call) {
            let is_mutable = call.method.to_string().ends_with("_mut");
            let lender = if is_mutable { self.lend(&mention) } else { self.lender() };
            self.replace(expr, quote_spanned!(span=> #support::Item(#expr).get(#lender)));
        } else if !self.changing_call(expr, &mention) {
            self.other_call(expr, mention);
        }
    }

    /// Says whether it is a method that changes an array.
    fn changing_call(&mut self, expr: &mut Expr, mention: &Mention) -> bool {
        let Expr::MethodCall(call) = expr else { return false };
        let is_element = mention.is_indexed && !mention.is_section;
        // Anything else may have such a method that takes `&self`.
        let is_mutable = match mention.is_writable {
            _ if is_element => {
                mention.is_writable == Some(true) && (mention.is_mapped || call.method != "swap")
            }
            Some(false) => false,
            _ if mention.is_array || mention.is_section || is_named(SURELY_MUTABLE, call) => true,
            writable => writable.is_some() && (mention.is_mapped || mention.base.depth() <= 1),
        };
        let is_resizing = is_named(RESIZING, call) && (!mention.is_indexed || mention.is_mapped);
        let is_changing = is_named(REPLACING, call) || is_named(CHANGING, call);
        if !is_mutable || !(is_changing || is_resizing || is_named(LENDING, call)) {
            return false;
        }
        let mut hoisted = Hoisted::default();
        hoisted.fix(&mut call.receiver);
        let ((support, span), receiver) = (support(call.method.span()), &call.receiver);
        let whole = quote_spanned!(span=> #support::WholeMut((#receiver).__omp_mutable()));
        let effect = if is_resizing {
            quote_spanned!(span=> #whole.resize())
        } else if is_changing {
            let is_replaced = is_named(REPLACING, call) && !names(&call.args, &mention.root);
            let (how, lender) = (
                if is_replaced { quote!(lend_to_replace) } else { quote!(lend) },
                hidden("for_call"),
            );
            quote_spanned!(span=> let #lender = #support::Lender::new(); #whole.#how(&#lender); #lender)
        } else {
            let lender = self.lend(mention);
            quote_spanned!(span=> #whole.lend(#lender);)
        };
        self.precede(expr, &effect);
        hoisted.before(expr);
        true
    }

    /// A method that may be anyone's.
    fn other_call(&mut self, expr: &mut Expr, mention: Mention) {
        let Expr::MethodCall(call) = expr else { return };
        if !mention.is_indexed && mention.is_array && is_named(CONSUMING, call) {
            return self.value(&mut call.receiver);
        } else if mention.is_section && is_named(CONSUMING, call) {
            return self.read(&mut call.receiver);
        } else if !mention.is_indexed || mention.is_section {
            return self.handed.push(mention.base);
        } else if mention.is_writable == Some(false) {
            return self.read(&mut call.receiver);
        }
        let mut hoisted = Hoisted::default();
        let mut subscripts = subscripts_of(&mut call.receiver);
        if !mention.is_array || matches!(peeled(subscripts[0]), Expr::Tuple(_)) {
            return;
        }
        // Such a subscript may borrow the array before they are evaluated.
        let is_closure = |argument: &&mut Expr| matches!(argument, Expr::Closure(_));
        if subscripts.iter().any(|it| names(it, &mention.root)) || names(&call.args, &mention.root)
        {
            subscripts.iter_mut().for_each(|subscript| hoisted.take(subscript));
            call.args.iter_mut().filter(|it| !is_closure(it)).for_each(|it| hoisted.take(it));
        }
        let (first, (support, _)) = (&mut *subscripts[0], support(call.method.span()));
        *first = parse_quote!(#support::At(#first));
        self.changes += 1;
        hoisted.before(expr);
    }
}
