//! The search for pairs, shared among threads and joined in order.

use std::mem;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

use super::{Octree, PairQuery, Pairs, QueryError, Quota, Scope, Task, kernel};

/// Fewer objects take less time than waking the pool is worth.
const LEAST_OBJECTS: usize = 8192;

/// The runs that the tasks are dealt into: many for each thread, as they are of uneven size.
const PARTS: usize = 512;

#[derive(Default)]
pub(super) struct Scratch {
    tasks: [Vec<Task>; 2],
    /// One for each thread. One for each run would grow wherever a pile of objects had been.
    buffers: Vec<Mutex<Vec<[u32; 2]>>>,
    /// For each run, its buffer and its pairs there.
    parts: Vec<(usize, Range<usize>)>,
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Octree {
    /// As [`Octree::find_pairs`], on rayon's threads: the same pairs in the same order.
    ///
    /// # Errors
    /// As [`Octree::find_pairs`].
    pub fn par_find_pairs(&self, query: &PairQuery, pairs: &mut Pairs) -> Result<(), QueryError> {
        let pays = self.len() >= LEAST_OBJECTS && rayon::current_num_threads() > 1;
        let Some(scope) = Scope::new(self, query.layers).filter(|_| pays) else {
            return self.find_pairs(query, pairs);
        };
        let Pairs { found, scratch } = pairs;
        let Scratch {
            tasks,
            buffers,
            parts,
        } = scratch;
        let tasks = plan(&scope, tasks);
        let runs = tasks.par_chunks(tasks.len().div_ceil(PARTS).max(1));
        buffers.resize_with(rayon::current_num_threads(), Mutex::default);
        // A buffer is cleared before use, so a panic can have left nothing wrong in it.
        let buffer = |at: usize| buffers[at].lock().unwrap_or_else(PoisonError::into_inner);
        (0..buffers.len()).for_each(|at| buffer(at).clear());

        let quota = Quota::new(query);
        let search = |run| {
            let thread = rayon::current_thread_index().unwrap_or(0);
            let mut buffer = buffer(thread);
            let start = buffer.len();
            quota.collect(&scope, run, &mut buffer);
            (thread, start..buffer.len())
        };
        runs.map(search).collect_into_vec(parts);
        found.clear();
        quota.check()?;
        found.reserve(parts.iter().map(|(_, range)| range.len()).sum());
        for (thread, range) in parts.drain(..) {
            found.extend_from_slice(&buffer(thread)[range]);
        }
        Ok(())
    }
}

/// Splits the search, a level at a time, until there are tasks enough or none will split.
fn plan<'a>(scope: &Scope<'_>, buffers: &'a mut [Vec<Task>; 2]) -> &'a [Task] {
    let [mut tasks, mut finer] = buffers.each_mut();
    tasks.clear();
    tasks.push(Task::Everything);
    while tasks.len() < 8 * PARTS && tasks.iter().any(Task::can_split) {
        finer.clear();
        kernel::split(scope, tasks, finer);
        mem::swap(&mut tasks, &mut finer);
    }
    tasks
}
