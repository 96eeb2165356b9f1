//! Gives an innermost unmarked loop a second version, whose subscripts are left as they are.
//!
//! A check for each element keeps a loop from being vectorized, and is slow while anything is present.
//! So one check before the loop asks whether its arrays need any. That holds throughout only for a
//! place that the loop uses in ways that are listed here, and none of those replaces it or hands it on.

use super::methods::{CHANGING, ON_NUMBERS, is_named};
use super::names::{Base, Mention, Names};
use super::places::subscripts_of;
use super::{Rewriter, support};
use crate::place::{is_assigning, peeled};
use crate::variables::declares;
use omp_syntax::builtin::lists;
use quote::{quote, quote_spanned};
use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Stmt, Token};

/// These may be written twice, since they declare nothing.
const PLAIN_MACROS: &str = "assert assert_eq assert_ne debug_assert debug_assert_eq debug_assert_ne \
    print println eprint eprintln panic unreachable";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Way {
    Read,
    Assigned,
    /// It may be borrowed mutably or moved.
    Other,
}

struct Use {
    mention: Mention,
    way: Way,
    /// Whether another iteration may follow it, which shows that no older `&mut` to it is live.
    is_repeated: bool,
}

struct Uses<'a> {
    names: &'a Names,
    all: Vec<Use>,
    is_leaving: bool,
    /// Whether the loop holds anything that can't be written twice, or whose places can't be named
    /// before it.
    is_unfit: bool,
}

impl Rewriter {
    /// Rewrites `expr` if it is such a loop, and says whether it is.
    pub(super) fn two_versions(&mut self, expr: &mut Expr) -> bool {
        let mut uses =
            Uses { names: &self.names, all: Vec::new(), is_leaving: false, is_unfit: false };
        match &*expr {
            Expr::ForLoop(inner) => uses.visit_expr_for_loop(inner),
            Expr::While(inner) => uses.visit_expr_while(inner),
            _ => return false,
        }
        if uses.is_unfit || has_attributes(expr) {
            return false;
        }
        let (mut places, mut checks) = (Vec::<(Base, bool)>::new(), Vec::new());
        for Use { mention, .. } in uses.all.iter().filter(|it| it.is_repeated) {
            let (base, is_indexed) = (&mention.base, mention.is_indexed);
            let is_value = mention.is_behind_reference && !matches!(base.expr, Expr::Path(_));
            if !(is_indexed || is_value)
                || declares(expr, &mention.root)
                || places.iter().any(|(known, _)| known.is(base))
            {
                continue;
            }
            let Some(is_written) = uses.is_written(mention) else { continue };
            let ((support, span), place) = (support(mention.root.span()), &base.expr);
            checks.push(match is_indexed {
                true => quote_spanned!(span=> #support::Indexed(&#place, #is_written).is_direct()),
                false => quote_spanned!(span=> #support::Value(&raw const #place).is_direct()),
            });
            places.push((base.clone(), is_indexed));
        }
        if places.is_empty() {
            return false;
        }
        let mut direct = expr.clone();
        let before = self.names.clone();
        self.names.direct = places;
        self.plain(&mut direct);
        self.names = before;
        self.plain(expr);
        self.replace(expr, quote!(if #(#checks)&&* { #direct } else { #expr }));
        true
    }
}

impl Uses<'_> {
    /// Gives `None` unless all that touches the place reads or assigns it in the form of `mention`.
    fn is_written(&self, mention: &Mention) -> Option<bool> {
        let base = &mention.base;
        let touches = |it: &&Use| it.mention.base.holds(base) || base.holds(&it.mention.base);
        self.all.iter().filter(touches).try_fold(false, |is_written, other| {
            let is_alike = other.mention.base.is(base)
                && other.mention.is_indexed == mention.is_indexed
                && (mention.is_indexed || !matches!(other.mention.base.expr, Expr::Path(_)));
            (is_alike && other.way != Way::Other).then_some(is_written || other.way != Way::Read)
        })
    }

    fn place(&mut self, place: &Expr, way: Way) {
        let Some(mention) = self.names.mention(place) else { return self.inside(place, way) };
        self.all.push(Use { mention, way, is_repeated: !self.is_leaving });
        subscripts_of(&mut place.clone()).into_iter().for_each(|it| self.visit_expr(it));
    }

    /// An expression that is no place which may be present.
    fn inside(&mut self, expr: &Expr, way: Way) {
        match peeled(expr) {
            Expr::Tuple(parts) => parts.elems.iter().for_each(|part| self.place(part, way)),
            Expr::Array(_) | Expr::Call(_) | Expr::Struct(_) if way == Way::Assigned => {
                self.is_unfit = true;
            }
            Expr::Assign(assign) => {
                self.place(&assign.left, Way::Assigned);
                self.visit_expr(&assign.right);
            }
            Expr::Binary(binary) if is_assigning(&binary.op) => {
                self.place(&binary.left, Way::Assigned);
                self.visit_expr(&binary.right);
            }
            Expr::Reference(syn::ExprReference { expr, .. })
            | Expr::RawAddr(syn::ExprRawAddr { expr, .. }) => self.place(expr, Way::Other),
            Expr::MethodCall(call) => {
                match self.names.mention(&call.receiver) {
                    Some(it) if !it.is_indexed && is_named("len is_empty", call) => {}
                    // A type of the program's own may have such a method that takes `&mut self`.
                    Some(it) if !it.is_section && is_on_number(call) => {
                        self.place(&call.receiver, Way::Assigned);
                    }
                    _ => self.place(&call.receiver, Way::Other),
                }
                call.args.iter().for_each(|argument| self.visit_expr(argument));
            }
            Expr::Return(_) | Expr::Break(_) => self.leaving(|this| visit::visit_expr(this, expr)),
            Expr::ForLoop(_)
            | Expr::While(_)
            | Expr::Loop(_)
            | Expr::Closure(_)
            | Expr::Async(_)
            | Expr::Const(_)
            | Expr::Unsafe(_)
            | Expr::Verbatim(_) => self.is_unfit = true,
            _ => visit::visit_expr(self, expr),
        }
    }

    fn leaving(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_leaving, true);
        visit(self);
        self.is_leaving = outer;
    }
}

/// A directive may launch a loop, and `cfg` may remove a name.
fn has_attributes(code: &Expr) -> bool {
    struct Search(bool);

    impl Visit<'_> for Search {
        fn visit_attribute(&mut self, _: &syn::Attribute) {
            self.0 = true;
        }
    }

    let mut search = Search(false);
    search.visit_expr(code);
    search.0
}

fn is_on_number(call: &syn::ExprMethodCall) -> bool {
    is_named(ON_NUMBERS, call) && !is_named(CHANGING, call)
}

impl Visit<'_> for Uses<'_> {
    fn visit_expr(&mut self, expr: &Expr) {
        self.place(expr, Way::Read);
    }

    fn visit_block(&mut self, block: &Block) {
        let leaves = |statement: &Stmt| match statement {
            Stmt::Expr(Expr::Return(_) | Expr::Break(_), _) => true,
            Stmt::Expr(Expr::Continue(next), _) => next.label.is_some(),
            _ => false,
        };
        match block.stmts.iter().any(leaves) {
            true => self.leaving(|this| visit::visit_block(this, block)),
            false => visit::visit_block(self, block),
        }
    }

    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.is_unfit |= binding.by_ref.is_some();
        visit::visit_pat_ident(self, binding);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = call.path.get_ident().map(ToString::to_string).unwrap_or_default();
        self.is_unfit |= !lists(PLAIN_MACROS, &name);
        match call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated) {
            Ok(arguments) => {
                self.leaving(|this| arguments.iter().for_each(|it| this.visit_expr(it)))
            }
            Err(_) => self.is_unfit = true,
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {
        self.is_unfit = true;
    }
}
