//! Finds answers that share code of their own.
//!
//! Every run of `GRAM` tokens is hashed. Runs that the starter or much of the class has make their tokens nobody's
//! own. Of the other runs, winnowing (Schleimer, Wilkerson and Aiken, 2003) picks the fingerprints by which
//! each answer finds its few likeliest partners, and only those pairs are compared in full.

mod tokens;

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use warpschool_classroom_api::{Likeness, LineRange, Passage};

use self::tokens::Kind;

const GRAM: usize = 12;
/// Any shared run of `GRAM + WINDOW - 1` tokens gives a shared fingerprint.
const WINDOW: usize = 4;
/// The rest of a longer answer is not compared.
const MAX_TOKENS: usize = 10_000;
/// How many of a fingerprint's other holders an answer looks at, and how many partners it is compared with.
const NEIGHBOURS: usize = 12;
/// Less than this happens by chance.
const MIN_TOKENS: usize = 20;
const MIN_SHARE: f64 = 0.3;
const MAX_PAIRS: usize = 200;

#[derive(Debug, Clone, Copy)]
pub struct Answer<'a> {
    pub source: &'a str,
    /// What the student started from. Answers with the same starter count as one class.
    pub starter: &'a str,
}

/// Takes one answer for each student. The most alike pairs come first.
pub fn compare(answers: &[Answer]) -> Vec<Likeness> {
    let mut codes: Vec<_> = answers.iter().map(|answer| Code::new(answer.source)).collect();
    disown_common_code(answers, &mut codes);
    let pairs = candidates(&codes).into_iter();
    let mut found: Vec<_> = pairs.filter_map(|(first, second)| likeness(&codes, first, second)).collect();
    found.sort_by(|a, b| b.share.total_cmp(&a.share).then(b.tokens.cmp(&a.tokens)));
    found.truncate(MAX_PAIRS);
    found
}

struct Code {
    /// Each token's line.
    lines: Vec<u32>,
    /// Whether each token is the author's own.
    own: Vec<bool>,
    /// The hash of the run that starts at each token.
    grams: Vec<u64>,
    /// The same, in order of hash, each with its place.
    sorted: Vec<(u64, usize)>,
}

impl Code {
    fn new(source: &str) -> Self {
        let mut tokens = tokens::tokens(source);
        tokens.truncate(MAX_TOKENS);
        let gram = |run: &[tokens::Token]| {
            let mut hasher = DefaultHasher::new();
            for (place, token) in run.iter().enumerate() {
                match token.kind {
                    Kind::Fixed(hash) => hash,
                    // What stands before the run must not change its hash.
                    Kind::Name(back) => back.filter(|&back| back <= place).unwrap_or(0) as u64,
                }
                .hash(&mut hasher);
            }
            hasher.finish()
        };
        let grams: Vec<_> = tokens.windows(GRAM).map(gram).collect();
        let mut sorted: Vec<_> = grams.iter().copied().zip(0..).collect();
        sorted.sort_unstable();
        Self {
            lines: tokens.iter().map(|token| token.line).collect(),
            own: vec![true; tokens.len()],
            grams,
            sorted,
        }
    }

    fn places(&self, gram: u64) -> impl Iterator<Item = usize> {
        let from = self.sorted.partition_point(|&(other, _)| other < gram);
        self.sorted[from..].iter().take_while(move |(other, _)| *other == gram).map(|&(_, place)| place)
    }

    fn fingerprints(&self) -> BTreeSet<u64> {
        let own = self
            .grams
            .iter()
            .zip(self.own.windows(GRAM))
            .map(|(&gram, own)| own.contains(&true).then_some(gram));
        let own: Vec<_> = own.collect();
        own.windows(WINDOW).filter_map(|window| window.iter().flatten().min().copied()).collect()
    }

    fn own_tokens(&self) -> usize {
        self.own.iter().filter(|&&own| own).count()
    }
}

fn disown_common_code(answers: &[Answer], codes: &mut [Code]) {
    let mut classes: HashMap<&str, Vec<&mut Code>> = HashMap::new();
    for (answer, code) in answers.iter().zip(codes) {
        classes.entry(answer.starter).or_default().push(code);
    }
    for (starter, class) in classes {
        let mut holders: HashMap<u64, usize> = HashMap::new();
        for same in class.iter().flat_map(|code| code.sorted.chunk_by(|a, b| a.0 == b.0)) {
            *holders.entry(same[0].0).or_default() += 1;
        }
        let given: HashSet<_> = Code::new(starter).grams.into_iter().collect();
        let most_holders = (class.len() / 3).max(3);
        for Code { grams, own, .. } in class {
            for (place, gram) in grams.iter().enumerate() {
                if holders[gram] > most_holders || given.contains(gram) {
                    own[place..place + GRAM].fill(false);
                }
            }
        }
    }
}

/// At most `NEIGHBOURS` pairs for each answer, however many share a fingerprint.
fn candidates(codes: &[Code]) -> BTreeSet<(usize, usize)> {
    let prints: Vec<_> = codes.iter().map(Code::fingerprints).collect();
    let mut holders: HashMap<u64, Vec<usize>> = HashMap::new();
    for (answer, prints) in prints.iter().enumerate() {
        for &print in prints {
            holders.entry(print).or_default().push(answer);
        }
    }
    // Copies have the same fingerprints, so this order makes them neighbours.
    let signatures: Vec<_> = prints.iter().map(|prints| prints.iter().take(8).collect::<Vec<_>>()).collect();
    let rank = |answer: &usize| (&signatures[*answer], *answer);
    holders.values_mut().for_each(|holders| holders.sort_by_key(rank));

    let mut pairs = BTreeSet::new();
    for (answer, prints) in prints.iter().enumerate() {
        let mut weights: HashMap<usize, usize> = HashMap::new();
        for holders in prints.iter().map(|print| &holders[print]) {
            let place = holders.partition_point(|other| rank(other) < rank(&answer));
            let from = place.saturating_sub(NEIGHBOURS / 2).min(holders.len().saturating_sub(NEIGHBOURS + 1));
            for &other in holders[from..].iter().take(NEIGHBOURS + 1).filter(|&&other| other != answer) {
                // The rarer a fingerprint, the more it says.
                *weights.entry(other).or_default() += codes.len() / holders.len();
            }
        }
        let mut partners: Vec<_> = weights.into_iter().collect();
        partners.sort_unstable_by_key(|&(other, weight)| (Reverse(weight), other));
        pairs.extend(
            partners.iter().take(NEIGHBOURS).map(|&(other, _)| (answer.min(other), answer.max(other))),
        );
    }
    pairs
}

/// Pairs off the longest runs from the top down. No token counts twice.
fn likeness(codes: &[Code], first: usize, second: usize) -> Option<Likeness> {
    let (ours, theirs) = (&codes[first], &codes[second]);
    let mut unused = theirs.own.clone();
    let (mut passages, mut tokens, mut place) = (Vec::new(), 0, 0);
    while let Some(&gram) = ours.grams.get(place) {
        let length = |other: usize| {
            ours.grams[place..].iter().zip(&theirs.grams[other..]).take_while(|(a, b)| a == b).count() + GRAM
                - 1
        };
        let runs = theirs.places(gram).take(NEIGHBOURS).map(|other| (length(other), Reverse(other)));
        let Some((length, Reverse(other))) = runs.max() else {
            place += 1;
            continue;
        };
        let is_shared =
            |&offset: &usize| ours.own[place + offset] && std::mem::take(&mut unused[other + offset]);
        let shared: Vec<_> = (0..length).filter(is_shared).collect();
        // Common code in the midst of a run parts it.
        for part in shared.chunk_by(|a, b| b - a <= 2 * GRAM) {
            let range = |code: &Code, at: usize| LineRange {
                start: code.lines[at + part[0]],
                end: code.lines[at + part[part.len() - 1]],
            };
            passages.push(Passage { first: range(ours, place), second: range(theirs, other) });
        }
        tokens += shared.len();
        place += length;
    }
    let share = tokens as f64 / ours.own_tokens().min(theirs.own_tokens()).max(1) as f64;
    (tokens >= MIN_TOKENS && share >= MIN_SHARE).then_some(Likeness {
        first,
        second,
        share,
        tokens,
        passages,
    })
}
