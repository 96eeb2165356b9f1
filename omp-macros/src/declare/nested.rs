//! Marks the items that a function's body declares, if a kernel uses them.

use super::implementation::HOST_TRAITS;
use super::mentions::Mentions;
use super::modules::{UNMARKED_TRAITS, has_word, is_marked, mark_item};
use crate::directive::DirectiveKind;
use crate::generic::{Declarations, Words, words};
use crate::kernel::names;
use crate::place::identifiers;
use omp_syntax::builtin::{self, lists};
use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Block, Expr, Fields, ImplItem, Item, ItemImpl, Stmt};

/// Marks the items in the body of a marked function.
pub fn mark_in_kernel(body: &mut Block) {
    mark(body, true);
}

/// Marks the items in the body of a `#[target]` function that its kernels use.
pub fn mark_in_target(body: &mut Block) {
    mark(body, false);
}

fn mark(body: &mut Block, is_kernel: bool) {
    let mut survey = Survey { used: Mentions::in_body(body), items: Vec::new() };
    if is_kernel {
        survey.used.visit_block(body);
    }
    survey.visit_block(body);
    let mut uses =
        Uses { used: survey.used, types: Words::new(), shadowing: shadowing(&survey.items) };
    // A marked item's code is a kernel's too, and may use further items.
    let mut known = None;
    while known.replace(uses.len()) != Some(uses.len()) {
        survey.items.iter().for_each(|item| uses.follow(item));
    }
    uses.visit_block_mut(body);
}

/// The names among `items` that may mean two items. Tokens don't show which one a kernel uses, and
/// rustc finds a marked function ambiguous if it shadows another.
fn shadowing(items: &[&Item]) -> Words {
    let names = Vec::from_iter(items.iter().filter_map(|item| match item {
        Item::Fn(function) => Some(&function.sig.ident),
        Item::Struct(syn::ItemStruct { ident, .. }) | Item::Enum(syn::ItemEnum { ident, .. }) => {
            Some(ident)
        }
        _ => None,
    }));
    let shadows = |name: &&&syn::Ident| {
        names.iter().filter(|other| other == name).count() > 1
            || Declarations::around(name.span()).has_free_function(name)
    };
    names.iter().filter(shadows).map(ToString::to_string).collect()
}

/// Collects the items of a body, and what its kernels mention.
struct Survey<'a> {
    used: Mentions,
    items: Vec<&'a Item>,
}

fn is_kernel(attributes: &[Attribute]) -> bool {
    let mut directives = attributes.iter().filter_map(DirectiveKind::of);
    directives.any(|it| it != DirectiveKind::TargetData) || is_marked(attributes)
}

impl<'a> Visit<'a> for Survey<'a> {
    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::ForLoop(each) if is_kernel(&each.attrs) => self.used.visit_block(&each.body),
            Expr::Block(syn::ExprBlock { attrs, .. })
            | Expr::Closure(syn::ExprClosure { attrs, .. })
                if is_kernel(attrs) =>
            {
                self.used.visit_expr(expr)
            }
            _ => {}
        }
        visit::visit_expr(self, expr);
    }

    fn visit_item(&mut self, item: &'a Item) {
        self.items.push(item);
    }
}

struct Uses {
    used: Mentions,
    /// The types that are to get a derive.
    types: Words,
    shadowing: Words,
}

impl Uses {
    fn len(&self) -> usize {
        self.used.len() + self.types.len()
    }

    fn has(&self, name: &syn::Ident) -> bool {
        self.used.names.contains(&name.to_string())
    }

    fn follow(&mut self, item: &Item) {
        match item {
            Item::Fn(function) if self.has(&function.sig.ident) => {
                self.used.visit_item_fn(function)
            }
            Item::Struct(it) => self.follow_type(&it.ident, &it.attrs, [&it.fields]),
            Item::Enum(it)
                if self.has(&it.ident)
                    || !it.variants.is_empty()
                        && it.variants.iter().all(|it| it.discriminant.is_none()) =>
            {
                self.follow_type(&it.ident, &it.attrs, it.variants.iter().map(|it| &it.fields));
            }
            Item::Impl(block) => {
                let called: Vec<_> =
                    block.items.iter().filter(|it| self.is_called(block, it)).collect();
                let implemented = block.trait_.as_ref().filter(|_| !called.is_empty());
                self.used.names.extend(implemented.iter().flat_map(|(path, _)| words(path)));
                called.into_iter().for_each(|member| self.used.visit_impl_item(member));
            }
            _ => {}
        }
    }

    /// A type that no kernel names may be a captured array's, so it gets a derive that can't fail.
    fn follow_type<'f>(
        &mut self,
        name: &syn::Ident,
        attributes: &[Attribute],
        fields: impl IntoIterator<Item = &'f Fields>,
    ) {
        let types = fields.into_iter().flatten().map(|field| field.ty.to_token_stream());
        let parts: Vec<_> = types.flat_map(identifiers).collect();
        let is_plain = |part: &syn::Ident| {
            let text = part.to_string();
            names::is_primitive(part) && part != "str"
                || lists("Option Vec", &text)
                || self.types.contains(&text)
        };
        let is_harmless =
            parts.iter().all(is_plain) && !has_word(attributes, "repr", "packed align");
        if self.has(name) {
            self.used.names.extend(parts.iter().map(ToString::to_string));
        }
        if (self.has(name) || is_harmless) && !self.shadowing.contains(&name.to_string()) {
            self.types.insert(name.to_string());
        }
    }

    /// Whether a kernel may call `member`. A name of std's counts only if it names the type too.
    fn is_called(&self, block: &ItemImpl, member: &ImplItem) -> bool {
        let ImplItem::Fn(method) = member else { return false };
        let (owner, name) = (words(&block.self_ty), &method.sig.ident);
        let implemented = block.trait_.as_ref().and_then(|(path, _)| path.segments.last());
        let is_for_host = implemented
            .map(|it| it.ident.to_string())
            .is_some_and(|name| lists(HOST_TRAITS, &name) || lists(UNMARKED_TRAITS, &name));
        let is_own = method.sig.receiver().is_some()
            && implemented.is_none()
            && builtin::method(&name.to_string()).is_none();
        let is_named =
            owner.iter().any(|it| self.types.contains(it) && self.used.names.contains(it));
        // A trait's function may be called on the trait, on a parameter, or by one of std's methods.
        let is_mentioned = self
            .used
            .has_path(name, |it| it == "Self" || owner.contains(it) || implemented.is_some())
            || self.used.has_method(name)
                && (method.sig.receiver().is_some() || implemented.is_some());
        !is_for_host && is_mentioned && (is_named || is_own && !owner.is_disjoint(&self.types))
    }

    /// Marks `item`. The methods of an `impl` that only the host calls are returned as a second one.
    fn mark(&self, item: &mut Item) -> Option<Item> {
        let mut rest = None;
        let is_used = match item {
            Item::Fn(syn::ItemFn { sig, .. }) => {
                self.has(&sig.ident) && !self.shadowing.contains(&sig.ident.to_string())
            }
            Item::Trait(declared) => self.has(&declared.ident),
            Item::Struct(syn::ItemStruct { ident, .. })
            | Item::Enum(syn::ItemEnum { ident, .. }) => self.types.contains(&ident.to_string()),
            Item::Impl(block) if !words(&*block).contains("declare_target") => {
                let (called, others): (Vec<_>, _) =
                    block.items.iter().cloned().partition(|it| self.is_called(block, it));
                let is_used = !called.is_empty();
                if is_used && block.trait_.is_none() {
                    rest = Some(Item::Impl(ItemImpl { items: others, ..block.clone() }));
                    block.items = called;
                }
                is_used
            }
            _ => false,
        };
        if is_used {
            mark_item(item);
        }
        rest
    }
}

impl VisitMut for Uses {
    fn visit_block_mut(&mut self, block: &mut Block) {
        for mut statement in std::mem::take(&mut block.stmts) {
            match &mut statement {
                Stmt::Item(item) => block.stmts.extend(self.mark(item).map(Stmt::Item)),
                other => visit_mut::visit_stmt_mut(self, other),
            }
            block.stmts.push(statement);
        }
    }
}
