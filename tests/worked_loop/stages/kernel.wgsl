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
    let v1 = 256lu;
    let v2 = 512lu;
    let v3 = 768lu;
    let v4 = 256u;
    let v5 = 10u;
    let v6 = 2u;
    let v7 = join(parameters.argument0.x, parameters.argument0.y);
    let v8 = join(parameters.argument1.x, parameters.argument1.y);
    let v9 = low(v8);
    let v10 = team.x;
    let v11 = teams.x;
    let v12 = thread.x;
    let v13 = v10 << v5;
    let v14 = v12 + v13;
    let v15 = v11 << v5;
    x0 = v14;
    let v16 = v14 + v0;
    let v17 = v16 < v9;
    if v17 {
        loop {
            let v18 = x0;
            let v19 = join(v18, 0u);
            let v20 = v7 + v19;
            let v21 = v20 << v6;
            let v22 = b0_words[(parameters.b0_base + low(v21)) >> 2u];
            let v23 = b1_words[(parameters.b1_base + low(v21)) >> 2u];
            let v24 = fmul_f32(v22, v23);
            b2_words[(parameters.b2_base + low(v21)) >> 2u] = v24;
            let v25 = v19 + v1;
            let v26 = v7 + v25;
            let v27 = v26 << v6;
            let v28 = b0_words[(parameters.b0_base + low(v27)) >> 2u];
            let v29 = b1_words[(parameters.b1_base + low(v27)) >> 2u];
            let v30 = fmul_f32(v28, v29);
            b2_words[(parameters.b2_base + low(v27)) >> 2u] = v30;
            let v31 = v19 + v2;
            let v32 = v7 + v31;
            let v33 = v32 << v6;
            let v34 = b0_words[(parameters.b0_base + low(v33)) >> 2u];
            let v35 = b1_words[(parameters.b1_base + low(v33)) >> 2u];
            let v36 = fmul_f32(v34, v35);
            b2_words[(parameters.b2_base + low(v33)) >> 2u] = v36;
            let v37 = v19 + v3;
            let v38 = v7 + v37;
            let v39 = v38 << v6;
            let v40 = b0_words[(parameters.b0_base + low(v39)) >> 2u];
            let v41 = b1_words[(parameters.b1_base + low(v39)) >> 2u];
            let v42 = fmul_f32(v40, v41);
            b2_words[(parameters.b2_base + low(v39)) >> 2u] = v42;
            let v43 = v15 + v18;
            x0 = v43;
            let v44 = v43 + v0;
            let v45 = v44 < v9;
            let v46 = !v45;
            if v46 {
                break;
            }
        }
    }
    let v47 = x0;
    let v48 = v47 < v9;
    if v48 {
        loop {
            let v49 = x0;
            let v50 = join(v49, 0u);
            let v51 = v7 + v50;
            let v52 = v51 << v6;
            let v53 = b0_words[(parameters.b0_base + low(v52)) >> 2u];
            let v54 = b1_words[(parameters.b1_base + low(v52)) >> 2u];
            let v55 = fmul_f32(v53, v54);
            b2_words[(parameters.b2_base + low(v52)) >> 2u] = v55;
            let v56 = v49 + v4;
            x0 = v56;
            let v57 = v56 < v9;
            let v58 = !v57;
            if v58 {
                break;
            }
        }
    }
}
