// The map from x to a x + c. Unsigned arithmetic wraps round, which is the "modulo 2^32".
struct Jump {
    a: u32,
    c: u32,
}

struct Params {
    first: i32,
    last: i32,
}

@group(0) @binding(0) var<storage, read> seed: array<u32>;
@group(0) @binding(1) var<storage, read_write> states: array<u32>;
@group(0) @binding(2) var<uniform> params: Params;

// The one jump that equals so many steps of the generator.
fn jump_of(steps: i32) -> Jump {
    var total = Jump(1u, 0u);
    // BEGIN SOLUTION: Take a jump of 1, 2, 4, ... steps for each bit that is set in steps.
    var power = Jump(1664525u, 1013904223u);
    for (var bits = steps; bits > 0; bits >>= 1u) {
        if ((bits & 1) == 1) {
            total = Jump(power.a * total.a, power.a * total.c + power.c);
        }
        // The same jump twice.
        power = Jump(power.a * power.a, power.a * power.c + power.c);
    }
    // END SOLUTION
    return total;
}

// Fills states[params.first] to states[params.last - 1]. states[i] is i + 1 steps on from seed[0].
@compute @workgroup_size(64)
fn generate(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let t = i32(id.x);
    let threads = 64 * i32(groups.x);
    // BEGIN SOLUTION: Jump to this invocation's first state, and then leap over the others' states.
    let start = jump_of(params.first + t + 1);
    let leap = jump_of(threads);
    var x = start.a * seed[0] + start.c;
    for (var i = params.first + t; i < params.last; i += threads) {
        states[i] = x;
        x = leap.a * x + leap.c;
    }
    // END SOLUTION
}
