//! Gives each name one spelling, since `r#i` and `i` are the same name to rustc.

use proc_macro2::{Group, Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;

pub fn normalize(tokens: TokenStream) -> TokenStream {
    let text = tokens.to_string();
    if text.contains("r#") { respell(tokens, text.contains("r#gen")) } else { tokens }
}

/// Like [`normalize`], for source text.
pub fn normalize_text(text: &str) -> String {
    let is_in_name = |it: char| it.is_alphanumeric() || "_#".contains(it);
    let words =
        text.split_inclusive(|it| !is_in_name(it)).map(|word| match word.strip_prefix("r#") {
            Some(plain)
                if syn::parse_str::<Ident>(plain.trim_end_matches(|it| !is_in_name(it)))
                    .is_ok() =>
            {
                plain
            }
            _ => word,
        });
    words.collect()
}

/// Removes each needless `r#`. `gen` is a keyword only in some editions, so if `r#gen` occurs,
/// every `gen` becomes raw.
fn respell(tokens: TokenStream, has_raw_gen: bool) -> TokenStream {
    let mut earlier = [String::new(), String::new()];
    let mut is_quoted = |token: &TokenTree| {
        let text = if let TokenTree::Group(_) = token { String::new() } else { token.to_string() };
        let is_quoted = earlier == ["stringify", "!"];
        earlier = [std::mem::take(&mut earlier[1]), text];
        is_quoted
    };
    let token = |token| match token {
        quoted if is_quoted(&quoted) => quoted,
        TokenTree::Group(group) if group.to_string().contains("r#") || has_raw_gen => {
            let mut respelled = Group::new(group.delimiter(), respell(group.stream(), has_raw_gen));
            respelled.set_span(group.span());
            respelled.into()
        }
        TokenTree::Ident(name) => match name.unraw() {
            plain if plain == "gen" && has_raw_gen => Ident::new_raw("gen", name.span()).into(),
            plain if syn::parse2::<Ident>(TokenTree::from(plain.clone()).into()).is_ok() => {
                plain.into()
            }
            _ => name.into(),
        },
        other => other,
    };
    tokens.into_iter().map(token).collect()
}

#[test]
fn only_keywords_stay_raw() {
    let spelled = |text: &str| normalize(text.parse().unwrap()).to_string();
    assert_eq!(spelled("r#i [i r#type type] r#gen (gen)"), "i [i r#type type] r#gen (r#gen)");
    assert_eq!(spelled("stringify!(r#i), r#i"), "stringify ! (r#i) , i");
    assert_eq!(normalize_text(r##"r#i[r#type] == r#"a"#.r#n"##), r##"i[r#type] == r#"a"#.n"##);
}
