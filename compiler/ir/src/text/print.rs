//! Prints a kernel's text form. Invalid kernels print too, since those most need reading.

use crate::*;
use std::fmt::{self, Display, Formatter};

macro_rules! prefixes {
    ($($handle:ident $prefix:literal),*) => {$(
        impl Display for $handle {
            fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
                write!(f, concat!($prefix, "{}"), self.index())
            }
        }
    )*};
}

prefixes!(Value "v", Variable "x", Buffer "b", Array "a", Label "l");

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self { name, team_size, arguments, .. } = self;
        writeln!(f, "kernel {name} team_size {team_size} arguments {arguments} {{")?;
        for (buffer, BufferInfo { name, writable }) in self.buffers.iter() {
            writeln!(f, "  buffer {buffer} {name:?}{}", if *writable { " writable" } else { "" })?;
        }
        for (array, ArrayInfo { space, element, len }) in self.arrays.iter() {
            writeln!(f, "  array {array}: {space} {element}[{len}]")?;
        }
        for (variable, VariableInfo(ty)) in self.variables.iter() {
            writeln!(f, "  variable {variable}: {ty}")?;
        }
        print_unused(f, self)?;
        print_block(f, self, &self.body, 1)?;
        writeln!(f, "}}")
    }
}

/// Declares the values and labels that no statement defines, so that parsing gives an equal kernel.
fn print_unused(f: &mut Formatter<'_>, kernel: &Kernel) -> fmt::Result {
    let mut values = vec![false; kernel.values.len()];
    let mut labels = vec![false; kernel.labels.len()];
    visit(&kernel.body, &mut |statement| {
        let defined = match statement {
            Statement::Let(value, _) => values.get_mut(value.index()),
            Statement::Loop(label, _) | Statement::Block(label, _) => labels.get_mut(label.index()),
            _ => None,
        };
        if let Some(defined) = defined {
            *defined = true;
        }
    });
    for (value, ValueInfo(ty)) in kernel.values.iter().filter(|(value, _)| !values[value.index()]) {
        writeln!(f, "  unused {value}: {ty}")?;
    }
    for (label, _) in kernel.labels.iter().filter(|(label, _)| !labels[label.index()]) {
        writeln!(f, "  unused {label}")?;
    }
    Ok(())
}

fn print_block(f: &mut Formatter<'_>, kernel: &Kernel, block: &Block, depth: usize) -> fmt::Result {
    let indent = "  ".repeat(depth);
    for statement in block {
        write!(f, "{indent}{}", StatementHead(kernel, statement))?;
        let mut blocks = statement.blocks();
        if let Some(first) = blocks.next() {
            writeln!(f, " {{")?;
            print_block(f, kernel, first, depth + 1)?;
            if let Some(second) = blocks.find(|second| !second.is_empty()) {
                writeln!(f, "{indent}}} else {{")?;
                print_block(f, kernel, second, depth + 1)?;
            }
            write!(f, "{indent}}}")?;
        }
        writeln!(f)?;
    }
    Ok(())
}

/// Displays a statement without its nested blocks.
pub(crate) struct StatementHead<'a>(pub &'a Kernel, pub &'a Statement);

impl Display for StatementHead<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(kernel, statement) = self;
        match statement {
            Statement::Let(value, op) if value.index() < kernel.values.len() => {
                write!(f, "{value}: {} = {op}", kernel.type_of(*value))
            }
            Statement::Let(value, op) => write!(f, "{value} = {op}"),
            Statement::Set(variable, value) => write!(f, "set {variable}, {value}"),
            Statement::Store(address, value) => write!(f, "store {address}, {value}"),
            Statement::If(condition, ..) => write!(f, "if {condition}"),
            Statement::Loop(label, _) => write!(f, "loop {label}"),
            Statement::Block(label, _) => write!(f, "block {label}"),
            Statement::Break(label) => write!(f, "break {label}"),
            Statement::Barrier => write!(f, "barrier"),
        }
    }
}

impl Display for Op {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Constant(constant) => write!(f, "const {constant}"),
            Self::Argument(position) => write!(f, "argument {position}"),
            Self::Query(query) => write!(f, "{query}"),
            Self::Misalignment(buffer) => write!(f, "misalignment {buffer}"),
            Self::Get(variable) => write!(f, "get {variable}"),
            Self::Load(address) => write!(f, "load {address}"),
            Self::Unary(op, a) => write!(f, "{op} {a}"),
            Self::Binary(op, a, b) => write!(f, "{op} {a}, {b}"),
            Self::Compare(op, a, b) => write!(f, "{op} {a}, {b}"),
            Self::MulAdd(fusion, a, b, c) => write!(f, "{fusion} {a}, {b}, {c}"),
            Self::Select(condition, a, b) => write!(f, "select {condition}, {a}, {b}"),
            Self::Convert(op, a, _) => write!(f, "{op} {a}"),
            Self::Atomic(op, address, a) => write!(f, "atomic {op} {address}, {a}"),
            Self::CompareExchange { address, expected, new } => {
                write!(f, "compare_exchange {address}, {expected}, {new}")
            }
            Self::ShuffleXor { value, mask } => write!(f, "shuffle_xor {value}, {mask}"),
        }
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Buffer { buffer, offset, cell } => write!(f, "{cell} {buffer}[{offset}]"),
            Self::Array { array, index } => write!(f, "{array}[{index}]"),
        }
    }
}

impl Display for Constant {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.ty {
            Type::Bool => write!(f, "{}", self.bits != 0),
            Type::I32 | Type::I64 => write!(f, "{}", self.signed()),
            _ if self.float().is_nan() => write!(f, "{:#x}", self.bits),
            Type::F32 => write!(f, "{:?}", self.float() as f32),
            Type::F64 => write!(f, "{:?}", self.float()),
        }
    }
}
