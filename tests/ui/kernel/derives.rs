use omp::prelude::*;

#[derive(Clone, Copy, DeviceCopy)]
struct Labelled {
    value: f32,
    label: &'static str,
}

#[derive(Clone, Copy, DeviceCopy)]
struct Borrowing<'a>(&'a [f32]);

#[derive(Clone, Copy, DeviceCopy)]
#[repr(packed)]
struct Packed(u8, u32);

#[derive(Clone, Copy, DeviceCopy)]
#[repr(u8)]
enum Shape {
    Point = 3,
    Circle(f32),
}

#[derive(Clone, Copy, DeviceCopy)]
enum Source<'a> {
    Uniform(f32),
    Table(&'a [f32]),
}



#[derive(DeviceView)]
struct Misspelled {
    #[omp(skipped)]
    name: String,
}

fn main() {}
