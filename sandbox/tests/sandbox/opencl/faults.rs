//! Twins of the faulty CUDA programs, and the faults that only OpenCL has. Each must be reported with the
//! kind and on the lines that its `BUG` comments give.

use warpschool_api::Finding;

use super::run;

/// Groups have 64 work-items. `data` has the words 1 to 100.
fn findings(groups: u32, body: &str) -> Vec<Finding> {
    let head = "__kernel void k(__global int* data, __global int* unset, __local int* given) { \
                int t = get_local_id(0), i = get_global_id(0);";
    run(&format!("{head}{body}\n}}"), groups).0.findings
}

#[track_caller]
fn assert_found(groups: u32, kind: &str, mention: &str, body: &str) {
    let findings = findings(groups, body);
    let marked =
        (1..).zip(body.lines()).filter(|(_, line)| line.contains("// BUG")).map(|(number, _)| number);
    let lines = findings.iter().flat_map(|finding| [finding.line, finding.other_line]).flatten();
    assert_eq!(std::collections::BTreeSet::from_iter(lines), marked.collect(), "{findings:#?}");
    assert!(findings.iter().all(|finding| finding.kind.id() == kind && finding.is_error()), "{findings:#?}");
    assert!(findings[0].message.contains(mention), "{findings:#?}");
}

#[test]
fn barrier_in_branch() {
    let body = "
        if (t < 32) barrier(CLK_LOCAL_MEM_FENCE); // BUG
        barrier(CLK_LOCAL_MEM_FENCE); // BUG";
    assert_found(1, "barrier-divergence", "ork-item", body);
}

#[test]
fn return_before_a_barrier() {
    let body = "
        if (t >= 40) return;
        barrier(CLK_LOCAL_MEM_FENCE); // BUG";
    assert_found(1, "barrier-divergence", "ork-item", body);
}

#[test]
fn block_of_the_wrong_size() {
    let findings = run("__attribute__((reqd_work_group_size(32, 1, 1))) __kernel void k() {}", 1).0.findings;
    assert_eq!(findings[0].kind.id(), "invalid-launch");
}

#[test]
fn copy_too_large() {
    let body = "
        event_t copied = async_work_group_copy(given, data, 100, 0); // BUG
        wait_group_events(1, &copied);";
    assert_found(1, "out-of-bounds", "`given[64]`", body);
}

#[test]
fn endless_loop() {
    let body = "
        for (int stride = data[31]; stride >= 0; stride /= 2) barrier(CLK_LOCAL_MEM_FENCE); // BUG";
    assert_found(1, "endless-loop", "", body);
}

#[test]
fn histogram_no_atomics() {
    let body = "
        __local int bins[16];
        if (t < 16) bins[t] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_inc(&bins[i % 13]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < 16) {
            int before = data[t]; // BUG
            data[t] = before + bins[t]; // BUG
        }";
    assert_found(2, "race", "`data[", body);
    assert_eq!(findings(1, body), []);
}

#[test]
fn host_pointer_argument() {
    let body = "
        __global int* host = (__global int*)(0x555555550000 + 4 * data[0]);
        unset[t] = host[t]; // BUG";
    assert_found(1, "invalid-pointer", "", body);
}

#[test]
fn inplace_stencil() {
    let body = "
        int sum = 0, inside = i > 0 && i < 99;
        if (inside) sum = data[i - 1] + data[i + 1]; // BUG
        barrier(CLK_GLOBAL_MEM_FENCE);
        if (inside) data[i] = sum; // BUG";
    assert_found(2, "race", "`data[6", body);
    assert_eq!(findings(1, body), []);
}

#[test]
fn a_barrier_orders_only_the_memory_that_it_names() {
    let body = "
        MEMORY[t] = t + 7; // BUG
        barrier(FLAGS);
        unset[t] = MEMORY[63 - t]; // BUG";
    let with = |memory, flags| body.replace("MEMORY", memory).replace("FLAGS", flags);
    assert_found(1, "race", "`data[", &with("data", "CLK_LOCAL_MEM_FENCE"));
    assert_found(1, "race", "`given[", &with("given", "CLK_GLOBAL_MEM_FENCE"));
    assert_eq!(findings(1, &with("data", "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE")), []);
    assert_eq!(findings(1, &with("given", "data[0]")), []);
}

#[test]
fn a_compare_and_swap_loop_is_not_told_to_add_a_barrier() {
    let body = "
        int old = data[0], guess;
        do { guess = old; old = atomic_cmpxchg(data, guess, guess + 1); } while (old != guess);";
    let findings = findings(1, body);
    assert!(!findings[0].is_error(), "{findings:#?}");
    assert!(
        findings[0].advice.as_deref().is_some_and(|advice| advice.contains("first guess")),
        "{findings:#?}"
    );
}

#[test]
fn local_array_overrun() {
    let body = "
        int before = 1, counts[9] = {0}, after = 2;
        for (int v = data[t]; v > 0; v /= 10)
            counts[v % 10]++; // BUG
        unset[t] = before + counts[0] + after;";
    assert_found(1, "out-of-bounds", "`counts[9]`", body);
}

#[test]
fn misaligned_float4() {
    let body = "
        int4 v = *(__global int4*)(data + t % 8 * 10); // BUG
        unset[t] = v.x + v.y + v.z + v.w;";
    assert_found(1, "misaligned", "`data", body);
    assert_eq!(findings(1, &body.replace("*(__global int4*)(", "vload4(0, ")), []);
}

#[test]
fn missing_bounds_check() {
    assert_found(2, "out-of-bounds", "`data[100]`", "\ndata[i] = i * i; // BUG");
}

#[test]
fn shared_into_neighbour() {
    let body = "
        __local int rotated[64], weights[64];
        rotated[t] = 0;
        weights[t] = t + 1;
        barrier(CLK_LOCAL_MEM_FENCE);
        rotated[t + 2] = data[t]; // BUG
        barrier(CLK_LOCAL_MEM_FENCE);
        unset[t] = rotated[t] * weights[63 - t];";
    assert_found(1, "out-of-bounds", "`rotated[64]`", body);
}

#[test]
fn shared_overrun() {
    let body = "
        given[t] = data[t];
        barrier(CLK_LOCAL_MEM_FENCE);
        unset[t] = given[t + 1]; // BUG";
    assert_found(1, "out-of-bounds", "`given[64]`", body);
}

#[test]
fn shared_read_after_write() {
    let body = "
        __local int tile[8][9];
        tile[t / 8][t % 8] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        tile[t / 8][t % 8] = data[t]; // BUG
        unset[t] = tile[t % 8][t / 8]; // BUG";
    assert_found(1, "race", "`tile[", body);
}

#[test]
fn unset_global_accumulator() {
    assert_found(1, "uninitialized", "`unset[0]`", "\nunset[t] += data[t]; // BUG");
}

#[test]
fn unset_shared_tail() {
    let body = "
        __local int sums[64];
        if (t < 50) sums[t] = data[t];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (t < 32) unset[t] = sums[t] + sums[t + 32]; // BUG";
    assert_found(1, "uninitialized", "`sums[50]`", body);
}

#[test]
fn unset_variable() {
    let body = "
        int sum;
        for (int j = 0; j < 4; j++) sum += data[j]; // BUG
        unset[t] = sum;";
    assert_found(1, "uninitialized", "`sum`", body);
}

#[test]
fn warp_synchronous_reduction() {
    let body = "
        volatile __local int* sums = given;
        sums[t] = data[t];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int step = 16; step > 0; step /= 2)
            if (t < 16) sums[t] += sums[t + step]; // BUG";
    assert_found(1, "race", "`given[", body);
}
