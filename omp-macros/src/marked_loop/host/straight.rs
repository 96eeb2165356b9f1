//! Recognizes bodies that are sure to be cheap, which the host schedules with less timing.

use crate::marked_loop::intrinsic;
use crate::marker::Marker;
use omp_syntax::builtin;
use syn::Expr;
use syn::visit::{self, Visit};

/// Whether the body has no loop, and calls nothing that could have one.
pub fn is_straight(body: &Expr) -> bool {
    let mut straight = Straight(true);
    straight.visit_expr(body);
    straight.0
}

struct Straight(bool);

impl Visit<'_> for Straight {
    fn visit_expr(&mut self, expr: &Expr) {
        self.0 &= match expr {
            Expr::Call(call) => Marker::read(expr).is_some() || intrinsic::name_of(call).is_some(),
            Expr::MethodCall(call) => {
                let name = call.method.to_string();
                let is_of_numbers = |it: builtin::Method| it.receivers & builtin::NUMBER != 0;
                // On an iterator, `min` and `max` take no argument.
                let consumes = call.args.is_empty() && (name == "min" || name == "max");
                name == "len"
                    || name == "shared_item"
                    || !consumes && builtin::method(&name).is_some_and(is_of_numbers)
            }
            Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_) => false,
            _ => true,
        };
        visit::visit_expr(self, expr);
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
        self.0 = false;
    }
}

#[test]
fn loops_and_unknown_calls_are_not_straight() {
    use syn::parse_quote;
    assert!(is_straight(&parse_quote!(a[i] = if b[i] > 0.0 { b[i].sqrt().min(c) } else { 0.0 })));
    let slow: [Expr; 6] = [
        parse_quote!(a[i] = f(i)),
        parse_quote!(a[i] = b.solve()),
        parse_quote!(a[i] = (0..n).max()),
        parse_quote!(a[i] = b.iter().sum()),
        parse_quote!(if c {
            loop {}
        }),
        parse_quote!({
            assert!(f(i));
        }),
    ];
    assert!(!slow.iter().any(is_straight));
}
