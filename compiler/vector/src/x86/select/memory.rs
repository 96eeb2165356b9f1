//! Loads and stores of scalars, of consecutive lanes, and gathers.

use super::Selector;
use crate::ir::{Access, Layout, Store, Ty};
use crate::x86::machine::{Arg, Kind, Memory, Off, Reg, Size};
use iced_x86::Code::{self, *};

impl Selector<'_> {
    /// The address of the first lane of one part of a strided access.
    pub fn part_at(&mut self, access: Access, stride: i32, part: usize) -> Memory {
        let lanes = self.register_bytes() / usize::from(access.bytes.max(4));
        self.memory(access.address).plus(stride * (lanes * part) as i32)
    }

    pub fn load_scalar(&mut self, access: Access) -> Reg {
        let (code, size) = match access.bytes {
            1 => (Movzx_r32_rm8, Size::Dword),
            2 => (Movzx_r32_rm16, Size::Dword),
            4 => (Mov_r32_rm32, Size::Dword),
            _ => (Mov_r64_rm64, Size::Qword),
        };
        let from = self.memory(access.address);
        self.make(code, size, &[from.into()])
    }

    /// One part of a vector, or a scalar in all lanes.
    pub fn load(&mut self, access: Access, ty: Ty, part: usize) -> Reg {
        let wide = usize::from(access.bytes == 8);
        let stride = match access.layout {
            Layout::Single => {
                let from = self.memory(access.address);
                return self.wide(
                    [VEX_Vbroadcastss_ymm_m32, VEX_Vbroadcastsd_ymm_m64][wide],
                    &[from.into()],
                );
            }
            Layout::Scattered => return self.gather(access, ty, part),
            Layout::Listed(_) => return self.load_listed(access, ty, part),
            Layout::Strided(stride) => stride,
        };
        let from = self.part_at(access, stride, part);
        let mask = access.mask.map(|mask| self.reg(mask, part));
        match (access.bytes, mask) {
            _ if !access.is_consecutive() || access.bytes == 3 => {
                if !self.is_avx512() {
                    return self.load_strided(from, access.bytes, stride);
                }
                (self.load_permuted(from, access.bytes, stride, mask))
                    .unwrap_or_else(|| self.load_listed(access, ty, part))
            }
            (_, Some(mask)) if self.is_avx512() => self.load_masked(from, access.bytes, mask),
            (_, Some(mask)) => {
                let inputs = [mask.into(), from.into()];
                self.wide([VEX_Vmaskmovps_ymm_ymm_m256, VEX_Vmaskmovpd_ymm_ymm_m256][wide], &inputs)
            }
            (1, _) => self.wide(VEX_Vpmovzxbd_ymm_xmmm64, &[from.into()]),
            (2, _) => self.wide(VEX_Vpmovzxwd_ymm_xmmm128, &[from.into()]),
            _ => self.wide(VEX_Vmovups_ymm_ymmm256, &[from.into()]),
        }
    }

    fn load_masked(&mut self, from: Memory, bytes: u8, mask: Reg) -> Reg {
        let inputs = [from.into(), Arg::Masked(mask, Off::Zero)];
        let (load, size, extend) = match bytes {
            1 => (EVEX_Vmovdqu8_xmm_k1z_xmmm128, Size::Xmm, VEX_Vpmovzxbd_ymm_xmmm64),
            2 => (EVEX_Vmovdqu16_ymm_k1z_ymmm256, Size::Half, VEX_Vpmovzxwd_ymm_xmmm128),
            4 => return self.wide(EVEX_Vmovups_zmm_k1z_zmmm512, &inputs),
            _ => return self.wide(EVEX_Vmovupd_zmm_k1z_zmmm512, &inputs),
        };
        let packed = self.make(load, size, &inputs);
        self.wide(extend, &[packed.into()])
    }

    fn gather(&mut self, access: Access, ty: Ty, part: usize) -> Reg {
        let index = access.address.index.expect("a gather has an index");
        let (base, mask) =
            (self.memory(access.address), access.mask.map(|mask| self.reg(mask, part)));
        let gather = |this: &mut Self, code, size, index: Reg, mask: Option<Reg>| {
            let mask_size = if this.is_avx512() { Size::Mask } else { size };
            let [result, scratch] = [size, mask_size].map(|it| this.fresh(it));
            let from = Memory { index: Some(index), scale: access.address.scale, ..base };
            let args = [Arg::EarlyDef(result), from.into(), Arg::EarlyDef(scratch)];
            this.push(Kind::Gather(code), args.into_iter().chain(mask.map(Arg::Use)).collect());
            result
        };
        match (ty.bits, self.function.ty(index).bits) {
            (32, 64) => {
                let halves = [0, 1].map(|half| {
                    let (index, mask) =
                        (self.reg(index, 2 * part + half), mask.map(|it| self.half(it, half)));
                    gather(self, VEX_Vgatherqps_xmm_vm64y_xmm, Size::Half, index, mask)
                });
                self.joined(halves)
            }
            (64, 32) => {
                let whole = self.reg(index, part / 2);
                let index = self.half(whole, part % 2);
                gather(self, VEX_Vgatherdpd_ymm_vm32x_ymm, Size::Whole, index, mask)
            }
            _ => {
                let code = self
                    .by_width(index, [VEX_Vgatherdps_ymm_vm32y_ymm, VEX_Vgatherqpd_ymm_vm64y_ymm]);
                let index = self.reg(index, part);
                gather(self, code, Size::Whole, index, mask)
            }
        }
    }

    fn store_avx512(
        &mut self,
        to: Memory,
        bytes: u8,
        stride: i32,
        fields: &[Reg],
        mask: Option<Reg>,
    ) {
        let code = match (bytes, stride == i32::from(bytes)) {
            (1, true) => EVEX_Vpmovdb_xmmm128_k1z_zmm,
            (2, true) => EVEX_Vpmovdw_ymmm256_k1z_zmm,
            (4, true) => EVEX_Vmovups_zmmm512_k1z_zmm,
            (8, true) => EVEX_Vmovupd_zmmm512_k1z_zmm,
            _ => return self.store_permuted(to, bytes, stride, fields, mask),
        };
        self.store_whole(code, to, fields[0], mask);
    }

    pub fn store_whole(&mut self, code: Code, to: Memory, vector: Reg, mask: Option<Reg>) {
        let mask = mask.map(|it| Arg::Masked(it, Off::Kept));
        self.effect(code, &[&[to.into(), vector.into()], mask.as_slice()].concat());
    }

    pub fn store(&mut self, Store { access, fields }: &Store) {
        let (access, ty) = (*access, self.function.ty(fields[0]));
        let wide = usize::from(access.bytes == 8);
        if let Layout::Strided(stride) = access.layout {
            self.each_part(ty, |this, part| {
                let to = this.part_at(access, stride, part);
                let fields: Vec<_> = fields.iter().map(|&field| this.reg(field, part)).collect();
                let mask = access.mask.map(|mask| this.reg(mask, part));
                match mask {
                    _ if this.is_avx512() => {
                        this.store_avx512(to, access.bytes, stride, &fields, mask)
                    }
                    _ if !access.is_consecutive() || access.bytes < 4 => {
                        this.store_strided(to, access.bytes, stride, &fields)
                    }
                    Some(mask) => {
                        let args = [to.into(), mask.into(), fields[0].into()];
                        this.effect(
                            [VEX_Vmaskmovps_m256_ymm_ymm, VEX_Vmaskmovpd_m256_ymm_ymm][wide],
                            &args,
                        );
                    }
                    None => this.effect(VEX_Vmovups_ymmm256_ymm, &[to.into(), fields[0].into()]),
                }
            });
        } else {
            self.end_run();
            let (code, size) = match access.bytes {
                _ if ty.element.is_float() => {
                    ([VEX_Vmovss_m32_xmm, VEX_Vmovsd_m64_xmm][wide], Size::Xmm)
                }
                1 => (Mov_rm8_r8, Size::Byte),
                2 => (Mov_rm16_r16, Size::Word),
                4 => (Mov_rm32_r32, Size::Dword),
                _ => (Mov_rm64_r64, Size::Qword),
            };
            let args =
                [self.memory(access.address).into(), self.reg(fields[0], 0).sized(size).into()];
            self.effect(code, &args);
        }
        self.end_run();
    }
}
