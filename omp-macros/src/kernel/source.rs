//! Reads the user's source file, for what rustc doesn't pass to a macro.

use super::names;
use proc_macro2::{Ident, Span};

/// The text of the file that holds `span`, and the byte offset at which `span` starts.
pub fn around(span: Span) -> Option<(String, usize)> {
    let (text, start) = (std::fs::read_to_string(span.local_file()?).ok()?, span.start());
    let lines = text.split_inclusive('\n').take(start.line.checked_sub(1)?);
    let line: usize = lines.map(str::len).sum();
    let (column, _) = text[line..].char_indices().nth(start.column)?;
    Some((text, line + column))
}

fn without_comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code))
}

/// Whether `name` follows one of `keywords` somewhere in its file. This is only a hint, for
/// choosing between expansions of which the wrong one doesn't compile.
pub fn declares(keywords: &[&str], name: &Ident) -> bool {
    around(name.span()).is_some_and(|(text, _)| follows(keywords, name, &text))
}

/// Whether `name` follows one of `keywords` somewhere in `text`.
pub fn follows(keywords: &[&str], name: &Ident, text: &str) -> bool {
    let words = without_comments(text)
        .flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
    let (words, name): (Vec<_>, _) =
        (words.filter(|word| !word.is_empty()).collect(), names::text(name));
    words.windows(2).any(|pair| pair[1] == name && keywords.contains(&pair[0]))
}

/// Whether the code in the file that holds `span` contains `word`.
pub fn mentions(word: &str, span: Span) -> bool {
    around(span).is_some_and(|(text, _)| without_comments(&text).any(|it| it.contains(word)))
}

/// Whether the file of `name` declares a type of that name.
pub fn declares_type(name: &Ident) -> bool {
    declares(&["struct", "enum", "type"], name)
}

/// Whether the file of `name` declares an enum of that name with generic parameters.
pub fn declares_generic_enum(name: &Ident) -> bool {
    around(name.span()).is_some_and(|(text, _)| text.contains(&format!("enum {name}<")))
}

/// Whether the file of the function `name` imports it from `module`, and declares no namesake.
pub fn imports(module: &str, name: &Ident) -> bool {
    let Some((text, _)) = around(name.span()) else { return false };
    let mut imports = text.split("use ").skip(1).filter_map(|rest| rest.split(';').next());
    let is_it = |import: &str| {
        let words: Vec<_> = import.split(|it: char| !it.is_alphanumeric() && it != '_').collect();
        words.contains(&module) && (import.contains('*') || words.iter().any(|it| name == it))
    };
    imports.any(is_it) && !declares(&["fn", "let"], name)
}

/// The name and the body of each trait in the file of `span` that surely isn't marked: it has no
/// attribute, stands in no module or macro, and is the only trait of its name.
pub fn unmarked_traits(span: Span) -> Vec<(String, String)> {
    let Some((text, _)) = around(span) else { return Vec::new() };
    let code = Vec::from_iter(without_comments(&text)).join("\n");
    let unmarked = |(start, keyword): (usize, &str)| {
        let (before, after) = (&code[..start], &code[start + keyword.len()..]);
        let is_outermost = ["{}", "()"]
            .iter()
            .all(|pair| before.matches(&pair[..1]).count() == before.matches(&pair[1..]).count());
        let own = before.rsplit([';', '}']).next()?;
        let name = after.split(|it: char| !it.is_alphanumeric() && it != '_').next()?;
        if !is_outermost
            || own.contains(['#', '"', '*'])
            || code.matches(&format!("trait {name}")).count() > 1
        {
            return None;
        }
        let (_, rest) = after.split_once('{')?;
        let mut depth = 1;
        let end = rest.find(|it| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            depth == 0
        })?;
        Some((name.to_owned(), rest[..end].to_owned()))
    };
    code.match_indices("trait ").filter_map(unmarked).collect()
}

/// Whether `name` is one of the [`unmarked_traits`] of its file.
pub fn is_unmarked_trait(name: &Ident) -> bool {
    unmarked_traits(name.span()).iter().any(|(it, _)| name == it)
}

/// Whether the file of `name` has an import that starts at `library` and names it.
pub fn imports_by_name(library: &str, name: &Ident) -> bool {
    let Some((text, _)) = around(name.span()) else { return false };
    let mut imports = text.split("use ").skip(1).filter_map(|rest| rest.split(';').next());
    imports.any(|import| {
        let mut words = import.split(|it: char| !it.is_alphanumeric() && it != '_');
        words.next() == Some(library) && words.any(|it| name == it)
    })
}

/// Whether the file of `name` may import an enum's variants, by a path through a type's name.
pub fn imports_variants(name: &Ident) -> bool {
    let Some((text, _)) = around(name.span()) else { return true };
    let mut imports = text.split("use ").skip(1).filter_map(|rest| rest.split(';').next());
    imports.any(|import| {
        let owners = import.rsplit("::").skip(1);
        let mut owners = owners.filter_map(|it| it.rsplit([' ', '{', ',']).next());
        owners.any(|it| it.starts_with(char::is_uppercase))
    })
}

/// The generics of the last `impl` or trait that begins before the function `name` in its file. This
/// is a hint, which may only add checks.
pub fn enclosing_generics(name: &Ident) -> Option<syn::Generics> {
    let (text, offset) = around(name.span())?;
    let code = Vec::from_iter(without_comments(&text[..offset])).join("\n");
    let keywords = ["impl<", "impl <", "trait "].iter().filter_map(|it| code.rfind(it));
    let (header, body) = code[keywords.max()?..].split_once('{')?;
    let depth = |depth: usize, it| match it {
        '}' => depth.checked_sub(1),
        _ => Some(depth + usize::from(it == '{')),
    };
    body.chars().try_fold(0, depth)?;
    match syn::parse_str(&format!("{header} {{}}")).ok()? {
        syn::Item::Impl(block) => Some(block.generics),
        syn::Item::Trait(syn::ItemTrait { mut generics, supertraits, .. }) => {
            generics.params.push(syn::parse_quote!(Implementor: #supertraits));
            Some(generics)
        }
        _ => None,
    }
}
