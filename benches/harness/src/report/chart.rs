//! A report in SVG: a bar for each row's speedup, on a logarithmic scale.

use super::Report;

const WIDTH: f64 = 760.0;
const LINE: f64 = 15.0;
const TOP: f64 = 56.0;
/// Where a speedup of 1 is, and how far a doubling reaches.
const ORIGIN: f64 = 470.0;
const OCTAVE: f64 = 80.0;
const OCTAVES: i32 = 3;

pub(super) fn svg(report: &Report) -> String {
    let bars: Vec<_> = report.rows.iter().filter_map(|row| Some((row, row.speedup()?))).collect();
    let bottom = TOP + LINE * bars.len() as f64;
    let mut parts = vec![
        r#"<rect width="100%" height="100%" fill="white"/>"#.to_owned(),
        text(WIDTH / 2.0, 16.0, "middle", &report.title),
        text(WIDTH / 2.0, 32.0, "middle", "The fastest peer's time over omp-offload's"),
    ];
    for speedup in (1 - OCTAVES..=OCTAVES).map(|octave| 2f64.powi(octave)) {
        let x = position(speedup);
        parts.push(format!(r#"<path d="M{x} {TOP}V{bottom}" stroke="lightgray"/>"#));
        parts.push(text(x, TOP - 4.0, "middle", &speedup.to_string()));
    }
    for (line, (row, speedup)) in bars.into_iter().enumerate() {
        let (x, y) = (position(speedup), TOP + LINE * (line as f64 + 0.5));
        let colour = if speedup < 1.0 { "chocolate" } else { "steelblue" };
        parts.push(text(200.0, y + 4.0, "end", &format!("{}, {}", row.kernel, row.size)));
        parts.push(format!(
            r#"<path d="M{ORIGIN} {y}H{x:.1}" stroke="{colour}" stroke-width="11"/>"#
        ));
        parts.push(text(x.max(ORIGIN) + 4.0, y + 4.0, "start", &format!("{speedup:.2}")));
    }
    let size = format!(r#"width="{WIDTH}" height="{}""#, bottom + LINE);
    let font = r#"font-family="sans-serif" font-size="11""#;
    format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" {size} {font}>\n{}\n</svg>\n",
        parts.join("\n")
    )
}

fn position(speedup: f64) -> f64 {
    ORIGIN + OCTAVE * speedup.log2().clamp(f64::from(-OCTAVES), f64::from(OCTAVES))
}

fn text(x: f64, y: f64, anchor: &str, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text x="{x:.1}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
}
