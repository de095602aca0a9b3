//! Damaged PTX must give an error or an outcome, never a panic or a hang. For a longer search, set
//! `PROPTEST_CASES`.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::RngSeed;
use warpschool_simulator::{Argument, Gpu, Launch, Limits, Module};

/// Calls, local and shared arrays, debug data and most kinds of instruction, as nvcc writes them.
const SAMPLES: [&str; 2] = [include_str!("samples/unoptimised.ptx"), include_str!("samples/optimised.ptx")];
const ODD_TOKENS: &str = "0 1 -1 3 31 32 255 65536 2147483647 4294967295 -2147483648 18446744073709551615 0f7FC00000 \
    { } ( ) [ ] , ; : | ! @ _ + é .b8 .u16 .s64 .f16x2 .bf16 .tf32 .f64 .pred .v2 .v4 .sat .ftz .rz .wide .hi .cc \
    .shared .local .param .volatile .extern %tid.x %clock64 %envreg1 exit trap vprintf malloc free";

#[derive(Debug, Clone, Copy)]
enum Damage {
    /// By a token that begins alike, which mostly keeps the text well-formed.
    Swap,
    Replace,
    Insert,
    Delete,
    CopyLine,
    DeleteLine,
}

fn tokens(text: &str) -> Vec<&str> {
    let is_word = |c: char| c.is_alphanumeric() || "_$%".contains(c);
    let mut starts: Vec<usize> = (text.char_indices().zip([' '].into_iter().chain(text.chars())))
        .filter(|&((_, this), before)| !is_word(this) || !(is_word(before) || before == '.'))
        .map(|((start, _), _)| start)
        .collect();
    starts.push(text.len());
    starts.windows(2).map(|ends| &text[ends[0]..ends[1]]).collect()
}

fn damaged(text: &str, (damage, at, from): (Damage, Index, Index)) -> String {
    let by_line = matches!(damage, Damage::CopyLine | Damage::DeleteLine);
    let mut pieces = if by_line { text.split_inclusive('\n').collect() } else { tokens(text) };
    let solid: Vec<usize> = (0..pieces.len()).filter(|&index| !pieces[index].trim().is_empty()).collect();
    let (at, odd) = (*at.get(&solid), *from.get(&ODD_TOKENS.split(' ').collect::<Vec<_>>()));
    let class = |piece: &str| {
        piece
            .chars()
            .next()
            .map(|first| if first.is_alphanumeric() { first.is_numeric().into() } else { u32::from(first) })
    };
    match damage {
        Damage::Swap => {
            let alike = pieces.iter().copied().filter(|&piece| class(piece) == class(pieces[at]));
            let odd_ones =
                ODD_TOKENS.split(' ').filter(|&piece| class(piece) == class(pieces[at])).cycle().take(500);
            pieces[at] = *from.get(&alike.chain(odd_ones).collect::<Vec<_>>());
        }
        Damage::Replace => pieces[at] = odd,
        Damage::Insert => pieces.insert(at, odd),
        Damage::CopyLine => pieces.insert(at, *from.get(&pieces)),
        Damage::Delete | Damage::DeleteLine => drop(pieces.remove(at)),
    }
    pieces.concat()
}

/// How many kernels ran to their end.
fn run_every_kernel(ptx: &str) -> usize {
    let Ok(module) = Module::from_ptx(ptx) else { return 0 };
    let mut gpu = Gpu::new(Limits { memory_bytes: 1 << 22, warp_instructions: 40_000, printed_bytes: 1000 });
    let Ok(program) = gpu.load(module.clone(), Some(module.clone())) else { return 0 };
    let Ok(buffer) = gpu.allocate(None, 4096) else { return 0 };
    gpu.write(buffer, &[1, 0, 0, 0, 7, 0, 0, 0].repeat(400)).unwrap();
    let ended = module.kernels().iter().filter(|kernel| {
        let value = |bytes: u32| {
            if bytes == 8 {
                buffer.to_le_bytes().to_vec()
            } else {
                [3, 0, 0, 0].into_iter().cycle().take(bytes as usize).collect()
            }
        };
        let arguments: Vec<Argument> =
            kernel.params.iter().map(|param| Argument::Bytes(value(param.bytes))).collect();
        let (kernel, grid, block) = (&kernel.symbol, [2, 1, 1], [32, 2, 1]);
        let outcome = gpu.launch(&Launch {
            program,
            kernel,
            grid,
            block,
            dynamic_shared_bytes: 256,
            arguments: &arguments,
            turn: None,
        });
        assert!(outcome.stopped_by.is_none_or(|kind| outcome.findings.last().unwrap().kind == kind));
        outcome.stopped_by.is_none()
    });
    ended.count()
}

#[test]
fn the_samples_run_undamaged() {
    assert_eq!(SAMPLES.map(run_every_kernel), [2, 2]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), max_shrink_iters: 50, ..Default::default() })]

    #[test]
    fn damaged_ptx_never_panics(
        sample in 0..SAMPLES.len(),
        damages in proptest::collection::vec((prop_oneof![
            12 => Just(Damage::Swap),
            1 => Just(Damage::Replace),
            1 => Just(Damage::Insert),
            1 => Just(Damage::Delete),
            3 => Just(Damage::CopyLine),
            3 => Just(Damage::DeleteLine),
        ], any::<Index>(), any::<Index>()), 1..5),
    ) {
        let ptx = damages.into_iter().fold(SAMPLES[sample].to_owned(), |text, damage| damaged(&text, damage));
        prop_assert!(run_every_kernel(&ptx) <= ptx.matches(".entry").count());
    }
}
