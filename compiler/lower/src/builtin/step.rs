//! `next` and `next_back` on an iterator that is used again, which takes the item out of its parts.

use super::AdapterKind;
use super::cursor::IteratorEnd::{self, Back, Front};
use super::iterator::involves;
use crate::code::{Flow, Stop};
use crate::language::Frame;
use crate::memory::{Place, RecordShape, Value};
use crate::number::IntegerOp;
use omp_ir::Label;

/// Whether the iterator's parts can hold what is left after a step from `end`.
fn can_step(iterator: &Value<'_>, end: IteratorEnd) -> bool {
    use AdapterKind::*;
    let (adapter, parts) = match iterator {
        Value::Record(RecordShape::Iterator(adapter), parts) => (*adapter, parts),
        Value::Record(_, bounds) => return matches!(bounds[0], Value::Scalar(_)),
        _ => return false,
    };
    match (adapter, end) {
        (Elements, _) | (Chunks | ChunksExact | Windows | Cycle, Front) => true,
        (Copied | Cloned | Map | Filter | Computed, _)
        | (Enumerate | Take | Skip | Peekable, Front) => can_step(&parts[0], end),
        (Rev, _) => can_step(&parts[0], end.other()),
        // How far std advances each side shows only to closures.
        (Zip, Front) => {
            !involves(iterator, AdapterKind::is_ordered) && parts.iter().all(|it| can_step(it, end))
        }
        _ => false,
    }
}

impl<'a> Frame<'a> {
    /// Lowers `method` if it takes one item from the iterator in `place`, and can leave it the rest.
    pub(super) fn next_item(
        &self,
        place: &Place<'a>,
        iterator: &Value<'a>,
        method: &str,
    ) -> Option<Flow<Value<'a>>> {
        let end = [("next", Front), ("next_back", Back)].into_iter().find(|it| it.0 == method)?.1;
        let code = self.code;
        can_step(iterator, end).then(|| {
            code.join(|found| {
                code.labelled(|exhausted| {
                    found.leave(Value::some(code, self.take_item(place, end, exhausted)?))
                })?;
                Ok(Value::none(code))
            })
        })
    }

    /// Control breaks to `exhausted` if there is no item.
    fn take_item(
        &self,
        iterator: &Place<'a>,
        end: IteratorEnd,
        exhausted: Label,
    ) -> Flow<Value<'a>> {
        use AdapterKind::*;
        let (code, [source, second]) = (self.code, [0, 1].map(|position| iterator.field(position)));
        let stop_if = |condition| code.when(condition, || code.leave(exhausted));
        let (next, number) =
            (|| self.take_item(&source, end, exhausted), || second.load()?.scalar());
        let closure = Value::Reference(second.clone());
        match iterator.shape().ok_or_else(Stop::mismatch)?.0 {
            RecordShape::Range { inclusive } => {
                let first = source.load()?.scalar()?;
                let Some(bound) = second.load()?.bound() else {
                    source.store(self.integer(IntegerOp::Add, first, first.like(1))?.into())?;
                    return Ok(first.into());
                };
                stop_if(if inclusive { first.above(bound) } else { first.at_least(bound) })?;
                let (rest, item) = match end {
                    Front => ([first + 1, bound], first),
                    Back => ([first, bound - 1], bound - i64::from(!inclusive)),
                };
                // The last item of an inclusive range may be its type's least or greatest.
                let is_last = first.equals(bound);
                source.store(is_last.select(first.like(1), rest[0]).into())?;
                second.store(is_last.select(first.like(0), rest[1]).into()).map(|()| item.into())
            }
            RecordShape::Iterator(adapter @ (Elements | Chunks | ChunksExact | Windows)) => {
                let items = iterator.load()?;
                let (count, slice) = (self.length(&items)?, source.dereferenced());
                stop_if(count.equals(0))?;
                let (len, item) = (
                    slice.len()?,
                    self.item(&items, if end == Back { count - 1 } else { count.like(0) })?,
                );
                let used = if matches!(adapter, Elements | Windows) {
                    len.like(1)
                } else {
                    number()?.min(len)
                };
                let start = if end == Back { len.like(0) } else { used };
                source.store(Value::Reference(slice.slice(start, len - used))).map(|()| item)
            }
            RecordShape::Iterator(adapter @ (Copied | Cloned)) => self.copied(adapter, next()?),
            RecordShape::Iterator(Map | Computed) => self.apply(&closure, vec![next()?]),
            RecordShape::Iterator(Rev) => self.take_item(&source, end.other(), exhausted),
            RecordShape::Iterator(Cycle) => {
                let (item, position) = self.cycle_item(&source.load()?, number()?, exhausted)?;
                second.store(position.into()).map(|()| item)
            }
            RecordShape::Iterator(Peekable) => code.join(|found| {
                self.if_peeked(&second, |peeked| {
                    stop_if(!peeked.is_some()?)?;
                    found.leave(peeked.payload().load()?)
                })?;
                next()
            }),
            RecordShape::Iterator(Zip) => {
                Ok(Value::pair(next()?, self.take_item(&second, end, exhausted)?))
            }
            RecordShape::Iterator(Enumerate) => {
                let (item, index) = (next()?, number()?);
                second.store((index + 1).into()).map(|()| Value::pair(index, item))
            }
            RecordShape::Iterator(Take) => {
                stop_if(number()?.equals(0))?;
                second.store((number()? - 1).into()).and_then(|()| next())
            }
            RecordShape::Iterator(adapter @ (Filter | Skip)) => code.join(|found| {
                code.repeat(|_| {
                    let item = next()?;
                    if adapter == Filter {
                        return found.leave_if(
                            self.apply(&closure, vec![item.clone().borrowed(code)?])?.scalar()?,
                            item,
                        );
                    }
                    found.leave_if(number()?.equals(0), item)?;
                    second.store((number()? - 1).into())
                })?;
                Err(Stop::Diverged)
            }),
            _ => Err(Stop::mismatch()),
        }
    }
}
