//! The methods of slices and arrays.

use super::{AdapterKind, BuiltInCall};
use crate::code::Flow;
use crate::code::Stop;
use crate::language::CLONE;
use crate::language::Frame;
use crate::memory::RecordShape;
use crate::memory::{Place, Value};
use crate::number::Scalar;
use omp_front::Type;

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
        let halves = |middle| {
            let [front, back] =
                [slice.slice(len.like(0), middle), slice.slice(middle, len - middle)]
                    .map(Value::Reference);
            Value::pair(front, back)
        };
        let split = |index, rest| {
            let [end, rest] =
                [slice.element(index), slice.slice(rest, len - 1)].map(Value::Reference);
            Value::option(len.differs(0), Value::pair(end, rest))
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
                self.fail_if(call.scalar(0)?.above(len), "mid > len", &[])?;
                halves(call.scalar(0)?)
            }
            "split_at_checked" | "split_at_mut_checked" => {
                Value::option(call.scalar(0)?.at_most(len), halves(call.scalar(0)?))
            }
            "split_first" | "split_first_mut" => split(len.like(0), len.like(1)),
            "split_last" | "split_last_mut" => split(len - 1, len.like(0)),
            "first_chunk" | "first_chunk_mut" | "last_chunk" | "last_chunk_mut" => {
                let size = array_len(&call.result).ok_or_else(|| call.unknown())?;
                let start =
                    if call.name.starts_with("last") { len - size as i64 } else { len.like(0) };
                Value::option(
                    len.at_least(size as i64),
                    Value::Reference(slice.subarray(start, size)),
                )
            }
            "as_chunks" | "as_chunks_mut" => {
                let size = array_len(&call.result).ok_or_else(|| call.unknown())?;
                self.fail_if(code.bool(size == 0), NO_CHUNK, &[])?;
                let (count, rest) = len.divided_by(code.usize(size.max(1)));
                let parts = [slice.chunked(size, count), slice.slice(len - rest, rest)]
                    .map(Value::Reference);
                Value::Record(RecordShape::Tuple, parts.into())
            }
            "as_flattened" | "as_flattened_mut" => Value::Reference(slice.flattened()?),
            "each_ref" | "each_mut" => {
                self.array(call.result.clone(), |index| Ok(Value::Reference(slice.element(index))))?
            }
            name if name.starts_with("sort") => self.sort(slice, call).map(|()| Value::UNIT)?,
            name if name.starts_with("select_nth") => self.select_nth(slice, call)?,
            "as_array" | "as_mut_array" => {
                let size = array_len(&call.result).ok_or_else(|| call.unknown())?;
                let array = Value::Reference(slice.subarray(len.like(0), size));
                Value::option(len.equals(size as i64), array)
            }
            "split" => AdapterKind::Split.over([whole(), call.value(0)?, code.bool(true).into()]),
            "chunk_by" => AdapterKind::ChunkBy.over([whole(), call.value(0)?]),
            "rotate_left" | "rotate_right" => {
                let (count, is_left) = (call.scalar(0)?, call.name == "rotate_left");
                let text = if is_left {
                    "assertion failed: mid <= self.len()"
                } else {
                    "assertion failed: k <= self.len()"
                };
                self.fail_if(count.above(len), text, &[])?;
                let middle = if is_left { count } else { len - count };
                let parts = [
                    slice.slice(len.like(0), middle),
                    slice.slice(middle, len - middle),
                    slice.clone(),
                ];
                parts.iter().try_for_each(reverse).map(|()| Value::UNIT)?
            }
            "copy_within" => {
                self.copy_within(slice, call.value(0)?, call.scalar(1)?).map(|()| Value::UNIT)?
            }
            "swap_with_slice" => {
                let other = call.value(0)?.referent(code)?;
                self.fail_if(
                    other.len()?.differs(len),
                    "destination and source slices have different lengths",
                    &[],
                )?;
                slice.for_each_index(|index| slice.element(index).swap(&other.element(index)))?;
                Value::UNIT
            }
            "fill_with" => {
                slice.for_each_index(|index| {
                    slice.element(index).store(self.apply(&call.value(0)?, Vec::new())?)
                })?;
                Value::UNIT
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
            "reverse" => reverse(slice).map(|()| Value::UNIT)?,
            "fill" => {
                self.require_plain_clone(&call.value(0)?)?;
                slice.for_each_index(|index| slice.element(index).store(call.value(0)?))?;
                Value::UNIT
            }
            "copy_from_slice" | "clone_from_slice" => {
                let source = call.value(0)?.referent(code)?;
                if call.name == "clone_from_slice" {
                    let element = source.element_type().filter(Type::is_device_copy);
                    CLONE.require_derived(&element.ok_or_else(|| call.unknown())?)?;
                }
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
            "rchunks" | "rchunks_mut" => pieces(AdapterKind::RChunks, NO_CHUNK)?,
            "windows" => pieces(AdapterKind::Windows, "window size must be non-zero")?,
            _ => self.search_method(slice, call)?,
        })
    }

    fn copy_within(
        &self,
        slice: &Place<'a>,
        range: Value<'a>,
        destination: Scalar<'a>,
    ) -> Flow<()> {
        let Value::Record(shape, bounds) = &range else { return Err(Stop::mismatch()) };
        let start = bounds[0].bound().unwrap_or(destination.like(0));
        // Unlike a subscript, std checks the end first.
        let prefix = vec![start.like(0).into(), bounds[1].clone()];
        self.index(slice, Value::Record(shape.clone(), prefix))?;
        let count = self.index(slice, range)?.len()?;
        self.fail_if(destination.above(slice.len()? - count), "dest is out of bounds", &[])?;
        self.code.count(count.like(0), count, |step| {
            let index = destination.above(start).select(count - 1 - step, step);
            slice.element(destination + index).store(slice.element(start + index).load()?)
        })
    }
}

fn reverse(slice: &Place<'_>) -> Flow<()> {
    let len = slice.len()?;
    len.code.count(len.like(0), len >> 1, |index| {
        slice.element(index).swap(&slice.element(len - 1 - index))
    })
}

/// The length of the outermost array in the first part of a method's result.
fn array_len(ty: &Type) -> Option<usize> {
    match ty {
        Type::Array(_, len) => Some(*len),
        Type::Option(inner, _) | Type::Reference(inner) | Type::Slice(inner) => array_len(inner),
        Type::Record(pair) => array_len(&pair.fields.first()?.ty),
        _ => None,
    }
}
