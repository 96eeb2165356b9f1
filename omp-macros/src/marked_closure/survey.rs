//! Finds the marked closures of a function, and tags them.

use super::parts::{Runner, redirect};
use super::scopes::{Hooks, Walk};
use super::{MarkedClosure, tag};
use crate::diagnostics::Diagnostics;
use crate::directive::{Directive, DirectiveKind, StripDirectives, attributes_of, own_name};
use crate::function::Mode;
use crate::kernel::Bounds;
use crate::place::peeled_mut;
use crate::variables::Variables;
use std::collections::BTreeSet;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, ExprForLoop, ItemFn, Local, Meta, Pat, Stmt};

/// A closure is known by its number in the order of the text.
struct Survey<'a> {
    mode: Mode,
    bounds: &'a Bounds,
    /// The closures that are known to need a mark.
    wanted: &'a BTreeSet<usize>,
    /// The closures that kernels' code has named.
    named: BTreeSet<usize>,
    seen: usize,
    /// The variables that hold or borrow a closure, by their positions, with its number.
    holders: Vec<(usize, usize)>,
    /// Whether the current code is a kernel's, where a closure needs no mark.
    is_in_kernel: bool,
    /// Whether the next closure is the value of a `let`.
    is_bound: bool,
    marked: Vec<MarkedClosure>,
    diagnostics: Diagnostics,
}

/// Replaces each `#[declare_target]` on a closure by a tag, and tags the closures that kernels name.
pub fn find(
    function: &mut ItemFn,
    mode: Mode,
    bounds: &Bounds,
    errors: &mut Diagnostics,
) -> Vec<MarkedClosure> {
    let (parameters, mut wanted) =
        (Variables::of_parameters(&function.sig, bounds), BTreeSet::new());
    // A closure's uses come after it, and marking it makes its own body a kernel's code.
    loop {
        let hooks = Survey {
            mode,
            bounds,
            wanted: &wanted,
            named: BTreeSet::new(),
            seen: 0,
            holders: Vec::new(),
            is_in_kernel: false,
            is_bound: false,
            marked: Vec::new(),
            diagnostics: Diagnostics::default(),
        };
        let (mut walk, mut block) =
            (Walk { variables: parameters.clone(), hooks }, function.block.clone());
        walk.visit_block_mut(&mut block);
        let Survey { named, marked, diagnostics, .. } = walk.hooks;
        if named.is_subset(&wanted) {
            function.block = block;
            if errors.check(diagnostics.finish(())).is_none() {
                // Keep the serial code, so that the loops that call a refused closure add no errors.
                StripDirectives.visit_block_mut(&mut function.block);
            }
            return marked;
        }
        wanted.extend(named);
    }
}

impl Hooks for Survey<'_> {
    fn expr(walk: &mut Walk<Self>, expr: &mut Expr) -> bool {
        let directives = attributes_of(expr).into_iter().flatten().filter_map(|attribute| {
            let kind =
                DirectiveKind::of(attribute).filter(|&it| it != DirectiveKind::TargetData)?;
            Some(Directive { kind, attribute: attribute.clone() })
        });
        let directive = directives.last().filter(|_| walk.hooks.mode == Mode::Target);
        match (directive, &mut *expr) {
            (Some(directive), Expr::ForLoop(marked)) => {
                let clauses = directive.clauses(&directive.kind.clauses()).unwrap_or_default();
                walk.marked_loop(marked, clauses.collapse.map_or(1, |(depth, _)| depth));
            }
            (Some(directive), Expr::Block(block)) if directive.kind == DirectiveKind::Kernels => {
                for statement in &mut block.block.stmts {
                    match statement {
                        Stmt::Expr(Expr::ForLoop(marked), _)
                            if marked.attrs.iter().all(|it| DirectiveKind::of(it).is_none()) =>
                        {
                            walk.marked_loop(marked, 1)
                        }
                        other => walk.visit_stmt_mut(other),
                    }
                }
            }
            (Some(_), _) => walk.in_kernel(|walk| walk.inside(expr)),
            (None, Expr::Closure(_)) => walk.closure(expr),
            (None, Expr::Path(_)) if walk.hooks.is_in_kernel => {
                let closure = walk.held_by(expr);
                walk.hooks.named.extend(closure);
            }
            _ => return false,
        }
        true
    }

    fn local(walk: &mut Walk<Self>, local: &mut Local) {
        let Some(init) = &mut local.init else { return };
        let value = behind_borrows(&mut init.expr);
        let mut held = walk.held_by(value);
        if let Expr::Closure(closure) = value {
            closure.attrs.extend(local.attrs.extract_if(.., |it| is_mark(it)));
            (held, walk.hooks.is_bound) = (Some(walk.hooks.seen), true);
        }
        walk.visit_local_init_mut(init);
        if let (Pat::Ident(_), Some(closure)) = (&local.pat, held) {
            walk.hooks.holders.push((walk.variables.mark(), closure));
        }
    }

    fn leave(&mut self, count: usize) {
        self.holders.retain(|&(position, _)| position < count);
    }
}

impl Walk<Survey<'_>> {
    fn in_kernel(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.hooks.is_in_kernel, true);
        visit(self);
        self.hooks.is_in_kernel = outer;
    }

    /// The ranges of the `depth` outermost loops are host code.
    fn marked_loop(&mut self, marked: &mut ExprForLoop, depth: usize) {
        self.visit_expr_mut(&mut marked.expr);
        self.scoped(|this| {
            this.variables.declare(&marked.pat, None);
            match (&mut marked.body.stmts[..], depth) {
                ([Stmt::Expr(Expr::ForLoop(inner), _)], 2..) => this.marked_loop(inner, depth - 1),
                _ => this.in_kernel(|this| this.visit_block_mut(&mut marked.body)),
            }
        });
    }

    /// The number of the closure that the variable `expr` holds or borrows.
    fn held_by(&self, expr: &Expr) -> Option<usize> {
        let Expr::Path(path) = expr else { return None };
        let variable = self.variables.position(path.path.get_ident()?)?;
        self.hooks.holders.iter().find(|it| it.0 == variable).map(|&(_, closure)| closure)
    }

    fn closure(&mut self, expr: &mut Expr) {
        let Expr::Closure(closure) = expr else { return };
        let survey = &mut self.hooks;
        let marks: Vec<_> = closure.attrs.extract_if(.., |it| is_mark(it)).collect();
        for mark in marks.iter().filter(|it| !matches!(it.meta, Meta::Path(_))) {
            survey.diagnostics.error(mark, "on a closure, `#[declare_target]` takes no options");
        }
        let is_marked = !marks.is_empty() || survey.wanted.contains(&survey.seen);
        let is_bound = std::mem::take(&mut survey.is_bound);
        survey.seen += 1;
        if !is_marked || survey.is_in_kernel {
            return self.inside(expr);
        }
        self.in_kernel(|this| this.inside(expr));
        let Expr::Closure(closure) = expr else { return };
        let (written, outside) = (closure.clone(), self.variables.clone());
        let Survey { marked, bounds, diagnostics, .. } = &mut self.hooks;
        if let Some(kernel) = diagnostics.check(redirect(&written, &outside, Runner::Kernel, &[])) {
            closure.attrs.push(tag(marked.len()));
            marked.push(MarkedClosure {
                written,
                kernel,
                outside,
                bounds: bounds.clone(),
                is_bound,
            });
        }
    }
}

fn is_mark(attribute: &Attribute) -> bool {
    own_name(attribute).is_some_and(|name| name == "declare_target")
}

fn behind_borrows(value: &mut Expr) -> &mut Expr {
    match peeled_mut(value) {
        Expr::Reference(borrow) => behind_borrows(&mut borrow.expr),
        other => other,
    }
}
