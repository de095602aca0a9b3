//! Sources that are too large or too deep are refused, and the largest that are not fit a browser's stack.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use warpschool_simulator::Module;

/// Half of what wasm has.
const STACK_BYTES: usize = 512 << 10;

fn load(declarations: &str, body: &str) -> Result<(), String> {
    let source = format!(
        "@group(0) @binding(0) var<storage, read_write> out: array<u32>;\n{declarations}\n\
         @compute @workgroup_size(1) fn main(@builtin(local_invocation_index) x: u32) {{ {body} }}"
    );
    let load = move || Module::from_wgsl(&source).map(drop).map_err(|mut errors| errors.remove(0).message);
    std::thread::Builder::new().stack_size(STACK_BYTES).spawn(load).unwrap().join().unwrap()
}

#[track_caller]
fn assert_refused(declarations: &str, body: &str, cause: &str) {
    let message = load(declarations, body).unwrap_err();
    assert!(message.contains(cause), "{message}");
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// `link(i)` for each `i` from 1, last first, so that each is used before it is declared.
fn chain(length: usize, link: impl Fn(usize, usize) -> String) -> String {
    (1..=length).rev().map(|index| link(index, index - 1)).collect()
}

#[test]
fn a_long_source_is_refused() {
    assert_refused(&" ".repeat(10 << 20), "", "The limit is 256 KiB");
}

#[test]
fn structures_that_double_at_each_level_are_refused() {
    let doubling = |levels| {
        chain(levels, |this, last| format!("struct S{this} {{ a: S{last}, b: S{last} }}\n"))
            + "struct S0 { a: u32 }"
    };
    assert_refused(&doubling(28), "let s = S28();", "the structures hold more than");
    assert_eq!(load(&doubling(6), "let s = S6();"), Ok(()));
}

#[test]
fn a_nul_character_is_named() {
    assert_refused("f\0n\0", "", "NUL character");
}

#[test]
fn long_expressions_are_refused() {
    for term in ["+x", "+out[x]", "+array<u32,1>(x)[0]", "&x"] {
        assert_refused(
            "",
            &format!("out[0] = x{};", term.repeat(200_000 / term.len().max(6))),
            "256 operators",
        );
    }
    assert_refused("", &format!("out[0] = {}x;", "~".repeat(30_000)), "256 operators");
    assert_refused("", &format!("out[0] = vec2(x){}.x;", ".yx".repeat(30_000)), "256 operators");
    assert_refused("", &format!("out[0] = {};", nested("(", "x", ")", 30_000)), "32 deep");
    let sums = nested("(", "x", &format!("{})", "+x".repeat(200)), 30);
    assert_refused("", &format!("out[0] = {sums};"), "256 operators");
}

#[test]
fn deep_blocks_are_refused() {
    assert_refused("", &nested("{", "", "}", 30_000), "100 deep");
    assert_refused("", &format!("if x == 0 {{}}{}", " else if x == 1 {}".repeat(10_000)), "`else if`");
    let chains = nested(&format!("if x == 0 {{}}{} else {{", " else if x == 1 {}".repeat(50)), "", "}", 50);
    assert_refused("", &chains, "`else if`");
}

#[test]
fn long_chains_of_declarations_are_refused() {
    let constants =
        |length| "const c0 = 1u;".to_owned() + &chain(length, |i, j| format!("const c{i} = c{j};"));
    assert_refused(&constants(2000), "", "128 deep");
    assert_refused(&constants(5000), "", "2048 declarations");
    assert_refused(&format!("alias T = {};", nested("array<", "u32", ",1>", 20_000)), "", "256 operators");
    let deep_call = |i, j| format!("fn f{i}() {{ {} }}", nested("{", &format!("f{j}();"), "}", 90));
    assert_refused(&("fn f0() {}".to_owned() + &chain(100, deep_call)), "f100();", "160 deep");
}

#[test]
fn code_that_multiplies_is_refused() {
    let calls =
        "fn f0() { out[0]++; }".to_owned() + &chain(60, |i, j| format!("fn f{i}() {{ f{j}(); f{j}(); }}"));
    assert_refused(&calls, "f60();", "too large");
    let arrays = "const c0 = 1;".to_owned() + &chain(40, |i, j| format!("const c{i} = array(c{j}, c{j});"));
    assert_refused(&arrays, "", "constant arrays");
    let locals: String = (1..40).map(|i| format!("const c{i} = array(c{0}, c{0});", i - 1)).collect();
    assert_refused("const c0 = 1;", &locals, "constant arrays");
}

#[test]
fn huge_arrays_are_refused() {
    assert_refused("", "var a: array<u32, 100000000>; out[0] = a[x];", "65536 bytes");
    assert_refused("var<private> a: array<u32, 100000000>;", "out[0] = a[x];", "65536 bytes");
    assert_refused("", "let a = array<u32, 100000000>(); out[0] = a[x];", "constant arrays");
    assert_refused("alias A = array<u32, 1 << 27>;", "let a = A(); out[0] = a[x];", "too large");
    assert_refused(
        "@group(0) @binding(1) var<storage> big: array<u32, 30000000>;",
        "let a = big;",
        "too large",
    );
}

#[test]
fn the_deepest_source_fits_the_stack() {
    for term in ["+x", "*x"] {
        let expression = nested("abs(", &format!("x{}", term.repeat(220)), ")", 31);
        for (open, close, depth) in
            [("if x == 0 {", "}", 98), ("for (;x > 0;) {", "}", 49), ("if x == 0 {} else ", "", 98)]
        {
            let statement = nested(open, &format!("{{ out[0] = {expression}; }}"), close, depth);
            assert_eq!(load("", &statement), Ok(()));
        }
    }
    assert_eq!(load("", &format!("if x > 0{} {{}}", " && x > 0".repeat(80))), Ok(()));
    assert_eq!(load("", &format!("out[0] = {}x;", "~".repeat(150))), Ok(()));
    let types = "alias T0 = u32;".to_owned() + &chain(120, |i, j| format!("struct T{i} {{ a: T{j} }}"));
    assert_eq!(load(&types, "var a = T120(); let b = a;"), Ok(()));
    let calls = "fn f0() {}".to_owned() + &chain(120, |i, j| format!("fn f{i}() {{ f{j}(); }}"));
    assert_eq!(load(&calls, "f120();"), Ok(()));
}

#[test]
fn a_large_flat_source_loads() {
    assert_eq!(load("", &"if x > 0 && x < 9 { out[x] += 1; }\n".repeat(7000)), Ok(()));
    let table = format!("const TABLE = array({});", "-1, ".repeat(2000));
    assert_eq!(load(&table, "out[0] = u32(TABLE[x] + TABLE[x + 1]);"), Ok(()));
}

proptest! {
    #![proptest_config(Config { cases: 1500, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn a_damaged_source_gives_a_module_or_a_message(case: prop::sample::Index, edits: [prop::sample::Index; 4]) {
        let mut cases = include_str!("../wgsl/kernels.txt").split("\n//// ").map(|case| case.split_once('\n').unwrap());
        let (main, common) = cases.next().unwrap();
        let source = case.get(&cases.collect::<Vec<_>>()).1.replace("MAIN", main) + common;
        let mut words: Vec<&str> = source.split_inclusive(|each: char| !each.is_alphanumeric()).collect();
        let replacement = *edits[0].get(&words);
        *edits[1].get_mut(&mut words) = replacement;
        words.truncate(if edits[2].index(8) == 0 { edits[3].index(words.len()) } else { usize::MAX });
        if let Err(diagnostics) = Module::from_wgsl(&words.concat()) {
            prop_assert!(!diagnostics[0].message.is_empty());
        }
    }
}
