use omp::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Even(u8);

impl TryFrom<u8> for Even {
    type Error = ();

    fn try_from(x: u8) -> Result<Self, ()> {
        if x % 2 == 0 { Ok(Self(x)) } else { Err(()) }
    }
}

#[declare_target]
fn unmarked_conversion(x: u8) -> bool {
    Even::try_from(x).is_ok()
}

#[declare_target]
fn text_as_an_error(x: u8) -> Option<u8> {
    x.checked_sub(1).ok_or("zero").ok()
}

fn main() {}
