//! `NSArray` and `NSMutableArray`.

use std::ops::{ControlFlow, Range};

use super::super::object::name_in;
use super::{Answer, Call, count, position};
use crate::machine::containers::Contents;
use crate::machine::sync::Work;
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};

/// `NSEnumerationConcurrent` and `NSEnumerationReverse`.
const CONCURRENT: i64 = 1;
const REVERSE: i64 = 2;

fn items(contents: &Contents) -> &[Value] {
    if let Contents::Array(items) = contents { items } else { &[] }
}

pub(super) fn send(call: &Call, this: &Value) -> Answer {
    let all = || call.read(this, |it| items(it).to_vec());
    let element = |pick: fn(&[Value]) -> Option<&Value>| {
        call.read(this, |it| Reply::Borrowed(pick(items(it)).cloned().unwrap_or_default()))
    };
    Ok(Some(match call.name {
        "count" => count(call.read(this, |it| items(it).len())?),
        "firstObject" => element(<[_]>::first)?,
        "lastObject" => element(<[_]>::last)?,
        "objectAtIndex:" | "objectAtIndexedSubscript:" => {
            Reply::Borrowed(call.slice(this, call.one(0))?.remove(0))
        }
        "subarrayWithRange:" => call.new_array(call.slice(this, call.range(0))?, false)?,
        "containsObject:" => call.find(&all()?, &call[0])?.is_some().into(),
        "indexOfObject:" => position(call.find(&all()?, &call[0])?),
        "indexOfObjectIdenticalTo:" => position(all()?.iter().position(|it| *it == call[0])),
        "indexOfObjectPassingTest:" => call.first_passing(this)?,
        "arrayByAddingObject:" => {
            call.new_array([all()?, vec![call[0].clone()]].concat(), false)?
        }
        "arrayByAddingObjectsFromArray:" => {
            call.new_array([all()?, call.elements(&call[0])?].concat(), false)?
        }
        "componentsJoinedByString:" => call.new_string(call.join(&all()?, &call.text(0)?)?)?,
        "sortedArrayUsingComparator:" | "sortedArrayUsingSelector:" => {
            call.new_array(call.sorted(&all()?)?, false)?
        }
        "valueForKey:" => {
            let values = all()?
                .iter()
                .map(|it| call.ask(it, call.name, call.arguments))
                .collect::<Flow<Vec<_>>>()?;
            let or_null = |value: Value| if value.is_true() { value } else { super::values::NULL };
            call.new_array(values.into_iter().map(or_null).collect(), false)?
        }

        // An enumerator is a mutable array of what is still to come.
        "objectEnumerator" => call.new_array(all()?, true)?,
        "reverseObjectEnumerator" => call.new_array(all()?.into_iter().rev().collect(), true)?,
        "allObjects" => call.new_array(all()?, false)?,
        "nextObject" => Reply::Owned(
            call.splice(this, |length| 0..length.min(1), &[])?.pop().unwrap_or_default(),
        ),
        "makeObjectsPerformSelector:" | "makeObjectsPerformSelector:withObject:" => {
            call.perform_on_each(this)?
        }
        "enumerateObjectsUsingBlock:" => call.enumerate_array(this, 0, &call[0])?,
        "enumerateObjectsWithOptions:usingBlock:" => {
            call.enumerate_array(this, call.int(0), &call[1])?
        }
        _ => return change(call, this),
    }))
}

fn change(call: &Call, this: &Value) -> Answer {
    let all = || call.read(this, |it| items(it).to_vec());
    let first = &[call[0].clone()];
    let (append, everything) = (|length| length..length, |length| 0..length);
    let at = |index| {
        let range = call.one(index);
        move |_| range
    };
    let removed = match call.name {
        "addObject:" => call.splice(this, append, first)?,
        "addObjectsFromArray:" => call.splice(this, append, &call.elements(&call[0])?)?,
        "setArray:" => call.splice(this, everything, &call.elements(&call[0])?)?,
        "insertObject:atIndex:" => {
            let start = call.one(1).start;
            call.splice(this, |_| start..start, first)?
        }
        "replaceObjectAtIndex:withObject:" => call.splice(this, at(0), &[call[1].clone()])?,
        "setObject:atIndexedSubscript:" => {
            let range = call.one(1);
            call.splice(
                this,
                |length| if range.start == length { length..length } else { range },
                first,
            )?
        }
        "removeObjectAtIndex:" => call.splice(this, at(0), &[])?,
        "removeLastObject" => call.splice(this, |length| length.saturating_sub(1)..length, &[])?,
        "removeObjectsInRange:" => call.splice(this, |_| call.range(0), &[])?,
        "removeAllObjects" => call.splice(this, everything, &[])?,
        "removeObject:" => call.remove_equal(this, first)?,
        "removeObjectsInArray:" => call.remove_equal(this, &call.elements(&call[0])?)?,
        "removeObjectIdenticalTo:" => call.remove_identical(this, first)?,
        "sortUsingComparator:" | "sortUsingSelector:" => {
            call.splice(this, everything, &call.sorted(&all()?)?)?
        }
        "exchangeObjectAtIndex:withObjectAtIndex:" => {
            let (left, right) = (call.slice(this, call.one(0))?, call.slice(this, call.one(1))?);
            [call.splice(this, at(0), &right)?, call.splice(this, at(1), &left)?].concat()
        }
        _ => return Ok(None),
    };
    call.release_all(removed).map(Some)
}

impl Call<'_> {
    pub(super) fn new_array(&self, items: Vec<Value>, is_mutable: bool) -> Flow<Reply> {
        items.iter().try_for_each(|item| self.check_element(item))?;
        self.make(Contents::Array(items), is_mutable)
    }

    /// The range of the one element that an argument is the index of.
    fn one(&self, argument: usize) -> Range<usize> {
        let index = (self.int(argument) as usize).min(usize::MAX - 1);
        index..index + 1
    }

    fn slice(&self, this: &Value, range: Range<usize>) -> Flow<Vec<Value>> {
        let slice = self.read(this, |it| {
            items(it).get(range.clone()).map(<[_]>::to_vec).ok_or(items(it).len())
        })?;
        slice.map_err(|length| self.out_of_bounds(this, length))
    }

    /// Replaces the range that `pick` makes of the length. The caller owns what comes out.
    fn splice(
        &self,
        this: &Value,
        pick: impl FnOnce(usize) -> Range<usize>,
        new: &[Value],
    ) -> Flow<Vec<Value>> {
        for value in new {
            self.check_element(value)?;
            self.thread.retain_value(value)?;
        }
        let removed = self.thread.mutate(self.mutable(this)?, self.name, |contents| {
            let Contents::Array(items) = contents else { return Err(0) };
            let range = Some(pick(items.len()))
                .filter(|range| range.end <= items.len())
                .ok_or(items.len())?;
            Ok(items.splice(range, new.iter().cloned()).collect())
        })?;
        removed.map_err(|length| self.out_of_bounds(this, length))
    }

    fn remove_equal(&self, this: &Value, unwanted: &[Value]) -> Flow<Vec<Value>> {
        let mut found = Vec::new();
        for item in self.read(this, |it| items(it).to_vec())? {
            if self.find(unwanted, &item)?.is_some() {
                found.push(item);
            }
        }
        self.remove_identical(this, &found)
    }

    fn remove_identical(&self, this: &Value, unwanted: &[Value]) -> Flow<Vec<Value>> {
        self.thread.mutate(self.mutable(this)?, self.name, |contents| match contents {
            Contents::Array(items) => {
                items.extract_if(.., |item| unwanted.contains(item)).collect()
            }
            _ => Vec::new(),
        })
    }

    fn find(&self, items: &[Value], wanted: &Value) -> Flow<Option<usize>> {
        for (index, item) in items.iter().enumerate() {
            if self.equal(item, wanted)? {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Calls a block, and keeps its result for the rest of the caller's expression.
    fn consult(&self, block: &Value, arguments: &[Value]) -> Flow<Value> {
        self.thread.count_step()?;
        Ok(self.thread.temporary(self.thread.take(self.thread.invoke(block, arguments)?)?))
    }

    fn first_passing(&self, this: &Value) -> Flow<Reply> {
        let mut index = 0;
        let found = self.with_stop(|stop, is_stopped| {
            self.thread.enumerate(self.mutable(this)?, |element| {
                let passes =
                    self.consult(&self[0], &[element, Value::Int(index as i64), stop.clone()])?;
                let found = self.thread.is_true(&passes).then_some(index);
                index += 1;
                Ok(if found.is_some() || is_stopped()? {
                    ControlFlow::Break(found)
                } else {
                    ControlFlow::Continue(())
                })
            })
        })?;
        Ok(position(found.flatten()))
    }

    /// An insertion sort, which is stable and has no quarrel with a comparator that is no order.
    fn sorted(&self, items: &[Value]) -> Flow<Vec<Value>> {
        let mut sorted: Vec<Value> = Vec::new();
        for item in items {
            let (mut low, mut high) = (0, sorted.len());
            while low < high {
                let middle = low.midpoint(high);
                let order = match name_in(&self[0]) {
                    Some(selector) => {
                        self.ask(&sorted[middle], selector, std::slice::from_ref(item))?
                    }
                    None => self.consult(&self[0], &[sorted[middle].clone(), item.clone()])?,
                };
                if self.thread.to_int(&order) > 0 { high = middle } else { low = middle + 1 }
            }
            sorted.insert(low, item.clone());
        }
        Ok(sorted)
    }

    fn enumerate_array(&self, this: &Value, options: i64, block: &Value) -> Flow<Reply> {
        let thread = self.thread;
        if options & (CONCURRENT | REVERSE) == 0 {
            let mut indices = 0..;
            return self.enumerate_with(this, block, |item| {
                Ok(vec![item, Value::Int(indices.next().unwrap_or(0))])
            });
        }
        let length = self.read(this, |it| items(it).len())?;
        self.with_stop(|stop, is_stopped| {
            let arguments = |index: usize| {
                Ok([
                    self.slice(this, index..index + 1)?.remove(0),
                    Value::Int(index as i64),
                    stop.clone(),
                ])
            };
            if options & CONCURRENT != 0 {
                let work = (0..thread.clamp(length as i64) as usize).map(|index| {
                    let work = Work::call(block.clone(), arguments(index)?);
                    work.values().try_for_each(|value| thread.retain_value(value))?;
                    Ok(work)
                });
                return thread.run_in_parallel(work.collect::<Flow<Vec<_>>>()?.into_iter());
            }
            for index in (0..length).rev() {
                self.consult(block, &arguments(index)?)?;
                if is_stopped()? {
                    break;
                }
            }
            Ok(())
        })?;
        Ok(Reply::NIL)
    }
}
