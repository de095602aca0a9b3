//! The bounded queue through which every compilation and run passes.

use std::sync::Arc;

use tokio::sync::watch;
use warpschool_api::ErrorCode;
use warpschool_sandbox::jail::Cancel;

use super::error::Error;
use super::visitors::Visitor;

const JOBS_PER_VISITOR: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// A kernel's compilation or an exercise's run, which take a moment.
    Short,
    /// A whole program, which may take a minute. These always leave one slot to the short.
    Long,
}

pub struct Queue(watch::Sender<State>);

struct State {
    slots: usize,
    capacity: usize,
    next_id: u64,
    /// In the order of their turns.
    waiting: Vec<Job>,
    running: Vec<Job>,
}

struct Job {
    id: u64,
    visitor: Visitor,
    length: Length,
    /// How many jobs its visitor already had. Everyone's first goes before anyone's second.
    round: usize,
}

impl State {
    fn has_room_for(&self, length: Length) -> bool {
        let long = self.running.iter().filter(|job| job.length == Length::Long).count();
        self.running.len() < self.slots && (length == Length::Short || long < (self.slots - 1).max(1))
    }

    fn promote(&mut self) {
        while let Some(next) = self.waiting.iter().position(|job| self.has_room_for(job.length)) {
            let job = self.waiting.remove(next);
            self.running.push(job);
        }
    }

    fn add(&mut self, visitor: Visitor, length: Length) -> Result<u64, Error> {
        let round = self.waiting.iter().chain(&self.running).filter(|job| job.visitor == visitor).count();
        if round >= JOBS_PER_VISITOR {
            return Err(Error::later(ErrorCode::RateLimited, "You have too many runs waiting.", 5));
        }
        if self.waiting.len() >= self.capacity && !self.has_room_for(length) {
            return Err(Error::later(ErrorCode::Busy, "The server's queue is full.", 5));
        }
        self.next_id += 1;
        let place = self.waiting.partition_point(|job| job.round <= round);
        self.waiting.insert(place, Job { id: self.next_id, visitor, length, round });
        self.promote();
        Ok(self.next_id)
    }
}

impl Queue {
    pub fn new(slots: usize, capacity: usize) -> Self {
        Self(watch::Sender::new(State {
            slots,
            capacity,
            next_id: 0,
            waiting: Vec::new(),
            running: Vec::new(),
        }))
    }

    pub fn join(&self, visitor: Visitor, length: Length) -> Result<Ticket, Error> {
        let mut added = Ok(0);
        self.0.send_if_modified(|state| {
            added = state.add(visitor, length);
            added.is_ok()
        });
        Ok(Ticket { place: Arc::new(Place { id: added?, queue: self.0.clone() }), cancel: Cancel::default() })
    }
}

/// A job's place, waiting or running, which it gives up when dropped.
struct Place {
    id: u64,
    queue: watch::Sender<State>,
}

impl Drop for Place {
    fn drop(&mut self) {
        self.queue.send_modify(|state| {
            state.waiting.retain(|job| job.id != self.id);
            state.running.retain(|job| job.id != self.id);
            state.promote();
        });
    }
}

/// Dropping it, as happens when a client hangs up, leaves the queue and ends the job's jails.
pub struct Ticket {
    place: Arc<Place>,
    cancel: Cancel,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

impl Ticket {
    /// From 1 for the next in line. Absent once its turn has come.
    pub fn position(&self) -> Option<u32> {
        self.position_in(&self.place.queue.borrow())
    }

    fn position_in(&self, state: &State) -> Option<u32> {
        state.waiting.iter().position(|job| job.id == self.place.id).map(|index| index as u32 + 1)
    }

    /// Waits until the position is no longer this one.
    pub async fn moved_from(&self, position: u32) {
        // This fails only when the queue is gone, and the ticket keeps it.
        let _ =
            self.place.queue.subscribe().wait_for(|state| self.position_in(state) != Some(position)).await;
    }

    /// Waits for its turn, and does work that blocks. The turn lasts as long as the ticket or the work.
    pub async fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Cancel) -> T + Send + 'static,
    ) -> Result<T, Error> {
        while let Some(position) = self.position() {
            self.moved_from(position).await;
        }
        let (place, cancel) = (self.place.clone(), self.cancel.clone());
        let work = tokio::task::spawn_blocking(move || {
            let _held = place;
            work(&cancel)
        });
        Ok(work.await.map_err(anyhow::Error::from)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn join(queue: &Queue, visitor: u8, length: Length) -> Result<Ticket, ErrorCode> {
        let visitor = Visitor { network: [192, 0, 2, visitor].into(), cookie: None };
        queue.join(visitor, length).map_err(|error| error.0.code)
    }

    #[test]
    fn a_full_queue_refuses_until_a_job_leaves() {
        let queue = Queue::new(1, 1);
        let [first, second, third] = [1, 2, 3].map(|visitor| join(&queue, visitor, Length::Short));
        assert_eq!(third.err(), Some(ErrorCode::Busy));
        drop(first);
        assert_eq!(second.as_ref().map(Ticket::position), Ok(None));
        assert_eq!(join(&queue, 3, Length::Short).map(|ticket| ticket.position()), Ok(Some(1)));
    }

    #[test]
    fn one_visitor_neither_fills_the_queue_nor_delays_the_others() {
        let queue = Queue::new(1, 100);
        let flood: Vec<_> = (0..40).filter_map(|_| join(&queue, 1, Length::Short).ok()).collect();
        assert_eq!(flood.len(), JOBS_PER_VISITOR);
        assert_eq!(join(&queue, 2, Length::Short).map(|ticket| ticket.position()), Ok(Some(1)));
    }

    #[test]
    fn programs_leave_a_slot_to_kernels() {
        let queue = Queue::new(2, 10);
        let tickets = [(1, Length::Long), (2, Length::Long), (3, Length::Short)];
        let tickets = tickets.map(|(visitor, length)| join(&queue, visitor, length).unwrap());
        assert_eq!(tickets.each_ref().map(Ticket::position), [None, Some(1), None]);
    }
}
