//! Rewrites what the grammar misreads, byte for byte, so that every position stays where it was.
//!
//! Names and strings are read from the original text, so a rewrite inside one does no harm.

/// Identifiers that the grammar takes for keywords, though programs use them as names far more.
const FALSE_KEYWORDS: [&str; 5] = ["copy", "consume", "discard", "each", "unsafe"];

/// Annotations that mean nothing at run time. The grammar gives a following `()` to an attribute.
const ANNOTATIONS: [&str; 4] =
    ["@Sendable", "@convention(block)", "@convention(c)", "nonisolated(unsafe)"];

/// How far to look for the `>` of generic arguments.
const LONGEST_ARGUMENTS: usize = 200;

/// The text to parse in place of `text`.
pub(super) fn mask(text: &str, defines: &[String]) -> Vec<u8> {
    let mut masked = text.as_bytes().to_vec();
    blank_inactive_lines(text, defines, &mut masked);
    let mut at = 0;
    while at < masked.len() {
        at += rewrite(&mut masked, at);
    }
    masked
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// Rewrites the token at `at` if it needs it, and returns its length.
fn rewrite(text: &mut [u8], at: usize) -> usize {
    let (before, rest) = text.split_at_mut(at);
    let starts = |word: &&&str| rest.starts_with(word.as_bytes());
    if let Some(annotation) = ANNOTATIONS.iter().find(starts) {
        rest[..annotation.len()].fill(b' ');
        return annotation.len();
    }
    if rest.starts_with(b"@MainActor (") {
        rest[.."@MainActor".len()].fill(b' ');
    }
    // The grammar lacks `;` in some places where it takes a line break. This one starts no new row.
    if rest[0] == b';' {
        rest[0] = b'\r';
    }
    if rest.starts_with(b"()") && is_empty_tuple(before, &rest[2..]) {
        rest[..2].copy_from_slice(b"V_");
    }
    let length = rest.iter().take_while(|&&byte| is_word(byte)).count();
    let is_keyword = FALSE_KEYWORDS.iter().any(|word| word.as_bytes() == &rest[..length]);
    if is_keyword && !before.ends_with(b"unowned(") {
        rest[length - 1] = b'_';
    } else if rest[0].is_ascii_uppercase() {
        bracket_generic_arguments(&mut rest[length..]);
    }
    length.max(1)
}

/// Whether `()` between these is the value, for which the grammar has no rule.
fn is_empty_tuple(before: &[u8], after: &[u8]) -> bool {
    let (before, after) = (before.trim_ascii_end(), after.trim_ascii_start());
    let opens = [&b"("[..], b":", b",", b"=", b"return"].iter().any(|end| before.ends_with(end));
    opens && ![&b"->"[..], b"throws", b"async"].iter().any(|next| after.starts_with(next))
}

/// Turns the `<Int>.size` after a type's name into `[Int].size`, or it reads as two comparisons.
fn bracket_generic_arguments(text: &mut [u8]) {
    if text.first() != Some(&b'<') {
        return;
    }
    let mut depth = 0;
    for (at, &byte) in text.iter().enumerate().take(LONGEST_ARGUMENTS) {
        match byte {
            b'<' => depth += 1,
            b'>' => depth -= 1,
            b' ' if is_word(text[at - 1]) => return,
            _ if is_word(byte) || b" ,.:?[]()".contains(&byte) => {}
            _ => return,
        }
        if depth == 0 {
            if matches!(text[at + 1..], [b'.', next, ..] if next.is_ascii_lowercase()) {
                text[..=at].iter_mut().for_each(|byte| match *byte {
                    b'<' => *byte = b'[',
                    b'>' => *byte = b']',
                    _ => {}
                });
            }
            return;
        }
    }
}

/// One open `#if`.
struct Branches {
    /// Whether the present branch is compiled.
    active: bool,
    /// Whether no later branch can be.
    settled: bool,
}

fn blank_inactive_lines(text: &str, defines: &[String], masked: &mut [u8]) {
    let mut open: Vec<Branches> = Vec::new();
    let mut start = 0;
    for line in text.split('\n') {
        let code = line.split("//").next().unwrap_or_default().trim();
        let (word, condition) =
            code.split_at(code.find([' ', '\t', '(', '!']).unwrap_or(code.len()));
        let active = open.last().is_none_or(|branches| branches.active);
        if word == "#if" {
            open.push(Branches { active: false, settled: !active });
        }
        let is_directive = match (word, open.last_mut()) {
            ("#if" | "#elseif" | "#else", Some(branches)) => {
                branches.active =
                    !branches.settled && (word == "#else" || holds(condition, defines, 0));
                branches.settled |= branches.active;
                true
            }
            ("#endif", _) => open.pop().is_some(),
            _ => false,
        };
        if is_directive || !active {
            masked[start..start + line.len()].fill(b' ');
        }
        start += line.len() + 1;
    }
}

/// Evaluates a compilation condition as a current compiler does for iOS on arm64, or for macOS.
fn holds(condition: &str, defines: &[String], depth: usize) -> bool {
    let condition = condition.trim();
    if depth > crate::MAX_NESTING {
        return false;
    }
    let holds = |part: &str| holds(part, defines, depth + 1);
    for operator in ['|', '&'] {
        let mut level = 0;
        let outermost = |character| {
            level += i32::from(character == '(') - i32::from(character == ')');
            level == 0 && character == operator
        };
        let parts: Vec<_> = condition.split(outermost).filter(|part| !part.is_empty()).collect();
        if parts.len() > 1 {
            let mut parts = parts.into_iter();
            return if operator == '|' { parts.any(holds) } else { parts.all(holds) };
        }
    }
    if let Some(negated) = condition.strip_prefix('!') {
        return !holds(negated);
    }
    let is_defined = |name| defines.iter().any(|define| define.split('=').next() == Some(name));
    let is_mac = is_defined("TARGET_OS_OSX");
    match condition.strip_suffix(')').and_then(|call| call.split_once('(')) {
        Some(("", inner)) => holds(inner),
        Some(("os", name)) if is_mac => matches!(name, "macOS" | "OSX"),
        Some(("os", name)) => name == "iOS",
        Some(("arch", name)) => name == "arm64",
        Some(("swift" | "compiler", version)) => version.starts_with('>'),
        Some(("canImport", "UIKit")) => !is_mac,
        Some(("canImport", "AppKit" | "Cocoa")) => is_mac,
        Some(("canImport", module)) => !matches!(module, "WatchKit" | "Glibc" | "WinSDK"),
        Some(_) => false,
        None => condition == "true" || is_defined(condition),
    }
}
