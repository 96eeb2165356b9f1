//! Tests our declarations by compiling them against the real headers. `CPATH` can name the headers
//! of another release.

use std::io::Write;
use std::process::{Command, Stdio};

/// A function's name, result type and parameter types, as Rust spells them.
pub type Prototype = (&'static str, &'static str, &'static [&'static str]);

/// For each named constant, a C expression that is true if the header gives it our value.
macro_rules! constants {
    ($($name:ident),*) => { vec![$(format!("{} == {}", stringify!($name), $name)),*] };
}

pub(crate) use constants;

/// Checks that the header in `include` declares all `prototypes`, and makes all `facts` true.
pub fn check_header(include: &str, prototypes: &[Prototype], facts: &[String]) {
    let include = format!("#include <stddef.h>\n{include}");
    if omp_test_tools::require_ok("the header", compile(&include)).is_none() {
        return;
    }
    let signatures = prototypes.iter().map(|(name, result, parameters)| {
        let parameters = parameters.iter().map(|ty| c_type(ty)).collect::<Vec<_>>().join(", ");
        format!(
            "__builtin_types_compatible_p(__typeof__({name}), {}({parameters}))",
            c_type(result)
        )
    });
    let assertion = |fact: String| format!("_Static_assert({fact}, {fact:?});\n");
    let source = signatures.chain(facts.iter().cloned()).map(assertion).collect::<String>();
    compile(&(include + &source)).unwrap_or_else(|errors| panic!("{errors}"));
}

fn c_type(rust: &str) -> String {
    if let Some(pointee) = rust.strip_prefix("*mut ") {
        return format!("{} *", c_type(pointee));
    }
    if let Some(pointee) = rust.strip_prefix("*const ") {
        return format!("{} const *", c_type(pointee));
    }
    let name = match rust {
        "" => "void",
        "bool" => "_Bool",
        "usize" => "size_t",
        "c_uint" => "unsigned",
        name => name.trim_start_matches("c_"),
    };
    name.into()
}

fn compile(source: &str) -> Result<(), String> {
    let mut cc = Command::new("cc");
    cc.args(["-fsyntax-only", "-w", "-x", "c", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut cc = cc.spawn().map_err(|error| format!("cc: {error}"))?;
    cc.stdin.take().unwrap().write_all(source.as_bytes()).unwrap();
    let output = cc.wait_with_output().unwrap();
    output.status.success().then_some(()).ok_or(String::from_utf8_lossy(&output.stderr).into())
}
