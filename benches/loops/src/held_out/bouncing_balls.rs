//! Balls that fall with drag for some steps, and bounce off the floor and two walls.

use crate::prelude::*;

#[derive(Clone, Copy, Debug, DeviceCopy, Pod, Zeroable)]
#[repr(C)]
pub struct Ball {
    x: f32,
    y: f32,
    vx: f32,
    vy: f32,
}

#[contenders]
mod plain {
    #[declare_target]
    fn advance(ball: &mut Ball, dt: f32) {
        let drag = 1.0 - 0.1 * dt * (ball.vx * ball.vx + ball.vy * ball.vy).sqrt();
        ball.vx *= drag;
        ball.vy = ball.vy * drag - 9.81 * dt;
        ball.x += ball.vx * dt;
        ball.y += ball.vy * dt;
        if ball.y < 0.0 {
            ball.y = -ball.y;
            ball.vy *= -0.8;
        }
        if ball.x < 0.0 || ball.x > 1.0 {
            ball.vx = -ball.vx;
        }
    }

    #[target]
    pub fn run(later: &mut [Ball], balls: &[Ball], steps: usize, dt: f32) {
        #[rayon(elements(later).for_each(|(i, mut later)| BODY))]
        #[parallel_for]
        for i in 0..balls.len() {
            let mut ball = balls[i];
            for _ in 0..steps {
                advance(&mut ball, dt);
            }
            later[i] = ball;
        }
    }
}

pub fn measure(bench: &Bench) -> Result<Row, Error> {
    let (n, steps) = bench.size((4_000_000, 50), (60_000, 30), (1001, 9));
    let balls = &random(n, 1, |random| Ball {
        x: random.f32(),
        y: random.f32(),
        vx: random.f32() - 0.5,
        vy: random.f32(),
    });
    bench.exactly(
        &format!("{n} x {steps}"),
        Shape::flat(n),
        &plain::Inputs { balls, steps, dt: 0.02 },
    )
}
