//! Streams, events and host functions.

use warpschool_api::{FindingKind, TraceKind};

use super::error::{Answer, Error, require};
use super::graph::Work;
use super::timeline::{Engine, Moment, StreamKind, Timeline};
use super::wire::Words;
use super::{Object, Runtime};
use warpschool_api::cost::{CALL_NS, LAUNCH_CALL_NS};

const LEGACY_HANDLE: u64 = 1;
const PER_THREAD_HANDLE: u64 = 2;
const NON_BLOCKING_FLAG: u64 = 1;
const DISABLE_TIMING_FLAG: u64 = 2;
const GREATEST_PRIORITY: i32 = -5;

#[derive(Clone)]
pub struct Event {
    device: usize,
    is_timed: bool,
    recorded: Option<Moment>,
}

impl Runtime<'_> {
    /// The stream that a handle stands for, for this thread and on its current device.
    pub(super) fn stream(&mut self, handle: u64) -> Answer<usize> {
        let device = self.device();
        match handle {
            0 if self.job.executable.has_per_thread_streams => self.stream(PER_THREAD_HANDLE),
            0 | LEGACY_HANDLE => Ok(device),
            PER_THREAD_HANDLE => {
                let own = match self.thread().streams.get(&device) {
                    Some(&own) => own,
                    None => self.add_stream(StreamKind::Blocking, 0)?,
                };
                self.thread().streams.insert(device, own);
                self.stream(own)
            }
            _ => match self.objects.get(&handle) {
                Some(&Object::Stream(stream)) => Ok(stream),
                _ => self.refuse_handle("stream", "cudaStreamCreate"),
            },
        }
    }

    pub(super) fn refuse_handle<T>(&mut self, noun: &str, maker: &str) -> Answer<T> {
        let message =
            format!("The {noun} given to `{}` was never created, or has been destroyed.", self.caller.name);
        let advice = format!("Create it with `{maker}`, and destroy it only after its last use.");
        self.refuse(Error::InvalidResourceHandle, FindingKind::InvalidPointer, message, &advice)
    }

    fn add_stream(&mut self, kind: StreamKind, priority: i32) -> Answer<u64> {
        match self.timeline.add_stream(self.device(), kind, priority) {
            Some(stream) => Ok(self.add_object(Object::Stream(stream))),
            None => self
                .unsupported(&format!("A program with more than {} streams at once", Timeline::MAX_STREAMS)),
        }
    }

    pub(super) fn create_stream(&mut self, [out, flags, priority, ..]: Words) -> Answer {
        require(flags <= NON_BLOCKING_FLAG)?;
        let kind = if flags == NON_BLOCKING_FLAG { StreamKind::NonBlocking } else { StreamKind::Blocking };
        let handle = self.add_stream(kind, (priority as i32).clamp(GREATEST_PRIORITY, 0))?;
        self.store_word(out, handle)
    }

    pub(super) fn destroy_stream(&mut self, [handle, ..]: Words) -> Answer {
        let stream = self.stream(handle)?;
        self.objects.remove(&handle).ok_or(Error::InvalidResourceHandle)?;
        self.timeline.streams[stream].is_destroyed = true;
        Ok(())
    }

    fn end_of_stream(&mut self, handle: u64) -> Answer<(Moment, usize)> {
        let stream = self.stream(handle)?;
        if self.is_captured(stream) {
            return Err(Error::StreamCaptureUnsupported);
        }
        self.spend(CALL_NS);
        Ok((self.timeline.end_of_stream(stream), self.timeline.streams[stream].device))
    }

    pub(super) fn synchronize_stream(&mut self, [handle, ..]: Words) -> Answer {
        let (end, device) = self.end_of_stream(handle)?;
        self.wait_until(&end, device)
    }

    pub(super) fn query_stream(&mut self, [handle, ..]: Words) -> Answer {
        let (end, device) = self.end_of_stream(handle)?;
        self.poll(&end, device)
    }

    /// Each miss lets a share of the time pass, so that a polling loop ends soon however long the work is.
    fn poll(&mut self, end: &Moment, device: usize) -> Answer {
        if end.ns > self.timeline.host.ns {
            self.spend((end.ns - self.timeline.host.ns) / 64);
            return Err(Error::NotReady);
        }
        self.wait_until(end, device)
    }

    pub(super) fn stream_flags(&mut self, [handle, out, ..]: Words) -> Answer {
        let stream = self.stream(handle)?;
        self.store_int(out, (self.timeline.streams[stream].kind == StreamKind::NonBlocking).into())
    }

    pub(super) fn stream_priority(&mut self, [handle, out, ..]: Words) -> Answer {
        let stream = self.stream(handle)?;
        self.store_int(out, self.timeline.streams[stream].priority as u32)
    }

    pub(super) fn stream_device(&mut self, [handle, out, ..]: Words) -> Answer {
        let stream = self.stream(handle)?;
        self.store_int(out, self.timeline.streams[stream].device as u32)
    }

    pub(super) fn stream_id(&mut self, [handle, out, ..]: Words) -> Answer {
        let stream = self.stream(handle)?;
        self.store_word(out, self.timeline.streams[stream].number.into())
    }

    pub(super) fn priority_range(&mut self, [least, greatest, ..]: Words) -> Answer {
        let wanted = [(least, 0), (greatest, GREATEST_PRIORITY)].into_iter().filter(|&(out, _)| out != 0);
        wanted.into_iter().try_for_each(|(out, priority)| self.store_int(out, priority as u32))
    }

    pub(super) fn add_callback(&mut self, [handle, function, data, ..]: Words) -> Answer {
        const SUCCESS: u64 = 0;
        self.add_host_function(handle, function, [handle, SUCCESS, data])
    }

    pub(super) fn launch_host_function(&mut self, [handle, function, data, ..]: Words) -> Answer {
        self.add_host_function(handle, function, [data, 0, 0])
    }

    fn add_host_function(&mut self, handle: u64, function: u64, arguments: [u64; 3]) -> Answer {
        let stream = self.stream(handle)?;
        require(function != 0)?;
        self.spend(LAUNCH_CALL_NS);
        self.submit(stream, Work::HostFunction { function, arguments })
    }

    pub(super) fn perform_host_function(&mut self, stream: usize, function: u64, arguments: [u64; 3]) {
        self.timeline.begin(stream);
        let times = self.timeline.finish(stream, Engine::None, CALL_NS);
        self.trace(self.event(TraceKind::HostFunction, Some(stream), times));
        if self.devices[self.timeline.streams[stream].device].fault.is_none() {
            self.lift_guards(&self.timeline.streams[stream].at.clone());
            self.print_until(times.0);
            let caller = self.caller.clone();
            self.is_in_host_function = true;
            self.wire.run(function, arguments);
            self.answer_calls();
            (self.caller, self.is_in_host_function) = (caller, false);
        }
    }

    fn event_of(&mut self, handle: u64) -> Answer<Event> {
        match self.objects.get(&handle) {
            Some(Object::Event(event)) => Ok(event.clone()),
            _ => self.refuse_handle("event", "cudaEventCreate"),
        }
    }

    pub(super) fn create_event(&mut self, [out, flags, ..]: Words) -> Answer {
        require(flags < 8)?;
        let event =
            Event { device: self.device(), is_timed: flags & DISABLE_TIMING_FLAG == 0, recorded: None };
        let handle = self.add_object(Object::Event(event));
        self.store_word(out, handle)
    }

    pub(super) fn destroy_event(&mut self, [handle, ..]: Words) -> Answer {
        self.event_of(handle)?;
        self.objects.remove(&handle);
        Ok(())
    }

    pub(super) fn record_event(&mut self, [handle, stream, ..]: Words) -> Answer {
        let (event, stream) = (self.event_of(handle)?, self.stream(stream)?);
        if event.device != self.timeline.streams[stream].device {
            return Err(Error::InvalidResourceHandle);
        }
        self.spend(CALL_NS);
        if self.capture_record(handle, stream) {
            return Ok(());
        }
        self.timeline.begin(stream);
        let at = self.timeline.streams[stream].at.clone();
        self.trace(self.event(TraceKind::Event, Some(stream), (at.ns, at.ns)));
        self.objects.insert(handle, Object::Event(Event { recorded: Some(at), ..event }));
        Ok(())
    }

    pub(super) fn wait_for_event(&mut self, [stream, handle, ..]: Words) -> Answer {
        let (stream, event) = (self.stream(stream)?, self.event_of(handle)?);
        self.spend(CALL_NS);
        if !self.capture_wait(handle, stream) {
            self.timeline.streams[stream].at.join(&event.recorded.unwrap_or_default());
        }
        Ok(())
    }

    pub(super) fn synchronize_event(&mut self, [handle, ..]: Words) -> Answer {
        let event = self.event_of(handle)?;
        self.spend(CALL_NS);
        self.wait_until(&event.recorded.unwrap_or_default(), event.device)
    }

    pub(super) fn query_event(&mut self, [handle, ..]: Words) -> Answer {
        let event = self.event_of(handle)?;
        self.spend(CALL_NS);
        self.poll(&event.recorded.unwrap_or_default(), event.device)
    }

    pub(super) fn elapsed_time(&mut self, [out, start, end, ..]: Words) -> Answer {
        let events = [self.event_of(start)?, self.event_of(end)?];
        let device = events[0].device;
        let [Some(start), Some(end)] =
            events.map(|event| event.recorded.filter(|_| event.is_timed && event.device == device))
        else {
            return Err(Error::InvalidResourceHandle);
        };
        self.poll(&start, device)?;
        self.poll(&end, device)?;
        let milliseconds = (end.ns as f64 - start.ns as f64) / 1e6;
        self.store_int(out, (milliseconds as f32).to_bits())
    }

    pub(super) fn sleep(&mut self, [nanoseconds, ..]: Words) -> Answer {
        self.spend(nanoseconds);
        self.print_until(self.timeline.host.ns);
        Ok(())
    }
}
