use omp::prelude::*;

struct Origin {
    height: f32,
}

#[derive(DeviceView)]
struct Mesh {
    name: String,
    origin: Origin,
}

#[declare_target]
impl Mesh {
    fn has_name(&self) -> bool {
        !self.name.is_empty()
    }

    fn height(&self) -> f32 {
        self.origin.height
    }
}

#[derive(DeviceView)]
struct Countdown(u32);

#[declare_target]
impl Iterator for Countdown {
    type Item = u32;

    fn next(&mut self) -> Option<u32> {
        self.0 = self.0.checked_sub(1)?;
        Some(self.0)
    }

    fn count(self) -> usize {
        self.0 as usize
    }
}

fn main() {}
