//! A course's clock. A day is the same time on it next day, which is not always 24 hours later.

use jiff::civil::DateTime;
use jiff::tz::{AmbiguousOffset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use warpschool_classroom_api::Moment;

pub const MINUTE: i64 = 60_000;
const DAY: i64 = 24 * 60 * MINUTE;

#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum ClockError {
    #[error("There is no time zone named \"{0}\".")]
    Zone(String),
    #[error("Give a date from 2000 to 2200 and a time on the course's clock, such as 2026-11-01T23:59.")]
    Form,
    #[error("In {zone} the clocks go forward and skip {local}. Choose a time before or after that hour.")]
    Skipped { zone: String, local: String },
}

#[derive(Debug, Clone)]
pub struct Clock {
    zone: TimeZone,
    name: String,
}

impl Clock {
    pub fn new(name: &str) -> Result<Self, ClockError> {
        let zone = TimeZone::get(name).map_err(|_| ClockError::Zone(name.into()))?;
        Ok(Self { zone, name: name.into() })
    }

    /// A time that the clock shows twice means the later.
    pub fn read(&self, text: &str) -> Result<i64, ClockError> {
        // The parser would take a bare date as its first minute, and ignore an offset.
        let (_, time) = text.trim().split_once(['T', ' ']).ok_or(ClockError::Form)?;
        let local = text.trim().parse::<DateTime>().ok().filter(|local| {
            (2000..=2200).contains(&local.year()) && time.chars().all(|it| it.is_ascii_digit() || it == ':')
        });
        let local = local.ok_or(ClockError::Form)?;
        if let AmbiguousOffset::Gap { .. } = self.zone.to_ambiguous_timestamp(local).offset() {
            let local = local.strftime("%H:%M on %-d %B %Y").to_string();
            return Err(ClockError::Skipped { zone: self.name.clone(), local });
        }
        Ok(self.instant(local))
    }

    pub fn moment(&self, at: i64) -> Moment {
        let zoned = timestamp(at).to_zoned_datetime(self.zone.clone());
        let time = zoned.strftime(if zoned.second() == 0 { "%H:%M" } else { "%H:%M:%S" });
        let (day, offset) = (zoned.strftime("%a %-d %b %Y"), zoned.strftime("%:z"));
        Moment {
            at,
            local: format!("{}T{time}", zoned.date()),
            text: format!("{day}, {time} {} (UTC{offset})", self.name),
        }
    }

    pub fn add_days(&self, at: i64, days: i64) -> i64 {
        self.add(at, SignedDuration::from_hours(24 * days))
    }

    /// Moves `at` as far on the clock's face as `to` is from `from`.
    pub fn move_along(&self, at: i64, from: i64, to: i64) -> i64 {
        self.add(at, self.local(to).duration_since(self.local(from)))
    }

    /// The fewest days that take `from` to `at` or beyond.
    pub fn days_until(&self, from: i64, at: i64) -> u32 {
        if at <= from {
            return 0;
        }
        let surely_too_few = ((at - from) / DAY - 2).max(0) as u32;
        (surely_too_few..u32::MAX).find(|&days| self.add_days(from, days.into()) >= at).unwrap_or(u32::MAX)
    }

    fn add(&self, at: i64, span: SignedDuration) -> i64 {
        if span.is_zero() { at } else { self.instant(self.local(at).saturating_add(span)) }
    }

    fn local(&self, at: i64) -> DateTime {
        self.zone.to_datetime(timestamp(at))
    }

    /// Where the clocks change, the later reading, which is the kinder for a deadline.
    fn instant(&self, local: DateTime) -> i64 {
        self.zone.to_ambiguous_timestamp(local).later().unwrap_or(Timestamp::MAX).as_millisecond()
    }
}

fn timestamp(at: i64) -> Timestamp {
    Timestamp::from_millisecond(at).unwrap_or(Timestamp::MAX)
}
