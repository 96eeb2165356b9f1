#!/usr/bin/env python3
"""Derives src/{single,double}/{constants,polynomials}.rs. Needs mpmath and rustfmt."""

import subprocess
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 200


def rounded(x, bits):
    with mp.workprec(bits):
        return +x


def pieces(x, *widths):
    """Numbers of these many significant bits that add up to about x."""
    parts = []
    for bits in widths:
        parts.append(rounded(x - sum(parts), bits))
    return tuple(parts)


def literal(x, precision):
    """The shortest decimal that reads back as x."""
    x = rounded(mpf(x), precision)
    texts = (repr(float(f"{float(x):.{digits}e}")) for digits in range(17))
    return next(text for text in texts if rounded(mpf(text), precision) == x)


def fit(function, weight, low, high, tolerance, precision):
    """The shortest polynomial whose weighted error is within the tolerance, and that error.

    Least squares at Chebyshev nodes comes close to minimax. The coefficients are rounded one by
    one, so that the later ones make up for the rounding of the earlier.
    """

    def samples(count):
        angles = (mp.pi * (i + mpf(0.5)) / count for i in range(count))
        nodes = (low + (high - low) * (1 + mp.cos(angle)) / 2 for angle in angles)
        return [(x, function(x), weight(x)) for x in nodes]

    def solve(known, count):
        rows = [[w * x**k for k in range(len(known), count)] for x, _, w in coarse]
        rest = [w * (y - mp.polyval(known[::-1], x)) for x, y, w in coarse]
        return list(mp.lu_solve(mp.matrix(rows), mp.matrix(rest)))

    def error(coefficients):
        return max(abs(w * (y - mp.polyval(coefficients[::-1], x))) for x, y, w in fine)

    coarse, fine = samples(48), samples(400)
    count = next(n for n in range(2, 30) if error(solve([], n)) < tolerance)
    known = []
    while len(known) < count:
        known.append(rounded(solve(known, count)[0], precision))
    return known, error(known)


def polynomials(p, exponent_bits):
    """Name, formula, function, weight that makes the error relative, interval, bits wanted."""
    exp, trig = mpf(0.347) ** 2, mpf(0.787) ** 2

    def odd(f):
        return lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z

    def even(f, quadratic):
        return lambda z: (f(mp.sqrt(z)) - 1 - quadratic * z) / z**2

    def linear(z):
        return z

    def square(z):
        return z * z

    return [
        ("sinh_tail", "sinh(r) = r + r³ p(r²)", odd(mp.sinh), linear, 0, exp, p + 3),
        ("cosh_tail", "cosh(r) = 1 + r²/2 + r⁴ p(r²)", even(mp.cosh, 0.5), square, 0, exp, p + 5),
        ("sin_tail", "sin(r) = r + r³ p(r²)", odd(mp.sin), linear, 0, trig, p + 3),
        ("cos_tail", "cos(r) = 1 - r²/2 + r⁴ p(r²)", even(mp.cos, -0.5), square, 0, trig, p + 4),
        ("asin_tail", "asin(r) = r + r³ p(r²)", odd(mp.asin), linear, 0, 0.25, p + 3),
        ("atan_tail", "atan(r) = r + r³ p(r²)", odd(mp.atan), linear, 0, mpf(0.4143) ** 2, p + 3),
        ("ln_tail", "ln(1 + r) = r - r²/2 + r³ p(r)",
         lambda r: (mp.log1p(r) - r + r * r / 2) / r**3, square, -0.293, 0.4143, p + 3),
        # `powf` magnifies this error by as much as the range of exponents.
        ("atanh_tail", "atanh(r) = r + r³/3 + r⁵ p(r²)",
         lambda z: (odd(mp.atanh)(z) - mpf(1) / 3) / z, square, 0, mpf(0.1716) ** 2,
         p + exponent_bits + 2),
        ("inverse_cbrt", "1 / cbrt(1 + r) = p(r)",
         lambda r: 1 / mp.cbrt(1 + r), lambda r: mp.cbrt(1 + r), 0, 1, 16),
    ]


def constants(p, exponent_bits):
    """Name, description, and a value or a tuple of parts."""
    half, bias, two = p // 2, 2 ** (exponent_bits - 1) - 1, mpf(2)
    return [
        ("LN_2", "ln 2 as a pair", pieces(mp.ln2, p, p)),
        ("LN_2_SPLIT", "ln 2 in two parts, the first of which times any exponent is exact",
         pieces(mp.ln2, p - exponent_bits, p)),
        ("LOG2_E", "1 / ln 2 as a pair", pieces(1 / mp.ln2, p, p)),
        ("LOG10_E", "1 / ln 10 as a pair", pieces(1 / mp.ln10, p, p)),
        ("THIRD", "1/3 as a pair", pieces(mpf(1) / 3, p, p)),
        ("HALF_PI", "π/2 as a pair", pieces(mp.pi / 2, p, p)),
        ("HALF_PI_PART", "π/2 in three parts, of which the first two have half the precision",
         pieces(mp.pi / 2, half, half, p)),
        ("TWO_OVER_PI", "2/π", 2 / mp.pi),
        ("SQRT_2", "√2", mp.sqrt(2)),
        ("INVERSE_CBRT_2", "1 / cbrt(2)", 1 / mp.cbrt(2)),
        ("INVERSE_CBRT_4", "1 / cbrt(4)", 1 / mp.cbrt(4)),
        ("EXP_LIMIT", "Beyond ± this, e^x is far out of range", mp.floor((bias + p + 4) * mp.ln2)),
        ("TINY", "A number whose square is negligible beside 1", two ** -(half + 1)),
        ("HUGE", "A number beside which 1 is negligible", two ** (2 * p)),
    ]


def two_over_pi(p, exponent_bits):
    """A word of zeros, then as many words of 2/π as the largest argument reads."""
    width = p + exponent_bits
    count = (width + 2 ** (exponent_bits - 1) - p - 2) // width + 4
    with mp.workprec(width * count + 64):
        return [int(2 / mp.pi * 2 ** (width * i)) % 2**width for i in range(count)]


def write(path, summary, items):
    path.write_text(f"//! {summary} Generated by `coefficients.py`.\n\n" + "\n".join(items))
    subprocess.run(["rustfmt", "--edition", "2024", path], check=True)


def generate(module, p, exponent_bits):
    folder, width = Path(__file__).parent / "src" / module, p + exponent_bits
    ty = f"f{width}"

    items = ["#![allow(clippy::approx_constant)]\n"]
    for name, description, value in constants(p, exponent_bits):
        if isinstance(value, tuple):
            for suffix, part in zip(("HIGH", "LOW") if len(value) == 2 else "123", value):
                comment = f"/// {description}.\n" if suffix in ("HIGH", "1") else ""
                items.append(f"{comment}pub const {name}_{suffix}: {ty} = {literal(part, p)};")
        else:
            items.append(f"/// {description}.\npub const {name}: {ty} = {literal(value, p)};")
    words = [f"{word:#0{width // 4 + 2}x}" for word in two_over_pi(p, exponent_bits)]
    items.append("/// The bits of 2/π, after one word of zeros.")
    items.append(f"pub const TWO_OVER_PI_WORDS: [u{width}; {len(words)}] = [{', '.join(words)}];")
    write(folder / "constants.rs", f"Constants in `{ty}`.", items)

    items = ["use omp_macros::declare_target;\n"]
    for name, formula, function, weight, low, high, bits in polynomials(p, exponent_bits):
        terms, error = fit(function, weight, mpf(low), mpf(high), mpf(2) ** -bits, p)
        steps = [f"p * x {'-' if c < 0 else '+'} {literal(abs(c), p)}" for c in terms[-2::-1]]
        steps[0] = literal(terms[-1], p) + steps[0][1:]
        body = "".join(f"let p = {step};\n" for step in steps[:-1]) + steps[-1]
        items.append(
            f"/// p in {formula}, on [{float(low):.3g}, {float(high):.3g}], with a relative error"
            f" of 2^{float(mp.log(error, 2)):.1f}.\n#[declare_target]\n"
            f"pub fn {name}(x: {ty}) -> {ty} {{\n{body}\n}}\n"
        )
    write(folder / "polynomials.rs", f"Polynomials in `{ty}`.", items)


generate("single", 24, 8)
generate("double", 53, 11)
