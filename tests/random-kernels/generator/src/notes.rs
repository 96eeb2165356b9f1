//! Shows the last values of a body's variables in the row that it writes, which is called `OUT`.

use crate::types::Type;
use crate::writer::Variable;
use fastrand::Rng;

/// The length of `Row::notes`.
const NOTES: usize = 8;

pub fn notes(variables: &[Variable], rng: &mut Rng) -> String {
    let mut notes: Vec<_> = variables.iter().flat_map(|it| words(&it.name, &it.ty)).collect();
    rng.shuffle(&mut notes);
    (0..NOTES).zip(notes).map(|(at, note)| format!("OUT.notes[{at}] = {note};\n")).collect()
}

/// An expression of type `u64` for each number in a place.
fn words(place: &str, ty: &Type) -> Vec<String> {
    match ty {
        _ if ty.fits('F') => vec![format!("not_nan({place}).to_bits() as u64")],
        _ if ty.fits('H') => vec![format!("not_nan({place}.to_f32()).to_bits() as u64")],
        _ if ty.fits('P') || ty.fits('C') || *ty == Type::Suit => vec![format!("{place} as u64")],
        Type::Wide(_) => vec![format!("{place} as u64"), format!("({place} >> 64) as u64")],
        Type::Shape => vec![format!("{place}.code()")],
        Type::Result(payload) => {
            let unwrapped =
                |word| format!("match {place} {{ Ok(it) => {word}, Err(it) => it.code() }}");
            words("it", payload).into_iter().map(unwrapped).collect()
        }
        Type::Array(element, len) => {
            (0..*len).flat_map(|at| words(&format!("{place}[{at}]"), element)).collect()
        }
        Type::Option(payload) => {
            let unwrapped = |word| format!("if let Some(it) = {place} {{ {word} }} else {{ 77 }}");
            words("it", payload).into_iter().map(unwrapped).collect()
        }
        _ => {
            ty.parts().iter().flat_map(|(by, part)| words(&format!("{place}{by}"), part)).collect()
        }
    }
}
