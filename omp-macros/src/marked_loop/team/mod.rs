//! The `#[parallel_for]` loops inside `#[teams_distribute]`.
//!
//! The outer loop's analysis and the host treat them as ordinary inner loops. Here each is refused
//! if it plainly races, and is wrapped so that `kernel` can find it. Lowering decides what the
//! team's threads share, and whether they may divide the loop among them.

mod kernel;

pub use kernel::share_inner_loops;

use super::intrinsic::{self, INNER_LOOP};
use super::{Analysis, analyze, choice};
use crate::directive::{Clauses, DirectiveKind, Reduction};
use crate::function::Function;
use crate::generated::{is_hidden, line};
use crate::place::spelling;
use omp_plan::AccessKind;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprForLoop, parse_quote};

/// The clauses that a team's inner loop accepts.
pub const INNER_CLAUSES: &[&str] = &["collapse", "reduction", "scan", "unsafe"];

/// The most accesses that the warning of a race names.
const MAX_NAMED: usize = 4;

/// What is known of a team's inner loops.
pub struct Team {
    pub loops: Vec<InnerLoop>,
    /// The variables in the clauses of the team's own loop.
    outer: Vec<Reduction>,
}

pub struct InnerLoop {
    pub clauses: Clauses,
    /// How many loops are collapsed.
    depth: usize,
    line: u32,
    /// Its non-atomic accesses to written arrays, as source text for the warning of a race.
    suspects: Vec<String>,
}

impl Team {
    pub fn under(clauses: &Clauses) -> Self {
        Self { loops: Vec::new(), outer: clauses.reductions.clone() }
    }

    /// Checks and records an inner loop, and returns the wrapped loop that replaces it. This runs
    /// before the team's body is resolved.
    pub fn add(
        &mut self,
        function: &Function,
        clauses: &Clauses,
        marked: &ExprForLoop,
    ) -> syn::Result<Expr> {
        let inherited = choice::inherit(clauses, &self.outer);
        let choice::Desugared { clauses, marked, start, .. } =
            choice::desugar(function, &inherited, marked, "inner_choice")?;
        let is_own =
            |it: &&Reduction| inherited.reductions.iter().all(|known| known.place != it.place);
        let mut stores = TokenStream::new();
        for Reduction { variable, targets, .. } in clauses.reductions.iter().filter(is_own) {
            let values = (0..targets.len()).map(|position| choice::chosen(variable, position));
            stores.extend(quote!(#(#targets = #values;)*));
        }
        let Analysis { clauses, resolved, nest } =
            analyze(function, DirectiveKind::ParallelFor, &clauses, &marked)?;
        let mut suspects = Vec::new();
        for access in &resolved.accesses {
            let is_named = !is_hidden(&resolved.captures[access.capture].place.root);
            let may_race = access.kind != AccessKind::Atomic && resolved.is_written(access.capture);
            if is_named && may_race && suspects.len() < MAX_NAMED {
                suspects
                    .extend(Some(spelling(&access.written)).filter(|it| !suspects.contains(it)));
            }
        }
        let (number, line) = (self.loops.len(), line(&marked.for_token));
        self.loops.push(InnerLoop { clauses, depth: nest.axes.len(), line, suspects });
        let wrapped = intrinsic::call(INNER_LOOP, marked.for_token.span, quote!(#number, #marked));
        Ok(parse_quote!({ #start #wrapped; #stores }))
    }
}

impl InnerLoop {
    /// The loop's `InnerLoopSite` for the runtime, as an expression.
    pub fn site(&self) -> TokenStream {
        let Self { line, suspects, .. } = self;
        quote!((#line, &[#(#suspects),*]))
    }
}
