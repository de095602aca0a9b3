//! Pictures of cases, and applications.

use base64::prelude::{BASE64_STANDARD, Engine};
use warpschool_api::{
    CasePictures, Comparison, Controls, Flaws, Packed, Picture, PictureKind, Pointer, Report, Verdict,
    WorkerNews,
};
use warpschool_judge::{
    Application, BufferPlan, Code, Device, Exercise, Files, SimulatorDevice, execute, pictures, prepare,
};

use crate::{EVERY_CASE, edited, folder, replaced, text};

const SUM: &str = "y[i] += params.a * x[i];";
const ROOMY: usize = 1 << 26;

fn gallery() -> Files {
    folder("../tests/gallery")
}

fn defined(from: &str, to: &str) -> Files {
    edited(gallery(), "exercise.toml", from, to)
}

fn kernel(sum: &str) -> String {
    replaced(&text(&gallery(), "solution.wgsl"), SUM, sum)
}

fn draw(files: &Files, sum: &str, room: usize) -> Vec<CasePictures> {
    let prepared = prepare(&Exercise::load("test", files).unwrap(), EVERY_CASE).unwrap().with_pictures();
    let mut device = SimulatorDevice::new(Code::Wgsl(kernel(sum)));
    pictures(&prepared, &pollster::block_on(execute(prepared.plan(), &mut device)), room)
}

fn titled<'a>(case: &'a CasePictures, title: &str) -> &'a Comparison {
    case.pictures.iter().find(|picture| picture.actual.title.contains(title)).unwrap()
}

fn words(packed: &Packed) -> Vec<u32> {
    let bytes = BASE64_STANDARD.decode(&packed.words).unwrap();
    assert_eq!(bytes.len(), 4 * packed.shape.iter().product::<usize>());
    bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect()
}

fn numbers(picture: &Picture) -> Vec<f32> {
    words(&picture.values).into_iter().map(f32::from_bits).collect()
}

#[test]
fn a_result_comes_with_what_was_expected_and_the_difference() {
    let cases = draw(&gallery(), &format!("{SUM} if (i == 17) {{ y[i] = 112.0; }}"), ROOMY);
    assert_eq!(cases.iter().map(|case| &case.case).collect::<Vec<_>>(), ["small", "stronger"]);
    let Comparison { actual, expected: Some(expected), difference: Some(difference) } =
        titled(&cases[0], "Sum")
    else {
        panic!("a result is compared");
    };
    assert_eq!((&actual.values.shape[..], &numbers(actual)[16..18]), (&[8, 16][..], &[12.0, 112.0][..]));
    assert_eq!(numbers(expected), [12.0; 128]);
    assert_eq!(actual.bounds.field, Some([12.0, 12.0]));
    assert_eq!((numbers(difference)[17], difference.bounds.field), (100.0, Some([0.0, 100.0])));
    assert_eq!(difference.notes, ["The largest is 1.00e2."]);

    let rows = titled(&cases[1], "Rows");
    assert_eq!(numbers(rows.expected.as_ref().unwrap()), [14.0; 48]);
    assert_eq!(rows.expected.as_ref().unwrap().bounds.vertical, Some([13.0, 15.0]));
    assert!(titled(&cases[0], "Photo").expected.is_none());
    assert!(cases[0].pictures.iter().all(|picture| picture.actual.title != "Extra"));
}

#[test]
fn scratch_buffers_components_and_expressions_are_drawn() {
    let cases = draw(&gallery(), SUM, ROOMY);
    let trail = &titled(&cases[1], "Trail").actual;
    assert_eq!((numbers(trail)[47], trail.extent), (47.0, Some([0.0, 32.0, 0.0, 6.0])));
    let seconds: Vec<_> =
        numbers(&titled(&cases[0], "Cloud").actual).into_iter().skip(1).step_by(2).collect();
    assert_eq!(numbers(&titled(&cases[0], "Heights").actual), seconds);
}

#[test]
fn flaws_are_counted_and_leave_the_scale_alone() {
    let spoil =
        "let zero = x[i] - 1.0; if (i == 0) { y[i] = zero / zero; } if (i == 1) { y[i] = 1.0 / zero; }";
    let cases = draw(&gallery(), &format!("{SUM} {spoil} if (i >= 100) {{ return; }}"), ROOMY);
    let sum = titled(&cases[0], "Sum");
    assert_eq!(sum.actual.flaws, Flaws { unwritten: 0, nan: 1, infinite: 1 });
    assert_eq!(sum.difference.as_ref().unwrap().flaws, sum.actual.flaws);
    let trail = &titled(&cases[0], "Trail").actual;
    assert_eq!((trail.flaws.unwritten, trail.bounds.field), (28, Some([0.0, 99.0])));
    assert_eq!(words(&trail.values)[100], BufferPlan::POISON);
}

#[test]
fn a_run_that_is_stopped_shows_how_far_it_came() {
    let files = defined("reference = ", "instruction_budget = 5000\nreference = ");
    let cases = draw(&files, &format!("{SUM} while (i == 0) {{ trail[0] = 1.0; }}"), ROOMY);
    assert_eq!((cases.len(), numbers(&titled(&cases[0], "Sum").actual)[0]), (1, 12.0));
}

#[test]
fn a_sample_says_so_and_loses_no_flaw_and_no_wrong_element() {
    let files = defined(
        r#"{ name = "small" }"#,
        r#"{ name = "big", set = { rows = 101, columns = 103, n = 10403, marks = 9000 } }"#,
    );
    let room = 60_000;
    let cases =
        draw(&files, &format!("{SUM} if (i == 5001) {{ y[i] = 13.0; }} if (i == 10402) {{ return; }}"), room);
    let (difference, trail) =
        (titled(&cases[0], "Sum").difference.as_ref().unwrap(), &titled(&cases[0], "Trail").actual);
    assert_eq!((&trail.values.whole_shape[..], &trail.values.steps[..]), (&[101, 103][..], &[3, 4][..]));
    assert_eq!((numbers(trail)[1], words(&trail.values).pop()), (4.0, Some(BufferPlan::POISON)));
    assert_eq!(numbers(difference).iter().sum::<f32>(), 1.0);
    for title in ["Sum", "Rows", "Heights", "Spread", "Cloud", "Net"] {
        assert!(titled(&cases[0], title).actual.notes[0].contains("sample"), "{title}");
    }
    let (cloud, net) = (&titled(&cases[0], "Cloud").actual, &titled(&cases[0], "Net").actual);
    assert_eq!(cloud.colour.as_ref().unwrap().shape[0], cloud.values.shape[0]);
    assert!(words(net.cells.as_ref().unwrap()).iter().all(|&vertex| (vertex as usize) < net.values.shape[0]));
    let all = cases.iter().flat_map(|case| &case.pictures);
    let sent = all.flat_map(|it| [Some(&it.actual), it.expected.as_ref(), it.difference.as_ref()]).flatten();
    assert!(sent.map(Picture::elements).sum::<usize>() <= room);
}

#[test]
fn wrong_points_differ_as_a_line_for_each_coordinate() {
    let toml = text(&gallery(), "exercise.toml");
    let (start, _) = toml.split_once("[[pictures]]").unwrap();
    let toml = format!("{start}[[pictures]]\nkind = 'scatter'\ntitle = 'Points'\nvalues = 'y'\n");
    let toml = toml
        .replace("columns = 16", "columns = 2")
        .replace("rows = 8", "rows = 64")
        .replace("rows = 3", "rows = 24");
    let files = crate::with_file(gallery(), "exercise.toml", &toml);
    let cases = draw(&files, &format!("{SUM} if (i == 3) {{ y[i] = 0.0; }}"), ROOMY);
    let difference = cases[0].pictures[0].difference.as_ref().unwrap();
    assert_eq!((difference.kind, &difference.values.shape[..]), (PictureKind::Line, &[2, 64][..]));
    assert_eq!(numbers(difference)[64 + 1], -12.0);
}

fn application<D: Device>(files: &Files, device: D) -> Application<D> {
    Application::new(Exercise::load("test", files).unwrap(), "", device)
}

fn simulated(files: &Files, sum: &str) -> Application<SimulatorDevice> {
    application(files, SimulatorDevice::new(Code::Wgsl(kernel(sum))))
}

struct Shown {
    report: Report,
    frames: Vec<Vec<Picture>>,
    progress: Vec<(u64, Option<u64>)>,
}

impl Shown {
    /// One element of the sum, frame by frame.
    fn sums(&self, index: usize) -> Vec<f32> {
        self.frames.iter().map(|frame| numbers(&frame[0])[index]).collect()
    }
}

fn show(
    application: &mut Application<impl Device>,
    sliders: &[(&str, f64)],
    pointer: Option<Pointer>,
) -> Shown {
    let sliders = sliders.iter().map(|&(name, value)| (name.into(), value)).collect();
    let (mut frames, mut progress) = (Vec::new(), Vec::new());
    let report = pollster::block_on(application.run(&Controls { sliders, pointer }, |news| match news {
        WorkerNews::Frame(frame) => frames.push(frame),
        WorkerNews::Progress { launches, total } => progress.push((launches, total)),
        WorkerNews::Pictures(_) => panic!("an application has no cases"),
    }));
    Shown { report, frames, progress }
}

#[test]
fn an_application_tells_each_frame_and_its_progress() {
    let mut application = simulated(&gallery(), SUM);
    let shown = show(&mut application, &[], None);
    assert!(shown.report.passed(), "{}", shown.report.summary);
    assert_eq!(shown.sums(0), [10.0, 12.0, 14.0, 16.0, 18.0, 20.0]);
    assert_eq!(shown.progress, (1..=5).map(|launches| (launches, Some(5))).collect::<Vec<_>>());
    assert_eq!(shown.frames[0].last().unwrap().title, "Extra");

    // The simulator starts afresh, and a slider goes no further than its end.
    let pointer = Pointer { x: 0.2, y: 0.5, dx: 0.25, dy: 0.0, is_pressed: true };
    let shown = show(&mut application, &[("a", 9.0), ("level", -1.0)], Some(pointer));
    assert_eq!((shown.sums(0)[5], shown.sums(4 * 16 + 3)[5]), (-10.0, -1000.0));
    assert_eq!(numbers(&shown.frames[5][1])[0], 0.25);
}

#[test]
fn a_script_that_reads_has_no_total_and_frames_have_a_limit() {
    let files = edited(
        defined("steps = 5", "steps = 210"),
        "host.rhai",
        "frame();",
        "frame(); if step == 3 { read(y, 0); }",
    );
    let shown = show(&mut simulated(&files, SUM), &[], None);
    assert_eq!((shown.progress[0], shown.progress.last()), ((1, None), Some(&(210, Some(210)))));
    assert_eq!((shown.frames.len(), shown.sums(0)[199]), (200, 430.0));
}

#[test]
fn an_application_with_a_fault_says_which() {
    let shown = show(&mut simulated(&gallery(), "y[0] = f32(i);"), &[], None);
    assert_eq!((shown.report.verdict, shown.report.findings[0].kind.id()), (Verdict::Failed, "race"));
    let shown = show(&mut simulated(&gallery(), "nonsense"), &[], None);
    assert_eq!((shown.report.verdict, shown.frames.len()), (Verdict::CompileError, 0));
}

#[test]
fn a_live_application_goes_on_and_its_sliders_remake_inputs() {
    let Some(gpu) = crate::webgpu::adapter() else { return };
    let mut application = application(&defined("on_gpu = { steps = 2 }", ""), gpu.device(&kernel(SUM)));
    let mut last = |sliders| show(&mut application, sliders, None).sums(0).pop();
    assert_eq!([last(&[]), last(&[]), last(&[("level", -0.5)])], [Some(20.0), Some(30.0), Some(25.0)]);
}

#[test]
fn the_page_learns_where_each_slider_starts() {
    let files = defined("on_gpu = { steps = 2 }", "on_gpu = { a = 3 }");
    let view = Exercise::load("test", &files).unwrap().application().unwrap();
    let sliders: Vec<_> = view.sliders.iter().map(|it| (it.start, it.start_on_gpu, it.step)).collect();
    assert_eq!(sliders, [(2.0, 3.0, 1.0), (1.0, 1.0, 0.02)]);
}
