//! Recognizes directives, the attributes on statements, and parses their clauses.

mod clause;
mod map;
mod mapping;
mod reduction;

pub use clause::{Clauses, Floats};
pub use map::{Map, MapType};
pub use mapping::MappedArray;
pub use reduction::{CombinerSyntax, Reduction};

use crate::library;
use syn::visit_mut::VisitMut;
use syn::{Attribute, Expr, Item, Local, Meta};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DirectiveKind {
    ParallelFor,
    TeamsDistribute,
    TargetData,
    Kernels,
    Serial,
    Atomic,
}

impl DirectiveKind {
    const ALL: [Self; 6] = [
        Self::ParallelFor,
        Self::TeamsDistribute,
        Self::TargetData,
        Self::Kernels,
        Self::Serial,
        Self::Atomic,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::ParallelFor => "parallel_for",
            Self::TeamsDistribute => "teams_distribute",
            Self::TargetData => "target_data",
            Self::Kernels => "kernels",
            Self::Serial => "serial",
            Self::Atomic => "atomic",
        }
    }

    /// The clauses that the directive accepts.
    pub fn clauses(self) -> Vec<&'static str> {
        const DATA: &[&str] = &["map", "create", "if", "device"];
        const KERNEL: &[&str] = &["nowait", "contract", "fast_math"];
        const LOOP: &[&str] = &[
            "reduction",
            "collapse",
            "lastprivate",
            "num_teams",
            "thread_limit",
            "num_threads",
            "schedule",
            "independent",
            "unsafe",
        ];
        match self {
            Self::ParallelFor => [DATA, LOOP, &["scan"], KERNEL].concat(),
            Self::TeamsDistribute => [DATA, LOOP, KERNEL].concat(),
            Self::TargetData | Self::Kernels => DATA.into(),
            Self::Serial => [DATA, KERNEL].concat(),
            Self::Atomic => Vec::new(),
        }
    }

    /// The error for a directive on the wrong kind of statement.
    pub fn misplaced(self) -> String {
        let statement = match self {
            Self::ParallelFor | Self::TeamsDistribute => "a `for` loop",
            Self::TargetData => "a block, a loop, or a `let` whose value is one of these",
            Self::Kernels | Self::Serial => "a block, `{ .. }`",
            Self::Atomic => "an assignment or a `let` inside a marked loop",
        };
        format!("`#[{}]` must stand on {statement}", self.name())
    }

    /// The directive that `attribute` is, if any.
    pub fn of(attribute: &Attribute) -> Option<Self> {
        let name = own_name(attribute)?;
        Self::ALL.into_iter().find(|kind| name == kind.name())
    }
}

/// The name of `attribute`, unless its path leads to another crate.
pub fn own_name(attribute: &Attribute) -> Option<&syn::Ident> {
    let mut path = attribute.path().segments.iter().rev().map(|segment| &segment.ident);
    let name = path.next()?;
    let is_library =
        |module: &syn::Ident| module == "omp" || library::renamed().is_some_and(|it| *module == it);
    path.all(|module| module == "prelude" || is_library(module)).then_some(name)
}

pub struct Directive {
    pub kind: DirectiveKind,
    pub attribute: Attribute,
}

impl Directive {
    /// Removes the first directive from a loop or a block.
    pub fn take(expr: &mut Expr) -> Option<Self> {
        Self::take_from(attributes_of(expr)?, |kind| kind != DirectiveKind::Atomic)
    }

    /// Moves `#[target_data]` from a `let` to its value, if that is a loop or a block.
    pub fn move_to_value(local: &mut Local) {
        if let Some(attributes) = local.init.as_mut().and_then(|init| attributes_of(&mut init.expr))
        {
            let is_region =
                |attribute: &mut _| DirectiveKind::of(attribute) == Some(DirectiveKind::TargetData);
            attributes.splice(..0, local.attrs.extract_if(.., is_region));
        }
    }

    /// Removes `#[atomic]` from a statement's expression. syn attaches it to the leftmost operand.
    pub fn take_atomic(expr: &mut Expr) -> Option<Self> {
        let (attributes, leftmost) = match expr {
            Expr::Assign(it) => (&mut it.attrs, Some(&mut it.left)),
            Expr::Binary(it) => (&mut it.attrs, Some(&mut it.left)),
            Expr::Field(it) => (&mut it.attrs, Some(&mut it.base)),
            Expr::Index(it) => (&mut it.attrs, Some(&mut it.expr)),
            Expr::MethodCall(it) => (&mut it.attrs, Some(&mut it.receiver)),
            Expr::Group(it) => (&mut it.attrs, Some(&mut it.expr)),
            Expr::Unary(it) => (&mut it.attrs, None),
            Expr::Paren(it) => (&mut it.attrs, None),
            Expr::Path(it) => (&mut it.attrs, None),
            Expr::If(it) => (&mut it.attrs, None),
            _ => return None,
        };
        Self::take_from(attributes, |kind| kind == DirectiveKind::Atomic)
            .or_else(|| Self::take_atomic(leftmost?))
    }

    pub fn take_from(
        attributes: &mut Vec<Attribute>,
        is_wanted: impl Fn(DirectiveKind) -> bool,
    ) -> Option<Self> {
        let mut kinds = attributes.iter().map(DirectiveKind::of).enumerate();
        let (position, kind) =
            kinds.find_map(|(at, kind)| Some((at, kind.filter(|&kind| is_wanted(kind))?)))?;
        Some(Self { kind, attribute: attributes.remove(position) })
    }

    pub fn clauses(&self, allowed: &[&str]) -> syn::Result<Clauses> {
        let name = self.kind.name();
        match &self.attribute.meta {
            Meta::Path(_) => Ok(Clauses::default()),
            Meta::List(list) => Clauses::parse(list.tokens.clone(), name, allowed),
            Meta::NameValue(pair) => {
                Err(syn::Error::new_spanned(pair, format!("write clauses as `#[{name}(..)]`")))
            }
        }
    }
}

/// The attributes of `expr`, if it is a loop or a block.
pub fn attributes_of(expr: &mut Expr) -> Option<&mut Vec<Attribute>> {
    match expr {
        Expr::ForLoop(marked) => Some(&mut marked.attrs),
        Expr::While(marked) => Some(&mut marked.attrs),
        Expr::Loop(marked) => Some(&mut marked.attrs),
        Expr::Block(marked) => Some(&mut marked.attrs),
        _ => None,
    }
}

/// Deletes the directives, which leaves the serial program.
pub struct StripDirectives;

impl VisitMut for StripDirectives {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| DirectiveKind::of(attribute).is_none());
    }

    fn visit_item_mut(&mut self, _: &mut Item) {}
}

/// The error for a directive outside any `#[target]` or `#[parallel]` function.
pub fn without_function(name: &str) -> proc_macro2::TokenStream {
    let message = format!(
        "`#[{name}]` needs `#[target]` on its function, or `#[parallel]` for host threads only; it \
         can't stand in a macro's arguments or a `#[declare_target]` function"
    );
    quote::quote!(::core::compile_error!(#message))
}
