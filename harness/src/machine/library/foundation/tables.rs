//! Dictionaries and sets. A set is a table whose values are all nil.

use itertools::Itertools;

use super::{Answer, Call, count};
use crate::machine::containers::{Contents, Entry, Family};
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value};

fn entries(contents: &Contents) -> &[Entry] {
    match contents {
        Contents::Set(entries) | Contents::Dictionary(entries) => entries,
        _ => &[],
    }
}

pub(super) fn construct(call: &Call, form: &str, is_mutable: bool) -> Answer {
    let pairs = match form {
        "" => Vec::new(),
        "WithDictionary:" => call.pairs(&call[0])?,
        "WithObject:forKey:" => vec![(call[1].clone(), call[0].clone())],
        "WithObjects:forKeys:" => {
            call.elements(&call[1])?.into_iter().zip(call.elements(&call[0])?).collect()
        }
        "WithObjectsAndKeys:" => {
            call.until_nil().iter().cloned().tuples().map(|(value, key)| (key, value)).collect()
        }
        _ => return Ok(None),
    };
    call.new_dictionary(pairs, is_mutable).map(Some)
}

pub(super) fn send(call: &Call, this: &Value, family: Family) -> Answer {
    Ok(Some(match call.name {
        "count" => count(call.read(this, |it| entries(it).len())?),
        "removeAllObjects" => call.change(this, std::mem::take)?,
        _ if family == Family::Set => return set(call, this),
        _ => return dictionary(call, this),
    }))
}

fn dictionary(call: &Call, this: &Value) -> Answer {
    let values = || Ok(call.pairs(this)?.into_iter().map(|(_, value)| value).collect());
    let put_all = |pairs: Vec<(Value, Value)>| {
        pairs
            .iter()
            .try_fold(Reply::NIL, |_, (key, value)| call.put(this, &call.copy_key(key)?, value))
    };
    Ok(Some(match call.name {
        "objectForKey:" | "objectForKeyedSubscript:" | "valueForKey:" => {
            Reply::Borrowed(call.get(this, &call[0])?.map(|entry| entry.value).unwrap_or_default())
        }
        "allKeys" | "keyEnumerator" => {
            call.new_array(call.elements(this)?, call.name != "allKeys")?
        }
        "allValues" | "objectEnumerator" => call.new_array(values()?, call.name != "allValues")?,
        "enumerateKeysAndObjectsUsingBlock:" => call.enumerate_with(this, &call[0], |key| {
            let value = call.get(this, &key)?.map(|entry| entry.value).unwrap_or_default();
            Ok(vec![key, value])
        })?,

        "setObject:forKeyedSubscript:" | "setValue:forKey:" if !call[0].is_true() => {
            call.remove(this, &call[1])?
        }
        "setObject:forKey:" | "setObject:forKeyedSubscript:" | "setValue:forKey:" => {
            call.check_element(&call[0])?;
            call.put(this, &call.copy_key(&call[1])?, &call[0])?
        }
        "addEntriesFromDictionary:" => put_all(call.pairs(&call[0])?)?,
        "setDictionary:" => {
            let pairs = call.pairs(&call[0])?;
            call.change(this, std::mem::take)?;
            put_all(pairs)?
        }
        "removeObjectForKey:" => call.remove(this, &call[0])?,
        "removeObjectsForKeys:" => call.remove_all(this, &call.elements(&call[0])?)?,
        _ => return Ok(None),
    }))
}

fn set(call: &Call, this: &Value) -> Answer {
    let add_all = |members: &[Value]| {
        members.iter().try_fold(Reply::NIL, |_, member| {
            call.check_element(member)?;
            call.put(this, member, &Value::Nil)
        })
    };
    // The members of this set that are, or are not, in the argument.
    let members = |wanted: bool| {
        let mut found = Vec::new();
        for member in call.elements(this)? {
            if call.get(&call[0], &member)?.is_some() == wanted {
                found.push(member);
            }
        }
        Ok(found)
    };
    Ok(Some(match call.name {
        "containsObject:" => call.get(this, &call[0])?.is_some().into(),
        "member:" => {
            Reply::Borrowed(call.get(this, &call[0])?.map(|entry| entry.key).unwrap_or_default())
        }
        "anyObject" => Reply::Borrowed(call.read(this, |it| it.element(0))?.unwrap_or_default()),
        "allObjects" | "objectEnumerator" => {
            call.new_array(call.elements(this)?, call.name != "allObjects")?
        }
        "intersectsSet:" => (!members(true)?.is_empty()).into(),
        "isSubsetOfSet:" => members(false)?.is_empty().into(),
        "setByAddingObject:" => {
            call.new_set([call.elements(this)?, vec![call[0].clone()]].concat(), false)?
        }
        "setByAddingObjectsFromSet:" | "setByAddingObjectsFromArray:" => {
            call.new_set([call.elements(this)?, call.elements(&call[0])?].concat(), false)?
        }
        "enumerateObjectsUsingBlock:" => {
            call.enumerate_with(this, &call[0], |member| Ok(vec![member]))?
        }
        "makeObjectsPerformSelector:" | "makeObjectsPerformSelector:withObject:" => {
            call.perform_on_each(this)?
        }

        "addObject:" => add_all(&[call[0].clone()])?,
        "addObjectsFromArray:" | "unionSet:" => add_all(&call.elements(&call[0])?)?,
        "removeObject:" => call.remove(this, &call[0])?,
        "minusSet:" => call.remove_all(this, &members(true)?)?,
        "intersectSet:" => call.remove_all(this, &members(false)?)?,
        _ => return Ok(None),
    }))
}

impl Call<'_> {
    pub(super) fn new_set(&self, members: Vec<Value>, is_mutable: bool) -> Flow<Reply> {
        members.iter().try_for_each(|member| self.check_element(member))?;
        let entries =
            self.table(members.into_iter().map(|member| (member, Value::Nil)).collect())?;
        self.make(Contents::Set(entries), is_mutable)
    }

    pub(super) fn new_dictionary(
        &self,
        mut pairs: Vec<(Value, Value)>,
        is_mutable: bool,
    ) -> Flow<Reply> {
        for (key, value) in &mut pairs {
            self.check_element(value)?;
            *key = self.copy_key(key)?;
        }
        self.make(Contents::Dictionary(self.table(pairs)?), is_mutable)
    }

    fn table(&self, pairs: Vec<(Value, Value)>) -> Flow<Vec<Entry>> {
        let mut entries: Vec<Entry> = Vec::new();
        for (key, value) in pairs {
            let print = self.fingerprint(&key, || Ok(entries.clone()))?;
            if !entries.iter().any(|entry| entry.print == print) {
                entries.push(Entry { print, key, value });
            }
        }
        Ok(entries)
    }

    fn copy_key(&self, key: &Value) -> Flow<Value> {
        self.check_element(key)?;
        self.ask(key, "copyWithZone:", &[Value::Nil])
    }

    pub(super) fn pairs(&self, table: &Value) -> Flow<Vec<(Value, Value)>> {
        self.uses(table)?;
        self.read(table, |it| {
            entries(it).iter().map(|entry| (entry.key.clone(), entry.value.clone())).collect()
        })
    }

    fn print_in(&self, table: &Value, key: &Value) -> Flow<Value> {
        self.uses(key)?;
        self.fingerprint(key, || self.read(table, |it| entries(it).to_vec()))
    }

    pub(super) fn get(&self, table: &Value, key: &Value) -> Flow<Option<Entry>> {
        let print = self.print_in(table, key)?;
        self.read(table, |it| entries(it).iter().find(|entry| entry.print == print).cloned())
    }

    /// Changes the entries, and releases those that `change` takes out.
    fn change(
        &self,
        table: &Value,
        change: impl FnOnce(&mut Vec<Entry>) -> Vec<Entry>,
    ) -> Flow<Reply> {
        let removed =
            self.thread.mutate(self.mutable(table)?, self.name, |contents| match contents {
                Contents::Set(entries) | Contents::Dictionary(entries) => change(entries),
                _ => Vec::new(),
            })?;
        self.release_all(removed.into_iter().flat_map(|entry| [entry.key, entry.value]))
    }

    /// A key that is there already stays, and gets the new value.
    fn put(&self, table: &Value, key: &Value, value: &Value) -> Flow<Reply> {
        let mut new =
            Entry { print: self.print_in(table, key)?, key: key.clone(), value: value.clone() };
        self.thread.retain_value(key)?;
        self.thread.retain_value(value)?;
        self.change(table, |entries| {
            match entries.iter_mut().find(|entry| entry.print == new.print) {
                Some(old) => {
                    std::mem::swap(&mut old.value, &mut new.value);
                    vec![new]
                }
                None => {
                    entries.push(new);
                    Vec::new()
                }
            }
        })
    }

    fn remove(&self, table: &Value, key: &Value) -> Flow<Reply> {
        if !key.is_true() {
            return Err(self.raise(table, "is given nil to remove"));
        }
        let print = self.print_in(table, key)?;
        self.change(table, |entries| entries.extract_if(.., |entry| entry.print == print).collect())
    }

    fn remove_all(&self, table: &Value, keys: &[Value]) -> Flow<Reply> {
        keys.iter().try_fold(Reply::NIL, |_, key| self.remove(table, key))
    }
}
