//! The `#[parallel_for]` loops inside `#[teams_distribute]`.
//!
//! To the team's own loop they are ordinary inner loops, and the host runs them so. Here each is
//! refused if it plainly races, and is wrapped so that `kernel` can find it. Lowering decides what
//! the team's threads share, and whether they may share the loop.

mod kernel;

pub use kernel::share_inner_loops;

use super::intrinsic::{self, INNER_LOOP};
use super::{Analysis, analyze};
use crate::directive::{Clauses, Kind};
use crate::function::Function;
use crate::generated::{is_hidden, line};
use crate::place::spelling;
use omp_plan::AccessKind;
use proc_macro2::TokenStream;
use quote::quote;
use syn::{Expr, ExprForLoop, parse_quote};

/// The clauses that such a loop takes.
pub const INNER_CLAUSES: &[&str] = &["collapse", "reduction", "scan", "unsafe"];

/// The most accesses that the warning of a race names.
const MAX_NAMED: usize = 4;

/// What is known of a team's inner loops.
#[derive(Default)]
pub struct Team {
    pub loops: Vec<InnerLoop>,
}

pub struct InnerLoop {
    pub clauses: Clauses,
    line: u32,
    /// Its plain accesses to the arrays that it writes, as the user wrote them.
    suspects: Vec<String>,
}

impl Team {
    /// What replaces an inner loop, before the team's body is resolved.
    pub fn add(
        &mut self,
        function: &Function,
        clauses: &Clauses,
        marked: &ExprForLoop,
    ) -> syn::Result<Expr> {
        let Analysis { clauses, resolved, .. } =
            analyze(function, Kind::ParallelFor, clauses, marked)?;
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
        self.loops.push(InnerLoop { clauses, line, suspects });
        let wrapped = intrinsic::call(INNER_LOOP, marked.for_token.span, quote!(#number, #marked));
        Ok(parse_quote!({ #wrapped; }))
    }
}

impl InnerLoop {
    /// The runtime's `InnerLoopSite`.
    pub fn site(&self) -> TokenStream {
        let Self { line, suspects, .. } = self;
        quote!((#line, &[#(#suspects),*]))
    }
}
