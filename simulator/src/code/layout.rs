//! Orders blocks so that "run the lanes that are furthest behind" makes a warp reconverge.
//!
//! Every block comes after those that lead to it, but for loops. A loop's blocks lie together and
//! end in a single jump back, so lanes that `continue` wait there for the rest, and lanes that
//! leave wait after it. Lanes thus meet again at a branch's post-dominator, or sooner.

use crate::ir::{Block, BlockId, Exit, Function};

pub struct Placed {
    pub block: usize,
    /// Its exit is a loop's jump back.
    pub repeats: bool,
}

/// The blocks that can be reached, each before those that it leads to, but for loops.
pub fn reverse_postorder(function: &Function) -> Vec<usize> {
    let successors = |block: usize| function.blocks[block].exit.successors();
    let mut seen = vec![false; function.blocks.len()];
    seen[0] = true;
    let (mut order, mut stack) = (Vec::new(), vec![(0, successors(0))]);
    while let Some((block, rest)) = stack.last_mut() {
        match rest.next() {
            Some(next) if !std::mem::replace(&mut seen[next], true) => stack.push((next, successors(next))),
            Some(_) => {}
            None => {
                order.push(*block);
                stack.pop();
            }
        }
    }
    order.reverse();
    order
}

/// Expects that no unreachable block leads anywhere.
pub fn lay_out(function: &mut Function) -> Vec<Placed> {
    let order = reverse_postorder(function);
    let predecessors = function.predecessors();
    let mut rank = vec![usize::MAX; function.blocks.len()];
    for (position, &block) in order.iter().enumerate() {
        rank[block] = position;
    }

    // A block's key is the ranks of the heads of its loops, outermost first, and then its own.
    let mut keys: Vec<Vec<usize>> = vec![Vec::new(); function.blocks.len()];
    let mut placed = Vec::new();
    for &head in &order {
        let tails: Vec<usize> =
            predecessors[head].iter().copied().filter(|&tail| rank[tail] >= rank[head]).collect();
        keys[head].push(rank[head]);
        placed.push((keys[head].clone(), Placed { block: head, repeats: false }));
        if tails.is_empty() {
            continue;
        }
        let mut body = tails.clone();
        while let Some(block) = body.pop() {
            if rank[block] > rank[head] && keys[block].last() != Some(&rank[head]) {
                keys[block].push(rank[head]);
                body.extend(&predecessors[block]);
            }
        }
        let key = keys[head].iter().copied().chain([usize::MAX]).collect();
        placed.push((key, Placed { block: add_jump_back(function, head, &tails), repeats: true }));
    }
    placed.sort_by(|a, b| a.0.cmp(&b.0));
    placed.into_iter().map(|(_, placed)| placed).collect()
}

fn add_jump_back(function: &mut Function, head: usize, tails: &[usize]) -> usize {
    let (head_id, new_id) = (BlockId(head as u32), BlockId(function.blocks.len() as u32));
    let redirect = |target: &mut BlockId| *target = if *target == head_id { new_id } else { *target };
    for &tail in tails {
        match &mut function.blocks[tail].exit {
            Exit::Jump(next) => redirect(next),
            Exit::Branch { then, otherwise, .. } => [then, otherwise].into_iter().for_each(redirect),
            Exit::Return(_) | Exit::EndThread => {}
        }
    }
    // The loop's own line is that of its test, at one end or the other.
    let ends = tails.iter().chain([&head]).filter_map(|&block| function.blocks[block].exit_place);
    let exit_place = ends.min();
    function.blocks.push(Block { instructions: Vec::new(), exit: Exit::Jump(head_id), exit_place });
    new_id.0 as usize
}
