use proptest::prelude::*;
use warpschool_classroom_api::{Likeness, LineRange, Passage};
use warpschool_classroom_rules::similarity::{Answer, compare};

use crate::samples::seeded;

const STARTER: &str = "__global__ void blur(const float* in, float* out, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
";

const ORIGINAL: &str = "    float sum = 0.0f;
    for (int k = -3; k <= 3; k++) {
        int j = min(max(i + k, 0), n - 1);
        sum += in[j] * (4 - abs(k));
    }
    out[i] = sum / 16.0f;
";

const DISGUISED: &str = "    // All my own work.
    float total=0.f; /* the
    accumulator */
    for (int step = -3; step <= 3; step++)
    {
        const int at = min(max(i + step, 0), n - 1);
        { total += in[at] * (4 - abs(step)); }
    }
    out[i] = total / 16.0;
";

/// Statements that no other seed gives.
fn own_work(seed: usize) -> String {
    let line = |line: usize| {
        let [a, b, c] = [1, 2, 3].map(|term| seed * 100 + line * 10 + term);
        format!("    out[i + {a}] = in[i] * {b} - {c};\n")
    };
    (0..4).map(line).collect()
}

fn compared(bodies: &[String]) -> Vec<Likeness> {
    let sources: Vec<_> = bodies.iter().map(|body| format!("{STARTER}{body}}}\n")).collect();
    compare(&sources.iter().map(|source| Answer { source, starter: STARTER }).collect::<Vec<_>>())
}

fn pairs(bodies: &[String]) -> Vec<(usize, usize)> {
    compared(bodies).iter().map(|pair| (pair.first, pair.second)).collect()
}

#[test]
fn a_disguised_copy_is_found_with_its_lines() {
    let found = compared(&[own_work(1), ORIGINAL.into(), own_work(2), DISGUISED.into()]);
    let [pair] = &found[..] else { panic!("{found:?}") };
    assert_eq!((pair.first, pair.second, pair.share), (1, 3, 1.0));
    let (first, second) = (LineRange { start: 4, end: 9 }, LineRange { start: 5, end: 12 });
    assert_eq!(pair.passages, [Passage { first, second }]);
}

#[test]
fn the_starter_counts_for_nothing() {
    assert_eq!(pairs(&[String::new(), String::new(), own_work(1)]), []);
}

#[test]
fn what_most_of_the_class_wrote_counts_for_nothing() {
    let mut class: Vec<_> = (0..30).map(|seed| format!("{ORIGINAL}{}", own_work(seed))).collect();
    assert_eq!(pairs(&class), []);
    class[20] = format!("{}{DISGUISED}", own_work(4));
    assert_eq!(pairs(&class), [(4, 20)]);
}

#[test]
fn wgsl_and_opencl_copies_are_found() {
    let wgsl = "fn main(@builtin(global_invocation_id) id: vec3u) { var best = a[id.x];\n\
                for (var k = 1u; k < arrayLength(&a); k++) { best = max(best, a[k]); } b[id.x] = best; }";
    let opencl = "__kernel void top(__global float* a) { int id = get_global_id(0); float best = a[id];\n\
                  while (id > 0) best = fmax(best, a[--id]); a[0] = best; }";
    let copies = [wgsl, opencl].map(|source| source.replace("best", "m").replace("a[", "a [ "));
    let answers = [wgsl, opencl, &copies[0], &copies[1]].map(|source| Answer { source, starter: "" });
    let found: Vec<_> = compare(&answers).iter().map(|pair| (pair.first, pair.second, pair.share)).collect();
    assert_eq!(found, [(0, 2, 1.0), (1, 3, 1.0)]);
}

#[test]
fn a_pair_and_a_ring_are_found_among_a_thousand() {
    let mut class: Vec<_> = (0..1000).map(own_work).collect();
    class[900] = own_work(17);
    let ring = (50..1000).step_by(70);
    ring.clone().for_each(|member| class[member] = ORIGINAL.into());
    let found = pairs(&class);
    let (in_ring, rest): (Vec<_>, Vec<_>) = found.into_iter().partition(|(first, _)| first % 70 == 50);
    assert_eq!(rest, [(17, 900)]);
    assert!(ring.into_iter().all(|member| in_ring.iter().any(|&(a, b)| a == member || b == member)));
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn any_text_gives_lines_that_exist(source in "(/\\*.{0,3}\\*/|[a-c1.é\"\\\\/#;( \n]){0,120}") {
        for pair in compare(&[Answer { source: &source, starter: "" }; 2]) {
            prop_assert_eq!(pair.share, 1.0);
            for Passage { first, second } in pair.passages {
                prop_assert_eq!(first, second);
                prop_assert!(first.start <= first.end && first.end as usize <= source.lines().count());
            }
        }
    }
}
