//! Students who keep their receipts, for the tests that kill things.

use sha2::{Digest, Sha256};
use warpschool_api::Language;
use warpschool_classroom_api::{Receipt, SubmissionState};

use crate::answers::WGSL;
use crate::load::{Answer, Student, assign, enrol};
use crate::school::School;

pub const STUDENTS: usize = 8;

/// A student who sends an answer again until a receipt comes, as the page does.
pub struct Submitter {
    pub student: Student,
    pub item: String,
    pub receipts: Vec<Receipt>,
}

impl Submitter {
    pub fn class(school: &School) -> Vec<Self> {
        let item = assign(school, "Lab", &["vector-add"]).remove(0);
        let students = enrol(school, STUDENTS, STUDENTS).into_iter();
        students.map(|student| Self { student, item: item.clone(), receipts: Vec::new() }).collect()
    }

    fn answer(&self, number: usize) -> Answer {
        Answer::new(&self.item, Language::Wgsl, WGSL, number)
    }

    pub fn submit(&mut self, address: &str) -> anyhow::Result<()> {
        let receipt = self.student.submit(address, &self.answer(self.receipts.len()))?;
        self.receipts.push(receipt);
        Ok(())
    }

    /// The server holds these submissions and no other, each once, and grades them all.
    pub fn audit(&self, address: &str) {
        for (number, receipt) in self.receipts.iter().enumerate() {
            let answer = self.answer(number);
            assert_eq!(self.student.verdict(address, receipt).unwrap(), SubmissionState::Passed);
            assert_eq!(receipt.sha256, hex::encode(Sha256::digest(&answer.source)));
            assert_eq!(receipt.number as usize, number + 1);
        }
        assert_eq!(self.student.submit(address, &self.answer(0)).unwrap(), self.receipts[0]);
        let work = self.student.work(address, &self.item).unwrap();
        let held: Vec<_> = work.submissions.into_iter().rev().map(|entry| entry.receipt).collect();
        assert_eq!((&held, work.item.attempts_used as usize), (&self.receipts, self.receipts.len()));
    }
}
