//! Directives: the attributes on statements.

mod clause;
mod map;
mod reduction;

pub use clause::{Clauses, Floats};
pub use map::Map;
pub use reduction::{Operator, Reduction};

use syn::{Attribute, Expr, Meta};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    ParallelFor,
    TargetData,
    Kernels,
}

impl Kind {
    const ALL: [Self; 3] = [Self::ParallelFor, Self::TargetData, Self::Kernels];

    pub fn name(self) -> &'static str {
        match self {
            Self::ParallelFor => "parallel_for",
            Self::TargetData => "target_data",
            Self::Kernels => "kernels",
        }
    }

    /// The clauses that it takes.
    fn clauses(self) -> &'static [&'static str] {
        match self {
            Self::ParallelFor => &[
                "map",
                "create",
                "if",
                "device",
                "reduction",
                "collapse",
                "contract",
                "fast_math",
                "unsafe",
            ],
            Self::TargetData | Self::Kernels => &["map", "create", "if", "device"],
        }
    }

    /// What it must stand on.
    pub fn misplaced(self) -> String {
        let statement = match self {
            Self::ParallelFor => "a `for` loop",
            Self::TargetData | Self::Kernels => "a block, `{ .. }`",
        };
        format!("`#[{}]` must stand on {statement}", self.name())
    }

    /// Gives `None` for any other attribute.
    pub fn of(attribute: &Attribute) -> Option<Self> {
        let mut path = attribute.path().segments.iter().rev().map(|segment| &segment.ident);
        let name = path.next()?;
        let is_ours = path.all(|module| module == "omp" || module == "prelude");
        Self::ALL.into_iter().find(|kind| is_ours && name == kind.name())
    }
}

pub struct Directive {
    pub kind: Kind,
    pub attribute: Attribute,
}

impl Directive {
    /// Removes the first directive from a loop or a block.
    pub fn take(expr: &mut Expr) -> Option<Self> {
        let attributes = match expr {
            Expr::ForLoop(marked) => &mut marked.attrs,
            Expr::Block(marked) => &mut marked.attrs,
            _ => return None,
        };
        let (position, kind) =
            attributes.iter().enumerate().find_map(|(at, each)| Some((at, Kind::of(each)?)))?;
        Some(Self { kind, attribute: attributes.remove(position) })
    }

    pub fn clauses(&self) -> syn::Result<Clauses> {
        let name = self.kind.name();
        match &self.attribute.meta {
            Meta::Path(_) => Ok(Clauses::default()),
            Meta::List(list) => Clauses::parse(list.tokens.clone(), name, self.kind.clauses()),
            Meta::NameValue(pair) => {
                Err(syn::Error::new_spanned(pair, format!("write clauses as `#[{name}(..)]`")))
            }
        }
    }
}
