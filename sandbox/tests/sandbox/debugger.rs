//! The debugger's traces and the profile's samples, in all three languages.

use std::collections::BTreeMap;
use std::path::Path;

use warpschool_api::Direction::{Backwards, Forwards};
use warpschool_api::{
    Activity, Answer, ArrayId, Deed, Finding, FindingKind, Language, Look, Move, Question, Scene, Spot,
    WarpAccess,
};
use warpschool_judge::{
    Code, Exercise, Selection, SimulatorDevice, compare, execute, inspector, prepare, read_folder,
};
use warpschool_sandbox::jail::Cancel;
use warpschool_simulator::Inspector;

use crate::SANDBOX;

/// A user at the debugger.
struct Session {
    source: String,
    findings: Vec<Finding>,
    inspector: Inspector,
    scene: Scene,
}

impl Session {
    fn new(exercise: &Exercise, language: Language, source: &str) -> Self {
        let code = if language == Language::Wgsl {
            Code::Wgsl(source.into())
        } else {
            let compiled = SANDBOX.compile(language, source, &Cancel::default()).unwrap();
            Code::compiled(language, compiled.ptx.unwrap_or_else(|| panic!("{:?}", compiled.diagnostics)))
        };
        let prepared = prepare(exercise, Selection::default()).unwrap();
        let execution = pollster::block_on(execute(prepared.plan(), &mut SimulatorDevice::new(code.clone())));
        let findings = compare(&prepared, language, &execution).findings;
        let inspector = inspector(&prepared, code, source);
        let mut session = Self { source: source.into(), findings, inspector, scene: Scene::default() };
        session.go(Move::Start);
        session
    }

    /// The tiled product's solution, with some changes.
    fn matmul(language: Language, change: impl Fn(String) -> String) -> Self {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../lessons/foundations/matmul-tiled");
        let files = read_folder(&folder).unwrap();
        let source = String::from_utf8(files[&format!("solution.{}", language.extension())].clone()).unwrap();
        Self::new(&Exercise::load("matmul-tiled", &files).unwrap(), language, &change(source))
    }

    /// Two blocks of 64 threads, where `a` holds 3s and `b` 4s. The body is in C, and is put into each language.
    /// It knows its thread `t` and its element `i`, and may use a shared `tile` of 64 and a function `twice`.
    fn small(language: Language, body: &str, script: &str) -> Self {
        let definition = r#"version = 1
            title = "Small"
            reference = "vector_add"
            cases = [{ name = "only" }]
            parameters = { n = 128 }
            [buffers]
            a = { type = "f32", shape = ["n"], role = "input", fill = { constant = 3 } }
            b = { type = "f32", shape = ["n"], role = "input", fill = { constant = 4 } }
            c = { type = "f32", shape = ["n"], role = "output", compare = { tolerance = 1e-6 } }
            spare = { type = "f32", shape = ["n"], role = "scratch" }
            [[kernels]]
            signature = "k(const float* a, const float* b, float* c, int n)""#;
        let files = BTreeMap::from(
            [("exercise.toml", definition), ("host.rhai", script)]
                .map(|(name, text)| (name.into(), text.into())),
        );
        let twice = "float twice(float v) {\n float w = v * 2;\n return w;\n}\n";
        let source = match language {
            Language::Cuda => format!(
                "__device__ {twice}__global__ void k(const float* a, const float* b, float* c, int n) {{\n\
                 __shared__ float tile[64];\nint t = threadIdx.x;\nint i = blockIdx.x * 64 + t;\n{}\n}}",
                body.replace("BARRIER", "__syncthreads()")
            ),
            Language::OpenCl => format!(
                "{twice}kernel void k(global const float* a, global const float* b, global float* c, int n) {{\n\
                 local float tile[64];\nint t = get_local_id(0);\nint i = get_global_id(0);\n{}\n}}",
                body.replace("BARRIER", "barrier(CLK_LOCAL_MEM_FENCE)")
            ),
            Language::Wgsl => format!(
                "@group(0) @binding(0) var<storage> a: array<f32>;\n@group(0) @binding(1) var<storage> b: array<f32>;\n\
                 @group(0) @binding(2) var<storage, read_write> c: array<f32>;\nvar<workgroup> tile: array<f32, 64>;\n\
                 fn twice(v: f32) -> f32 {{\n let w = v * 2;\n return w;\n}}\n@compute @workgroup_size(64)\n\
                 fn k(@builtin(local_invocation_index) lane: u32, @builtin(global_invocation_id) id: vec3u) {{\n\
                 let t = i32(lane);\nlet i = i32(id.x);\n{}\n}}",
                (body
                    .replace("BARRIER", "workgroupBarrier()")
                    .replace("float own[3]", "var own: array<f32, 3>"))
                .replace("float ", "var ")
                .replace("int ", "var ")
            ),
        };
        Self::new(&Exercise::from_definition("small", &files).unwrap(), language, &source)
    }

    fn look(&mut self, look: Look) -> &Scene {
        match self.inspector.answer(&Question::Look(look)) {
            Answer::Scene(scene) => self.scene = *scene,
            other => panic!("{other:?}"),
        }
        &self.scene
    }

    fn go_from(&mut self, from: Spot, to: Move) -> &Scene {
        self.look(Look { case: self.scene.case.clone(), from, to, ..Look::default() })
    }

    fn go(&mut self, to: Move) -> &Scene {
        self.go_from(self.scene.spot, to)
    }

    fn run_to(&mut self, text: &str) -> &Scene {
        self.go(Move::Continue(Forwards, vec![self.line_of(text)]))
    }

    fn show(&mut self, kind: FindingKind, to_other: bool) -> Finding {
        let finding = self.findings.iter().find(|finding| finding.kind == kind).unwrap().clone();
        self.go(Move::Finding { finding: finding.clone(), to_other });
        finding
    }

    fn ask_writer(&mut self, buffer: &str, index: u32) -> &Scene {
        self.go(Move::Writer { array: ArrayId::Buffer(buffer.into()), offset: 4 * index })
    }

    fn line_of(&self, text: &str) -> u32 {
        self.source.lines().position(|line| line.contains(text)).unwrap() as u32 + 1
    }

    /// The text of the chosen thread's line.
    fn line(&self) -> &str {
        let line = self.scene.lanes[self.scene.spot.thread as usize % 32].line;
        line.map_or("", |line| self.source.lines().nth(line as usize - 1).unwrap().trim())
    }

    fn values(&self, name: &str) -> Vec<&str> {
        let variable = self.scene.variables.iter().find(|variable| variable.name == name);
        variable.iter().flat_map(|variable| &variable.values).map(String::as_str).collect()
    }

    fn touches(&self) -> Vec<(Deed, &str)> {
        self.scene.touches.iter().map(|touch| (touch.deed, touch.element.as_str())).collect()
    }

    fn sources(&self) -> Vec<&str> {
        let mut sources: Vec<_> = self
            .scene
            .provenance
            .as_ref()
            .unwrap()
            .sources
            .iter()
            .map(|touch| touch.element.as_str())
            .collect();
        sources.sort_unstable();
        sources
    }

    fn accesses(&mut self, text: &str) -> Vec<WarpAccess> {
        let Answer::Accesses(all) = self.inspector.answer(&Question::Accesses(String::new())) else {
            panic!()
        };
        all.into_iter().filter(|access| access.line == self.line_of(text)).collect()
    }
}

const ONCE: &str = r#"launch("k", 2, 64, [a, b, c, n]);"#;

fn in_each_language(test: impl Fn(Language)) {
    for language in Language::ALL {
        println!("{language}");
        test(language);
    }
}

const BRANCHES: &str = "float sum = 1.5;
int u = t;
for (int j = 0; j < 2; j++) {
  if (t % 2 == 1) {
    sum += twice(a[i]);
  } else {
    u = u - 10;
  }
}
c[i] = sum;
tile[u + 20 - 20 * (t % 2)] = sum;";

#[test]
fn steps_follow_the_source_and_come_back_the_same_way() {
    in_each_language(|language| {
        let mut session = Session::small(language, BRANCHES, ONCE);
        let (mut scenes, mut lines) = (Vec::new(), [Vec::new(), Vec::new()]);
        while session.scene.note.is_none() {
            for (lane, lines) in lines.iter_mut().enumerate() {
                let standing = session.scene.lanes[lane];
                let text = standing.line.and_then(|line| session.source.lines().nth(line as usize - 1));
                // Compilers differ in whether a closing brace, or the return to a call's line, is a stop.
                let word = text.and_then(|text| {
                    text.split_whitespace()
                        .find(|word| !["}", "else", "{", "float", "int", "var", "let"].contains(word))
                });
                lines.extend(word.filter(|_| standing.activity == Activity::Active).map(str::to_owned));
            }
            scenes.push(session.scene.clone());
            session.go(Move::Step(Forwards));
        }
        let [even, odd] = lines.map(|mut lines| {
            lines.dedup();
            lines.join(" ")
        });
        assert_eq!(even, "t i sum u for if u for if u for c[i] tile[u");
        assert_eq!(odd, "t i sum u for if sum w return sum for if sum w return sum for c[i] tile[u");
        assert_eq!(scenes.pop().unwrap().lanes[0].activity, Activity::Finished);
        for scene in scenes.iter().rev() {
            assert_eq!(session.go(Move::Step(Backwards)), scene);
        }
    });
}

#[test]
fn variables_have_each_lanes_value_and_keep_to_their_scopes() {
    in_each_language(|language| {
        let mut session = Session::small(language, BRANCHES, ONCE);
        session.go_from(Spot { block: 1, thread: 33, ..Spot::default() }, Move::Start);
        session.run_to("return w");
        assert_eq!(
            (&session.values("v")[..2], &session.values("w")[..2]),
            (&["", "3.0"][..], &["", "6.0"][..])
        );
        assert_eq!((session.values("sum").len(), session.scene.lanes[0].activity), (0, Activity::Waiting));
        session.run_to("if (t % 2");
        assert_eq!((session.values("j")[0], &session.values("u")[..3]), ("1", &["22", "33", "24"][..]));
        session.run_to("c[i] = sum");
        assert_eq!(
            (&session.values("i")[..2], &session.values("sum")[..2]),
            (&["96", "97"][..], &["1.5", "13.5"][..])
        );
        assert_eq!((session.values("u")[0], session.values("j").len()), ("12", 0));
        session.go(Move::Continue(Backwards, vec![session.line_of("u = u - 10")]));
        assert_eq!(session.values("u")[0], "22");
        if language != Language::Wgsl {
            assert_eq!((session.values("n")[0], session.values("a")[0]), ("128", "&a[0]"));
        }
    });
}

#[test]
fn a_local_array_is_shown_and_values_are_followed_through_it_and_through_calls() {
    let body = "float own[3];\nown[t % 2] = twice(a[i]);\nown[2] = a[0];\nif (b[1] > 0) {\nc[i] = own[t % 2] + b[i];\n}";
    in_each_language(|language| {
        let mut session = Session::small(language, body, ONCE);
        session.ask_writer("c", 69);
        let unset = if language == Language::Wgsl { "0.0" } else { "unset" };
        assert_eq!(session.values("own[1]")[..2], [unset, "6.0"]);
        assert_eq!((session.scene.spot.block, session.scene.spot.thread), (1, 5));
        assert_eq!(session.scene.provenance.as_ref().unwrap().write.value, "10.0");
        assert_eq!(session.sources(), ["a[69]", "b[69]"]);
    });
}

#[test]
fn shared_memory_fills_warp_by_warp_while_the_others_wait() {
    in_each_language(|language| {
        let mut session = Session::matmul(language, |source| source);
        session.run_to("tile_b[ty][tx] =");
        let activities = |scene: &Scene| [0, 1, 2].map(|warp| scene.warps[warp].activity);
        let scene = session.go_from(Spot { thread: 32, ..session.scene.spot }, Move::Step(Forwards));
        assert_eq!(activities(scene), [Activity::AtBarrier, Activity::Active, Activity::NotStarted]);
        let (tile, untouched) = (&scene.shared[0], (language == Language::Wgsl).then(|| "0.0".to_owned()));
        assert_eq!(
            (tile.name.as_str(), tile.columns, tile.cells[33].path.as_str()),
            ("tile_a", 16, "[2][1]")
        );
        assert!(tile.cells[31].value != untouched && tile.cells[32].value == untouched);
        assert_eq!(tile.unset_count, if language == Language::Wgsl { 0 } else { 224 });
        let scene = session.run_to("sum +=");
        assert_eq!((scene.shared[0].unset_count, scene.shared[0].cells[32].deed), (0, Some(Deed::Read)));
        assert_eq!(session.touches(), [(Deed::Read, "tile_a[2][0]"), (Deed::Read, "tile_b[0][0]")]);
    });
}

#[test]
fn an_output_is_traced_to_its_thread_and_through_the_tile_to_an_input() {
    in_each_language(|language| {
        let mut session = Session::matmul(language, |source| source);
        let provenance = session.ask_writer("c", 17 * 64 + 35).provenance.clone().unwrap();
        assert!(
            provenance.author.contains("(3, 1) of") && provenance.author.ends_with("(2, 1)"),
            "{}",
            provenance.author
        );
        assert_eq!((provenance.source_count, session.values("row")[19]), (128, "17"));
        let read = provenance.sources.iter().rfind(|touch| touch.element == "tile_a[1][15]").unwrap();
        let earlier = session.go_from(read.writer.unwrap(), Move::Write).provenance.clone().unwrap();
        assert_eq!((session.sources(), &earlier.sources[0].value), (vec!["a[1151]"], &read.value));
        assert!(session.ask_writer("a", 0).note.as_ref().unwrap().starts_with("No kernel writes `a[0]`"));
    });
}

#[test]
fn writers_are_followed_across_launches_and_copies() {
    let script = r#"launch("k", 2, 64, [a, b, c, n]); copy(spare, c); launch("k", 2, 64, [spare, b, c, n]);"#;
    in_each_language(|language| {
        let mut session = Session::small(language, "c[i] = a[127 - i] + 1;", script);
        let scene = session.ask_writer("c", 2).clone();
        assert_eq!((scene.launch_count, scene.spot.launch, scene.spot.thread), (2, 1, 2));
        let read = &scene.provenance.unwrap().sources[0];
        let scene = session.go_from(read.writer.unwrap(), Move::Write);
        let Spot { launch, block, thread, .. } = scene.spot;
        assert_eq!((launch, block, thread, read.value.as_str()), (0, 1, 61, "4.0"));
        assert_eq!(scene.provenance.as_ref().unwrap().write.element, "c[125]");
    });
}

#[test]
fn both_accesses_of_a_race_are_reached() {
    let within = "tile[t] = a[i];\nBARRIER;\nfloat x = tile[63 - t];\ntile[t] = x + b[i];\nc[i] = x;";
    in_each_language(|language| {
        for (body, is_one_block) in [(within, true), ("c[i] = a[i];\nif (i == 70) { c[5] = 9.0; }", false)] {
            let mut session = Session::small(language, body, ONCE);
            let [first, second] = [false, true].map(|to_other| {
                let finding = session.show(FindingKind::Race, to_other);
                let Scene { spot, lanes, touches, status, .. } = &session.scene;
                assert_eq!(
                    lanes[spot.thread as usize % 32].line,
                    if to_other { finding.other_line } else { finding.line }
                );
                assert!(
                    touches.iter().any(|touch| finding.message.starts_with(&format!("`{}`", touch.element))),
                    "{finding:?} {touches:?}"
                );
                assert!(finding.message.contains(&format!(" {} ", spot.thread)), "{finding:?} {status}");
                *spot
            });
            assert_eq!((first.block == second.block, first == second), (is_one_block, false));
        }
    });
}

#[test]
fn other_findings_are_shown_at_their_thread_and_line() {
    in_each_language(|language| {
        let mut session = Session::small(language, "c[i] = 1.0;\nc[i] = a[i + 3];", ONCE);
        session.show(FindingKind::OutOfBounds, false);
        assert_eq!(
            (session.line(), session.values("i")[29], session.scene.spot.thread),
            ("c[i] = a[i + 3];", "125", 61)
        );
        if language == Language::Wgsl {
            return;
        }
        let mut session = Session::small(
            language,
            "if (t != 40) tile[t] = 1;\nBARRIER;\nfloat x = tile[t];\nc[i] = x;",
            ONCE,
        );
        session.show(FindingKind::Uninitialized, false);
        assert_eq!(
            (session.line(), session.scene.touches[0].value.as_str()),
            ("float x = tile[t];", "unset")
        );
        session.go(Move::Step(Forwards));
        assert_eq!(session.values("x")[7..9], ["1.0", "unset"]);

        let mut session = Session::small(language, "c[i] = 1;\nif (t >= 40) return;\nBARRIER;", ONCE);
        session.show(FindingKind::BarrierDivergence, false);
        assert_eq!(
            [7, 8].map(|lane| session.scene.lanes[lane].activity),
            [Activity::AtBarrier, Activity::Finished]
        );
    });
}

#[test]
fn a_long_run_is_windowed_and_can_be_walked_to_its_end_and_back() {
    let body = "int count = 0;\nfor (int j = 0; j < 8000; j++) {\ncount += 2;\n}\ntile[t] = a[count % 7];\nc[i] = tile[t];";
    in_each_language(|language| {
        let mut session = Session::small(language, body, ONCE);
        session.go_from(Spot { thread: 32, ..Spot::default() }, Move::Stay);
        let [first, last] = session.scene.window.unwrap();
        assert!(first == 0 && last < session.scene.duration);
        assert!((0..9).any(|_| session.run_to("c[i] =").note.is_none()));
        assert_eq!(
            (session.scene.spot.thread, session.values("count")[0], session.values("i")[1]),
            (32, "16000", "33")
        );
        assert!(
            session.scene.window.unwrap()[0] > 0
                && session.scene.shared[0].cells[0].value.as_deref() == Some("3.0")
        );
        let start = session.line_of("count = 0");
        assert!((0..9).any(|_| session.go(Move::Continue(Backwards, vec![start])).note.is_none()));
        assert!(session.line().ends_with("count = 0;") && session.scene.spot.thread == 32);
    });
}

#[test]
fn an_endless_loop_is_shown_in_the_loop() {
    in_each_language(|language| {
        let mut session =
            Session::small(language, "int j = 0;\nwhile (j != 7 + 2 * t) {\nj += 2;\n}\nc[i] = a[j];", ONCE);
        session.show(FindingKind::EndlessLoop, false);
        assert!(
            session.line().starts_with("while") && session.values("j")[0].len() > 4,
            "{:?}",
            session.scene.status
        );
        let last = Spot { launch: u32::MAX, block: u32::MAX, thread: u32::MAX, time: u32::MAX };
        assert!(session.go_from(last, Move::Start).note.as_ref().unwrap().contains("before this one starts"));
    });
}

#[test]
fn a_breakpoint_that_only_another_warp_reaches_is_found() {
    in_each_language(|language| {
        let mut session = Session::small(language, "if (t == 50) {\nc[i] = 1.0;\n}", ONCE);
        assert_eq!(session.run_to("c[i] =").spot.thread, 50);
    });
}

#[test]
fn a_sample_is_a_real_warps_request_with_its_cost() {
    in_each_language(|language| {
        let body = "tile[t] = a[(8 * i) % 128];\nBARRIER;\nc[i] = tile[(2 * t) % 64];\nBARRIER;\ntile[(32 * t) % 64] = 0.0;";
        let mut session = Session::small(language, &format!("{body}\nBARRIER;\nc[i] += tile[t];"), ONCE);
        let told = |access: &WarpAccess| {
            (access.array.clone(), access.cost, access.ideal, access.lanes[1].element.clone())
        };
        let strided = session.accesses("a[(8 * i)");
        assert_eq!((told(&strided[0]), strided[0].requests), (("a".into(), 16, 2, "a[8]".into()), 4));
        assert_eq!(told(&strided[1]), ("tile".into(), 1, 1, "tile[1]".into()));
        assert_eq!(told(&session.accesses("tile[(2 * t)")[0]), ("tile".into(), 2, 1, "tile[2]".into()));
    });
}

#[test]
fn cuda_shared_variables_have_their_types_however_they_are_declared() {
    let body = "constexpr int N = 2;\n__shared__ int count, grid[N][N + 1]; // __shared__ int not_this;\n\
        __shared__ __align__(16) double2 pairs[1 << 1];\n#define DECLARE __shared__ float hidden[2];\n\
        if (t == 0) { count = -1; grid[1][2] = -7; pairs[1].y = 0.5; }\nBARRIER;\nc[i] = count + grid[1][2] + pairs[1].y;";
    let mut session = Session::small(Language::Cuda, body, ONCE);
    let mut told: Vec<_> =
        session.run_to("c[i] =").touches.iter().map(|it| format!("{} {}", it.element, it.value)).collect();
    told.sort();
    assert_eq!(told, ["c[0] -7.5", "count -1", "grid[1][2] -7", "pairs[1].y 0.5"]);
    assert!(session.scene.variables.iter().all(|variable| !variable.name.contains("shared")));

    // Prose that looks like a declaration must not keep the code from compiling.
    let session = Session::small(Language::Cuda, "/*\n__shared__ is fast, mostly */ c[i] = 7;", ONCE);
    assert_eq!(session.line(), "int t = threadIdx.x;");
}
