//! The bounded queue through which every compilation and run passes.

use tokio::sync::watch;
use warpschool_api::ErrorCode;

use crate::server::error::Error;
use crate::server::visitors::Visitor;

const JOBS_PER_VISITOR: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Length {
    /// A kernel's compilation or an exercise's run, which take a moment.
    Short,
    /// A whole program, which may take a minute. These always leave one slot to the short.
    Long,
}

#[derive(Clone, Copy)]
pub enum Urgency {
    /// A student waits for it.
    Live,
    Background,
}

pub struct Queue(watch::Sender<State>);

struct State {
    slots: usize,
    long_slots: usize,
    capacity: usize,
    next_id: u64,
    /// In the order of their turns.
    waiting: Vec<Job>,
    running: Vec<Job>,
}

struct Job {
    id: u64,
    /// Absent for the grader's.
    visitor: Option<Visitor>,
    length: Length,
    /// How many jobs its visitor already had. Everyone's first goes before anyone's second.
    round: usize,
}

impl State {
    fn has_room_for(&self, length: Length) -> bool {
        let long = self.running.iter().filter(|job| job.length == Length::Long).count();
        self.running.len() < self.slots && (length == Length::Short || long < self.long_slots)
    }

    fn promote(&mut self) {
        while let Some(next) = self.waiting.iter().position(|job| self.has_room_for(job.length)) {
            let job = self.waiting.remove(next);
            self.running.push(job);
        }
    }

    fn add(&mut self, visitor: Visitor, length: Length) -> Result<u64, Error> {
        let round =
            self.waiting.iter().chain(&self.running).filter(|job| job.visitor == Some(visitor)).count();
        if round >= JOBS_PER_VISITOR {
            return Err(Error::later(ErrorCode::RateLimited, "You have too many runs waiting.", 5));
        }
        if self.waiting.len() >= self.capacity && !self.has_room_for(length) {
            return Err(Error::later(ErrorCode::Busy, "The server's queue is full.", 5));
        }
        let place = self.waiting.partition_point(|job| job.round <= round);
        Ok(self.insert(place, Some(visitor), length, round))
    }

    /// Live grading takes turns with practice, however many practise. All else waits for both.
    fn add_for_grader(&mut self, length: Length, urgency: Urgency) -> u64 {
        if let Urgency::Background = urgency {
            return self.insert(self.waiting.len(), None, length, usize::MAX);
        }
        let first_round = &self.waiting[..self.waiting.partition_point(|job| job.round == 0)];
        let behind_own = first_round.iter().rposition(|job| job.visitor.is_none()).map_or(0, |last| last + 1);
        self.insert((behind_own + 1).min(first_round.len()), None, length, 0)
    }

    fn insert(&mut self, place: usize, visitor: Option<Visitor>, length: Length, round: usize) -> u64 {
        self.next_id += 1;
        self.waiting.insert(place, Job { id: self.next_id, visitor, length, round });
        self.promote();
        self.next_id
    }
}

impl Queue {
    pub fn new(slots: usize, capacity: usize) -> Self {
        Self(watch::Sender::new(State {
            slots,
            long_slots: slots.saturating_sub(1).max(1),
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
        Ok(self.ticket(added?))
    }

    /// It is never refused: the grader's own queue is in the database, and it brings a few jobs at a time.
    pub fn join_as_grader(&self, length: Length, urgency: Urgency) -> Ticket {
        let mut id = 0;
        self.0.send_modify(|state| id = state.add_for_grader(length, urgency));
        self.ticket(id)
    }

    fn ticket(&self, id: u64) -> Ticket {
        Ticket { id, queue: self.0.clone() }
    }

    /// As workers come and go. Jobs that have had their turn keep it.
    pub fn resize(&self, slots: usize, long_slots: usize) {
        self.0.send_modify(|state| {
            (state.slots, state.long_slots) = (slots, long_slots);
            state.promote();
        });
    }

    /// How many jobs wait, and how many have had their turn.
    pub fn lengths(&self) -> (u32, u32) {
        let state = self.0.borrow();
        (state.waiting.len() as u32, state.running.len() as u32)
    }
}

/// A job's place, waiting or running, which it gives up when dropped.
pub struct Ticket {
    id: u64,
    queue: watch::Sender<State>,
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.queue.send_modify(|state| {
            state.waiting.retain(|job| job.id != self.id);
            state.running.retain(|job| job.id != self.id);
            state.promote();
        });
    }
}

impl Ticket {
    /// From 1 for the next in line. Absent once its turn has come.
    pub fn position(&self) -> Option<u32> {
        self.position_in(&self.queue.borrow())
    }

    fn position_in(&self, state: &State) -> Option<u32> {
        state.waiting.iter().position(|job| job.id == self.id).map(|index| index as u32 + 1)
    }

    /// Waits until the position is no longer this one.
    pub async fn moved_from(&self, position: u32) {
        // This fails only when the queue is gone, and the ticket keeps it.
        let _ = self.queue.subscribe().wait_for(|state| self.position_in(state) != Some(position)).await;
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
    fn grading_takes_turns_with_practice_in_a_full_queue() {
        let queue = Queue::new(1, 4);
        let practice = [1, 2, 3, 4, 5].map(|visitor| join(&queue, visitor, Length::Short).unwrap());
        let grading = [Urgency::Background, Urgency::Live, Urgency::Live];
        let grading = grading.map(|urgency| queue.join_as_grader(Length::Short, urgency));
        assert_eq!(grading.each_ref().map(Ticket::position), [Some(7), Some(2), Some(4)]);
        assert_eq!(practice.each_ref().map(Ticket::position), [None, Some(1), Some(3), Some(5), Some(6)]);
    }

    #[test]
    fn programs_leave_a_slot_to_kernels() {
        let queue = Queue::new(2, 10);
        let tickets = [(1, Length::Long), (2, Length::Long), (3, Length::Short)];
        let tickets = tickets.map(|(visitor, length)| join(&queue, visitor, length).unwrap());
        assert_eq!(tickets.each_ref().map(Ticket::position), [None, Some(1), None]);
    }
}
