//! Reads a run's counters as a tutor would: what is wasted, where, by how much, and the usual mend.

use crate::cost::WARP;
use crate::{Counters, Language, LaunchReport, LineCounters, OccupancyLimit, Profile};

/// Waste on a line that costs less than this share is not worth a student's time.
const LEAST_SHARE: f64 = 0.02;
const MOST_ADVICE: usize = 6;

#[derive(Debug, Clone, PartialEq)]
pub struct Advice {
    pub title: &'static str,
    /// Code stands between backticks.
    pub text: String,
    /// The file and the line, unless it is about a whole kernel.
    pub place: Option<(Option<String>, u32)>,
}

struct Words {
    thread: &'static str,
    block: &'static str,
    shared: &'static str,
    fastest_index: &'static str,
}

fn words(language: Language) -> Words {
    let (thread, block, shared, fastest_index) = match language {
        Language::Cuda => ("thread", "block", "shared memory", "`threadIdx.x`"),
        Language::OpenCl => ("work-item", "work-group", "local memory", "`get_local_id(0)`"),
        Language::Wgsl => ("invocation", "workgroup", "workgroup memory", "the invocation's `x`"),
    };
    Words { thread, block, shared, fastest_index }
}

type Said = Option<(&'static str, String)>;

/// The costliest lines' advice first, and then that on whole kernels.
pub fn advise(launches: &[LaunchReport], language: Language) -> Vec<Advice> {
    let (profile, words) = (Profile::of(launches), words(language));
    let mut lines: Vec<&LineCounters> =
        profile.lines.iter().filter(|line| profile.share(&line.counters) >= LEAST_SHARE).collect();
    lines.sort_by(|a, b| profile.share(&b.counters).total_cmp(&profile.share(&a.counters)));
    let mut advice = Vec::new();
    for LineCounters { file, line, counters } in lines {
        let said = [
            scattered(Traffic::loads, counters, &profile, &words),
            scattered(Traffic::stores, counters, &profile, &words),
            bank_conflicts(counters, &profile),
            contended_atomics(counters, &words),
        ];
        let place = Some((file.clone(), *line));
        advice.extend(said.into_iter().flatten().map(|(title, text)| Advice {
            title,
            text,
            place: place.clone(),
        }));
    }
    advice.extend(divergence(&profile, &words));
    for (index, launch) in launches.iter().enumerate() {
        if launches[..index].iter().all(|earlier| earlier.kernel != launch.kernel) {
            let said =
                [no_reuse(launch, &words), partial_warp(launch, &words), low_occupancy(launch, &words)];
            advice.extend(said.into_iter().flatten().map(|(title, text)| Advice {
                title,
                text,
                place: None,
            }));
        }
    }
    advice.truncate(MOST_ADVICE);
    advice
}

fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// With one decimal, unless that is zero.
fn figure(value: f64) -> f64 {
    (value * 10.0).round() / 10.0
}

/// " of `a` and `b`", for the buffers that have the fault too.
fn of_buffers(profile: &Profile, has_fault: impl Fn(&Counters) -> bool) -> String {
    let faulty = profile.buffers.iter().filter(|buffer| has_fault(&buffer.counters));
    // clang calls an array `kernel_$_tile`.
    let names: Vec<_> = faulty.filter_map(|buffer| buffer.name.rsplit("_$_").next()).collect();
    // With several, the counters do not tell which of them this line touches.
    if let [name] = names[..] { format!(" of `{name}`") } else { String::new() }
}

/// Averages over the global loads or stores.
struct Traffic {
    noun: &'static str,
    sectors: f64,
    needed: f64,
}

impl Traffic {
    fn new(noun: &'static str, requests: u64, sectors: u64, bytes_used: u64) -> Self {
        let needed = ratio(bytes_used, requests * Counters::SECTOR_BYTES).ceil();
        Self { noun, sectors: ratio(sectors, requests), needed }
    }

    fn loads(c: &Counters) -> Self {
        Self::new("load", c.global_load_requests, c.global_load_sectors, c.global_load_bytes_used)
    }

    fn stores(c: &Counters) -> Self {
        Self::new("store", c.global_store_requests, c.global_store_sectors, c.global_store_bytes_used)
    }

    /// A broadcast uses little of its sector, but no request could take fewer.
    fn is_scattered(&self) -> bool {
        self.sectors > 4.5 && self.sectors >= 1.75 * self.needed
    }
}

fn scattered(of: fn(&Counters) -> Traffic, counters: &Counters, profile: &Profile, words: &Words) -> Said {
    let Traffic { noun, sectors, needed } = Some(of(counters)).filter(Traffic::is_scattered)?;
    let Words { thread, shared, fastest_index, .. } = words;
    let text = format!(
        "A warp's {noun}{} touches {} sectors, where its bytes would fit in {needed}. Let neighbouring {thread}s \
         take neighbouring elements, so that {fastest_index} runs along the last index. If the order cannot \
         change, as in a transpose, pass the data through {shared}.",
        of_buffers(profile, |buffer| of(buffer).is_scattered()),
        figure(sectors),
    );
    Some(("Uncoalesced access", text))
}

fn bank_conflicts(counters: &Counters, profile: &Profile) -> Said {
    let extra =
        |c: &Counters| ratio(c.shared_bank_conflicts, c.shared_load_requests + c.shared_store_requests);
    let mend = match extra(counters) {
        ..0.25 => return None,
        ..7.0 => {
            "Lanes that stride by an even number of words share banks. Let neighbouring lanes take neighbouring words, or make the stride odd."
        }
        _ => {
            "That is what walking down a column does when a row is a multiple of 16 or 32 words. Pad each row by one element."
        }
    };
    let text = format!(
        "A request{} takes {} turns instead of one, because lanes want different words of one bank. {mend}",
        of_buffers(profile, |buffer| buffer.shared_bank_conflicts > 0),
        figure(1.0 + extra(counters)),
    );
    Some(("Bank conflicts", text))
}

fn contended_atomics(counters: &Counters, Words { block, shared, .. }: &Words) -> Said {
    let waiting = ratio(counters.atomic_conflicts, counters.global_atomics + counters.shared_atomics);
    let mend = match counters.global_atomics > counters.shared_atomics {
        _ if waiting < 0.5 => return None,
        true => format!("Gather each {block}'s part in {shared} first, and add that to global memory once."),
        false => "Combine values within the warp first, or keep a copy for each warp.".to_owned(),
    };
    let text =
        format!("{:.0}% of these atomics wait for another lane at the same address. {mend}", 100.0 * waiting);
    Some(("Contended atomics", text))
}

fn divergence(profile: &Profile, Words { thread, .. }: &Words) -> Option<Advice> {
    let total = &profile.total;
    let active = ratio(total.thread_instructions, u64::from(WARP) * total.warp_instructions);
    let worst = profile.lines.iter().max_by_key(|line| line.counters.divergent_branches)?;
    let splitting = ratio(worst.counters.divergent_branches, worst.counters.branches);
    let text = format!(
        "This line splits a warp at {:.0}% of its branches, and in all only {:.0}% of lanes are active. A warp runs \
         both sides in turn, so give the work to neighbouring {thread}s, and let whole warps skip it.",
        100.0 * splitting,
        100.0 * active,
    );
    let place = Some((worst.file.clone(), worst.line));
    (active < 0.75 && splitting >= 0.25).then_some(Advice { title: "Divergence", text, place })
}

fn threads_of(launch: &LaunchReport) -> u64 {
    launch.block.map(u64::from).iter().product()
}

fn no_reuse(launch: &LaunchReport, Words { thread, block, shared, .. }: &Words) -> Said {
    let threads =
        launch.grid.into_iter().fold(threads_of(launch), |all, size| all.saturating_mul(size.into()));
    let counters = &launch.counters;
    let loads = ratio(counters.global_loads, threads);
    // Lanes that ask for the same bytes show that the data is shared, as a streaming loop's is not.
    let is_shared_data = counters.global_load_bytes_used < 3 * counters.global_loads;
    let text = format!(
        "Each {thread} of `{}` makes {loads:.0} loads from global memory, often of what its neighbours load too. \
         Let each {block} copy a tile into {shared} once, and read it from there.",
        launch.kernel
    );
    (loads >= 16.0 && is_shared_data && counters.shared_load_requests == 0).then_some(("No reuse", text))
}

fn partial_warp(launch: &LaunchReport, Words { thread, block, .. }: &Words) -> Said {
    let threads = threads_of(launch);
    let lanes = threads.next_multiple_of(WARP.into());
    let text = format!(
        "A {block} of `{}` has {threads} {thread}{}, so {} of its {lanes} lanes never work. Use a multiple of {WARP}.",
        launch.kernel,
        if threads == 1 { "" } else { "s" },
        lanes - threads
    );
    // A launch of one block is mostly a small step between large ones.
    (ratio(lanes - threads, lanes) >= 0.125 && launch.grid != [1; 3]).then_some(("Idle lanes", text))
}

fn low_occupancy(launch: &LaunchReport, Words { thread, block, shared, .. }: &Words) -> Said {
    let occupancy = launch.occupancy.filter(|it| 2 * it.resident_warps < it.max_warps)?;
    let cause = match occupancy.limited_by {
        OccupancyLimit::Registers => format!("each {thread} takes {} registers", occupancy.registers),
        OccupancyLimit::SharedMemory => {
            format!("each {block} takes {} bytes of {shared}", launch.shared_bytes)
        }
        OccupancyLimit::Warps | OccupancyLimit::Blocks => return None,
    };
    let text = format!(
        "A multiprocessor holds only {} of a possible {} warps of `{}`, because {cause}. Few warps hide little of \
         memory's delay.",
        occupancy.resident_warps, occupancy.max_warps, launch.kernel
    );
    Some(("Low occupancy", text))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cost::Machine;
    use crate::{BufferCounters, Preset};

    /// Four blocks of one warp, which spend all this on line 7 and the buffer `a`.
    fn launch(counters: Counters) -> LaunchReport {
        LaunchReport {
            kernel: "k".into(),
            grid: [4, 1, 1],
            block: [32, 1, 1],
            lines: vec![LineCounters { file: None, line: 7, counters: counters.clone() }],
            buffers: vec![BufferCounters { name: "a".into(), counters: counters.clone() }],
            counters,
            ..LaunchReport::default()
        }
    }

    fn busy() -> Counters {
        Counters { warp_instructions: 100, thread_instructions: 3200, ..Counters::default() }
    }

    fn loading(requests: u64, sectors: u64, bytes: u64) -> Counters {
        Counters {
            global_load_requests: requests,
            global_loads: 32 * requests,
            global_load_sectors: sectors * requests,
            global_load_bytes_used: bytes * requests,
            ..busy()
        }
    }

    fn only(launch: LaunchReport, language: Language) -> Advice {
        let mut advice = advise(&[launch.clone(), launch], language);
        assert_eq!(advice.len(), 1, "{advice:?}");
        advice.remove(0)
    }

    #[test]
    fn sound_patterns_get_no_advice() {
        let tail_guard = Counters { branches: 40, divergent_branches: 1, ..busy() };
        let (coalesced, offset, broadcast, wide) =
            (loading(4, 4, 128), loading(4, 5, 128), loading(4, 1, 4), loading(4, 16, 512));
        for counters in
            [Counters::default(), tail_guard, coalesced, offset, broadcast, wide, loading(400, 4, 128)]
        {
            assert_eq!(advise(&[launch(counters)], Language::Cuda), []);
        }
        assert_eq!(advise(&[], Language::Cuda), []);
    }

    #[test]
    fn a_stride_is_told_with_its_line_buffer_and_figures() {
        let advice = only(launch(loading(4, 32, 128)), Language::OpenCl);
        assert_eq!((advice.title, advice.place), ("Uncoalesced access", Some((None, 7))));
        let opening = "A warp's load of `a` touches 32 sectors, where its bytes would fit in 4. Let neighbouring work-items";
        assert!(advice.text.starts_with(opening), "{}", advice.text);
    }

    #[test]
    fn a_column_walk_is_told_to_pad_and_a_small_stride_is_not() {
        let text = |conflicts| {
            only(
                launch(Counters { shared_load_requests: 10, shared_bank_conflicts: conflicts, ..busy() }),
                Language::Cuda,
            )
            .text
        };
        assert!(
            text(310).starts_with("A request of `a` takes 32 turns") && text(310).contains("Pad each row")
        );
        assert!(text(10).contains("takes 2 turns") && !text(10).contains("Pad"));
    }

    #[test]
    fn each_other_waste_has_its_advice() {
        let atomics = Counters { global_atomics: 128, atomic_conflicts: 124, ..busy() };
        let split = Counters { thread_instructions: 1600, branches: 8, divergent_branches: 8, ..busy() };
        let occupancy = Some(Machine::of(Preset::DataCentre).occupancy(32, 200, 0));
        for (launch, words) in [
            (
                launch(atomics),
                "97% of these atomics wait for another lane at the same address. Gather each workgroup's",
            ),
            (launch(split), "100% of its branches, and in all only 50% of lanes"),
            (launch(loading(256, 1, 4)), "Each invocation of `k` makes 64 loads"),
            (LaunchReport { block: [5, 8, 1], ..launch(busy()) }, "24 of its 64 lanes never work"),
            (
                LaunchReport { occupancy, ..launch(busy()) },
                "only 8 of a possible 64 warps of `k`, because each invocation takes 200",
            ),
        ] {
            let text = only(launch, Language::Wgsl).text;
            assert!(text.contains(words), "{text}");
        }
    }

    #[test]
    fn the_costliest_line_comes_first_and_a_negligible_one_not_at_all() {
        let mut launch = launch(Counters::default());
        launch.lines.clear();
        for (line, requests) in [(3, 1), (5, 100), (9, 400)] {
            launch.counters += &loading(requests, 32, 128);
            launch.lines.push(LineCounters { file: None, line, counters: loading(requests, 32, 128) });
        }
        let lines: Vec<_> =
            advise(&[launch], Language::Cuda).into_iter().filter_map(|each| Some(each.place?.1)).collect();
        assert_eq!(lines, [9, 5]);
    }
}
