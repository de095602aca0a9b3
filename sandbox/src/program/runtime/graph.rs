//! Work that is done at once, or captured from streams into a graph and done when that is launched.

use std::rc::Rc;

use super::error::{Answer, Error, require};
use super::launch::KernelCall;
use super::timeline::StreamKind;
use super::transfer::Transfer;
use super::wire::Words;
use super::{Caller, Object, Runtime};
use warpschool_api::cost::LAUNCH_CALL_NS;

pub enum Work {
    Kernel(KernelCall),
    Transfer(Transfer),
    HostFunction { function: u64, arguments: [u64; 3] },
}

/// In the order of capture, which respects every edge. Each step keeps the call that asked for it.
pub type Graph = Rc<Vec<(Work, Caller)>>;

pub struct Capture {
    /// The one that began it, then those that joined by waiting for one of its events.
    streams: Vec<usize>,
    events: Vec<u64>,
    steps: Vec<(Work, Caller)>,
}

impl Runtime<'_> {
    pub(super) fn submit(&mut self, stream: usize, work: Work) -> Answer {
        match self.captures.iter_mut().find(|capture| capture.streams.contains(&stream)) {
            Some(capture) => capture.steps.push((work, self.caller.clone())),
            None => self.perform(stream, &work)?,
        }
        Ok(())
    }

    fn perform(&mut self, stream: usize, work: &Work) -> Answer {
        match *work {
            Work::Kernel(ref call) => self.perform_kernel(stream, call),
            Work::Transfer(ref transfer) => self.perform_transfer(stream, transfer),
            Work::HostFunction { function, arguments } => {
                self.perform_host_function(stream, function, arguments);
                Ok(())
            }
        }
    }

    pub(super) fn is_captured(&self, stream: usize) -> bool {
        self.captures.iter().any(|capture| capture.streams.contains(&stream))
    }

    /// A stream for work that no graph can hold here.
    pub(super) fn uncaptured_stream(&mut self, handle: u64) -> Answer<usize> {
        let stream = self.stream(handle)?;
        if self.is_captured(stream) {
            return self.unsupported(&format!("`{}` during a stream's capture", self.caller.name));
        }
        Ok(stream)
    }

    /// Returns whether a capture took the recording of this event.
    pub(super) fn capture_record(&mut self, event: u64, stream: usize) -> bool {
        let capture = self.captures.iter_mut().find(|capture| capture.streams.contains(&stream));
        capture.map(|capture| capture.events.push(event)).is_some()
    }

    /// Returns whether the event belongs to a capture, which the stream then joins.
    pub(super) fn capture_wait(&mut self, event: u64, stream: usize) -> bool {
        let capture = self.captures.iter_mut().find(|capture| capture.events.contains(&event));
        capture.map(|capture| capture.streams.push(stream)).is_some()
    }

    pub(super) fn begin_capture(&mut self, [handle, ..]: Words) -> Answer {
        let stream = self.stream(handle)?;
        if self.timeline.streams[stream].kind == StreamKind::Legacy {
            return Err(Error::StreamCaptureUnsupported);
        }
        if self.is_captured(stream) {
            return Err(Error::IllegalState);
        }
        self.captures.push(Capture { streams: vec![stream], events: Vec::new(), steps: Vec::new() });
        Ok(())
    }

    pub(super) fn end_capture(&mut self, [handle, out, ..]: Words) -> Answer {
        let stream = self.stream(handle)?;
        let index = self.captures.iter().position(|capture| capture.streams[0] == stream);
        let steps = self.captures.remove(index.ok_or(Error::IllegalState)?).steps;
        let graph = self.add_object(Object::Graph(Rc::new(steps)));
        self.store_word(out, graph)
    }

    pub(super) fn is_capturing(&mut self, [handle, out, ..]: Words) -> Answer {
        let stream = self.stream(handle)?;
        self.store_int(out, self.is_captured(stream).into())
    }

    fn graph(&self, handle: u64) -> Answer<Graph> {
        match self.objects.get(&handle) {
            Some(Object::Graph(graph)) => Ok(graph.clone()),
            _ => Err(Error::InvalidValue),
        }
    }

    pub(super) fn copy_graph(&mut self, [out, handle, ..]: Words) -> Answer {
        let copy = self.add_object(Object::Graph(self.graph(handle)?));
        self.store_word(out, copy)
    }

    pub(super) fn launch_graph(&mut self, [handle, stream, ..]: Words) -> Answer {
        let (graph, stream) = (self.graph(handle)?, self.uncaptured_stream(stream)?);
        self.spend(LAUNCH_CALL_NS);
        let Caller { thread, issued_ns, .. } = self.caller;
        graph.iter().try_for_each(|(work, caller)| {
            self.caller = Caller { thread, issued_ns, ..caller.clone() };
            self.perform(stream, work)
        })
    }

    pub(super) fn destroy_graph(&mut self, [handle, ..]: Words) -> Answer {
        self.graph(handle)?;
        require(self.objects.remove(&handle).is_some())
    }
}
