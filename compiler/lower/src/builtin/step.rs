//! `next` and `next_back` on an iterator that is used again, which takes the item out of its parts.

use super::AdapterKind;
use super::char_range::numbered_char;
use super::cursor::IteratorEnd::{self, Back, Front};
use super::iterator::involves;
use super::zip::Specialization;
use crate::code::{Flow, Register, Stop};
use crate::language::Frame;
use crate::memory::{Place, RecordShape, Value};
use crate::number::IntegerOp;
use omp_ir::Label;
use omp_syntax::builtin::lists;
use omp_syntax::{Call, Expr};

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
        (Owned | Split | ChunkBy | Lent(_) | FromFn | Successors | Repeat | RepeatWith, Front) => {
            true
        }
        (Copied | Cloned | Map | Filter | FilterMap | Computed | Chars, _)
        | (Enumerate | Take | Skip | Peekable, Front) => can_step(&parts[0], end),
        // An inner iterator with a closure couldn't be kept, and only a closure can make one.
        (Flatten { is_reversed: false }, Front) => {
            !involves(&parts[0], |it| it.is_ordered() && !matches!(it, Flatten { .. }))
                && can_step(&parts[0], end)
        }
        // std never goes back to the first side, and these could give an item after a `None`.
        (Chain, Front) => {
            !involves(&parts[0], |it| matches!(it, FromFn | Lent(_)))
                && parts.iter().all(|it| can_step(it, end))
        }
        (Rev, _) => can_step(&parts[0], end.other()),
        // How far std advances each side shows only to closures.
        (Zip, Front) => {
            !involves(iterator, AdapterKind::is_ordered) && parts.iter().all(|it| can_step(it, end))
        }
        _ => false,
    }
}

/// Whether an iterator can give up its first item and keep the rest.
pub fn can_resume(iterator: &Value<'_>) -> bool {
    can_step(iterator, Front)
}

/// Whether `call` searches a variable's `iterator`, whose rest may be used afterwards.
pub fn resumes(call: &Call, iterator: &Value<'_>) -> bool {
    lists("any all position find find_map", &call.name)
        && matches!(call.arguments[0], Expr::Local(_))
        && can_resume(iterator)
}

/// An iterator that takes its items out of `place`, which holds `iterator`. That must be able to resume.
pub fn lent<'a>(place: &Place<'a>, iterator: &Value<'a>) -> Value<'a> {
    // std trusts a `flatten` of arrays, whose items a place doesn't show.
    let is_known = !involves(iterator, |it| {
        matches!(it, AdapterKind::Flatten { .. } | AdapterKind::Lent(None))
    });
    let specialization =
        is_known.then(|| Specialization::of(iterator).min(Specialization::Counted));
    AdapterKind::Lent(specialization).over([
        Value::UNIT,
        Value::UNIT,
        Value::Reference(place.clone()),
    ])
}

impl<'a> Frame<'a> {
    /// The iterator of a `for` loop. With `&mut items`, what the loop doesn't take stays there.
    pub fn loop_items(&self, items: &Expr) -> Flow<Value<'a>> {
        let value = self.value(items)?;
        if let (Expr::BorrowMut(_), Value::Reference(place)) = (items, &value)
            && let Some((RecordShape::Range { .. } | RecordShape::Iterator(_), _)) =
                place.peeled().shape()
            && let iterator = place.peeled().load()?
            && can_resume(&iterator)
        {
            return Ok(lent(&place.peeled(), &iterator));
        }
        self.iterator(value)
    }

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
    pub(super) fn take_item(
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
        let unless_none = |option: Value<'a>| {
            let option = option.temporary(code)?;
            stop_if(!option.is_some()?).and_then(|()| option.payload().load())
        };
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
            RecordShape::Iterator(Chars) => Ok(numbered_char(next()?.scalar()?)),
            RecordShape::Described(_) => unless_none(self.own_next(iterator)?),
            RecordShape::Iterator(Owned) => {
                let (array, taken) = (source.peeled(), number()?);
                stop_if(taken.equals(array.len()?))?;
                second.store((taken + 1).into())?;
                array.element(taken).load()
            }
            RecordShape::Iterator(Flatten { .. }) => code.join(|found| {
                let begun = iterator.field(2);
                code.repeat(|_| {
                    if let Value::Option(has_begun, Some(_)) = begun.load()? {
                        let from_rest =
                            |spent| found.leave(self.take_item(&begun.payload(), end, spent)?);
                        // An iterator that has ended is not asked again.
                        code.when(has_begun, || {
                            code.labelled(from_rest)?;
                            begun.store(Value::none(code))
                        })?;
                    }
                    match self.iterator(next()?)? {
                        inner if can_resume(&inner) => begun.store(Value::some(code, inner)),
                        _ => Err(Stop::construct(
                            "step through these inner iterators",
                            "write nested loops",
                        )),
                    }
                })?;
                Err(Stop::Diverged)
            }),
            RecordShape::Iterator(Split) => self.next_split(iterator, exhausted),
            RecordShape::Iterator(ChunkBy) => self.next_run(iterator, exhausted),
            RecordShape::Iterator(Lent(_)) => {
                self.take_item(&iterator.field(2).peeled(), end, exhausted)
            }
            RecordShape::Iterator(Repeat) => iterator.field(2).load(),
            RecordShape::Iterator(RepeatWith) => self.apply(&closure, Vec::new()),
            RecordShape::Iterator(FromFn) => unless_none(self.apply(&closure, Vec::new())?),
            RecordShape::Iterator(Successors) => {
                let item = unless_none(iterator.field(2).load()?)?;
                let successor = self.apply(&closure, vec![item.clone().borrowed(code)?])?;
                iterator.field(2).store(successor).map(|()| item)
            }
            RecordShape::Iterator(Chain) => code.join(|found| {
                code.labelled(|spent| found.leave(self.take_item(&source, end, spent)?))?;
                self.take_item(&second, end, exhausted)
            }),
            RecordShape::Iterator(FilterMap) => code.join(|found| {
                code.repeat(|_| {
                    let option = next()?.temporary(code)?;
                    code.when(option.is_some()?, || found.leave(option.payload().load()?))
                })?;
                Err(Stop::Diverged)
            }),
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
                // std forgets what is left to skip if the source ends first.
                let skipped = (adapter == Skip).then(number).transpose()?;
                skipped.map(|it| second.store(it.like(0).into())).transpose()?;
                let seen = Register::holding(code.usize(0));
                code.repeat(|_| {
                    let item = next()?;
                    let is_it = match skipped {
                        Some(skipped) => seen.advance().equals(skipped),
                        None => {
                            self.apply(&closure, vec![item.clone().borrowed(code)?])?.scalar()?
                        }
                    };
                    found.leave_if(is_it, item)
                })?;
                Err(Stop::Diverged)
            }),
            _ => Err(Stop::mismatch()),
        }
    }
}
