//! Translates branches, loops, `break`, `continue`, `return` and `?`.

use super::scopes::witness_label;
use super::translator::unit;
use super::translator::{Translated, Translator};
use omp_syntax::{self as tree, Label, Pattern};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::{
    BinOp, Expr, ExprBreak, ExprContinue, ExprForLoop, ExprIf, ExprLoop, ExprMatch, ExprReturn,
    ExprTry, ExprWhile, Lifetime, Pat,
};

impl Translator {
    pub fn branch(&mut self, branch: &ExprIf) -> Translated {
        let ((condition, test), (then, then_witness)) =
            self.scoped(|this| (this.condition(&branch.cond), this.block(&branch.then_branch)));
        let (otherwise, otherwise_witness) = match branch.else_branch.as_ref().map(|it| &*it.1) {
            // The whole chain has one type.
            Some(Expr::If(next)) => self.branch(next),
            otherwise => self.or_unit(otherwise),
        };
        let keyword = branch.if_token;
        let witness = quote!((#keyword #test #then_witness else { #otherwise_witness }));
        (tree::Expr::If(condition.into(), then.into(), otherwise.into()), witness)
    }

    /// Translates a condition, which may hold `let`. Its bindings stay in the current scope.
    fn condition(&mut self, condition: &Expr) -> Translated {
        match condition {
            Expr::Let(test) => {
                let (value, value_witness) = self.expr(&test.expr);
                let (pattern, pattern_witness) = self.pattern(&test.pat, true);
                let keyword = test.let_token;
                let witness = quote!(#keyword #pattern_witness = #value_witness);
                (tree::Expr::Let(pattern.into(), value.into()), witness)
            }
            Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
                let (left, left_witness) = self.condition(&both.left);
                let ((right, right_witness), and) = (self.condition(&both.right), both.op);
                let witness = quote!(#left_witness #and #right_witness);
                (tree::Expr::And(left.into(), right.into()), witness)
            }
            _ => self.expr(condition),
        }
    }

    pub fn choice(&mut self, choice: &ExprMatch) -> Translated {
        let (value, witness) = self.expr(&choice.expr);
        let (arms, witnesses): (_, Vec<_>) =
            choice.arms.iter().map(|arm| self.arm(&arm.pat, &arm.body)).unzip();
        let keyword = choice.match_token;
        (tree::Expr::Match(value.into(), arms), quote!((#keyword #witness { #(#witnesses)* })))
    }

    pub fn arm(&mut self, written: &Pat, body: &Expr) -> (tree::Arm, TokenStream) {
        let (written, guard) = match written {
            Pat::Guard(guarded) => (&*guarded.pat, Some(&*guarded.guard)),
            _ => (written, None),
        };
        self.scoped(|this| {
            let (pattern, mut witness) = this.pattern(written, true);
            let (guard, test) = guard.map(|guard| this.condition(guard)).unzip();
            witness.extend(test.map(|test| quote!(if #test)));
            let (body, value) = this.expr(body);
            (tree::Arm { pattern, guard, body }, quote!(#witness => #value,))
        })
    }

    /// Translates a loop through `inside`, and gives its witness a generated label.
    fn in_loop<T>(
        &mut self,
        name: Option<&syn::Label>,
        inside: impl FnOnce(&mut Self) -> (T, TokenStream),
    ) -> (Label, T, TokenStream) {
        let label = self.scopes.enter_target(name, true);
        let ((syntax, witness), name) = (self.scoped(inside), witness_label(label));
        self.scopes.targets.pop();
        (label, syntax, quote!((#name: #witness)))
    }

    pub fn endless_loop(&mut self, repeated: &ExprLoop) -> Translated {
        let (label, body, witness) = self.in_loop(repeated.label.as_ref(), |this| {
            let ((body, witness), keyword) = (this.block(&repeated.body), repeated.loop_token);
            (body, quote!(#keyword #witness))
        });
        (tree::Expr::Loop(label, body.into()), witness)
    }

    pub fn while_loop(&mut self, repeated: &ExprWhile) -> Translated {
        let (label, (condition, body), witness) = self.in_loop(repeated.label.as_ref(), |this| {
            let (condition, test) = this.condition(&repeated.cond);
            let ((body, witness), keyword) = (this.block(&repeated.body), repeated.while_token);
            ((condition, body), quote!(#keyword #test #witness))
        });
        let exit = tree::Expr::Break(label, tree::Expr::UNIT.into());
        let step = tree::Expr::If(condition.into(), body.into(), exit.into());
        (tree::Expr::Loop(label, step.into()), witness)
    }

    pub fn for_loop(&mut self, repeated: &ExprForLoop) -> Translated {
        let (items, source) = self.expr(&repeated.expr);
        let (label, (pattern, body), witness) = self.in_loop(repeated.label.as_ref(), |this| {
            let (pattern, item) = this.pattern(&repeated.pat, false);
            let ((body, witness), keyword) = (this.block(&repeated.body), repeated.for_token);
            ((pattern, body), quote!(#keyword #item in #source #witness))
        });
        (tree::Expr::For(tree::For { label, pattern, items, body }.into()), witness)
    }

    fn target(&mut self, keyword: impl ToTokens, name: Option<&Lifetime>) -> Label {
        self.scopes.find_target(name).unwrap_or_else(|| {
            self.errors.error(keyword, "this has no loop to leave inside the kernel");
            0
        })
    }

    pub fn break_out(&mut self, exit: &ExprBreak) -> Translated {
        let label = self.target(exit.break_token, exit.label.as_ref());
        let (value, witness) = self.optional(exit.expr.as_deref());
        let (keyword, name) = (exit.break_token, witness_label(label));
        let value = value.unwrap_or(tree::Expr::UNIT);
        (tree::Expr::Break(label, value.into()), quote!((#keyword #name #witness)))
    }

    pub fn continue_loop(&mut self, exit: &ExprContinue) -> Translated {
        let label = self.target(exit.continue_token, exit.label.as_ref());
        let (keyword, name) = (exit.continue_token, witness_label(label));
        (tree::Expr::Continue(label), quote!((#keyword #name)))
    }

    pub fn return_value(&mut self, exit: &ExprReturn) -> Translated {
        let (value, witness) = exit.expr.as_deref().map_or_else(unit, |it| self.coercible(it));
        let keyword = exit.return_token;
        (tree::Expr::Return(value.into()), quote!((#keyword #witness)))
    }

    pub fn attempt(&mut self, attempt: &ExprTry) -> Translated {
        let (operand, witness) = self.expr(&attempt.expr);
        let (span, question) = (attempt.question_token.span, attempt.question_token);
        let ((result, variable), both) = (self.slots.type_slot(span), self.slots.variable(span));
        let conversion = self.slots.fact(quote!((&&&&#both).conversion_fact()));
        let witness = quote_spanned!(span=> ({
            if false {
                return *__omp_witness::left(#both, __omp_witness::get(#variable));
            }
            (*__omp_witness::right(#both, &#witness)) #question
        }));
        (tree::Expr::Try(tree::Try { operand, result, conversion }.into()), witness)
    }

    /// Translates `matches!` as `match value { pattern => true, _ => false }`.
    pub fn matches(&mut self, value: &Expr, pattern: &Pat) -> Translated {
        let (value, witness) = self.expr(value);
        let (hit, hit_witness) = self.arm(pattern, &syn::parse_quote!(true));
        let body = tree::Expr::Literal(tree::Literal::Bool(false), tree::Typing::Evident);
        let arms = vec![hit, tree::Arm { pattern: Pattern::Wild, guard: None, body }];
        (
            tree::Expr::Match(value.into(), arms),
            quote!((match #witness { #hit_witness _ => false })),
        )
    }
}
