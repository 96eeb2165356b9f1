//! What a loop adds to the copy of a program that `cargo omp` inspects, and to no other build.

use super::LaunchGenerator;
use crate::function::Mode;
use crate::generated::hidden;
use crate::marked_loop::host::view;
use crate::place::peeled;
use omp_inspect::{BUILD_VARIABLE, SOURCES_SECTION};
use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;
use syn::{Block, Expr, Stmt, parse_quote};

/// Whether `cargo omp` is building its copy. That build has its own cargo profile, so its artifacts
/// are never reused by an ordinary one.
pub fn is_inspected() -> bool {
    std::env::var_os(BUILD_VARIABLE).is_some()
}

impl LaunchGenerator<'_> {
    /// Declares `describe` from the descriptions, and keeps their closures' types for `record`.
    pub(super) fn typed_descriptions(
        &self,
        describe: &Ident,
        body: TokenStream,
        combine: Option<TokenStream>,
    ) -> syn::Result<TokenStream> {
        let (runtime, describers) = (&self.runtime, hidden("describers"));
        let typed = |description| -> syn::Result<TokenStream> {
            // A description ends in a call that erases its closure's type. Replace that call.
            let mut block: Block = syn::parse2(description)?;
            if let Some(Stmt::Expr(Expr::Call(erase), None)) = block.stmts.last_mut() {
                erase.func = parse_quote!(#runtime::inspect::Describer::of);
            }
            Ok(quote!(#block))
        };
        let (body, combine) = (typed(body)?, combine.map_or(Ok(quote!(())), typed)?);
        Ok(quote! {
            let #describers = (#body, #combine);
            let #describe = #runtime::inspect::erase(&#describers);
        })
    }

    /// Stores the loop's source, and has each instantiation of its kernel register itself.
    pub(super) fn record(&self, accumulators: &Ident) -> TokenStream {
        let source = omp_inspect::encode(&self.source());
        let (len, source) = (source.len(), Literal::byte_string(&source));
        let kernel = (self.function.mode == Mode::Target).then(|| {
            let (runtime, site, describers) = (&self.runtime, self.site(), hidden("describers"));
            let views = pairs((0..self.resolved.captures.len()).map(view));
            let axes = pairs(self.nest.axes.iter().map(|axis| axis.handle.clone()));
            let (thread_limit, chooses_teams) = (self.limit(), self.clauses.num_teams.is_some());
            quote!(#runtime::inspect::record(
                || #runtime::inspect::LoopConstants {
                    site: #site,
                    source: &__OMP_SOURCE,
                    thread_limit: #runtime::inspect::ThreadLimit::#thread_limit,
                    chooses_teams: #chooses_teams,
                },
                &#describers,
                &#accumulators,
                #views,
                #axes,
            );)
        });
        quote!({
            // `option_env!` makes cargo rebuild the crate when the variable changes.
            const _: ::core::option::Option<&str> = ::core::option_env!(#BUILD_VARIABLE);
            #[used]
            #[unsafe(link_section = #SOURCES_SECTION)]
            static __OMP_SOURCE: [u8; #len] = *#source;
            #kernel
        })
    }

    /// The runtime's `ThreadLimit` for the `thread_limit` clause.
    fn limit(&self) -> TokenStream {
        match &self.clauses.thread_limit {
            None => quote!(Absent),
            Some(limit) if self.is_constant(limit) => quote!(constant(#limit)),
            Some(_) => quote!(Open),
        }
    }

    /// Whether `expr` looks like a constant: literals, and upper-case names that are not variables.
    fn is_constant(&self, expr: &Expr) -> bool {
        match peeled(expr) {
            Expr::Lit(_) => true,
            Expr::Binary(it) => self.is_constant(&it.left) && self.is_constant(&it.right),
            Expr::Cast(cast) => self.is_constant(&cast.expr),
            Expr::Path(path) => path.path.segments.last().is_some_and(|last| {
                let name = last.ident.to_string();
                name.contains(char::is_uppercase)
                    && !name.contains(char::is_lowercase)
                    && self.function.variables.get(&last.ident).is_none()
            }),
            _ => false,
        }
    }
}

/// `(&a, (&b, ()))`.
fn pairs(names: impl DoubleEndedIterator<Item = Ident>) -> TokenStream {
    names.rfold(quote!(()), |rest, name| quote!((&#name, #rest)))
}
