//! The ways to go over the rows.

#[derive(Clone, Copy)]
pub struct Loop {
    /// Comes before the directive.
    pub start: &'static str,
    pub clause: &'static str,
    /// Up to the body's first statement. The loop of the body has the label `'rows`.
    pub head: &'static str,
    /// What the body calls the row that it reads, the one that it writes, and their number.
    pub row: &'static str,
    pub out: &'static str,
    pub at: &'static str,
}

pub const INDEXED: Loop = Loop {
    start: "",
    clause: "",
    head: "'rows: for i in 0..rows.len() {",
    row: "rows[i]",
    out: "out[i]",
    at: "i",
};

const ZIPPED: Loop = Loop {
    head: "'rows: for (i, (to, row)) in out.iter_mut().zip(rows).enumerate() {",
    row: "(*row)",
    out: "(*to)",
    ..INDEXED
};

pub const LOOPS: &[Loop] = &[
    INDEXED,
    ZIPPED,
    Loop {
        head: "'rows: for i in (0..rows.len() as u32).rev() {",
        row: "rows[i as usize]",
        out: "out[i as usize]",
        at: "i as usize",
        ..INDEXED
    },
    Loop { head: "'rows: for (i, to) in out.iter_mut().enumerate() {", out: "(*to)", ..INDEXED },
    Loop {
        head: "'rows: for (r#i, &row) in rows.iter().enumerate() {",
        row: "row",
        out: "(*out)[i]",
        ..INDEXED
    },
    Loop {
        start: "let width = if rows.len() % 4 == 0 { 4 } else { 1 };",
        clause: "collapse(2)",
        head: "for y in 0..rows.len() / width {\n'rows: for x in 0..width {\nlet i = y * width + x;",
        ..INDEXED
    },
];

/// For an output that is called `NAME`, whose element is then `*slot`.
pub const OVER_SLOTS: Loop =
    Loop { head: "'rows: for (i, slot) in NAME.iter_mut().enumerate() {", ..INDEXED };

/// Each item must be dropped once, which the spy counts.
pub const OWNING: Loop = Loop {
    head: "'rows: for (i, (to, item)) in out.iter_mut().zip(spy.parcels(rows)).enumerate() {\nlet row = &item.open();",
    ..ZIPPED
};
