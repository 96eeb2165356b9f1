struct Ball { float x, y, vx, vy; };

export void bouncing_balls(uniform int begin, uniform int end, uniform Ball later[],
                           const uniform Ball balls[], uniform int balls_len, uniform int steps,
                           uniform float dt) {
    foreach (i = begin ... end) {
        Ball ball = balls[i];
        for (uniform int step = 0; step < steps; step++) {
            float drag = 1 - 0.1f * dt * sqrt(ball.vx * ball.vx + ball.vy * ball.vy);
            ball.vx *= drag;
            ball.vy = ball.vy * drag - 9.81f * dt;
            ball.x += ball.vx * dt;
            ball.y += ball.vy * dt;
            if (ball.y < 0) {
                ball.y = -ball.y;
                ball.vy *= -0.8f;
            }
            if (ball.x < 0 || ball.x > 1) ball.vx = -ball.vx;
        }
        later[i] = ball;
    }
}
