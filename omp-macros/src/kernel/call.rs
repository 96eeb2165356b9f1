//! Translates calls. The witness makes the real call, and then calls the callee's companion with
//! the same argument types.

use super::lookup::Companion;
use super::translator::{Translated, Translator};
use super::{names, operator, refusal};

use crate::place::peeled;
use omp_syntax::{self as tree, builtin};
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use std::borrow::Cow;
use syn::{Expr, ExprCall, ExprMethodCall, ExprPath, Lifetime, Member};

/// A call's arguments.
pub struct CallArguments {
    syntax: Vec<tree::Expr>,
    witnesses: Vec<TokenStream>,
    /// The slot variable that holds their types, as `(First, (Second, Third))`. A receiver comes
    /// first.
    pub variable: Ident,
    /// An expression of each argument's type, not counting a receiver.
    pub values: Vec<TokenStream>,
}

impl Translator {
    pub fn call(&mut self, call: &ExprCall) -> Translated {
        let path = match peeled(&call.func) {
            Expr::Path(path) if self.is_item(path) => path,

            callee => {
                let (closure, witness) = self.expr(callee);
                let (arguments, witnesses) = self.coercible_list(&call.args);
                let span = call.paren_token.span.join();
                let witness = quote_spanned!(span=> (#witness)(#(#witnesses),*));
                return (tree::Expr::CallClosure(closure.into(), arguments), witness);
            }
        };
        let Some(name) = path.path.segments.last().map(|segment| &segment.ident) else {
            return self.refuse(path, "expected the name of a function");
        };
        if let Some(message) = refusal::function(&path.path) {
            return self.refuse(path, message);
        }
        let text = names::text(name);
        match (call.args.first(), call.args.len()) {
            (Some(payload), 1) if names::is_option(&path.path, "Some") => {
                let (payload, witness) = self.coercible(payload);
                let span = name.span();
                let some = quote_spanned!(span=> __omp_witness::slot(), #path(#witness));
                (
                    tree::Expr::Some(payload.into()),
                    quote_spanned!(span=> __omp_witness::option(#some)),
                )
            }
            (None, _) if is_constant(path, name) => self.constant_call(call, path, name),
            _ if names::is_capitalized(name) => {
                let member = |index| Member::Unnamed(syn::Index { index, span: name.span() });
                self.record(path, (0..).map(member).zip(&call.args), None)
            }
            (Some(source), 1)
                if builtin::lists("from try_from", &text) && Companion::is_associated(path) =>
            {
                let operator = if text == "from" { "From" } else { "TryFrom" };
                let (source, witness) = self.expr(source);
                let (identity, function) = self.identified(path, name.span());
                self.conversion(operator, name, source, Some(identity), |overload| {
                    let witness = overload.right(&witness);
                    quote_spanned!(name.span()=> #function(#witness))
                })
            }
            (Some(left), 2) if let Some(operator) = operator::named(path) => {
                self.operator_call(operator, path, [left, &call.args[1]])
            }
            _ => self.function_call(call, path, name),
        }
    }

    pub fn is_item(&self, path: &ExprPath) -> bool {
        names::plain(path).is_none_or(|name| self.scopes.find(name).is_none())
    }

    fn function_call(&mut self, call: &ExprCall, path: &ExprPath, name: &Ident) -> Translated {
        let span = name.span();
        let written = self.with_closures(name, &call.args);
        let arguments = self.arguments(name, &written, false);
        let (identity, function) = self.identified(path, span);
        let companion = self.lookup.of_function(path, &arguments.variable);
        let witnesses = &arguments.witnesses;
        let real = quote_spanned!(span=> #function(#(#witnesses),*));
        let result = self.slots.type_slot(span);
        let (mut call, witness) = self.resolve(name, arguments.syntax, &real, &companion, result);
        call.identity = Some(identity);
        (tree::Expr::Call(call.into()), witness)
    }

    /// Fills a slot with the identity of the function that `path` resolves to.
    fn identified(&mut self, path: &ExprPath, span: Span) -> (tree::Slot, TokenStream) {
        let function = self.slots.variable(span);
        let identity = self.slots.fact(quote!(__omp_witness::identity_fact(#function)));
        (identity, quote_spanned!(span=> (*__omp_witness::is(#function, &#path))))
    }

    /// Translates a call such as `T::zero()`. If the function is std's, lowering uses the value
    /// that the host computes.
    fn constant_call(&mut self, call: &ExprCall, path: &ExprPath, name: &Ident) -> Translated {
        let span = name.span();
        let arguments = self.arguments(name, &[], false);
        let (identity, function) = self.identified(path, span);
        let companion = self.lookup.of_constant(path, &arguments.variable);
        let ((constant, value), result) = (self.constant(span, call), self.slots.type_slot(span));
        let real = quote_spanned!(span=> [#function(), #value][0]);
        let (call, witness) = self.resolve(name, Vec::new(), &real, &companion, result);
        let call = tree::Call { identity: Some(identity), constant: Some(constant), ..call };
        (tree::Expr::Call(call.into()), witness)
    }

    pub fn method_call(&mut self, call: &ExprMethodCall) -> Translated {
        match call.args.first() {
            Some(message) if call.method == "expect" && self.is_text(message) => {
                let args = Default::default();
                self.method_call_for(&ExprMethodCall { args, ..call.clone() }, Some(message))
            }
            _ => self.method_call_for(call, None),
        }
    }

    fn is_text(&self, argument: &Expr) -> bool {
        match peeled(argument) {
            Expr::Lit(literal) => matches!(literal.lit, syn::Lit::Str(_)),
            // A variant is the argument of a user's method.
            Expr::Path(path) if names::variant(&path.path).contains(char::is_lowercase) => false,
            other => self.is_known_to_host(other),
        }
    }

    /// `message` is the argument of `expect`, which has been taken out of `call`.
    fn method_call_for(&mut self, call: &ExprMethodCall, message: Option<&Expr>) -> Translated {
        let ExprMethodCall { method, turbofish, .. } = call;
        let span = method.span();
        let updates = builtin::effect(&names::text(method), call.args.len())
            .is_some_and(|effect| effect != builtin::Effect::Reads);
        let (receiver, receiver_witness) = self.place(&call.receiver, updates);
        if let Some(message) = refusal::method(method) {
            return self.refuse(method, message);
        }
        if method == "try_into" && call.args.is_empty() {
            return self.conversion("TryFrom", method, receiver, None, |overload| {
                let witness = overload.right(&receiver_witness);
                quote_spanned!(span=> #witness.#method())
            });
        }
        if method == "into" && call.args.is_empty() {
            let source = self.slots.variable(span);
            return self.conversion("From", method, receiver, None, |overload| {
                let witness = overload.right(&receiver_witness);
                quote_spanned!(span=> (
                    (*__omp_witness::is(#source, &#witness)).#method(),
                    __omp_witness::is_into_of_std((*#source.receiver_of_into()).#method()),
                ).0)
            });
        }
        let written = self.with_closures(method, &call.args);
        let mut arguments = self.arguments(method, &written, true);
        let (variable, result) = (self.slots.variable(span), self.slots.type_slot(span));
        let (has_message, is_generic) = (message.is_some(), self.bounds.is_generic());
        let companion =
            self.lookup.of_method(call, has_message, &variable, &arguments, &result.1, is_generic);
        let message = message.map(|message| {
            let text = self.slots.variable(span);
            arguments
                .witnesses
                .push(quote_spanned!(span=> __omp_witness::message(#text, || #message)));
            self.slots.fact(quote!(__omp_witness::message_fact(#text)))
        });
        let witnesses = &arguments.witnesses;
        let real = quote_spanned!(span=>
            (*__omp_witness::is(#variable, &#receiver_witness)).#method #turbofish(#(#witnesses),*)
        );
        arguments.syntax.insert(0, receiver);
        let total = result.1.clone();
        let answer = self.slots.variable(span);
        let (mut call, witness) =
            self.resolve_with(method, arguments.syntax, &real, &companion, result, &answer);
        (call.method, call.message) = (true, message);
        if method == "unwrap" || message.is_some() {
            call.error = Some(self.slots.fact(quote!(#variable.error_fact())));
        }
        let types = &arguments.variable;
        self.slots.refine(call.callee, |fact| {
            quote_spanned!(span=> (&&&__omp_witness::Receiving(#types)).dispatch_fact(#fact))
        });
        self.slots.refine(call.callee, |fact| self.bounds.checked(method, &answer, fact));
        if method == "cmp"
            || method == "partial_cmp"
            || builtin::inherited_from(&call.name, written.len()).is_some()
        {
            let name = &call.name;
            self.slots.refine(call.callee, |fact| quote!((&#variable).derived_fact(#name, #fact)));
        }
        if builtin::inherited_from(&call.name, written.len()) == Some("Iterator") {
            call.is_shared = Some(self.slots.fact(quote!(__omp_witness::sharing_fact(#variable))));
        }
        if method == "len" {
            self.slots.refine(call.callee, |fact| quote!((&&&#answer).length_fact(#fact)));
        }
        if let Some(operator) = ["Sum", "Product"].iter().find(|it| it.to_lowercase() == call.name)
        {
            let operator = Ident::new(operator, span);
            self.slots.refine(call.callee, |fact| {
                quote_spanned!(span=> #variable.total_fact(__omp_witness::overload::#operator, #total, #fact))
            });
        }
        (tree::Expr::Call(call.into()), witness)
    }

    /// Translates a call's arguments. Each witness is a labelled block that breaks with the
    /// argument. That keeps rustc's expected type for it, which closures and coercions need, and
    /// still gives its type to the slot variable.
    fn arguments(
        &mut self,
        name: &Ident,
        written: &[Cow<'_, Expr>],
        receiver: bool,
    ) -> CallArguments {
        let span = name.span();
        let count = written.len() + usize::from(receiver);
        let others = (1..count).map(|_| quote!(_));
        let shape = if count == 0 { quote!(((), ())) } else { quote!((_, (#(#others,)*))) };
        let variable = self.slots.shaped_variable(span, &shape);
        // A marked function coerces its arguments itself.
        let arguments = written.iter().map(|argument| &**argument);
        let (syntax, witnesses) = match builtin::may_keep_reference(&names::text(name)) {
            true => self.coercible_list(arguments),
            false => self.list(arguments),
        };
        let positions = usize::from(receiver)..count;
        let values: Vec<_> = positions.map(|position| argument(&variable, position)).collect();
        let label = Lifetime { apostrophe: variable.span(), ident: variable.clone() };
        // A range's `contains` learns its parameter's type from a bound, which rustc applies before
        // it coerces an argument, but before a `break` only if there has been a call.
        let call = (name == "contains").then(|| quote!(__omp_witness::slot::<()>();));
        let witness = |(witness, value)| quote!(#label: { #call break #label #witness; #value });
        let witnesses = witnesses.iter().zip(&values).map(witness).collect();
        CallArguments { syntax, witnesses, variable, values }
    }

    fn resolve(
        &mut self,
        name: &Ident,
        arguments: Vec<tree::Expr>,
        real: &TokenStream,
        companion: &Companion,
        result: (tree::Slot, Ident),
    ) -> (tree::Call, TokenStream) {
        let answer = self.slots.variable(name.span());
        self.resolve_with(name, arguments, real, companion, result, &answer)
    }

    /// `answer` is the slot variable for the companion's callee type.
    fn resolve_with(
        &mut self,
        name: &Ident,
        arguments: Vec<tree::Expr>,
        real: &TokenStream,
        Companion { call, receivers, name: key, may_be_missing }: &Companion,
        (result, result_variable): (tree::Slot, Ident),
        answer: &Ident,
    ) -> (tree::Call, TokenStream) {
        let span = name.span();
        let answer_or_model =
            match inheritance(name, arguments.len().saturating_sub(1), quote!(#answer)) {
                Some(question) => quote_spanned!(span=> #question.inherited_callee()),
                None => quote!(#answer),
            };

        let need = quote_spanned!(span=> __omp_witness::CalleeOf::<#receivers, _, _>(#result_variable, #answer_or_model));
        if *may_be_missing {
            self.slots.gates.excuse_if_missing(answer);
        }
        let fact = self.slots.gates.of_callee(key.clone(), &need, span);
        let (callee, line) = (self.slots.fact(fact), self.slots.line(span));
        let name = names::text(name);
        self.contents.calls_math |= builtin::lists(builtin::ELEMENTARY_FUNCTIONS, &name)
            && !is_plain_power(&name, &arguments);
        (
            tree::Call {
                name,
                method: false,
                arguments,
                callee,
                identity: None,
                constant: None,
                error: None,
                is_shared: None,
                message: None,
                result,
                line,
            },
            quote_spanned!(span=> __omp_witness::call(#result_variable, #answer, #real, #call)),
        )
    }

    /// Translates a conversion, as the operator `From` or `TryFrom` of the result's type.
    fn conversion(
        &mut self,
        operator: &str,
        name: &Ident,
        source: tree::Expr,
        identity: Option<tree::Slot>,
        real: impl FnOnce(&operator::OverloadSlot) -> TokenStream,
    ) -> Translated {
        let overload = self.overload(operator, false, name.span());
        let (result, witness) = self.typed(name.span(), overload.left(&real(&overload)));
        let call = tree::Call {
            name: if operator == "From" { "from" } else { "try_from" }.into(),
            method: false,
            arguments: vec![source],
            callee: overload.slot,
            identity,
            constant: None,
            error: None,
            is_shared: None,
            message: None,
            result,
            line: self.slots.line(name.span()),
        };
        (tree::Expr::Call(call.into()), witness)
    }
}

/// Asks whether the callee type in `slot` is a method `name` that a user's type has from std.
pub fn inheritance(name: &Ident, arguments: usize, slot: TokenStream) -> Option<TokenStream> {
    let span = name.span();
    let marker = Ident::new(builtin::inherited_from(&names::text(name), arguments)?, span);
    Some(quote_spanned!(span=> __omp_witness::inheritance(__omp_witness::overload::#marker, #slot)))
}

fn is_plain_power(name: &str, arguments: &[tree::Expr]) -> bool {
    let [_, tree::Expr::Literal(tree::Literal::Int(power), _)] = arguments else { return false };
    name == "powi" && u64::try_from(*power).is_ok_and(|it| builtin::PLAIN_POWERS.contains(&it))
}

/// Whether a call without arguments may be a constant that the host evaluates once, such as
/// `T::zero()` or `T::PI()`.
fn is_constant(path: &ExprPath, name: &Ident) -> bool {
    let listed = builtin::is_constant(&names::text(name)) || names::is_capitalized(name);
    name == "size_of" || listed && Companion::is_associated(path)
}

/// An expression with the type of the argument at `position` in the slot variable `variable`.
pub fn argument(variable: &Ident, position: usize) -> TokenStream {
    let among_others = position.checked_sub(1).map(syn::Index::from);
    match among_others {
        None => quote!(__omp_witness::get(#variable).0),
        Some(index) => quote!((__omp_witness::get(#variable).1).#index),
    }
}
