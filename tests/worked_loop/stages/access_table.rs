const TABLE: Table = Table {
    axes: 1usize,
    nodes: &[Axis(0)],
    inner_loops: &[],
    accesses: &[
        Access {
            array: 0u16,
            path: &[Index(0)],
            kind: Read,
            conditional: false,
            text: "v1[i]",
            line: 7u32,
        },
        Access {
            array: 1u16,
            path: &[Index(0)],
            kind: Read,
            conditional: false,
            text: "v2[i]",
            line: 7u32,
        },
        Access {
            array: 2u16,
            path: &[Index(0)],
            kind: Write,
            conditional: false,
            text: "p[i]",
            line: 7u32,
        },
    ],
};
