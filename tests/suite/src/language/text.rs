//! Byte strings and `char`.

use super::compare::pairs;
use omp::prelude::*;
use omp_suite_macros::scenario;

#[scenario]
fn byte_strings() {
    let words = [*b"ATG", *b"TAA", *b"TGA", *b"A\0\xff", *b"GCC"];
    each_agrees!(pairs(&words, &[0, 2, 3, 4]), |(word, n): ([u8; 3], usize)| -> usize {
        [
            b"ACGT"[n].into(),
            b"the quick brown fox jumps"[n * 6].into(),
            word.iter().filter(|it| b"GC".contains(it)).count(),
            usize::from(&word == b"ATG") + 2 * usize::from(word[..n] == *b"TG"),
            usize::from(word.starts_with(b"TA")) + 2 * usize::from(&word[..n] < b"GC".as_slice()),
            match &word[..n] {
                b"" => 1,
                b"TA" | b"TGA" => 2,
                b"A\0\xff" => 3,
                _ => 4,
            },
            usize::from(matches!(&word, b"TAA" | b"GCC")),
            {
                let name: &[u8] = if n > 2 { b"long" } else { b"no" };
                name.len() + usize::from(name[1])
            },
        ]
    });
}

const LETTERS: [char; 16] =
    ['\0', ' ', '0', '9', '@', 'F', 'Z', '`', 'a', 'g', '~', '\x7f', 'é', 'Ł', '€', char::MAX];

#[scenario]
fn chars_as_numbers() {
    each_agrees!(pairs(&LETTERS, &[1, 10, 16, 36]), |(c, radix): (char, u32)| -> i64 {
        [
            c as i64 + i64::from(c as i8) + i64::from(u32::from(c)) + 'é' as i64,
            c.to_digit(radix).map_or(-1, i64::from),
            i64::from(c.is_digit(radix)) + 2 * (c.len_utf8() + 8 * c.len_utf16()) as i64,
            match c {
                'a' | '€' => 1,
                '0'..='9' => 2,
                char::MAX => 3,
                'b'.. => 4,
                _ => 5,
            },
            [
                c.is_ascii(),
                c.is_ascii_hexdigit(),
                c.is_ascii_punctuation(),
                c.is_ascii_graphic(),
                c.is_ascii_control(),
                c.is_ascii_alphabetic(),
                c.eq_ignore_ascii_case(&'G'),
                (c as u8).eq_ignore_ascii_case(&b'f'),
                c < 'a',
                c == 'é',
            ]
            .iter()
            .fold(0, |bits, &it| 2 * bits + i64::from(it)),
        ]
    });
}

#[derive(Clone, Copy, Debug, Default, PartialEq, DeviceCopy)]
enum Token {
    #[default]
    End,
    Space,
    Letter(char),
}

#[scenario]
fn chars_as_results() {
    let numbers = [0, 11, 37, 200, 0xD7FF, 0xD800, 0xDFFF, 0xE000, 0x10_FFFF, 0x11_0000];
    each_agrees!(pairs(&LETTERS, &numbers), |(c, n): (char, u32)| -> Option<char> {
        [
            char::from_u32(n),
            char::from_digit(c as u32 % 16, n),
            Some((n as u8 as char).max(65 as char)),
            Some(char::from(n as u8).to_ascii_lowercase()),
            Some(c.to_ascii_uppercase()),
            Some('x'.clamp(c, 'z')),
            {
                assert!(n != 11, "{c:?} is no digit");
                [c, 'q', char::default()].into_iter().max()
            },
        ]
    });
    let tokens = [Token::End, Token::Space, Token::Letter('\0'), Token::Letter('é')];
    each_agrees!(tokens, |token: Token| -> Token {
        [match token {
            Token::End => Token::Letter('$'),
            Token::Letter('\0') => Token::Space,
            other => other,
        }]
    });
}
