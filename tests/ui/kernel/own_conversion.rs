use omp::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Level(i32);

#[declare_target]
impl From<Level> for i32 {
    fn from(level: Level) -> Self {
        level.0
    }
}

impl Level {
    fn into(self) -> i32 {
        0
    }
}

#[declare_target]
fn number(level: Level) -> i32 {
    level.into()
}

fn main() {}
