//! Answers the debugger and the profile, and keeps what it has recorded of the last code.

use std::cell::RefCell;

use warpschool_api::{Answer, Question, Specimen};
use warpschool_simulator::Inspector;

use crate::{exercises, play};

thread_local! {
    static KEPT: RefCell<Option<(u64, Inspector)>> = RefCell::default();
}

pub fn answer(key: u64, specimen: Option<Specimen>, question: &Question) -> Answer {
    KEPT.with_borrow_mut(|kept| {
        match specimen.map(inspector) {
            Some(Ok(inspector)) => *kept = Some((key, inspector)),
            Some(Err(why)) => return Answer::Refused(why),
            None => {}
        }
        match kept {
            Some((kept_key, inspector)) if *kept_key == key => inspector.answer(question),
            _ => Answer::Forgotten,
        }
    })
}

fn inspector(Specimen { exercise, code }: Specimen) -> Result<Inspector, String> {
    let source = code.source().to_owned();
    let Some(exercise) = exercise else { return play::inspector(source) };
    let prepared =
        exercises::prepared(&exercise, false).map_err(|error| format!("The exercise is broken: {error}"))?;
    Ok(warpschool_judge::inspector(&prepared, code.into(), &source))
}
