//! The clauses of a directive.

use super::{Map, Reduction};
use omp_plan::MAX_AXES;
use proc_macro2::{Ident, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseBuffer, ParseStream, Parser};
use syn::{Error, Expr, LitInt, Token, parenthesized};

#[derive(Clone, Default)]
pub struct Clauses {
    pub maps: Vec<Map>,
    pub condition: Option<Expr>,
    pub device: Option<Expr>,
    pub reductions: Vec<Reduction>,
    pub collapse: Option<(usize, LitInt)>,
    pub lastprivate: Vec<Ident>,
    pub num_teams: Option<Expr>,
    pub thread_limit: Option<Expr>,
    pub num_threads: Option<Expr>,
    pub schedule: Option<ScheduleClause>,
    pub nowait: bool,
    pub floats: Floats,
    /// The `unsafe` of `unsafe(independent)`.
    pub vouching: Option<Ident>,
    /// Whether there is a plain `independent`, which the loop checks as it runs.
    pub independent: bool,
}

#[derive(Clone)]
pub struct ScheduleClause {
    /// The name of a variant of the runtime's `ScheduleKind`.
    pub kind: Ident,
    pub chunk: Option<Expr>,
}

/// Mirrors lowering's `FloatMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Floats {
    #[default]
    Exact,
    Contract,
    Fast,
}

/// Clauses of OpenMP and OpenACC that we don't accept, with what to do instead.
const FOREIGN: &[(&str, &str)] = &[
    ("private", "declare the variable inside the loop"),
    ("firstprivate", "captured values are passed by value already"),
    ("shared", "captured arrays are shared already"),
    ("simd", "marked loops are vectorized already"),
    ("depend", "launches are ordered by the arrays that they touch"),
    ("copy", "write `map(tofrom: ..)`"),
    ("copyin", "write `map(to: ..)`"),
    ("copyout", "write `map(from: ..)`"),
    ("present", "write `map(present: ..)`"),
    ("independent", "only a whole loop can check that; write `unsafe(independent)`"),
];

impl Clauses {
    /// Parses the clauses of `#[directive(..)]`, which takes those in `allowed`.
    pub fn parse(tokens: TokenStream, directive: &str, allowed: &[&str]) -> syn::Result<Self> {
        let list = |input: ParseStream<'_>| {
            let mut clauses = Self::default();
            while !input.is_empty() {
                let name = input.call(Ident::parse_any);
                let name = name.map_err(|error| Error::new(error.span(), "expected a clause"))?;
                if !allowed.contains(&name.to_string().as_str()) {
                    return Err(unknown(&name, directive, allowed));
                }
                clauses.add(name, input)?;
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(clauses)
        };
        list.parse2(tokens)
    }

    fn add(&mut self, name: Ident, input: ParseStream<'_>) -> syn::Result<()> {
        let arguments = |example| arguments(&name, example, input);
        match name.to_string().as_str() {
            "map" => self.maps.extend(Map::parse_clause(&arguments("to: a, b")?)?),
            "create" => self.maps.extend(Map::parse_created(&arguments("a, b")?)?),
            "reduction" => {
                Reduction::parse_clause(&arguments("+: sum")?, false, &mut self.reductions)?
            }
            "scan" => Reduction::parse_clause(&arguments("+: sum")?, true, &mut self.reductions)?,
            "lastprivate" => {
                let names = arguments("x")?.parse_terminated(Ident::parse, Token![,]);
                self.lastprivate.extend(names.map_err(|error| {
                    Error::new(error.span(), "`lastprivate` takes the names of variables")
                })?);
            }
            "num_teams" => once(&name, &mut self.num_teams, arguments("8")?.parse()?)?,
            "thread_limit" => once(&name, &mut self.thread_limit, arguments("128")?.parse()?)?,
            "num_threads" => once(&name, &mut self.num_threads, arguments("4")?.parse()?)?,
            "schedule" => once(&name, &mut self.schedule, schedule(&arguments("dynamic, 64")?)?)?,
            "nowait" => self.nowait = true,
            "if" => once(&name, &mut self.condition, arguments("n > 1000")?.parse()?)?,
            "device" => once(&name, &mut self.device, arguments("omp::Device::host()")?.parse()?)?,
            "collapse" => once(&name, &mut self.collapse, depth(&arguments("2")?)?)?,
            "contract" => self.floats = self.floats.max(Floats::Contract),
            "fast_math" => self.floats = Floats::Fast,
            "unsafe" => {
                let claim = arguments("independent")?;
                if !claim.parse::<Ident>().is_ok_and(|claim| claim == "independent") {
                    return Err(Error::new(name.span(), "write `unsafe(independent)`"));
                }
                self.vouching = Some(name);
            }
            "independent" => self.independent = true,
            other => unreachable!("`{other}` is an accepted clause, but has no arm here"),
        }
        Ok(())
    }
}

fn arguments<'a>(
    name: &Ident,
    example: &str,
    input: ParseStream<'a>,
) -> syn::Result<ParseBuffer<'a>> {
    let missing =
        || Error::new(name.span(), format!("`{name}` needs a value, as in `{name}({example})`"));
    if !input.peek(syn::token::Paren) {
        return Err(missing());
    }
    let content;
    parenthesized!(content in input);
    if content.is_empty() { Err(missing()) } else { Ok(content) }
}

fn once<T>(name: &Ident, slot: &mut Option<T>, value: T) -> syn::Result<()> {
    match slot.replace(value) {
        None => Ok(()),
        Some(_) => Err(Error::new(name.span(), format!("`{name}` is given twice; keep one"))),
    }
}

fn schedule(input: ParseStream<'_>) -> syn::Result<ScheduleClause> {
    let span = input.span();
    let kind = match input.call(Ident::parse_any).map(|kind| kind.to_string()).as_deref() {
        Ok("static") => "Static",
        Ok("dynamic") => "Dynamic",
        Ok("guided") => "Guided",
        Ok("runtime") if input.is_empty() => "Runtime",
        _ => {
            return Err(Error::new(
                span,
                "write `static`, `dynamic` or `guided`, perhaps with a chunk size after a comma, or `runtime`",
            ));
        }
    };
    let chunk = input.parse::<Option<Token![,]>>()?.map(|_| input.parse()).transpose()?;
    Ok(ScheduleClause { kind: Ident::new(kind, span), chunk })
}

fn depth(input: ParseStream<'_>) -> syn::Result<(usize, LitInt)> {
    let message = format!("`collapse` takes a literal number of loops, from 1 to {MAX_AXES}");
    let literal: LitInt = input.parse().map_err(|error| Error::new(error.span(), &message))?;
    match literal.base10_parse() {
        Ok(depth @ 1..=MAX_AXES) => Ok((depth, literal)),
        _ => Err(Error::new(literal.span(), message)),
    }
}

fn unknown(name: &Ident, directive: &str, allowed: &[&str]) -> Error {
    let spell = |&clause: &&str| match clause {
        "unsafe" => "`unsafe(independent)`".to_owned(),
        _ => format!("`{clause}`"),
    };
    let advice = match FOREIGN.iter().find(|(foreign, _)| name == foreign) {
        // Only a team's inner loop takes `unsafe(independent)` and not `independent`.
        Some(("independent", _)) if !allowed.contains(&"unsafe") => {
            "only a parallel loop's iterations can race, so remove it".to_owned()
        }
        Some((_, advice)) => (*advice).to_owned(),
        None if allowed.is_empty() => "it takes none".to_owned(),
        None => format!("it takes {}", allowed.iter().map(spell).collect::<Vec<_>>().join(", ")),
    };
    Error::new(name.span(), format!("`#[{directive}]` has no clause `{name}`; {advice}"))
}
