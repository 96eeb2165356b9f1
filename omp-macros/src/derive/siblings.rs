//! Finds the other derives on a type.
//!
//! rustc passes a derive only the attributes after its own. So the rest are read from the source
//! file, at the derive's span.

use crate::kernel::source;
use omp_syntax::builtin::lists;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{DeriveInput, Path};

pub struct Sibling {
    pub path: Path,
    /// The `cfg` predicate under which the derive applies.
    pub condition: TokenStream,
}

pub fn of(input: &DeriveInput) -> Vec<Sibling> {
    let own = source::around(Span::call_site()).and_then(|(text, at)| up_to_own(&text, at));
    let Attributes { mut contents, has_given } = own.unwrap_or_default();
    // If a macro declares the type and forwards attributes, they stand before the type's name in
    // its call.
    if has_given && let Some((text, at)) = source::around(input.ident.span()) {
        contents.extend(ending(&text[..at]).into_iter().flat_map(|given| given.contents));
    }
    contents.extend(input.attrs.iter().map(|attribute| attribute.meta.to_token_stream()));
    contents.into_iter().flat_map(|content| derived_by(content, &quote!(all()))).collect()
}

/// The attributes of one item, which may be in a macro's definition.
#[derive(Default)]
struct Attributes {
    /// The tokens between each attribute's brackets.
    contents: Vec<TokenStream>,
    /// Whether a macro forwards attributes here, with `$(#[$name])*`.
    has_given: bool,
}

impl Attributes {
    /// Parses `code`, which must be an item's attributes and keywords, up to its name.
    fn read(code: &str) -> Option<Self> {
        let mut found = Self::default();
        let mut tokens = code.parse::<TokenStream>().ok()?.into_iter().peekable();
        while let Some(TokenTree::Punct(mark)) = tokens.next_if(|it| is_one_of("# $", it)) {
            let Some(TokenTree::Group(group)) = tokens.next() else { return None };
            match (mark.as_char(), group.delimiter()) {
                ('#', Delimiter::Bracket) => found.contents.push(group.stream()),
                ('$', Delimiter::Parenthesis) => {
                    tokens.next_if(|it| is_one_of("* + ?", it))?;
                    let repeated: String = group.stream().to_string().split_whitespace().collect();
                    found.has_given |= repeated.starts_with("#[$");
                }
                _ => return None,
            }
        }
        if tokens.next_if(|it| is_one_of("pub", it)).is_some() {
            tokens.next_if(|it| matches!(it, TokenTree::Group(_)));
        }
        tokens.next_if(|it| is_one_of("struct enum", it));
        tokens.next().is_none().then_some(found)
    }
}

fn is_one_of(texts: &str, token: &TokenTree) -> bool {
    !matches!(token, TokenTree::Group(_)) && lists(texts, &token.to_string())
}

/// The offsets in `text` at which an attribute may start, the last first.
fn starts(text: &str) -> impl Iterator<Item = usize> {
    let is_code = |before: &&str| {
        let line = before.rsplit('\n').next().unwrap_or_default();
        let opened = line.rsplit_once("/*");
        !line.contains("//") && opened.is_none_or(|(_, rest)| rest.contains("*/"))
    };
    let befores = text.rmatch_indices("#[").map(|(start, _)| &text[..start]).filter(is_code);
    befores.map(|before| before.trim_end().strip_suffix("$(").unwrap_or(before).len())
}

/// The attributes that `text` ends with.
fn ending(text: &str) -> Option<Attributes> {
    starts(text).map_while(|start| Attributes::read(&text[start..])).last()
}

/// The attribute that `at` lies in, and those just before it.
fn up_to_own(text: &str, at: usize) -> Option<Attributes> {
    /// How many `]`s to try as the attribute's end, since a comment in it may hold brackets too.
    const MOST_BRACKETS: usize = 16;
    let mut ends =
        text[at..].match_indices(']').map(|(length, _)| at + length + 1).take(MOST_BRACKETS);
    let start = starts(&text[..at]).next()?;
    let end = ends.find(|&end| text[start..end].parse::<TokenStream>().is_ok())?;
    starts(&text[..at]).map_while(|start| Attributes::read(&text[start..end])).last()
}

/// The derives that one attribute lists. Entries with a macro's metavariable are left out.
fn derived_by(content: TokenStream, condition: &TokenStream) -> Vec<Sibling> {
    let content: Vec<_> = content.into_iter().collect();
    let [name, TokenTree::Group(list)] = &content[..] else { return Vec::new() };
    let list: Vec<_> = list.stream().into_iter().collect();
    let mut parts =
        list.split(|it| is_one_of(",", it)).map(|it| it.iter().cloned().collect::<TokenStream>());
    match name.to_string().as_str() {
        "derive" => {
            let paths = parts.filter_map(|part| syn::parse2(part).ok());
            paths.map(|path| Sibling { path, condition: condition.clone() }).collect()
        }
        "cfg_attr" => {
            let Some(own) = parts.next().filter(|own| !own.to_string().contains('$')) else {
                return Vec::new();
            };
            parts.flat_map(|part| derived_by(part, &quote!(all(#condition, #own)))).collect()
        }
        _ => Vec::new(),
    }
}

#[test]
fn only_the_attributes_of_the_item_count() {
    let derives = |text: &str| {
        let found = up_to_own(text, text.find("Here").unwrap()).unwrap_or_default();
        let siblings = found.contents.into_iter().flat_map(|it| derived_by(it, &quote!()));
        siblings.map(|it| it.path.segments[0].ident.to_string()).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(derives("#[derive(A)] struct S; #[derive(B, Here, C)] struct T;"), "B Here C");
    assert_eq!(derives("#[derive(\nA,\n)]\n/// Text.\n#[repr(C)] #[derive(Here)]"), "A Here");
    assert_eq!(derives("#[derive(A)]\n// #[derive(B)]\n#[derive(/* C, */ Here)]"), "A Here");
    assert_eq!(derives("/*\n#[derive(A)]\n*/\n#[derive(Here)]"), "Here");
    assert_eq!(derives("#[derive(A, Here, // a[0]\nB)]"), "A Here B");
    assert_eq!(derives("#[derive(A)] $(#[$a])* #[doc = $b] #[derive(Here, $C)]"), "A Here");
    assert_eq!(derives("$(#[derive(A)])? #[derive(Here, $(B,)?)]"), "Here");
    assert_eq!(derives("#[derive(A)] struct S; generate!(Here, [1]);"), "");
}
