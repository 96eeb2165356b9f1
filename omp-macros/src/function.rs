//! `#[target]` and `#[parallel]`: finds the directives in a function, and expands each.

use crate::diagnostics::Diagnostics;
use crate::directive::{Clauses, Directive, DirectiveKind, Floats, MappedArray, StripDirectives};
use crate::generated::label;
use crate::generic::{Captures, Launches};
use crate::host_code::Originals;
use crate::kernel::Bounds;
use crate::marked_loop::{INNER_CLAUSES, Team};
use crate::precedence::KeepPrecedence;
use crate::variables::Variables;
use crate::{kernels, marked_closure, marked_loop, region};
use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, ExprForLoop, Item, ItemFn, Label, Lifetime, Local};

/// Where a function's marked loops run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// On the default device.
    Target,
    /// On host threads.
    Parallel,
}

/// What a directive knows of the function around it.
pub struct Function {
    pub name: String,
    pub mode: Mode,
    pub floats: Floats,
    pub variables: Variables,
    pub bounds: Bounds,
    pub captures: Captures,
    originals: Originals,
    /// How many data regions are around the directive.
    pub regions: usize,
    /// The arrays that those regions map, outermost first.
    pub mapped: Vec<MappedArray>,
    /// The label of each loop around the directive, if it has one.
    loops: Vec<Option<Label>>,
    /// `Some` in the body of `#[teams_distribute]`. It holds a `Team` if inner loops are being
    /// collected, and `None` if they are being expanded for host threads.
    team: Option<Option<Team>>,
    diagnostics: Diagnostics,
}

pub fn expand(mode: Mode, options: TokenStream, item: TokenStream) -> TokenStream {
    let attribute = if mode == Mode::Target { "target" } else { "parallel" };
    let item = crate::raw_names::normalize(item);
    let Ok(mut function) = syn::parse2::<ItemFn>(item.clone()) else {
        let message = format!("`#[{attribute}]` must stand on a function or a method with a body");
        return quote!(::core::compile_error!(#message); #item);
    };
    KeepPrecedence::default().visit_item_fn_mut(&mut function);
    if let Err(error) = crate::marker::refuse_forgeries(item) {
        StripDirectives.visit_block_mut(&mut function.block);
        return [function.into_token_stream(), error.into_compile_error()].into_iter().collect();
    }
    let mut diagnostics = Diagnostics::default();
    let options = diagnostics.check(Clauses::parse(options, attribute, &["contract", "fast_math"]));
    if let Some(constness) = function.sig.constness {
        diagnostics.error(constness, "marked loops can't run at compile time; remove `const`");
    }
    crate::lazy_adaptors::move_into_bodies(&mut function.block);
    let bounds = Bounds::of_function(&function.sig);
    let registrations = (mode == Mode::Target && bounds.has_closures())
        .then(|| crate::declare::named::of_floats(&function.sig.ident));
    if mode == Mode::Target {
        crate::declare::mark_in_target(&mut function.block);
    }
    let launches = Launches::of(&function, mode == Mode::Target && bounds.may_lack_bounds());
    let closures = marked_closure::find(&mut function, mode, &bounds, &mut diagnostics);
    let originals = crate::host_code::rewrite(&mut function, mode);
    let mut context = Function {
        name: function.sig.ident.to_string(),
        mode,
        floats: options.unwrap_or_default().floats,
        variables: Variables::of_parameters(&function.sig, &bounds),
        bounds,
        captures: Captures::default(),
        originals,
        regions: 0,
        mapped: Vec::new(),
        loops: Vec::new(),
        team: None,
        diagnostics,
    };
    context.visit_block_mut(&mut function.block);
    function.block.stmts.splice(..0, registrations.map(|it| syn::Stmt::Item(Item::Verbatim(it))));
    if let Some(launches) = launches {
        launches.bound(context.captures, &mut function);
    }
    let mut tokens = marked_closure::expand(function, &closures, &mut context.diagnostics);
    if let Err(errors) = context.diagnostics.finish(()) {
        tokens.extend(errors.into_compile_error());
    }
    tokens
}

impl Function {
    pub fn is_in_team(&self) -> bool {
        self.team.is_some()
    }

    /// The label of the innermost loop, which gets one if it has none.
    pub fn innermost_loop(&mut self) -> Option<Lifetime> {
        let name = label(format!("loop_{}", self.loops.len()), Span::call_site());
        let label =
            self.loops.last_mut()?.get_or_insert(Label { name, colon_token: Default::default() });
        Some(label.name.clone())
    }

    /// Whether lowering may check the races of the loops here.
    pub fn is_lowered(&self) -> bool {
        self.mode == Mode::Target || self.team.is_some()
    }

    /// Processes the inner loops of a team's loop. They are added to `team`, or without one are
    /// expanded for host threads.
    pub fn visit_team(
        &self,
        marked: &ExprForLoop,
        team: Option<Team>,
    ) -> syn::Result<(ExprForLoop, Option<Team>)> {
        let mut inside = Self {
            name: self.name.clone(),
            mode: Mode::Parallel,
            floats: self.floats,
            variables: self.variables.clone(),
            bounds: self.bounds.clone(),
            captures: Captures::default(),
            originals: Originals::default(),
            regions: 0,
            mapped: Vec::new(),
            loops: Vec::new(),
            team: Some(team),
            diagnostics: Diagnostics::default(),
        };
        let mut marked = marked.clone();
        inside.variables.declare_item(&marked.pat, &marked.expr);
        inside.visit_block_mut(&mut marked.body);
        inside.diagnostics.finish((marked, inside.team.flatten()))
    }

    fn apply_in_team(&mut self, directive: &Directive, expr: &mut Expr) -> syn::Result<()> {
        let (DirectiveKind::ParallelFor, Expr::ForLoop(marked)) = (directive.kind, &*expr) else {
            let message =
                "a team's body holds only `#[parallel_for]` loops and `#[atomic]` statements";
            return Err(syn::Error::new_spanned(&directive.attribute, message));
        };
        let clauses = directive.clauses(INNER_CLAUSES)?;
        let mut team = self.team.replace(None).flatten();
        let expanded = match &mut team {
            Some(team) => team.add(self, &clauses, marked),
            None => marked_loop::parallel_for(self, &clauses, marked),
        };
        self.team = Some(team);
        *expr = expanded?;
        Ok(())
    }

    fn visit_unmarked(&mut self, expr: &mut Expr) {
        fn loop_label(expr: &mut Expr) -> Option<&mut Option<Label>> {
            match expr {
                Expr::ForLoop(inner) => Some(&mut inner.label),
                Expr::While(inner) => Some(&mut inner.label),
                Expr::Loop(inner) => Some(&mut inner.label),
                _ => None,
            }
        }
        let outer = self.variables.mark();
        if let Expr::ForLoop(inner) = expr {
            self.variables.declare_item(&inner.pat, self.originals.of(&inner.expr));
        }
        self.loops.extend(loop_label(expr).cloned());
        visit_mut::visit_expr_mut(self, expr);
        if let Some(label) = loop_label(expr) {
            *label = self.loops.pop().flatten();
            self.variables.forget_since(outer);
        }
    }

    fn region(&mut self, clauses: &Clauses, body: Expr, span: Span) -> syn::Result<Expr> {
        let outer = self.mapped.len();
        self.mapped.extend(MappedArray::all(clauses, &body, span.start().line as u32));
        let region = region::expand(self, clauses, body, span);
        self.mapped.truncate(outer);
        region
    }

    /// Expands `directive`, which has been removed from `expr`, and replaces `expr` with the
    /// result.
    fn apply(&mut self, directive: &Directive, expr: &mut Expr) -> syn::Result<()> {
        if self.team.is_some() {
            return self.apply_in_team(directive, expr);
        }
        let clauses = directive.clauses(&directive.kind.clauses())?;
        let span = directive.attribute.path().span();
        let another = Directive::take(&mut expr.clone());
        *expr = match (directive.kind, &*expr) {
            (DirectiveKind::TargetData, _) => self.region(&clauses, expr.clone(), span)?,
            _ if let Some(another) = another => {
                let message =
                    "a statement takes one directive, apart from a `#[target_data]` before it";
                return Err(syn::Error::new_spanned(another.attribute, message));
            }
            (DirectiveKind::ParallelFor, Expr::ForLoop(marked)) => {
                marked_loop::parallel_for(self, &clauses, marked)?
            }
            (DirectiveKind::TeamsDistribute, Expr::ForLoop(marked)) => {
                marked_loop::teams_distribute(self, &clauses, marked)?
            }
            (DirectiveKind::Serial, Expr::Block(block)) => {
                marked_loop::serial(self, &clauses, block)?
            }
            (DirectiveKind::Kernels, Expr::Block(block)) => {
                let loops = kernels::desugar(self.mode, block)?;
                self.region(&clauses, loops, span)?
            }
            (kind, _) => {
                return Err(syn::Error::new_spanned(&directive.attribute, kind.misplaced()));
            }
        };
        Ok(())
    }
}

impl VisitMut for Function {
    fn visit_expr_mut(&mut self, expr: &mut Expr) {
        let Some(directive) = Directive::take(expr) else {
            return self.visit_unmarked(expr);
        };
        if let Err(error) = self.apply(&directive, expr) {
            self.diagnostics.push(error);
            // Keep the serial code, so that this error causes no others.
            StripDirectives.visit_expr_mut(expr);
        }
    }

    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| {
            let kind = DirectiveKind::of(attribute)
                .filter(|&kind| kind != DirectiveKind::Atomic || self.team.is_none());
            kind.inspect(|kind| self.diagnostics.error(attribute, kind.misplaced())).is_none()
        });
    }

    fn visit_block_mut(&mut self, block: &mut Block) {
        let outer = self.variables.mark();
        visit_mut::visit_block_mut(self, block);
        self.variables.forget_since(outer);
    }

    fn visit_local_mut(&mut self, local: &mut Local) {
        if local.init.as_ref().is_some_and(|init| self.originals.is_rebinding(&init.expr)) {
            return;
        }
        Directive::move_to_value(local);
        self.visit_attributes_mut(&mut local.attrs);
        local.init.iter_mut().for_each(|init| self.visit_local_init_mut(init));
        self.variables
            .declare(&local.pat, local.init.as_ref().map(|init| self.originals.of(&init.expr)));
    }

    fn visit_expr_closure_mut(&mut self, closure: &mut syn::ExprClosure) {
        let outer = self.variables.mark();
        closure.inputs.iter().for_each(|input| self.variables.declare(input, None));
        self.visit_expr_mut(&mut closure.body);
        self.variables.forget_since(outer);
    }

    fn visit_expr_if_mut(&mut self, branch: &mut syn::ExprIf) {
        let outer = self.variables.mark();
        self.visit_attributes_mut(&mut branch.attrs);
        self.visit_expr_mut(&mut branch.cond);
        self.visit_block_mut(&mut branch.then_branch);
        self.variables.forget_since(outer);
        branch.else_branch.iter_mut().for_each(|(_, other)| self.visit_expr_mut(other));
    }

    fn visit_expr_let_mut(&mut self, condition: &mut syn::ExprLet) {
        self.visit_expr_mut(&mut condition.expr);
        self.variables.declare(&condition.pat, Some(self.originals.of(&condition.expr)));
    }

    fn visit_arm_mut(&mut self, arm: &mut syn::Arm) {
        let outer = self.variables.mark();
        self.variables.declare(&arm.pat, None);
        visit_mut::visit_arm_mut(self, arm);
        self.variables.forget_since(outer);
    }

    /// A nested function needs an attribute of its own.
    fn visit_item_mut(&mut self, _: &mut Item) {}
}
