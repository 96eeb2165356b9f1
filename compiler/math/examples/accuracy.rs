//! Prints the worst measured error of each function, as a Markdown table.
//!
//! `cargo run --release -p omp-math --example accuracy` takes about a minute.

#[path = "../tests/accuracy/measure/mod.rs"]
mod measure;

use measure::{FORMATS, FUNCTIONS, Function};

const SINGLE_SAMPLES: u64 = 5_000_000;
const DOUBLE_SAMPLES: u64 = 1_000_000;

fn main() {
    println!(
        "Worst error in ULP, over {SINGLE_SAMPLES} `f32` and {DOUBLE_SAMPLES} `f64` samples.\n"
    );
    println!("| Function | `f32` | at | `f64` | at |\n|---|---|---|---|---|");
    for function in &FUNCTIONS {
        println!("| `{}` | {} |", function.name, cells(function).join(" | "));
    }
}

fn cells(function: &Function) -> [String; 2] {
    FORMATS.map(|format| {
        let worst = function.worst(format, format.select(SINGLE_SAMPLES, DOUBLE_SAMPLES));
        let show = |x: f64| format.select(format!("{:?}", x as f32), format!("{x:?}"));
        let (x, y) = worst.arguments;
        let place = match (worst.error == 0.0, function.is_binary) {
            (true, _) => String::new(),
            (false, false) => show(x),
            (false, true) => format!("{}, {}", show(x), show(y)),
        };
        // Rounded up, so that the table never claims too much.
        format!("{:.2} | {place}", (worst.error * 100.0).ceil() / 100.0)
    })
}
