//! The methods of `char`, and those for ASCII that it shares with `u8`.

use super::BuiltInCall;
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::Value;
use crate::number::Scalar;
use crate::number::character::{char_of, code_of, is_char};
use omp_front::{Primitive, Type};

fn within(code: Scalar<'_>, first: u8, last: u8) -> Scalar<'_> {
    (code - i64::from(first)).at_most(i64::from(last - first))
}

/// An ASCII method of a byte or a code point. `other` is its argument, if it has one.
pub(super) fn ascii<'a>(method: &str, code: Scalar<'a>, other: Scalar<'a>) -> Option<Scalar<'a>> {
    let is_in = |first, last| within(code, first, last);
    let (lower, upper, digit) = (is_in(b'a', b'z'), is_in(b'A', b'Z'), is_in(b'0', b'9'));
    let lowered = |code| within(code, b'A', b'Z').select(code ^ 32, code);
    Some(match method {
        "is_ascii" => code.below(128),
        "is_ascii_digit" => digit,
        "is_ascii_hexdigit" => digit | within(code | 32, b'a', b'f'),
        "is_ascii_lowercase" => lower,
        "is_ascii_uppercase" => upper,
        "is_ascii_alphabetic" => lower | upper,
        "is_ascii_alphanumeric" => lower | upper | digit,
        "is_ascii_whitespace" => is_in(b' ', b' ') | is_in(b'\t', b'\n') | is_in(0x0C, b'\r'),
        "is_ascii_graphic" => is_in(b'!', b'~'),
        "is_ascii_punctuation" => is_in(b'!', b'~') & !(lower | upper | digit),
        "is_ascii_control" => code.below(32) | code.equals(127),
        "to_ascii_lowercase" => lowered(code),
        "to_ascii_uppercase" => lower.select(code ^ 32, code),
        "eq_ignore_ascii_case" => lowered(code).equals(lowered(other)),
        _ => return None,
    })
}

/// Whether a call is of `char::from_u32` or `char::from_digit`.
pub(super) fn makes_a_char(call: &BuiltInCall<'_, '_>) -> bool {
    matches!(call.name, "from_u32" | "from_digit")
        && matches!(&call.result, Type::Option(payload, _) if is_char(payload))
}

impl<'a> Frame<'a> {
    pub(super) fn char_method(
        &self,
        code: Scalar<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let from = |least| code.at_least(least).cast(Primitive::USIZE);
        Ok(match call.name {
            "from" if !matches!(call.result, Type::Option(..)) => {
                self.cast(char_of(code), &call.result)?
            }
            "len_utf8" => (from(0x80) + from(0x800) + from(0x1_0000) + 1).into(),
            "len_utf16" => (from(0x1_0000) + 1).into(),
            "is_digit" | "to_digit" => {
                let radix = call.scalar(0)?;
                let text =
                    "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive";
                self.fail_if(!within(radix, 2, 36), text, &[])?;
                let letter = (code | 32) - i64::from(b'a' - 10);
                let letter = within(code | 32, b'a', b'z').select(letter, radix);
                let digit = within(code, b'0', b'9').select(code - i64::from(b'0'), letter);
                match call.name {
                    "is_digit" => digit.below(radix).into(),
                    _ => Value::option(digit.below(radix), digit),
                }
            }
            name => {
                let other = call.arguments.first().cloned().map(Value::direct).transpose()?;
                let other = other.as_ref().and_then(code_of).unwrap_or(code);
                let result = ascii(name, code, other).ok_or_else(|| call.unknown())?;
                if is_char(&call.result) { char_of(result) } else { result.into() }
            }
        })
    }

    /// A call for which [`makes_a_char`] holds. Even its `None` has a valid payload.
    pub(super) fn checked_char(
        &self,
        number: Scalar<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let (is_valid, code) = if call.name == "from_digit" {
            let radix = call.scalar(0)?;
            self.fail_if(radix.above(36), "from_digit: radix is too high (maximum 36)", &[])?;
            let (digit, letter) = (number + i64::from(b'0'), number + i64::from(b'a' - 10));
            (number.below(radix), number.below(10).select(digit, letter))
        } else {
            let is_surrogate = number.at_least(0xD800) & number.at_most(0xDFFF);
            (number.at_most(i64::from(u32::from(char::MAX))) & !is_surrogate, number)
        };
        Ok(Value::option(is_valid, char_of(is_valid.select(code, 0))))
    }
}
