//! Structured logs on standard error.
//!
//! A thread of their own writes them, so that a reader who falls behind loses lines and never stops the server.

use std::io::{self, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::thread;
use std::time::Duration;

use clap::ValueEnum;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::layer::SubscriberExt;
use tracing_subscriber::util::SubscriberInitExt;

const WAITING_LINES: usize = 16_384;
const FLUSH_TIME: Duration = Duration::from_secs(1);

static QUEUE: OnceLock<SyncSender<Message>> = OnceLock::new();
static DROPPED: AtomicU64 = AtomicU64::new(0);

#[derive(clap::Args)]
#[group(id = "logs")]
pub struct Settings {
    /// The least grave lines to log
    #[arg(long, value_name = "LEVEL", default_value = "info", ignore_case = true)]
    log_level: Level,
    /// How to write each line of the log
    #[arg(long, value_name = "FORMAT", default_value = "text", ignore_case = true)]
    log_format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Level {
    Error,
    #[value(alias = "warning")]
    Warn,
    Info,
    Debug,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Json,
}

enum Message {
    Line(Vec<u8>),
    /// Answered once all before it is written.
    Mark(mpsc::Sender<()>),
}

impl Settings {
    pub fn start(&self) {
        let (queue, messages) = mpsc::sync_channel(WAITING_LINES);
        if QUEUE.set(queue).is_err() {
            return;
        }
        thread::spawn(move || {
            for message in messages {
                match message {
                    Message::Line(line) => _ = io::stderr().write_all(&line),
                    Message::Mark(reached) => _ = reached.send(()),
                }
            }
        });
        let level = match self.log_level {
            Level::Error => LevelFilter::ERROR,
            Level::Warn => LevelFilter::WARN,
            Level::Info => LevelFilter::INFO,
            Level::Debug => LevelFilter::DEBUG,
        };
        // The libraries' chatter is held back at any level: it can show queries, addresses and credentials.
        let filter =
            Targets::new().with_target("warpschool", level).with_default(level.min(LevelFilter::WARN));
        let (logs, lines) = (tracing_subscriber::registry().with(filter), tracing_subscriber::fmt::layer());
        let lines = lines.with_target(false).with_writer(|| Lines);
        match self.log_format {
            Format::Text => logs.with(lines).init(),
            Format::Json => logs.with(lines.json().flatten_event(true).with_span_list(false)).init(),
        }
    }
}

/// Lets the last lines out before the process ends.
pub fn flush() {
    let (mark, reached) = mpsc::channel();
    if QUEUE.get().is_some_and(|queue| queue.try_send(Message::Mark(mark)).is_ok()) {
        _ = reached.recv_timeout(FLUSH_TIME);
    }
}

pub fn dropped_lines() -> u64 {
    DROPPED.load(Ordering::Relaxed)
}

/// The formatter writes each line whole.
struct Lines;

impl Write for Lines {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        if QUEUE.get().is_some_and(|queue| queue.try_send(Message::Line(line.into())).is_err()) {
            DROPPED.fetch_add(1, Ordering::Relaxed);
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
