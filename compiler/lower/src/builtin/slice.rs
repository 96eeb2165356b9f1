//! The methods of slices and arrays.

use super::{AdapterKind, BuiltInCall};
use crate::code::Flow;
use crate::language::Frame;
use crate::memory::{Place, Value};

impl<'a> Frame<'a> {
    pub(super) fn slice_method(
        &self,
        slice: &Place<'a>,
        call: &BuiltInCall<'_, 'a>,
    ) -> Flow<Value<'a>> {
        let (code, len, whole) = (self.code, slice.len()?, || Value::Reference(slice.clone()));
        let end = |index| Value::option(len.differs(0), Value::Reference(slice.element(index)));
        let pieces = |adapter: AdapterKind, text| {
            let size = call.scalar(0)?;
            self.fail_if(size.equals(0), text, &[])?;
            Flow::Ok(adapter.over([whole(), size.into()]))
        };
        const NO_CHUNK: &str = "chunk size must be non-zero";
        Ok(match call.name {
            "len" => len.into(),
            "is_empty" => len.equals(0).into(),
            "as_slice" | "as_mut_slice" => Value::Reference(slice.slice(len.like(0), len)),
            "first" | "first_mut" => end(len.like(0)),
            "last" | "last_mut" => end(len - 1),
            "get" | "get_mut" => {
                let (place, violations) = self.locate(slice, call.value(0)?)?;
                let exists = violations.iter().fold(code.bool(true), |all, it| all & !it.occurs);
                Value::option(exists, Value::Reference(place))
            }
            "split_at" | "split_at_mut" => {
                let middle = call.scalar(0)?;
                self.fail_if(middle.above(len), "mid > len", &[])?;
                let (front, back) =
                    (slice.slice(len.like(0), middle), slice.slice(middle, len - middle));
                Value::pair(Value::Reference(front), Value::Reference(back))
            }
            "contains" => code.join(|found| {
                slice.for_each_index(|index| {
                    let same =
                        self.equal(Value::Reference(slice.element(index)), call.value(0)?)?;
                    found.leave_if(same, code.bool(true).into())
                })?;
                Ok(code.bool(false).into())
            })?,
            "swap" => {
                let first = self.index(slice, call.value(0)?)?;
                first.swap(&self.index(slice, call.value(1)?)?).map(|()| Value::UNIT)?
            }
            "reverse" => {
                let mirror = |index| slice.element(index).swap(&slice.element(len - 1 - index));
                code.count(len.like(0), len >> 1, mirror).map(|()| Value::UNIT)?
            }
            "fill" => {
                self.require_plain_clone(&call.value(0)?)?;
                slice.for_each_index(|index| slice.element(index).store(call.value(0)?))?;
                Value::UNIT
            }
            "copy_from_slice" => {
                let source = call.value(0)?.referent(code)?;
                let text = "copy_from_slice: source slice length ({}) \
                            does not match destination slice length ({})";
                let given = source.len()?;
                self.fail_if(given.differs(len), text, &[given, len])?;
                slice.copy_elements(&source).map(|()| Value::UNIT)?
            }
            "map" => {
                let function = call.value(0)?;
                let mapped = |index| self.apply(&function, vec![slice.element(index).load()?]);
                self.array(call.result.clone(), mapped)?
            }
            "iter" | "iter_mut" | "into_iter" => AdapterKind::Elements.over([whole()]),
            "chunks" | "chunks_mut" => pieces(AdapterKind::Chunks, NO_CHUNK)?,
            "chunks_exact" | "chunks_exact_mut" => pieces(AdapterKind::ChunksExact, NO_CHUNK)?,
            "windows" => pieces(AdapterKind::Windows, "window size must be non-zero")?,
            _ => return Err(call.unknown()),
        })
    }
}
