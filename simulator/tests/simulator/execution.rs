use warpschool_api::FindingKind;

use crate::support::{kernel, run_ptx};

#[test]
fn lanes_reconverge_after_loops_of_different_lengths() {
    let body = "mov.u32 %r3, 0;
        again: add.u32 %r3, %r3, 1; setp.le.u32 %p0, %r3, %t; @%p0 bra again;
        activemask.b32 %r4; add.u32 %r4, %r4, %r3; st.global.u32 [%own], %r4;";
    let (outcome, data) = run_ptx(&kernel("", body), 1, 32, &[9; 32]);
    assert_eq!(data, (0..32).collect::<Vec<_>>());
    assert_eq!(outcome.report.counters.divergent_branches, 31);
    assert_eq!(outcome.report.counters.global_store_requests, 1);
}

#[test]
fn recursion_keeps_each_levels_registers() {
    let fibonacci = ".func (.param .b32 out) fib(.param .b32 n) {
        .reg .b32 %n, %a, %b; .reg .pred %p; .param .b32 arg; .param .b32 got;
        ld.param.b32 %n, [n]; st.param.b32 [out], %n; setp.lt.u32 %p, %n, 2; @%p ret;
        sub.u32 %a, %n, 1; st.param.b32 [arg], %a; call (got), fib, (arg); ld.param.b32 %a, [got];
        sub.u32 %b, %n, 2; st.param.b32 [arg], %b; call (got), fib, (arg); ld.param.b32 %b, [got];
        add.u32 %a, %a, %b; st.param.b32 [out], %a; ret; }";
    let body = "{ .param .b32 arg; .param .b32 got; st.param.b32 [arg], %t; call (got), fib, (arg);
        ld.param.b32 %r3, [got]; } st.global.u32 [%own], %r3;";
    let (outcome, data) = run_ptx(&kernel(fibonacci, body), 1, 10, &[0; 10]);
    assert_eq!(outcome.findings, []);
    assert_eq!(data, [0, 1, 1, 2, 3, 5, 8, 13, 21, 34]);
}

#[test]
fn a_block_can_wait_for_a_later_one() {
    let body = "setp.eq.u32 %p0, %t, 3; @%p0 bra go;
        wait: atom.global.add.u32 %r3, [%own+4], 0; setp.eq.u32 %p1, %r3, 0; @%p1 bra wait;
        go: atom.global.exch.b32 %r3, [%own], 7;";
    let (outcome, data) = run_ptx(&kernel("", body), 4, 1, &[0; 4]);
    assert_eq!((outcome.findings, data), (vec![], vec![7; 4]));
}

#[test]
fn an_unknown_instruction_is_named_only_when_reached() {
    let body = "setp.eq.u32 %p0, %t, 40; .loc 1 7 0\n @%p0 add.fancy.u32 %r3, %t, 1;";
    assert_eq!(run_ptx(&kernel("", body), 1, 32, &[0]).0.findings, []);
    let (outcome, _) = run_ptx(&kernel("", body), 1, 64, &[0]);
    assert_eq!(outcome.stopped_by, Some(FindingKind::Unsupported));
    assert_eq!(outcome.findings[0].line, Some(7));
    assert_eq!(
        outcome.findings[0].message,
        "The simulator does not support the PTX instruction `add.fancy.u32`."
    );
}

#[test]
fn an_endless_loop_is_blamed_on_the_outer_loop() {
    let body = "outer: mov.u32 %r3, 0;
        .loc 1 5 0\n inner: add.u32 %r3, %r3, 1; setp.lt.u32 %p0, %r3, 100; @%p0 bra inner;
        .loc 1 4 0\n bra outer;";
    let (outcome, _) = run_ptx(&kernel("", body), 1, 64, &[0]);
    assert_eq!((outcome.stopped_by, outcome.findings[0].line), (Some(FindingKind::EndlessLoop), Some(4)));
}
