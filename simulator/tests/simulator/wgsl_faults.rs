//! Twins of the faulty CUDA programs, and the faults that only WGSL has. Each must be reported with the
//! kind and on the lines that its `BUG` comments give.

use warpschool_simulator::Module;

use crate::wgsl::run;

const HEAD: &str = "
@group(0) @binding(0) var<storage, read_write> data: array<u32>;
@group(0) @binding(1) var<storage, read_write> unset: array<u32>;";

/// `MAIN` has 64 invocations. `data` has the words 1 to 100.
fn source(text: &str) -> String {
    let main = "@compute @workgroup_size(64) fn main(@builtin(local_invocation_index) t: u32, \
                @builtin(global_invocation_id) id: vec3u) { _ = &data; _ = &unset;";
    text.replace("MAIN {", main) + HEAD
}

fn marked_lines(text: &str) -> Vec<u32> {
    (1..).zip(text.lines()).filter(|(_, line)| line.contains("// BUG")).map(|(number, _)| number).collect()
}

#[track_caller]
fn assert_found(workgroups: u32, kind: &str, mention: &str, text: &str) {
    let findings = run(&source(text), workgroups, &mut [(1..=100).collect(), Vec::new()]).findings;
    let mut lines: Vec<u32> =
        findings.iter().flat_map(|finding| [finding.line, finding.other_line]).flatten().collect();
    lines.sort_unstable();
    lines.dedup();
    assert_eq!(lines, marked_lines(text), "{findings:#?}");
    assert!(findings.iter().all(|finding| finding.kind.id() == kind && finding.is_error()), "{findings:#?}");
    assert!(findings[0].message.contains(mention), "{findings:#?}");
}

#[track_caller]
fn assert_clean(workgroups: u32, text: &str) {
    assert_eq!(run(&source(text), workgroups, &mut [(1..=100).collect(), Vec::new()]).findings, []);
}

#[track_caller]
fn assert_refused(mention: &str, text: &str) {
    let refusal = Module::from_wgsl(&source(text)).unwrap_err().remove(0);
    assert_eq!(vec![refusal.span.unwrap().line], marked_lines(text));
    assert!(refusal.message.contains(mention), "{}", refusal.message);
}

#[test]
fn barrier_in_branch() {
    let text = "MAIN {
        if (t < 32) {
            workgroupBarrier(); // BUG
        }
        workgroupBarrier();
    }";
    assert_refused("the condition on line 2 depends on `t`", text);
}

#[test]
fn block_too_large() {
    assert_refused("1 to 256 invocations", "@compute @workgroup_size(40, 40) fn main() {} // BUG");
}

#[test]
fn endless_loop() {
    let text = "MAIN {
        for (var stride = 32; stride >= 0; stride /= 2) { workgroupBarrier(); } // BUG
    }";
    assert_found(1, "endless-loop", "", text);
}

#[test]
fn histogram_no_atomics() {
    let text = "var<workgroup> bins: array<atomic<u32>, 16>;
    MAIN {
        atomicAdd(&bins[id.x % 13], 1u);
        workgroupBarrier();
        if (t < 16) {
            let before = data[t]; // BUG
            data[t] = before + atomicLoad(&bins[t]); // BUG
        }
    }";
    assert_found(2, "race", "`data[", text);
    assert_clean(1, text);
}

#[test]
fn inplace_stencil() {
    let text = "MAIN {
        var sum = 0u;
        let inside = id.x > 0 && id.x < 99;
        if (inside) { sum = data[id.x - 1] + data[id.x + 1]; } // BUG
        storageBarrier();
        if (inside) { data[id.x] = sum; } // BUG
    }";
    assert_found(2, "race", "`data[6", text);
    assert_clean(1, text);
}

#[test]
fn each_barrier_orders_only_its_own_memory() {
    let text = "var<workgroup> tile: array<u32, 64>;
    MAIN {
        MEMORY[t] = t + 7; // BUG
        BARRIER();
        unset[t] = MEMORY[63 - t]; // BUG
    }";
    let with = |memory, barrier| text.replace("MEMORY", memory).replace("BARRIER", barrier);
    assert_found(1, "race", "`data[", &with("data", "workgroupBarrier"));
    assert_found(1, "race", "`tile[", &with("tile", "storageBarrier"));
    assert_found(1, "race", "No `storageBarrier()` lies between", &with("data", "workgroupBarrier"));
    assert_clean(1, &with("data", "storageBarrier"));
    assert_clean(1, &with("tile", "workgroupBarrier"));
}

#[test]
fn local_array_overrun() {
    let text = "MAIN {
        var counts: array<u32, 9>;
        for (var v = data[t]; v > 0; v /= 10) {
            counts[v % 10]++; // BUG
        }
        unset[t] = counts[0];
    }";
    assert_found(1, "out-of-bounds", "`counts[9]`", text);
}

#[test]
fn missing_bounds_check() {
    let text = "MAIN {
        data[id.x] = id.x * id.x; // BUG
    }";
    assert_found(2, "out-of-bounds", "`data[100]`", text);
}

#[test]
fn shared_into_neighbour() {
    let text = "var<workgroup> rotated: array<u32, 64>;
    var<workgroup> weights: array<u32, 64>;
    MAIN {
        weights[t] = t + 1;
        rotated[t + 2] = data[t]; // BUG
        workgroupBarrier();
        unset[t] = rotated[t] * weights[63 - t];
    }";
    assert_found(1, "out-of-bounds", "`rotated[64]`", text);
}

#[test]
fn shared_overrun() {
    let text = "var<workgroup> tile: array<u32, 64>;
    fn left(i: i32) -> u32 {
        return tile[i - 1]; // BUG
    }
    MAIN { unset[t] = left(i32(t)); }";
    assert_found(1, "out-of-bounds", "`tile[-1]`", text);
}

#[test]
fn an_index_may_not_stray_into_the_next_row_or_past_a_value() {
    let text = "var<workgroup> tile: array<array<u32, 8>, 16>;
    const TABLE = array(1u, 2u, 3u);
    MAIN {
        unset[t] = READ; // BUG
    }";
    assert_found(1, "out-of-bounds", "`tile[0][8]`", &text.replace("READ", "tile[0][t % 9]"));
    assert_found(1, "out-of-bounds", "`TABLE[3]`", &text.replace("READ", "TABLE[t % 4]"));
    assert_found(1, "out-of-bounds", "[3]", &text.replace("READ", "id[t % 4]"));
    assert_found(1, "out-of-bounds", "`data[100]`", &text.replace("READ", "data[100]"));
}

#[test]
fn shared_read_after_write() {
    let text = "var<workgroup> tile: array<array<u32, 9>, 8>;
    MAIN {
        tile[t / 8][t % 8] = data[t]; // BUG
        unset[t] = tile[t % 8][t / 8]; // BUG
    }";
    assert_found(1, "race", "`tile[", text);
}

#[test]
fn shuffle_short_mask() {
    let text = "enable subgroups;
    MAIN {
        if (t < 16) {
            unset[t] = subgroupShuffleDown(data[t], 8); // BUG
        }
    }";
    assert_refused("every invocation of a subgroup", text);
    assert_found(1, "warp-mask", "", &format!("diagnostic(off, subgroup_uniformity); {text}"));
}

#[test]
fn unset_global_accumulator() {
    let text = "MAIN {
        unset[t] += data[t]; // BUG
    }";
    assert_found(1, "uninitialized", "`unset[0]`", text);
}

#[test]
fn workgroup_memory_and_variables_start_as_zeros() {
    let text = "var<workgroup> tile: array<u32, 64>;
    MAIN { var small: u32; var large: array<u32, 100>; if (tile[t] + small + large[t] > 0) { data[100] = 1; } }";
    assert_clean(1, text);
}

#[test]
fn warp_synchronous_reduction() {
    let text = "var<workgroup> sums: array<u32, 64>;
    MAIN {
        sums[t] = data[t];
        workgroupBarrier();
        for (var half = 16u; half > 0; half /= 2) {
            if (t < half) { sums[t] += sums[t + half]; } // BUG
        }
    }";
    assert_found(1, "race", "`sums[", text);
}
