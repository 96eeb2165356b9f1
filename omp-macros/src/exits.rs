//! Finds the expressions that jump out of a block or a statement.

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::visit_mut::{self, VisitMut};
use syn::{Block, Expr, Item, Label, Lifetime, Macro, Stmt, Token};

/// Calls `found` with each `return`, `?` and `.await` in `block`, and with each `break` and
/// `continue` that leaves it, inner ones first. `found` may replace them.
pub fn for_each_exit(block: &mut Block, found: impl FnMut(&mut Expr)) {
    ExitFinder::new(found).visit_block_mut(block);
}

/// Whether control can leave `statement` other than by its end.
pub fn may_leave(statement: &mut Stmt) -> bool {
    let mut exits = ExitFinder::new(|_: &mut Expr| ());
    exits.visit_stmt_mut(statement);
    exits.count > 0
}

struct ExitFinder<F> {
    found: F,
    count: usize,
    /// How many loops, and which labels, enclose the current expression within the searched code.
    loops: usize,
    labels: Vec<Lifetime>,
}

impl<F: FnMut(&mut Expr)> ExitFinder<F> {
    fn new(found: F) -> Self {
        Self { found, count: 0, loops: 0, labels: Vec::new() }
    }

    fn within(&mut self, label: Option<&Label>, is_loop: bool, visit: impl FnOnce(&mut Self)) {
        let outer = (self.loops, self.labels.len());
        self.loops += usize::from(is_loop);
        self.labels.extend(label.map(|label| label.name.clone()));
        visit(self);
        self.loops = outer.0;
        self.labels.truncate(outer.1);
    }

    fn leaves(&self, label: Option<&Lifetime>) -> bool {
        label.map_or(self.loops == 0, |label| !self.labels.contains(label))
    }
}

impl<F: FnMut(&mut Expr)> VisitMut for ExitFinder<F> {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        match expr {
            Expr::Closure(_) | Expr::Async(_) | Expr::Const(_) => {}
            Expr::ForLoop(inner) => {
                self.visit_expr_mut(&mut inner.expr);
                self.within(inner.label.as_ref(), true, |this| {
                    this.visit_block_mut(&mut inner.body)
                });
            }
            Expr::While(inner) => self.within(inner.label.as_ref(), true, |this| {
                this.visit_expr_mut(&mut inner.cond);
                this.visit_block_mut(&mut inner.body);
            }),
            Expr::Loop(inner) => {
                self.within(inner.label.as_ref(), true, |this| {
                    this.visit_block_mut(&mut inner.body)
                });
            }
            Expr::Block(inner) => {
                self.within(inner.label.as_ref(), false, |this| {
                    this.visit_block_mut(&mut inner.block)
                });
            }
            _ => visit_mut::visit_expr_mut(self, expr),
        }
        let is_exit = match expr {
            Expr::Return(_) | Expr::Try(_) | Expr::Await(_) => true,
            Expr::Break(exit) => self.leaves(exit.label.as_ref()),
            Expr::Continue(exit) => self.leaves(exit.label.as_ref()),
            _ => false,
        };
        if is_exit {
            self.count += 1;
            (self.found)(expr);
        }
    }

    /// Searches a macro's arguments if they parse as expressions, as in `println!("{}", read()?)`.
    fn visit_macro_mut(&mut self, call: &mut Macro) {
        let Ok(mut arguments) =
            call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated)
        else {
            return;
        };
        let before = self.count;
        arguments.iter_mut().for_each(|argument| self.visit_expr_mut(argument));
        if self.count > before {
            call.tokens = arguments.into_token_stream();
        }
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}
