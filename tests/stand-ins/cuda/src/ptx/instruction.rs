//! Reads one instruction, and checks the types of its operands.

use super::arithmetic;
use super::scope::{Scope, Symbol};
use super::tokens::{Parsed, Tokens};
use super::types::{B32, B64, P, Type, U32, U64};
use super::{Access, Action, Instruction, RowIndex, Space};

pub struct Decoder<'a, 'b> {
    pub tokens: &'b mut Tokens<'a>,
    pub scope: &'b mut Scope<'a>,
}

impl Decoder<'_, '_> {
    /// One on a vector becomes one for each element.
    pub fn instruction(mut self) -> Parsed<Vec<Instruction>> {
        let mut guard = None;
        if self.tokens.accept("@") {
            let wanted = !self.tokens.accept("!");
            guard = Some((self.register(P)?, wanted));
        }
        let name = self.tokens.next();
        let line = self.tokens.line;
        let actions =
            self.on_vector(name)?.map_or_else(|| self.on_scalars(name).map(|it| vec![it]), Ok)?;
        Ok(actions.into_iter().map(|action| Instruction { guard, action, line }).collect())
    }

    fn on_vector(&mut self, name: &str) -> Parsed<Option<Vec<Action>>> {
        let Some((stem, Some(ty))) =
            name.rsplit_once('.').map(|(stem, ty)| (stem, Type::parse(ty)))
        else {
            return Ok(None);
        };
        let count = if stem.ends_with(".v4") { 4 } else { 2 };
        let elements = |first: Access| {
            (0..count).map(move |at| Access {
                offset: first.offset + i32::from(at * first.bytes),
                alignment: if at == 0 { count * first.bytes } else { first.bytes },
                ..first
            })
        };
        Ok(Some(match stem {
            "ld.global.v2" | "ld.global.v4" | "ld.global.nc.v2" | "ld.global.nc.v4" => {
                let rows = self.vector(ty, count)?;
                self.tokens.expect(",")?;
                let accesses = elements(self.access(Space::Global, ty)?);
                rows.into_iter().zip(accesses).map(|(to, at)| Action::Load(to, at)).collect()
            }
            "st.global.v2" | "st.global.v4" => {
                let accesses = elements(self.access(Space::Global, ty)?);
                self.tokens.expect(",")?;
                let rows = self.vector(ty, count)?;
                accesses.zip(rows).map(|(at, from)| Action::Store(at, from)).collect()
            }
            "mov" if ty == B64 && self.tokens.peek() == "{" => {
                let (halves, mut whole) = (self.vector(B32, 2)?, [0]);
                self.sources(&mut whole, &[ty])?;
                let split = |(to, half)| Action::Compute(half, [to, whole[0], to, to]);
                halves.into_iter().zip(arithmetic::halves()).map(split).collect()
            }
            "mov" if ty == B64 && self.is_from_vector() => {
                let to = self.register(ty)?;
                self.tokens.expect(",")?;
                let halves = self.vector(B32, 2)?;
                vec![Action::Compute(arithmetic::join_halves(), [to, halves[0], halves[1], to])]
            }
            _ => return Ok(None),
        }))
    }

    fn is_from_vector(&self) -> bool {
        let mut ahead = self.tokens.clone();
        [ahead.next(), ahead.next(), ahead.next()][2] == "{"
    }

    /// Registers in braces.
    fn vector(&mut self, ty: Type, count: u8) -> Parsed<Vec<RowIndex>> {
        self.tokens.expect("{")?;
        let mut rows = vec![self.register(ty)?; count.into()];
        self.sources(&mut rows[1..], &[ty; 3])?;
        self.tokens.expect("}").map(|()| rows)
    }

    fn on_scalars(&mut self, name: &str) -> Parsed<Action> {
        Ok(match name {
            "ret" | "exit" => Action::Exit,
            "bra" | "bra.uni" => {
                self.scope.branches.push((self.scope.entry.code.len(), self.tokens.identifier()?));
                Action::Branch(0)
            }
            "bar.sync" | "barrier.sync" | "barrier.sync.aligned" => {
                self.tokens.expect("0")?;
                Action::Barrier
            }
            "shfl.sync.bfly.b32" => {
                let mut rows = [self.register(B32)?; 5];
                self.sources(&mut rows[1..], &[B32; 4])?;
                Action::Butterfly(rows)
            }
            _ => self.typed(name)?,
        })
    }

    /// An instruction whose name ends in a type.
    fn typed(&mut self, name: &str) -> Parsed<Action> {
        let unknown = || format!("`{name}` is not an instruction that the stand-in knows");
        let (stem, ty) = name.rsplit_once('.').ok_or_else(unknown)?;
        let ty = Type::parse(ty).ok_or_else(unknown)?;
        let space = |name| match name {
            _ if ty == P => Err(unknown()),
            "global" => Ok(Space::Global),
            "param" => Ok(Space::Param),
            "shared" => Ok(Space::Shared),
            "local" => Ok(Space::Local),
            _ => Err(unknown()),
        };
        // A narrow value is loaded into, and stored from, a wider register.
        let held = if ty.bits() < 32 { U32 } else { ty };
        Ok(match stem.split('.').collect::<Vec<_>>()[..] {
            ["ld", from] | ["ld", from @ "global", "nc"] => {
                let to = self.register(held)?;
                self.tokens.expect(",")?;
                Action::Load(to, self.access(space(from)?, ty)?)
            }
            ["st", to @ ("global" | "shared" | "local")] => {
                let access = self.access(space(to)?, ty)?;
                let mut from = [0];
                self.sources(&mut from, &[held])?;
                Action::Store(access, from[0])
            }
            ["atom", at @ ("global" | "shared"), op] => {
                let update = arithmetic::atomic(op, ty).ok_or_else(unknown)?;
                let mut rows = [self.register(ty)?; 3];
                self.tokens.expect(",")?;
                let access = self.access(space(at)?, ty)?;
                self.sources(&mut rows[1..], &[ty; 2][..if op == "cas" { 2 } else { 1 }])?;
                Action::Atomic(update, access, rows)
            }
            _ => {
                let operation = arithmetic::operation(stem, ty).ok_or_else(unknown)?;
                let mut rows = [self.register(operation.result)?; 4];
                match self.moved_name(stem, ty) {
                    Some(row) => rows[1] = row,
                    None => self.sources(&mut rows[1..], operation.sources)?,
                }
                Action::Compute(operation.lanes, rows)
            }
        })
    }

    /// The source of a `mov`, if it is a special register or a variable's address.
    fn moved_name(&mut self, stem: &str, ty: Type) -> Option<RowIndex> {
        let mut ahead = self.tokens.clone();
        let name = (stem == "mov" && ahead.accept(",")).then(|| ahead.next())?;
        let row = match self.scope.find(name) {
            Some(Symbol::Variable(_, address)) if ty.accepts(U64) => self.scope.literal(address),
            None if ty.accepts(U32) => self.scope.special(name)?,
            _ => return None,
        };
        *self.tokens = ahead;
        Some(row)
    }

    fn register(&mut self, ty: Type) -> Parsed<RowIndex> {
        let name = self.tokens.next();
        match self.scope.register(name)? {
            (row, declared) if ty.accepts(declared) => Ok(row),
            (_, declared) => Err(format!("`{name}` is {declared:?}, where {ty:?} is needed")),
        }
    }

    /// Registers or literals, each after a comma.
    fn sources(&mut self, rows: &mut [RowIndex], types: &[Type]) -> Parsed<()> {
        for (row, &ty) in rows.iter_mut().zip(types) {
            self.tokens.expect(",")?;
            *row = if self.tokens.peek().starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
                let bits = self.literal(ty)?;
                self.scope.literal(bits)
            } else {
                self.register(ty)?
            };
        }
        Ok(())
    }

    fn literal(&mut self, ty: Type) -> Parsed<u64> {
        let is_float = self.tokens.peek().starts_with(if ty.bits() == 32 { "0f" } else { "0d" });
        let ((Type::Float(width), _) | (Type::Bits(width), true)) = (ty, is_float) else {
            let value = self.tokens.integer()?;
            return Ok(if ty == P {
                (value != 0).into()
            } else {
                value & (!0 >> (64 - ty.bits()))
            });
        };
        let token = self.tokens.next();
        let digits = token.strip_prefix(if width == 32 { "0f" } else { "0d" });
        let digits = digits.filter(|digits| digits.len() == usize::from(width / 4));
        let bits = digits.and_then(|digits| u64::from_str_radix(digits, 16).ok());
        bits.ok_or_else(|| format!("`{token}` is not the exact form of a {ty:?}"))
    }

    fn access(&mut self, space: Space, ty: Type) -> Parsed<Access> {
        self.tokens.expect("[")?;
        let base = match self.scope.find(self.tokens.peek()) {
            Some(Symbol::Variable(declared, address)) if declared == space => {
                self.tokens.next();
                self.scope.literal(address)
            }
            _ => self.register(U64)?,
        };
        let offset = if self.tokens.accept("+") { self.tokens.integer()? } else { 0 };
        let offset = i32::try_from(offset.cast_signed()).map_err(|_| "an offset has 32 bits")?;
        self.tokens.expect("]")?;
        Ok(Access { space, bytes: ty.bits() / 8, alignment: ty.bits() / 8, base, offset })
    }
}
