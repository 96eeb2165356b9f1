typedef struct { float x, y, vx, vy; } Ball;

KERNEL bouncing_balls(int n, Ball *restrict later, const Ball *balls, int balls_len, int steps, float dt) {
#pragma omp parallel for simd
    FOR_X(i, n) {
        float x = balls[i].x, y = balls[i].y, vx = balls[i].vx, vy = balls[i].vy;
        for (int step = 0; step < steps; step++) {
            float drag = 1 - 0.1f * dt * sqrtf(vx * vx + vy * vy);
            vx *= drag;
            vy = vy * drag - 9.81f * dt;
            x += vx * dt;
            y += vy * dt;
            if (y < 0) y = -y, vy *= -0.8f;
            if (x < 0 || x > 1) vx = -vx;
        }
        later[i].x = x, later[i].y = y, later[i].vx = vx, later[i].vy = vy;
    }
}
