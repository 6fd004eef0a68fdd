//! `NSString` and `NSMutableString`. Lengths and ranges count UTF-16 units.

use std::ops::Range;

use itertools::Itertools;

use super::{Answer, Call, NOT_FOUND, count};
use crate::machine::containers::Contents;
use crate::machine::thread::Flow;
use crate::machine::value::{Reply, Value, wrap};

pub(super) fn construct(call: &Call, form: &str, is_mutable: bool) -> Answer {
    let text = match form {
        "" => String::new(),
        "WithString:" | "WithUTF8String:" | "WithCString:encoding:" => call.text(0)?,
        "WithFormat:" => call.format(0)?,
        "WithData:encoding:" => match String::from_utf8(call.bytes(&call[0])?) {
            Ok(text) => text,
            Err(_) => return Ok(Some(Reply::NIL)),
        },
        _ => return Ok(None),
    };
    call.make(Contents::String(text), is_mutable).map(Some)
}

pub(super) fn send(call: &Call, this: &Value) -> Answer {
    let text = || call.string(this);
    let substring = |pick: &dyn Fn(usize) -> Range<usize>| {
        let units = text()?.encode_utf16().collect_vec();
        units
            .get(pick(units.len()))
            .map(<[_]>::to_vec)
            .ok_or_else(|| call.out_of_bounds(this, units.len()))
    };
    let index = || call.int(0) as usize;
    let new = match call.name {
        "uppercaseString" => text()?.to_uppercase(),
        "lowercaseString" => text()?.to_lowercase(),
        "capitalizedString" => {
            text()?.split_inclusive(char::is_whitespace).map(capitalised).collect()
        }
        "stringByAppendingString:" => text()? + &call.text(0)?,
        "stringByAppendingFormat:" => text()? + &call.format(0)?,
        "stringByAppendingPathComponent:" => match text()? {
            folder if folder.is_empty() => call.text(0)?,
            folder => {
                format!("{}/{}", folder.trim_end_matches('/'), call.text(0)?.trim_matches('/'))
            }
        },
        "stringByAppendingPathExtension:" => format!("{}.{}", text()?, call.text(0)?),
        "lastPathComponent" => last_component(&text()?).into(),
        "pathExtension" => {
            last_component(&text()?).rsplit_once('.').map_or("", |(_, it)| it).into()
        }
        "stringByReplacingOccurrencesOfString:withString:" => {
            let pieces =
                split(&text()?, &call.text(0)?).into_iter().map(|piece| Value::Text(piece.into()));
            call.join(&pieces.collect_vec(), &call.text(1)?)?
        }
        "stringByTrimmingCharactersInSet:" if let Value::External(set) = &call[0] => {
            let is_trimmed = |c: char| c.is_whitespace() && (c != '\n' || set.contains("Newline"));
            text()?.trim_matches(is_trimmed).into()
        }
        "substringFromIndex:" => String::from_utf16_lossy(&substring(&|length| index()..length)?),
        "substringToIndex:" => String::from_utf16_lossy(&substring(&|_| 0..index())?),
        "substringWithRange:" => String::from_utf16_lossy(&substring(&|_| call.range(0))?),
        "characterAtIndex:" => {
            let unit = substring(&|_| index()..index().wrapping_add(1))?;
            return Ok(Some(i64::from(unit[0]).into()));
        }
        _ => return query(call, this),
    };
    call.new_string(new).map(Some)
}

fn query(call: &Call, this: &Value) -> Answer {
    let text = || call.string(this);
    // Nothing contains the empty string.
    let test = |test: fn(&str, &str) -> bool| {
        let part = call.text(0)?;
        Ok(Reply::from(test(&text()?, &part) && !part.is_empty()))
    };
    Ok(Some(match call.name {
        "length" => count(text()?.encode_utf16().count()),
        "lengthOfBytesUsingEncoding:" => count(text()?.len()),
        "UTF8String" | "cStringUsingEncoding:" => Reply::Borrowed(Value::Text(text()?.into())),
        "dataUsingEncoding:" => call.make(Contents::Data(text()?.into_bytes()), false)?,
        "hasPrefix:" => test(|text, part| text.starts_with(part))?,
        "hasSuffix:" => test(|text, part| text.ends_with(part))?,
        "containsString:" => test(|text, part| text.contains(part))?,
        "rangeOfString:" => {
            let (text, part) = (text()?, call.text(0)?);
            let units = |text: &str| text.encode_utf16().count() as i64;
            let found = text.find(&part).filter(|_| !part.is_empty());
            let range = found.map_or([NOT_FOUND, 0], |start| [units(&text[..start]), units(&part)]);
            let range = range.map(Value::Int).to_vec();
            Reply::Borrowed(Value::record(call.thread.program.class_named("NSRange"), range))
        }
        "compare:" | "localizedCompare:" => (text()?.cmp(&call.text(0)?) as i64).into(),
        "caseInsensitiveCompare:" | "localizedCaseInsensitiveCompare:" => {
            (text()?.to_lowercase().cmp(&call.text(0)?.to_lowercase()) as i64).into()
        }
        "componentsSeparatedByString:" => {
            let pieces = split(&text()?, &call.text(0)?)
                .into_iter()
                .map(|piece| Ok(call.thread.temporary(call.thread.take(call.new_string(piece)?)?)));
            call.new_array(pieces.collect::<Flow<_>>()?, false)?
        }
        "intValue" => wrap(leading(&text()?), 4, true).into(),
        "integerValue" | "longLongValue" => leading::<i64>(&text()?).into(),
        "doubleValue" | "floatValue" => Reply::Borrowed(Value::Float(leading(&text()?))),
        "boolValue" => (text()?.trim_start().starts_with(['Y', 'y', 'T', 't'])
            || leading::<i64>(&text()?) != 0)
            .into(),
        _ => return change(call, this),
    }))
}

fn change(call: &Call, this: &Value) -> Answer {
    let (range, new) = match call.name {
        "appendString:" => (None, call.text(0)?),
        "appendFormat:" => (None, call.format(0)?),
        "setString:" => (None, call.text(0)?),
        "insertString:atIndex:" => {
            (Some(call.int(1) as usize..call.int(1) as usize), call.text(0)?)
        }
        "deleteCharactersInRange:" => (Some(call.range(0)), String::new()),
        "replaceCharactersInRange:withString:" => (Some(call.range(0)), call.text(1)?),
        _ => return Ok(None),
    };
    let changed = call.thread.mutate(call.mutable(this)?, call.name, |contents| {
        let Contents::String(text) = contents else { return Err(0) };
        match range {
            None if call.name == "setString:" => *text = new,
            None => text.push_str(&new),
            Some(range) => {
                let mut units = text.encode_utf16().collect_vec();
                if range.end > units.len() {
                    return Err(units.len());
                }
                units.splice(range, new.encode_utf16());
                *text = String::from_utf16_lossy(&units);
            }
        }
        Ok(())
    })?;
    changed.map(|()| Some(Reply::NIL)).map_err(|length| call.out_of_bounds(this, length))
}

fn capitalised(word: &str) -> String {
    let mut rest = word.chars();
    rest.next()
        .into_iter()
        .flat_map(char::to_uppercase)
        .chain(rest.as_str().to_lowercase().chars())
        .collect()
}

fn last_component(path: &str) -> &str {
    path.split('/').rfind(|part| !part.is_empty()).unwrap_or(path)
}

fn split(text: &str, separator: &str) -> Vec<String> {
    if separator.is_empty() {
        vec![text.into()]
    } else {
        text.split(separator).map_into().collect()
    }
}

/// The longest number that `text` starts with, or zero.
fn leading<T: std::str::FromStr + Default>(text: &str) -> T {
    const LONGEST: usize = 32;
    let text = text.trim_start();
    let digits =
        text.bytes().take(LONGEST).take_while(|byte| b"0123456789+-.eE".contains(byte)).count();
    (1..=digits).rev().find_map(|length| text[..length].parse().ok()).unwrap_or_default()
}

impl Call<'_> {
    pub(super) fn new_string(&self, text: String) -> Flow<Reply> {
        self.make(Contents::String(text), false)
    }

    pub(super) fn string(&self, value: &Value) -> Flow<String> {
        self.read(
            value,
            |it| if let Contents::String(text) = it { text.clone() } else { String::new() },
        )
    }

    /// An argument that must be a string.
    pub(super) fn text(&self, index: usize) -> Flow<String> {
        if !self[index].is_true() {
            return Err(self.raise(&Value::Nil, "is given nil for a string"));
        }
        self.uses(&self[index])?;
        self.string(&self[index])
    }
}
