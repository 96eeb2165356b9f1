//! The macros of std that a kernel may use, with their arguments parsed.

use crate::raw_names;
use crate::strided::Slicing;
use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Expr, LitStr, Macro, Pat, Token, parse_quote_spanned};

/// A parsed call of such a macro. It is printed with a full path, which no user's macro can shadow.
#[derive(Clone)]
pub struct StdMacro {
    pub name: Ident,
    pub kind: MacroKind,
}

#[derive(Clone)]
pub enum MacroKind {
    /// `assert!` or `debug_assert!`. It is given std's message if it has none, so that rewriting
    /// the condition doesn't change the text.
    Assert { condition: Box<Expr>, message: Message },
    /// `assert_eq!`, `assert_ne!`, or their `debug_` forms.
    Compare { equal: bool, left: Box<Expr>, right: Box<Expr>, message: Option<Message> },
    /// `panic!`, `unreachable!`, `todo!` or `unimplemented!`.
    Panic(Option<Message>),
    /// `println!`, `print!`, `eprintln!` or `eprint!`.
    Print(Option<Message>),
    /// `matches!`. The pattern may be a `Pat::Guard`.
    Matches { value: Box<Expr>, pattern: Box<Pat> },
    /// `ndarray`'s `s!`, which is printed with the user's own path.
    Slicing(Slicing),
}

/// A format string and all its arguments, including those that the string captures by name.
#[derive(Clone)]
pub struct Message {
    /// A string literal, or a macro such as `concat!`.
    pub format: Box<Expr>,
    pub arguments: Vec<(Option<Ident>, Expr)>,
}

impl StdMacro {
    /// Returns `None` if `call` is not one of these macros.
    pub fn parse(call: &Macro) -> Option<syn::Result<Self>> {
        let mut path = call.path.segments.iter().rev().map(|segment| &segment.ident);
        let name = path.next()?.clone();
        if let Some(slicing) = Slicing::parse(call) {
            return Some(Ok(Self { name, kind: MacroKind::Slicing(slicing) }));
        }
        if !path.all(|module| module == "std" || module == "core") {
            return None;
        }
        let kind = match name.to_string().as_str() {
            "assert" | "debug_assert" => call.parse_body_with(|input: ParseStream<'_>| {
                let condition: Box<Expr> = input.parse()?;
                let message = trailing_message(input)?;
                let message = message.unwrap_or_else(|| failed_assertion(call, &condition));
                Ok(MacroKind::Assert { condition, message })
            }),
            text @ ("assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne") => call
                .parse_body_with(|input: ParseStream<'_>| {
                    let (left, _, right) =
                        (input.parse()?, input.parse::<Token![,]>()?, input.parse()?);
                    let (equal, message) = (text.ends_with("eq"), trailing_message(input)?);
                    Ok(MacroKind::Compare { equal, left, right, message })
                }),
            "panic" | "unreachable" | "todo" | "unimplemented" => {
                call.parse_body_with(optional_message).map(MacroKind::Panic)
            }
            "println" | "print" | "eprintln" | "eprint" => {
                call.parse_body_with(optional_message).map(MacroKind::Print)
            }
            "matches" => call.parse_body_with(parse_matches),
            _ => return None,
        };
        Some(kind.map(|kind| Self { name, kind }))
    }

    /// Whether it does something only under `cfg(debug_assertions)`.
    pub fn is_debug(&self) -> bool {
        self.name.to_string().starts_with("debug_")
    }

    /// Its expressions in order, apart from the guard of `matches!`.
    pub fn operands_mut(&mut self) -> Vec<&mut Expr> {
        let (operands, message): (Vec<&mut Expr>, _) = match &mut self.kind {
            MacroKind::Assert { condition, message } => (vec![condition], Some(message)),
            MacroKind::Compare { left, right, message, .. } => {
                (vec![left, right], message.as_mut())
            }
            MacroKind::Panic(message) | MacroKind::Print(message) => (Vec::new(), message.as_mut()),
            MacroKind::Matches { value, .. } => (vec![value], None),
            MacroKind::Slicing(slicing) => (slicing.operands_mut(), None),
        };
        let arguments = message.into_iter().flat_map(|message| &mut message.arguments);
        operands.into_iter().chain(arguments.map(|(_, value)| value)).collect()
    }

    pub fn to_macro(&self) -> Macro {
        syn::parse_quote!(#self)
    }
}

impl ToTokens for StdMacro {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let arguments = match &self.kind {
            MacroKind::Assert { condition, message } => quote!(#condition, #message),
            MacroKind::Compare { left, right, message, .. } => quote!(#left, #right, #message),
            MacroKind::Panic(message) | MacroKind::Print(message) => quote!(#message),
            MacroKind::Matches { value, pattern } => quote!(#value, #pattern),
            MacroKind::Slicing(slicing) => return slicing.to_tokens(tokens),
        };
        let name = &self.name;
        tokens.extend(quote_spanned!(name.span()=> ::std::#name!(#arguments)));
    }
}

impl Parse for Message {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut message = Self { format: input.parse()?, arguments: Vec::new() };
        while input.parse::<Option<Token![,]>>()?.is_some() && !input.is_empty() {
            let mut name = None;
            if input.peek(Ident::peek_any) && input.peek2(Token![=]) && !input.peek2(Token![==]) {
                name = Some(input.call(Ident::parse_any)?);
                input.parse::<Token![=]>()?;
            }
            message.arguments.push((name, input.parse()?));
        }
        if let Ok(format) = syn::parse2::<LitStr>(message.format.to_token_stream()) {
            for mut name in captured_names(&format.value()) {
                if message.arguments.iter().all(|(given, _)| given.as_ref() != Some(&name)) {
                    name.set_span(format.span());
                    let value = parse_quote_spanned!(format.span()=> #name);
                    message.arguments.push((Some(name), value));
                }
            }
        }
        Ok(message)
    }
}

impl ToTokens for Message {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.format.to_tokens(tokens);
        for (name, value) in &self.arguments {
            let name = name.iter();
            tokens.extend(quote!(, #(#name =)* #value));
        }
    }
}

fn optional_message(input: ParseStream<'_>) -> syn::Result<Option<Message>> {
    if input.is_empty() { Ok(None) } else { input.parse().map(Some) }
}

fn trailing_message(input: ParseStream<'_>) -> syn::Result<Option<Message>> {
    if !input.is_empty() {
        input.parse::<Token![,]>()?;
    }
    optional_message(input)
}

fn parse_matches(input: ParseStream<'_>) -> syn::Result<MacroKind> {
    let (value, _) = (input.parse()?, input.parse::<Token![,]>()?);
    let mut pattern = Box::new(Pat::parse_multi_with_leading_vert(input)?);
    if let Some(if_token) = input.parse()? {
        let guard = input.parse()?;
        *pattern =
            Pat::Guard(syn::PatGuard { attrs: Vec::new(), pat: pattern.clone(), if_token, guard });
    }
    input.parse::<Option<Token![,]>>()?;
    Ok(MacroKind::Matches { value, pattern })
}

/// The message of an `assert!` that has none. rustc pretty-prints the condition, and no macro can
/// get that text. We use the source text, which is the same if the code is formatted and fits on a
/// line.
fn failed_assertion(call: &Macro, condition: &Expr) -> Message {
    let span = call.delimiter.span().join();
    // The source of a `macro_rules!` template still has its `$name`s.
    let written = span.source_text().filter(|text| !text.contains('$')).and_then(|text| {
        let inside = text.strip_prefix('(')?.strip_suffix(')')?.trim().trim_end_matches(',');
        Some(raw_names::normalize_text(&inside.split_whitespace().collect::<Vec<_>>().join(" ")))
    });
    let text = written.unwrap_or_else(|| condition.to_token_stream().to_string());
    let text = format!("assertion failed: {text}").replace('{', "{{").replace('}', "}}");
    let format = LitStr::new(&text, span);
    Message { format: parse_quote_spanned!(span=> #format), arguments: Vec::new() }
}

/// The names in a format string's `{name}`, `{:width$}` and `{:.precision$}`.
fn captured_names(format: &str) -> Vec<Ident> {
    let unescaped = format.replace("{{", "");
    let placeholders =
        unescaped.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
    let mut names = Vec::new();
    for placeholder in placeholders {
        let (argument, options) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        names.push(argument.trim());
        for before in options.split_inclusive('$').filter_map(|part| part.strip_suffix('$')) {
            let word = before.rsplit(|c: char| !c.is_alphanumeric() && c != '_').next();
            names.extend(word.map(|word| word.trim_start_matches('0')));
        }
    }
    names.into_iter().filter_map(|name| syn::parse_str(name).ok()).collect()
}

#[test]
fn names_are_found_in_format_strings() {
    let names = captured_names("{a} {{b}} {{{c:?}}} {0} {:>0width$.digits$} {:1$} {");
    assert_eq!(names, ["a", "c", "width", "digits"]);
}
