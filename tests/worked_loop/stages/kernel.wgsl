// __omp_offloading_worked_loop_vec_mult_l6

struct Parameters {
    zero0: u32,
    zero1: u32,
    argument0: vec2<u32>,
    argument1: vec2<u32>,
    b0_base: u32,
    b1_base: u32,
    b2_base: u32,
}

@group(0) @binding(0) var<uniform> parameters: Parameters;
@group(0) @binding(1) var<storage, read_write> b0_words: array<u32>;
@group(0) @binding(3) var<storage, read_write> b1_words: array<u32>;
@group(0) @binding(5) var<storage, read_write> b2_words: array<u32>;

fn first_f32(a: u32) -> f32 { return bitcast<f32>(hide_f32(a)); }

fn fmul_f32(a: u32, b: u32) -> u32 {
    return bitcast<u32>(first_f32(a) * second_f32(b));
}

fn hide_f32(a: u32) -> u32 { return a + u32(parameters.zero0) * 1u; }

fn join(lower: u32, upper: u32) -> u64 { return u64(lower) | (u64(upper) << 32u); }

fn low(a: u64) -> u32 { return u32(a); }

fn second_f32(b: u32) -> f32 {
    return bitcast<f32>(b + u32(parameters.zero1) * 1u);
}

@compute @workgroup_size(256)
fn main(
    @builtin(local_invocation_id) thread: vec3<u32>,
    @builtin(workgroup_id) team: vec3<u32>,
    @builtin(num_workgroups) teams: vec3<u32>,
) {
    var x0: u32;
    let v0 = 768u;
    let v1 = 256u;
    let v2 = 10u;
    let v3 = 2u;
    let v4 = 1024lu;
    let v5 = 2048lu;
    let v6 = 3072lu;
    let v7 = join(parameters.argument0.x, parameters.argument0.y);
    let v8 = join(parameters.argument1.x, parameters.argument1.y);
    let v9 = low(v7);
    let v10 = low(v8);
    let v11 = team.x;
    let v12 = teams.x;
    let v13 = thread.x;
    let v14 = v11 << v2;
    let v15 = v13 + v14;
    let v16 = v12 << v2;
    x0 = v15;
    let v17 = v15 + v0;
    let v18 = v17 < v10;
    if v18 {
        loop {
            let v19 = x0;
            let v20 = v9 + v19;
            let v21 = join(v20, 0u);
            let v22 = v21 << v3;
            let v23 = b0_words[(parameters.b0_base + low(v22)) >> 2u];
            let v24 = b1_words[(parameters.b1_base + low(v22)) >> 2u];
            let v25 = fmul_f32(v23, v24);
            b2_words[(parameters.b2_base + low(v22)) >> 2u] = v25;
            let v26 = v22 + v4;
            let v27 = b0_words[(parameters.b0_base + low(v26)) >> 2u];
            let v28 = b1_words[(parameters.b1_base + low(v26)) >> 2u];
            let v29 = fmul_f32(v27, v28);
            b2_words[(parameters.b2_base + low(v26)) >> 2u] = v29;
            let v30 = v22 + v5;
            let v31 = b0_words[(parameters.b0_base + low(v30)) >> 2u];
            let v32 = b1_words[(parameters.b1_base + low(v30)) >> 2u];
            let v33 = fmul_f32(v31, v32);
            b2_words[(parameters.b2_base + low(v30)) >> 2u] = v33;
            let v34 = v22 + v6;
            let v35 = b0_words[(parameters.b0_base + low(v34)) >> 2u];
            let v36 = b1_words[(parameters.b1_base + low(v34)) >> 2u];
            let v37 = fmul_f32(v35, v36);
            b2_words[(parameters.b2_base + low(v34)) >> 2u] = v37;
            let v38 = v16 + v19;
            x0 = v38;
            let v39 = v38 + v0;
            let v40 = v39 < v10;
            let v41 = !v40;
            if v41 {
                break;
            }
        }
    }
    let v42 = x0;
    let v43 = v42 < v10;
    if v43 {
        loop {
            let v44 = x0;
            let v45 = v9 + v44;
            let v46 = join(v45, 0u);
            let v47 = v46 << v3;
            let v48 = b0_words[(parameters.b0_base + low(v47)) >> 2u];
            let v49 = b1_words[(parameters.b1_base + low(v47)) >> 2u];
            let v50 = fmul_f32(v48, v49);
            b2_words[(parameters.b2_base + low(v47)) >> 2u] = v50;
            let v51 = v44 + v1;
            x0 = v51;
            let v52 = v51 < v10;
            let v53 = !v52;
            if v53 {
                break;
            }
        }
    }
}
