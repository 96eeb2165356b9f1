//! WGSL for loads, stores and atomics.

use super::interface::ArrayUsage;
use super::{Emitter, bits_type};
use crate::target::lacks;
use omp_backend::Result;
use omp_ir::{Address, Atomic, Type, Value};
use std::fmt::Display;

/// An element of one of the module's arrays.
struct ArrayElement {
    name: String,
    usage: ArrayUsage,
    ty: Type,
}

impl ArrayElement {
    /// Converts unsigned `bits` to the element's declared type.
    fn packed(&self, bits: impl Display) -> String {
        let ty = self.ty;
        if self.usage.is_signed() { format!("bitcast<{ty}>({bits})") } else { bits.to_string() }
    }

    /// Converts a value of the element's declared type to unsigned bits.
    fn unpacked(&self, value: String) -> String {
        let width = self.ty.bits();
        if self.usage.is_signed() { format!("bitcast<u{width}>({value})") } else { value }
    }

    fn load(&self) -> String {
        match self.usage.is_atomic {
            true => self.unpacked(format!("atomicLoad(&{})", self.name)),
            false => self.name.clone(),
        }
    }

    fn store(&self, bits: impl Display) -> String {
        match self.usage.is_atomic {
            true => format!("atomicStore(&{}, {});", self.name, self.packed(bits)),
            false => format!("{} = {bits};", self.name),
        }
    }

    fn compare_exchange(&self, expected: impl Display, new: Value) -> String {
        let (expected, new) = (self.packed(expected), self.packed(new));
        format!("atomicCompareExchangeWeak(&{}, {expected}, {new})", self.name)
    }
}

impl Emitter<'_> {
    /// The element at `address`. A 64-bit cell in a 32-bit binding gives two: low half, then high.
    fn elements(&self, address: Address) -> (ArrayElement, Option<ArrayElement>) {
        match address {
            Address::Array { array, index } => {
                let (info, usage) = (self.kernel.arrays[array], self.interface.usage(array));
                let index = self.defined(index, |index| index < info.len.into(), 0);
                (ArrayElement { name: format!("{array}[{index}]"), usage, ty: info.element }, None)
            }
            Address::Buffer { buffer, offset, cell } => {
                let views = self.interface.views(buffer);
                let byte = format!("(parameters.{buffer}_base + low({offset}))");
                if cell.bytes() == 8 && views.longs.is_used {
                    let name = format!("{buffer}_longs[{byte} >> 3u]");
                    return (ArrayElement { name, usage: views.longs, ty: Type::I64 }, None);
                }
                let word = |index: String| {
                    let name = format!("{buffer}_words[{index}]");
                    ArrayElement { name, usage: views.words, ty: Type::I32 }
                };
                let high = (cell.bytes() == 8).then(|| word(format!("({byte} >> 2u) + 1u")));
                (word(format!("{byte} >> 2u")), high)
            }
        }
    }

    pub(super) fn load(&self, address: Address) -> String {
        match self.elements(address) {
            (whole, None) => whole.load(),
            (low, Some(high)) => format!("join({}, {})", low.load(), high.load()),
        }
    }

    pub(super) fn store(&mut self, address: Address, value: Value) {
        match self.elements(address) {
            (whole, None) => self.line(whole.store(value)),
            (low, Some(high)) => {
                self.line(low.store(format_args!("low({value})")));
                self.line(high.store(format_args!("high({value})")));
            }
        }
    }

    pub(super) fn atomic(
        &mut self,
        result: Value,
        op: Atomic,
        address: Address,
        operand: Value,
    ) -> Result<()> {
        let element = self.elements(address).0;
        let function = match op {
            Atomic::MinS | Atomic::MaxS if !element.usage.is_signed() => {
                return self.signed_extreme(result, op, &element, operand);
            }
            Atomic::Add => "atomicAdd",
            Atomic::And => "atomicAnd",
            Atomic::Or => "atomicOr",
            Atomic::Xor => "atomicXor",
            Atomic::MinU | Atomic::MinS => "atomicMin",
            Atomic::MaxU | Atomic::MaxS => "atomicMax",
            Atomic::Exchange => "atomicExchange",
            Atomic::FAdd => return Err(lacks(self.kernel, "atomic addition of floats")),
        };
        let call = format!("{function}(&{}, {})", element.name, element.packed(operand));
        // Metal has 64-bit atomics only as statements.
        self.line(match self.used.contains(&result) {
            true => format!("let {result} = {};", element.unpacked(call)),
            false => call + ";",
        });
        Ok(())
    }

    /// A signed minimum or maximum as a compare-exchange loop, for an array whose elements are
    /// unsigned because it also has unsigned extremes.
    fn signed_extreme(
        &mut self,
        result: Value,
        op: Atomic,
        element: &ArrayElement,
        operand: Value,
    ) -> Result<()> {
        // This loop is not in the IR, so the kernel's loop budget check wouldn't count its trips.
        if self.target.capabilities.loop_budget.is_some() && self.loops > 0 {
            return Err(lacks(self.kernel, "signed and unsigned atomic extremes in one array"));
        }
        let (ty, sign) = (element.ty, if op == Atomic::MinS { "<=" } else { ">=" });
        let stays = format!("bitcast<{ty}>({result}_seen) {sign} bitcast<{ty}>({operand})");
        self.line(format!("var {result}_seen = {};", element.load()));
        let call = element.compare_exchange(format_args!("{result}_seen"), operand);
        self.retry(result, element, [&stays, "attempt.exchanged"], &call);
        Ok(())
    }

    pub(super) fn compare_exchange(
        &mut self,
        result: Value,
        address: Address,
        expected: Value,
        new: Value,
    ) {
        let element = self.elements(address).0;
        let call = element.compare_exchange(expected, new);
        if !self.target.weak_exchange {
            return self.line(format!("let {result} = {};", element.unpacked(call + ".old_value")));
        }
        self.line(format!("var {result}_seen: {};", bits_type(element.ty, self.target)));
        let is_settled = format!("attempt.exchanged | ({result}_seen != {expected})");
        self.retry(result, &element, ["", &is_settled], &call);
    }

    /// Prints a loop around the compare-exchange `call`. It exits if `before` holds ahead of an
    /// attempt (unless that is empty), or if `after` holds once the attempt is made.
    fn retry(
        &mut self,
        result: Value,
        element: &ArrayElement,
        [before, after]: [&str; 2],
        call: &str,
    ) {
        self.line("loop {");
        if !before.is_empty() {
            self.line(format!("    if {before} {{ break; }}"));
        }
        self.line(format!("    let attempt = {call};"));
        self.line(format!("    {result}_seen = {};", element.unpacked("attempt.old_value".into())));
        self.line(format!("    if {after} {{ break; }}"));
        self.line("}");
        self.line(format!("let {result} = {result}_seen;"));
    }
}
