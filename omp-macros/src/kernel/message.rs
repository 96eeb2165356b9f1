//! Translates assertions, panics and printing. The kernel reports values, and the host formats
//! them.

use super::translator::{Translated, Translator};
use super::{names, refusal};
use crate::generated::hidden;
use crate::place::peeled;
use crate::std_macro::{MacroKind, Message, StdMacro};
use omp_syntax as tree;
use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Expr, Macro, parse_quote};

impl Translator {
    pub fn macro_call(&mut self, call: &Macro) -> Translated {
        let span = names::span_of(&call.path);
        if call.path.is_ident("cfg") {
            let (slot, witness) = self.constant(span, call);
            return (tree::Expr::Constant(slot), witness);
        }
        let Some(parsed) = StdMacro::parse(call) else {
            return self.refuse(&call.path, refusal::other_macro(&call.path));
        };
        let Some(call) = self.errors.check(parsed) else { return super::translator::unit() };
        let name = &call.name;
        let (check, witness) = match &call.kind {
            MacroKind::Matches { value, pattern } => return self.matches(value, pattern),
            MacroKind::Slicing(slicing) => return self.slicing(slicing, span),
            MacroKind::Panic(message) => {
                return self.panic(message.as_ref(), |message| quote!(#message), name);
            }
            MacroKind::Print(message) => {
                self.contents.prints = true;
                let (slot, values, witness) =
                    self.report(message.as_ref(), |message| quote!(#message), name);
                return (tree::Expr::Print(slot, values), quote!(({ #witness })));
            }
            MacroKind::Assert { condition, message } => {
                let condition = self.expr(condition);
                let panic = Ident::new("panic", name.span());
                unless(condition, self.panic(Some(message), |message| quote!(#message), &panic))
            }
            MacroKind::Compare { equal, left, right, message } => self.scoped(|this| {
                this.comparison(*equal, [left, right], message.as_ref(), name.span())
            }),
        };
        if !call.is_debug() {
            return (check, witness);
        }
        let (enabled, test) = self.constant(span, quote!(::core::cfg!(debug_assertions)));
        let enabled = tree::Expr::Constant(enabled);
        let check = tree::Expr::If(enabled.into(), check.into(), tree::Expr::UNIT.into());
        (check, quote!((if #test { #witness })))
    }

    /// Translates `assert_eq!` or `assert_ne!`.
    fn comparison(
        &mut self,
        equal: bool,
        operands: [&Expr; 2],
        message: Option<&Message>,
        span: Span,
    ) -> Translated {
        let [left, right] = operands.map(|operand| self.temporary(names::start(operand)));
        let [first, second] = operands;
        let (values, values_witness) = self.expr(&parse_quote!((&(#first), &(#second))));
        let (pattern, pattern_witness) = self.pattern(&parse_quote!((#left, #right)), false);
        let operator = if equal { quote_spanned!(span=> ==) } else { quote_spanned!(span=> !=) };
        let condition = self.expr(&parse_quote!(*#left #operator *#right));

        // The operands reach the host as extra arguments at the start of the user's message.
        let empty = Message { format: parse_quote!(""), arguments: Vec::new() };
        let mut all = message.unwrap_or(&empty).clone();
        all.arguments.splice(0..0, [&left, &right].map(|name| (None, parse_quote!(#name))));
        let colon = if message.is_some() { ": " } else { "" };
        let format = format!(
            "assertion `left {operator} right` failed{colon}{{}}\n  left: {{:?}}\n right: {{:?}}"
        );
        let arguments = |mut own: Message| {
            let operands: Vec<_> = own.arguments.drain(..2).map(|(_, value)| value).collect();
            quote!(#format, ::core::format_args!(#own), #(#operands),*)
        };
        let (body, witness) =
            unless(condition, self.panic(Some(&all), arguments, &Ident::new("panic", span)));
        let arms = vec![tree::Arm { pattern, guard: None, body }];
        (
            tree::Expr::Match(values.into(), arms),
            quote!((match #values_witness { #pattern_witness => #witness })),
        )
    }

    fn panic(
        &mut self,
        message: Option<&Message>,
        arguments: impl FnOnce(Message) -> TokenStream,
        name: &Ident,
    ) -> Translated {
        let (slot, values, witness) = self.report(message, arguments, name);
        (tree::Expr::Panic(slot, values), quote!(({ #witness __omp_witness::never() })))
    }

    /// Fills a slot with a closure that calls the macro `name` on the host. Returns the slot, the
    /// values that the closure needs from the kernel, and the witness's statements.
    fn report(
        &mut self,
        message: Option<&Message>,
        arguments: impl FnOnce(Message) -> TokenStream,
        name: &Ident,
    ) -> (tree::Slot, Vec<tree::Expr>, TokenStream) {
        let span = name.span();
        let words = hidden("words");
        let mut message = message.cloned();
        let (mut values, mut witness, mut reads) = (Vec::new(), quote!(), quote!());
        for (_, argument) in message.iter_mut().flat_map(|message| &mut message.arguments) {
            if self.is_known_to_host(argument) {
                continue;
            }
            let span = names::start(argument);
            let (value, value_witness) = self.expr(argument);
            let (variable, rebuilt) = (self.slots.variable(span), self.temporary(span));
            values.push(value);
            witness.extend(quote!(__omp_witness::is(#variable, &#value_witness);));
            reads.extend(
                quote_spanned!(span=> let #rebuilt = __omp_witness::argument(#variable, #words);),
            );
            *argument = parse_quote!(#rebuilt);
        }
        let variable = self.slots.variable(span);
        let slot = self.slots.fact(quote!(__omp_witness::reporter_fact(#variable)));
        let call = message.map(arguments);
        witness.extend(quote_spanned!(span=>
            __omp_witness::reporter(#variable, move |#words| { #reads ::std::#name!(#call); });
        ));
        (slot, values, witness)
    }

    /// Whether a message's argument is a literal or an item. The host evaluates those itself, so
    /// they may be strings.
    pub(super) fn is_known_to_host(&self, argument: &Expr) -> bool {
        match peeled(argument) {
            Expr::Lit(_) => true,
            Expr::Path(path) => self.is_item(path),
            _ => false,
        }
    }
}

fn unless((condition, test): Translated, (failure, witness): Translated) -> Translated {
    let syntax = tree::Expr::If(condition.into(), tree::Expr::UNIT.into(), failure.into());
    (syntax, quote!((if #test {} else { #witness })))
}
