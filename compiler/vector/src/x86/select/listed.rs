//! Loads with one access for each lane. On most processors that beats their own gathers.

use super::Selector;
use crate::ir::{Access, Layout, Ty};
use crate::x86::machine::{Arg, Memory, Reg, Size};
use iced_x86::Code::*;
use regalloc2::VReg;

impl Selector<'_> {
    fn lane_at(&mut self, access: Access, lane: usize) -> Arg {
        let first = self.memory(access.address);
        Arg::Memory(match access.layout {
            Layout::Listed(list) => {
                let entry = Memory {
                    base: None,
                    index: None,
                    scale: 1,
                    displacement: list + 4 * lane as i32,
                };
                let index = Some(self.make(Movsxd_r64_rm32, Size::Qword, &[entry.into()]));
                Memory { index, scale: access.address.scale, ..first }
            }
            Layout::Strided(stride) => first.plus(stride * lane as i32),
            layout => unreachable!("{layout:?} has no address for each lane"),
        })
    }

    pub fn load_listed(&mut self, access: Access, ty: Ty, part: usize) -> Reg {
        let (count, start) = (128 / usize::from(ty.bits), part * self.sections());
        let first = self.listed_section(access, start * count, count);
        self.of_sections(first, |this, number| {
            this.listed_section(access, (start + number) * count, count).into()
        })
    }

    fn listed_section(&mut self, access: Access, first_lane: usize, count: usize) -> Reg {
        let start = (access.bytes < 4).then(|| self.zero().xmm());
        let filled = (0..count).fold(start, |so_far, position| {
            let from = self.lane_at(access, first_lane + position);
            let (code, unit) = match (access.bytes, so_far) {
                (4, None) => return Some(self.make(VEX_Vmovss_xmm_m32, Size::Xmm, &[from])),
                (_, None) => return Some(self.make(VEX_Vmovsd_xmm_m64, Size::Xmm, &[from])),
                (8, Some(low)) => {
                    return Some(self.make(
                        VEX_Vmovhps_xmm_xmm_m64,
                        Size::Xmm,
                        &[low.into(), from],
                    ));
                }
                (1, _) => (VEX_Vpinsrb_xmm_xmm_r32m8_imm8, 4),
                (2, _) => (VEX_Vpinsrw_xmm_xmm_r32m16_imm8, 2),
                _ => (VEX_Vinsertps_xmm_xmm_xmmm32_imm8, 16),
            };
            so_far.map(|it| {
                self.make(code, Size::Xmm, &[it.into(), from, Arg::byte(unit * position as u8)])
            })
        });
        filled.expect("a section has a lane")
    }

    /// Loads each lane's fields into a section of a register, and transposes. Gives one register for
    /// each field that a section holds.
    pub fn rows(&mut self, access: Access, ty: Ty, part: usize) -> Vec<VReg> {
        let (count, start) = (128 / usize::from(ty.bits), part * self.sections());
        let rows = (0..count).map(|position| {
            let lane = |section| (start + section) * count + position;
            let first = self.row(access, lane(0));
            self.of_sections(first, |this, section| match access.bytes {
                16 => this.lane_at(access, lane(section)),
                _ => this.row(access, lane(section)).into(),
            })
        });
        let rows: Vec<_> = rows.collect();
        self.interleaved(&rows, i32::from(ty.bits / 8)).iter().map(|field| field.id).collect()
    }

    fn row(&mut self, access: Access, lane: usize) -> Reg {
        let from @ Arg::Memory(start) = self.lane_at(access, lane) else {
            unreachable!("it is memory")
        };
        let low = self.make(
            if access.bytes == 16 { VEX_Vmovups_xmm_xmmm128 } else { VEX_Vmovsd_xmm_m64 },
            Size::Xmm,
            &[from],
        );
        if access.bytes != 12 {
            return low;
        }
        self.make(
            VEX_Vinsertps_xmm_xmm_xmmm32_imm8,
            Size::Xmm,
            &[low.into(), start.plus(8).into(), Arg::byte(2 << 4)],
        )
    }
}
