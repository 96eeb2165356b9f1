//! A step of Conway's Life on a torus, with a byte for each cell.

use crate::prelude::*;

#[contenders]
mod plain {
    #[target]
    pub fn run(next: &mut [u8], cells: &[u8], width: usize, height: usize) {
        #[rayon(next.par_chunks_mut(width).enumerate().for_each(|(y, row)| BODY))]
        #[parallel_for]
        for (y, row) in next.chunks_mut(width).enumerate() {
            let (up, down) = ((y + height - 1) % height, (y + 1) % height);
            for (x, cell) in row.iter_mut().enumerate() {
                let (left, right) = ((x + width - 1) % width, (x + 1) % width);
                let at = |y: usize, x: usize| cells[y * width + x];
                let above = at(up, left) + at(up, x) + at(up, right);
                let below = at(down, left) + at(down, x) + at(down, right);
                let neighbours = above + at(y, left) + at(y, right) + below;
                *cell = u8::from(neighbours == 3 || (neighbours == 2 && at(y, x) == 1));
            }
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (width, height) = bench.size((1000, 50_000), (1000, 600), (131, 27));
    let cells = &random(width * height, 1, |random| u8::from(random.u8(..3) == 0));
    let inputs = plain::Inputs { cells, width, height };
    bench.exactly(&format!("{width} x {height}"), Shape::rows(height, width), &inputs)
}
