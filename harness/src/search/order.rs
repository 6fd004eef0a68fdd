//! The happens-before order of one execution's steps, as vector clocks.

use crate::engine::ThreadId;

/// The most words of clocks. Only thousands of threads in one execution come near it.
const CAPACITY: usize = 16 << 20;

/// A set of steps that holds the predecessors of each: for each thread, the step before which all
/// of its steps are in. It is a slice of [`Order::words`], shared by steps that learn nothing new.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    start: u32,
    len: u32,
}

#[derive(Clone, Copy, Debug)]
struct Event {
    thread: ThreadId,
    /// Its predecessors in other threads.
    past: Clock,
    /// The latest step of another thread that it directly follows.
    cause: Option<u32>,
}

/// Steps are numbered from 0, as they were taken.
#[derive(Debug, Default)]
pub(super) struct Order {
    words: Vec<u32>,
    events: Vec<Event>,
    /// Each thread's steps.
    threads: Vec<Vec<u32>>,
}

impl Order {
    pub(super) fn clear(&mut self) {
        self.words.clear();
        self.events.clear();
        self.threads.iter_mut().for_each(Vec::clear);
    }

    pub(super) fn is_full(&self) -> bool {
        self.words.len() > CAPACITY
    }

    /// Adds the next step, which so far follows only its own thread's.
    pub(super) fn push(&mut self, thread: ThreadId) {
        if self.threads.len() <= thread {
            self.threads.resize_with(thread + 1, Vec::new);
        }
        let previous = self.threads[thread].last();
        let past = previous.map_or_else(Clock::default, |&step| self.event(step).past);
        self.threads[thread].push(self.events.len() as u32);
        self.events.push(Event { thread, past, cause: None });
    }

    /// Puts `step`, the newest, after `earlier`. Tells whether it was not there already.
    pub(super) fn follow(&mut self, step: u32, earlier: u32) -> bool {
        let unordered = !self.precedes(earlier, step);
        if unordered {
            let past = self.including(self.event(step).past, earlier);
            self.learn(step, past, earlier);
        }
        unordered
    }

    /// Puts `step`, the newest, after all the steps in `clock`, of which `latest` is the last.
    pub(super) fn follow_all(&mut self, step: u32, clock: Clock, latest: u32) {
        if !self.all_precede(clock, step) {
            let past = self.union(self.event(step).past, clock, 0);
            self.learn(step, past, latest);
        }
    }

    /// `clock`, with `step` and its predecessors.
    pub(super) fn including(&mut self, clock: Clock, step: u32) -> Clock {
        let Event { thread, past, .. } = self.event(step);
        let union = self.union(clock, past, thread as u32 + 1);
        let word = &mut self.words[union.start as usize + thread];
        *word = (*word).max(step + 1);
        union
    }

    /// Whether `earlier` is `step`, or comes before it in every equivalent interleaving.
    pub(super) fn precedes(&self, earlier: u32, step: u32) -> bool {
        let (thread, later) = (self.thread(earlier), self.event(step));
        if thread == later.thread {
            return earlier <= step;
        }
        self.words(later.past).get(thread).is_some_and(|&end| earlier < end)
    }

    pub(super) fn all_precede(&self, clock: Clock, step: u32) -> bool {
        self.words(clock).iter().all(|&end| end == 0 || self.precedes(end - 1, step))
    }

    pub(super) fn thread(&self, step: u32) -> ThreadId {
        self.event(step).thread
    }

    /// The first step that `thread` took after `step`.
    pub(super) fn next_of(&self, thread: ThreadId, step: u32) -> Option<u32> {
        let steps = self.threads.get(thread)?;
        steps.get(steps.partition_point(|&own| own <= step)).copied()
    }

    /// Whether `step` directly follows no step of another thread from `since` on.
    pub(super) fn is_free_since(&self, step: u32, since: u32) -> bool {
        self.event(step).cause < Some(since)
    }

    fn event(&self, step: u32) -> Event {
        self.events[step as usize]
    }

    fn words(&self, clock: Clock) -> &[u32] {
        &self.words[clock.start as usize..][..clock.len as usize]
    }

    fn learn(&mut self, step: u32, past: Clock, cause: u32) {
        let event = &mut self.events[step as usize];
        event.past = past;
        event.cause = event.cause.max(Some(cause));
    }

    /// A new clock, with room for at least so many threads.
    fn union(&mut self, a: Clock, b: Clock, threads: u32) -> Clock {
        let union = Clock { start: self.words.len() as u32, len: a.len.max(b.len).max(threads) };
        for thread in 0..union.len as usize {
            let end = self.words(a).get(thread).max(self.words(b).get(thread));
            self.words.push(end.copied().unwrap_or(0));
        }
        union
    }
}
