#!/usr/bin/env python3
"""Derives each constants.rs and polynomials.rs under src/. Needs mpmath and rustfmt."""

import subprocess
from itertools import zip_longest
from pathlib import Path

from mpmath import mp, mpf

mp.prec = 200
SOURCES = Path(__file__).parent / "src"


def rounded(x, bits):
    with mp.workprec(bits):
        return +x


def pieces(x, *widths):
    """Numbers of these many significant bits that add up to about x."""
    parts = []
    for bits in widths:
        parts.append(rounded(x - sum(parts), bits))
    return tuple(parts)


def cut(x, *places):
    """Parts that add up to x: each is the rest rounded down to so many binary places."""
    parts = []
    for place in places:
        parts.append(mp.floor((x - sum(parts)) * 2**place) / 2**place)
    return (*parts, x - sum(parts))


def literal(x, precision):
    """The shortest decimal that reads back as x."""
    x = rounded(mpf(x), precision)
    texts = (repr(float(f"{float(x):.{digits}e}")) for digits in range(17))
    return next(text for text in texts if rounded(mpf(text), precision) == x)


def fit(function, weight, low, high, tolerance, precision):
    """The shortest polynomial whose weighted error is within the tolerance, and that error.

    Lawson's reweighting takes least squares at Chebyshev nodes close to minimax. The coefficients
    are rounded one by one, so that the later ones make up for the rounding of the earlier.
    """

    def samples(count):
        angles = (mp.pi * (i + mpf(0.5)) / count for i in range(count))
        nodes = (low + (high - low) * (1 + mp.cos(angle)) / 2 for angle in angles)
        return [(x, function(x), weight(x)) for x in nodes]

    def solve(known, count):
        rows = [[w * x**k for k in range(len(known), count)] for x, _, w in coarse]
        rest = [w * (y - mp.polyval(known[::-1], x)) for x, y, w in coarse]
        return list(mp.lu_solve(mp.matrix(rows), mp.matrix(rest)))

    def errors(coefficients, nodes):
        return [abs(w * (y - mp.polyval(coefficients[::-1], x))) for x, y, w in nodes]

    nodes, fine = samples(48), samples(400)
    for count in range(2, 30):
        coarse = nodes
        if max(errors(solve([], count), fine)) > 2 * tolerance:
            continue
        for _ in range(8):
            misses = errors(solve([], count), nodes)
            coarse = [(x, y, w * mp.sqrt(e / max(misses))) for (x, y, w), e in zip(coarse, misses)]
        if max(errors(solve([], count), fine)) < tolerance:
            break
    known = []
    while len(known) < count:
        known.append(rounded(solve(known, count)[0], precision))
    return known, max(errors(known, fine))


# Each form gives a polynomial's function, and the weight that makes its error relative to f.


def odd(f):
    """f(r) = r + r³ p(r²)."""
    return lambda z: (f(mp.sqrt(z)) / mp.sqrt(z) - 1) / z, lambda z: z * mp.sqrt(z) / f(mp.sqrt(z))


def even(f):
    """f(r) = 1 + r² p(r²)."""
    return lambda z: (f(mp.sqrt(z)) - 1) / z, lambda z: z / f(mp.sqrt(z))


def after_constant(f):
    """f(r) = f(0) + r p(r)."""
    return lambda r: (f(r) - f(0)) / r, lambda r: r / f(r)


def after_linear(f):
    """f(r) = r + r² p(r)."""
    return lambda r: (f(r) - r) / r**2, lambda r: r * r / f(r)


def exp2(r):
    return 2**r


LOGARITHM = (-0.293, 0.4143)
QUADRANT = (0, 0.787**2)


def polynomials(p, exponent_bits):
    """Name, formula, function and weight, interval, bits wanted."""
    ratio, _ = odd(lambda r: 2 * mp.atanh(r / 2))
    third = 2 ** -(p // 3)
    single = [
        ("ln_tail", "ln(1 + r) = r + r² p(r)", after_linear(mp.log1p), LOGARITHM, p + 3),
        ("short_ln_tail", "ln(1 + r) = r + r² p(r)", after_linear(mp.log1p), LOGARITHM, p),
    ]
    double = [
        ("atanh_tail", "2 atanh(r) = 2 r + r³ p(r²)",
         (lambda z: 2 * odd(mp.atanh)[0](z), lambda z: z / 2), (0, 0.1716**2), p + 3),
    ]
    return [
        ("exp_tail", "e^r - 1 = r + r² p(r)", after_linear(mp.expm1), (-0.347, 0.347), p + 1.5),
        ("exp2_tail", "2^r = 1 + r p(r)", after_constant(exp2), (-0.5, 0.5), p + 2),
        ("sinh_tail", "sinh(r) = r + r³ p(r²)", odd(mp.sinh), (0, 1), p + 0.5),
        ("tanh_tail", "tanh(r) = r + r³ p(r²)", odd(mp.tanh), (0, 0.625**2), p + 1),
        ("sin_tail", "sin(r) = r + r³ p(r²)", odd(mp.sin), QUADRANT, p + 3),
        ("cos_tail", "cos(r) = 1 + r² p(r²)", even(mp.cos), QUADRANT, p + 3),
        ("tan_tail", "tan(r) = r + r³ p(r²)", odd(mp.tan), QUADRANT, p + 2.5),
        ("asin_tail", "asin(r) = r + r³ p(r²)", odd(mp.asin), (0, 0.25), p + 2),
        ("atan_tail", "atan(r) = r + r³ p(r²)", odd(mp.atan), (0, 0.25), p + 2),
        *(single if p == 24 else double),
        # `powf` magnifies this error by as much as the range of exponents.
        ("extended_ln_tail", "2 atanh(r/2) = r + r³/12 + r⁵ p(r²)",
         (lambda z: (ratio(z) - mpf(1) / 12) / z, lambda z: z * z), (0, 0.3432**2),
         p + exponent_bits + 2),
        ("rough_cbrt", "cbrt(1 + r) = p(r)",
         (lambda r: mp.cbrt(1 + r), lambda r: 1 / mp.cbrt(1 + r)), LOGARITHM, p // 3),
        # The interval allows for `rough_cbrt`, and for cutting it to a third of the precision.
        ("inverse_cbrt_tail", "1 / cbrt(1 - r) = 1 + r p(r)",
         after_constant(lambda r: 1 / mp.cbrt(1 - r)), (-3 * third, 9 * third), p + 2),
    ]


def fast_polynomials():
    """Like `polynomials`, for `fast`."""

    def logarithm(base):
        return after_constant(lambda r: mp.log(1 + r, base))

    return [
        ("exp_tail", "e^r = 1 + r p(r)", after_constant(mp.exp), (-0.694, 0.694), 23),
        ("exp2_tail", "2^r = 1 + r p(r)", after_constant(exp2), (-1, 1), 23),
        ("ln_ratio", "ln(1 + r) = r p(r)", logarithm(mp.e), LOGARITHM, 23),
        ("log2_ratio", "log2(1 + r) = r p(r)", logarithm(2), LOGARITHM, 23),
        ("log10_ratio", "log10(1 + r) = r p(r)", logarithm(10), LOGARITHM, 23),
        # Aiming a little low at π/2 keeps rounding errors from taking a sine above 1.
        ("wide_sin_tail", "sin(r) = r + r³ p(r²)", odd(lambda r: mp.sin(r) - 6.5e-10 * r**9),
         (0, 1.59**2), 23),
        ("sin_tail", "sin(r) = r + r³ p(r²)", odd(mp.sin), (0, 0.8**2), 23),
        ("cos_tail", "cos(r) = 1 + r² p(r²)", even(mp.cos), (0, 0.8**2), 23),
        ("tan_tail", "tan(r) = r + r³ p(r²)", odd(mp.tan), (0, 0.8**2), 23),
    ]


def constants(p, exponent_bits):
    """Name, description, and a value or a tuple of parts."""
    half, two = p // 2, mpf(2)
    return [
        ("LN_2", "ln 2", mp.ln2),
        ("LN_2", "ln 2 in two positive parts, the first of which times any exponent is exact",
         cut(mp.ln2, p - exponent_bits)),
        ("LOG10_2", "log10(2) in two such parts", cut(mp.log10(2), p - exponent_bits)),
        ("LOG2_E", "1 / ln 2", 1 / mp.ln2),
        ("LOG2_E_LESS_ONE", "1 / ln 2 - 1", 1 / mp.ln2 - 1),
        ("LOG10_E", "1 / ln 10", 1 / mp.ln10),
        ("LOG10_E_LESS_HALF", "1 / ln 10 - 1/2", 1 / mp.ln10 - 0.5),
        ("HALF_PI", "π/2 as a pair", pieces(mp.pi / 2, p, p)),
        ("QUARTER_PI", "π/4 in two parts, the first of which times 3 is exact",
         pieces(mp.pi / 4, p - 2, p)),
        ("HALF_PI_PART", "π/2 in three parts. The first two are short multiples of `EPSILON / 2`",
         half_pi_parts(p)),
        ("TWO_OVER_PI", "2/π", 2 / mp.pi),
        ("SQRT_HALF", "√½", mp.sqrt(0.5)),
        ("CBRT_2", "cbrt(2)", mp.cbrt(2)),
        ("CBRT_HALF", "cbrt(1/2)", mp.cbrt(0.5)),
        ("TINY", "A number whose square is negligible beside 1", two ** -(half + 1)),
        ("HUGE", "A power of two beside which 1 is negligible", two ** (2 * p)),
    ]


def half_pi_parts(p):
    first, both = rounded(mp.pi / 2, p // 2), rounded(mp.pi / 2, p + 1)
    return first, both - first, mp.pi / 2 - both


def fast_constants():
    """Like `constants`, for `fast`."""
    return [
        ("LN_4", "ln 4 as a pair", pieces(2 * mp.ln2, 24, 24)),
        ("PI_PART", "π in three parts, all positive so that -0 keeps its sign",
         cut(mp.pi, 22, 46)),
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


def constant_items(table, ty, p):
    items = ["#![allow(clippy::approx_constant)]\n"]
    for name, description, value in table:
        if isinstance(value, tuple):
            for suffix, part in zip(("HIGH", "LOW") if len(value) == 2 else "123", value):
                comment = f"/// {description}.\n" if suffix in ("HIGH", "1") else ""
                items.append(f"{comment}pub const {name}_{suffix}: {ty} = {literal(part, p)};")
        else:
            items.append(f"/// {description}.\npub const {name}: {ty} = {literal(value, p)};")
    return items


def horner(terms, step):
    """A function's body, from its coefficients as text with the constant term first."""
    steps = [step(terms[-1], terms[-2])] + [step("p", term) for term in terms[-3::-1]]
    return "".join(f"let p = {step};\n" for step in steps[:-1]) + steps[-1]


def plain_step(p, term):
    return f"{p} * x + {term}".replace("+ -", "- ")


def fused_step(p, term):
    return f"x.mul_add({p}, {term})"


def polynomial_items(table, ty, p, step, attributes=""):
    """The functions, and the coefficients of each by its name."""
    items = ["#![allow(clippy::approx_constant)]\n", "use omp_macros::declare_target;\n"]
    coefficients = {}
    for name, formula, (function, weight), (low, high), bits in table:
        terms, error = fit(function, weight, mpf(low), mpf(high), mpf(2) ** -bits, p)
        coefficients[name] = [literal(term, p) for term in terms]
        items.append(
            f"/// p in {formula}, on [{low:.3g}, {high:.3g}], with a relative error"
            f" of 2^{float(mp.log(error, 2)):.1f}.\n#[declare_target]\n{attributes}"
            f"pub fn {name}(x: {ty}) -> {ty} {{\n{horner(coefficients[name], step)}\n}}\n"
        )
    return items, coefficients


def generate(module, p, exponent_bits):
    folder, width = SOURCES / module, p + exponent_bits
    ty = f"f{width}"

    items = constant_items(constants(p, exponent_bits), ty, p)
    words = [f"{word:#0{width // 4 + 2}x}" for word in two_over_pi(p, exponent_bits)]
    items.append("/// π/8 as a fraction of one word.")
    items.append(f"pub const EIGHTH_PI_WORD: u{width} = {int(mp.pi * 2 ** (width - 3)):#x};")
    items.append("/// The bits of 2/π, after one word of zeros.")
    items.append(f"pub const TWO_OVER_PI_WORDS: [u{width}; {len(words)}] = [{', '.join(words)}];")
    write(folder / "constants.rs", f"Constants in `{ty}`.", items)

    items, terms = polynomial_items(polynomials(p, exponent_bits), ty, p, plain_step)
    both = zip_longest(terms["cos_tail"], terms["sin_tail"], fillvalue="0.0")
    body = horner([f"choose(is_cos, {cos}, {sin})" for cos, sin in both], plain_step)
    items.append(
        "/// [`cos_tail`] or [`sin_tail`], at less cost than both.\n#[declare_target]\n"
        f"pub fn cos_or_sin_tail(is_cos: bool, x: {ty}) -> {ty} {{\n{body}\n}}\n"
    )
    items.append(
        f"#[declare_target]\nfn choose(is_first: bool, first: {ty}, second: {ty}) -> {ty} {{\n"
        "if is_first { first } else { second }\n}\n"
    )
    write(folder / "polynomials.rs", f"Polynomials in `{ty}`.", items)


def generate_fast():
    folder = SOURCES / "fast"
    write(folder / "constants.rs", "Constants.", constant_items(fast_constants(), "f32", 24))
    items, _ = polynomial_items(fast_polynomials(), "f32", 24, fused_step, "#[inline(always)]\n")
    write(folder / "polynomials.rs", "Polynomials with fused steps.", items)


generate("single", 24, 8)
generate("double", 53, 11)
generate_fast()
