//! Prints a function for people. Nothing reads it back.

use super::*;
use std::fmt::{self, Display, Formatter};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.print(f, &self.body, 0)
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match (self.is_mask(), self.lanes) {
            (true, lanes) => write!(f, "m{}x{lanes}", self.bits),
            (false, 1) => write!(f, "{}", self.element),
            (false, lanes) => write!(f, "{}x{lanes}", self.element),
        }
    }
}

impl Function {
    fn print(&self, f: &mut Formatter<'_>, region: &[Node], depth: usize) -> fmt::Result {
        let indent = "  ".repeat(depth);
        for node in region {
            let Some(inner) = node.region() else {
                writeln!(f, "{indent}{}", self.heading(node))?;
                continue;
            };
            writeln!(f, "{indent}{} {{", self.heading(node))?;
            self.print(f, inner, depth + 1)?;
            if let Node::Loop(Loop { next: Some(next), .. }) = node {
                writeln!(f, "{indent}  repeat({})", self.names(next.iter().copied()))?;
            }
            writeln!(f, "{indent}}}")?;
        }
        Ok(())
    }

    fn heading(&self, node: &Node) -> String {
        let list = |values: &[Value]| self.names(values.iter().copied());
        match node {
            Node::Let(it) => format!("{}: {} = {}", self.name(*it), self.ty(*it), self.text(*it)),
            Node::If(condition, _) => format!("if {}", self.name(*condition)),
            Node::Block(it, _) => format!("block l{} -> ({})", it.index(), list(self.merges(*it))),
            Node::Loop(it) => {
                format!("loop ({}) = ({})", list(self.merges(it.label)), list(&it.first))
            }
            Node::Jump(edge) => {
                let Jump { label, arguments } = &self.jumps[*edge];
                format!("jump l{}({})", label.index(), list(arguments))
            }
            Node::Store(it) => format!("store {}, {}", self.access(it.access), list(&it.fields)),
            Node::Lanes(it) => format!("lanes {}", list(&[it.counter, it.begin, it.end])),
            Node::Write(to, value) => {
                format!("write {:?} {}", to.memory, list(&[to.offset, *value]))
            }
            Node::Commit => "commit".to_owned(),
            Node::Rare => "rare".to_owned(),
            Node::Replay => "replay".to_owned(),
            Node::Report(words) => format!("report {}", self.names(words.iter().map(|it| it.1))),
            Node::Barrier => "barrier".to_owned(),
        }
    }

    fn text(&self, value: Value) -> String {
        let op = self.op(value);
        let name = match op {
            Op::Load(access) => return format!("load {}", self.access(access)),
            Op::Rows(access) => return format!("rows {}", self.access(access)),
            Op::Field(_, number) => format!("field {number} of"),
            Op::Word(position) => return format!("word {position}"),
            Op::Read(from) => format!("read {:?}", from.memory),
            Op::Unary(op, _) => format!("{op:?}"),
            Op::Binary(op, ..) => format!("{op:?}"),
            Op::Compare(op, ..) => format!("{op:?}"),
            Op::Convert(op, _) => format!("{op:?}"),
            Op::Special(op, ..) => format!("{op:?}"),
            _ => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        format!("{} {}", name.to_lowercase(), self.names(op.operands())).trim_end().to_owned()
    }

    fn access(&self, Access { address, bytes, layout, mask }: Access) -> String {
        let Address { base, index, scale, displacement } = address;
        let index = index.map(|it| format!(" + {} * {scale}", self.name(it))).unwrap_or_default();
        let layout = match layout {
            Layout::Single => String::new(),
            Layout::Strided(stride) => format!(" every {stride}"),
            Layout::Listed(list) => format!(" by {scale} as listed at {list}"),
            Layout::Scattered => " scattered".to_owned(),
        };
        let mask = mask.map(|it| format!(" if {}", self.name(it))).unwrap_or_default();
        format!("{bytes} at [{}{index} + {displacement}]{layout}{mask}", self.name(base))
    }

    fn names(&self, values: impl Iterator<Item = Value>) -> String {
        values.map(|value| self.name(value)).collect::<Vec<_>>().join(", ")
    }

    fn name(&self, value: Value) -> String {
        match (self.constant(value), self.op(value)) {
            (Some(it), _) if it.ty.is_float() => format!("{:?}", it.float()),
            (Some(it), _) if it.ty == Type::Bool => (it.bits != 0).to_string(),
            (Some(it), _) => it.signed().to_string(),
            (_, Op::Series(stride)) => format!("lane * {stride}"),
            (_, Op::Frame) => "frame".to_owned(),
            _ => format!("v{}", value.index()),
        }
    }
}
