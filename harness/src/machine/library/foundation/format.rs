//! Format strings, and the descriptions that `%@` prints.

use std::hash::BuildHasher;
use std::iter::Peekable;
use std::str::Chars;

use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use super::Call;
use super::values::NULL;
use crate::machine::containers::{Contents, Family};
use crate::machine::thread::Flow;
use crate::machine::value::{Value, wrap};

/// No width or precision is taken to be more.
const MAX_WIDTH: usize = 4096;

/// What lies between a `%` and its conversion.
#[derive(Default)]
struct Specification {
    /// The argument that `%2$@` names, from 1.
    position: Option<usize>,
    flags: String,
    width: usize,
    precision: Option<usize>,
    is_long: bool,
}

impl Specification {
    /// `star` takes the next argument.
    fn read(rest: &mut Peekable<Chars>, mut star: impl FnMut() -> i64) -> Self {
        let mut number = |rest: &mut Peekable<Chars>| {
            let digits: String = rest.peeking_take_while(char::is_ascii_digit).collect();
            let number = if rest.next_if_eq(&'*').is_some() {
                star() as usize
            } else {
                digits.parse().unwrap_or(0)
            };
            number.min(MAX_WIDTH)
        };
        let mut it = Self::default();
        if rest.clone().find(|c| !c.is_ascii_digit()) == Some('$') {
            it.position = Some(number(rest));
            rest.next();
        }
        it.flags = rest.peeking_take_while(|&c| "-+ #0'".contains(c)).collect();
        it.width = number(rest);
        it.precision = rest.next_if_eq(&'.').map(|_| number(rest));
        it.is_long =
            rest.peeking_take_while(|&c| "hlqLztj".contains(c)).fold(false, |_, c| c != 'h');
        it
    }

    fn integer(&self, conversion: char, number: i64) -> String {
        let is_signed = "diD".contains(conversion);
        let number = wrap(number, if self.is_long { 8 } else { 4 }, is_signed);
        let least = self.precision.unwrap_or(0);
        let prefix = if self.flags.contains('#') { "0x" } else { "" };
        match conversion {
            'x' => format!("{prefix}{number:0least$x}"),
            'X' => format!("{prefix}{number:0least$x}").to_uppercase(),
            'o' => format!("{number:0least$o}"),
            _ if is_signed && number < 0 => format!("-{:0least$}", number.unsigned_abs()),
            _ => format!("{:0least$}", number as u64),
        }
    }

    fn pad(&self, mut text: String, is_number: bool) -> String {
        if is_number && !text.starts_with('-') {
            text.insert_str(
                0,
                ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or(""),
            );
        }
        let width = self.width;
        if self.flags.contains('-') {
            format!("{text:<width$}")
        } else if is_number && self.flags.contains('0') {
            let (sign, digits) = text.split_at(text.starts_with(['-', '+', ' ']).into());
            format!("{sign}{digits:0>0$}", width.saturating_sub(sign.len()))
        } else {
            format!("{text:>width$}")
        }
    }
}

/// `%f`, `%e` or `%g`.
fn float(conversion: char, number: f64, precision: usize) -> String {
    let scientific = |precision: usize| {
        let text = format!("{number:.precision$e}");
        let (digits, exponent) = text.split_once('e').unwrap_or((&text, "0"));
        (digits.to_owned(), exponent.parse::<i64>().unwrap_or(0))
    };
    let trimmed = |text: &str| {
        if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
            .to_owned()
    };
    match conversion {
        _ if !number.is_finite() => number.to_string().to_lowercase(),
        'f' => format!("{number:.precision$}"),
        'e' => format!("{}e{:+03}", scientific(precision).0, scientific(precision).1),
        _ => match scientific(precision.max(1) - 1) {
            (_, exponent) if (-4..precision.max(1) as i64).contains(&exponent) => {
                trimmed(&format!("{number:.*}", (precision.max(1) as i64 - 1 - exponent) as usize))
            }
            (digits, exponent) => format!("{}e{exponent:+03}", trimmed(&digits)),
        },
    }
}

impl Call<'_> {
    /// Fills the format in the argument `index` with the arguments after it.
    pub(super) fn format(&self, index: usize) -> Flow<String> {
        let (format, mut output) = (self.text(index)?, String::new());
        let mut rest = format.chars().peekable();
        let mut following = index + 1..;
        let mut next = || following.next().unwrap_or(0);
        while let Some(character) = rest.next() {
            if character != '%' || rest.next_if_eq(&'%').is_some() {
                output.push(character);
                continue;
            }
            let specification = Specification::read(&mut rest, || self.int(next()));
            let argument =
                specification.position.map_or_else(&mut next, |position| index + position);
            let conversion = rest.next().unwrap_or('%');
            let text = self.convert(conversion, &specification, &self[argument])?;
            output += &specification.pad(text, "diDfFeEgGuxXo".contains(conversion));
            self.thread.check_length(output.len())?;
        }
        Ok(output)
    }

    fn convert(
        &self,
        conversion: char,
        specification: &Specification,
        value: &Value,
    ) -> Flow<String> {
        let (thread, precision) = (self.thread, specification.precision);
        Ok(match conversion {
            '@' | 's' => {
                self.describe(value)?.chars().take(precision.unwrap_or(usize::MAX)).collect()
            }
            'p' => format!("{:#x}", self.address(value)),
            'c' | 'C' => char::from_u32(thread.to_int(value) as u32).into_iter().collect(),
            'd' | 'i' | 'D' | 'u' | 'U' | 'x' | 'X' | 'o' => {
                specification.integer(conversion, thread.to_int(value))
            }
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' => {
                let number = value.as_float().unwrap_or_else(|| thread.to_int(value) as f64);
                let text = float(conversion.to_ascii_lowercase(), number, precision.unwrap_or(6));
                if conversion.is_uppercase() { text.to_uppercase() } else { text }
            }
            other => other.into(),
        })
    }

    /// What `%p` shows. It is the same in every interleaving.
    fn address(&self, value: &Value) -> u64 {
        /// Where a Mac loads a program, and so its constants.
        const IMAGE: u64 = 0x1_0000_0000;
        match value {
            Value::Object(id) => {
                self.thread.state().object(*id).map_or(id.0, |object| object.address) as u64
            }
            Value::Pointer(slot) => slot.cell.address as u64,
            _ if let Some(number) = value.as_int() => number as u64,
            constant => IMAGE + (FxBuildHasher.hash_one(constant) & 0xfff_fff0),
        }
    }

    /// What `%@` shows.
    pub(super) fn describe(&self, value: &Value) -> Flow<String> {
        self.thread.check_stack()?;
        self.uses(value)?;
        Ok(match (value, self.family(value)) {
            (Value::Nil, _) => "(null)".into(),
            _ if *value == NULL => "<null>".into(),
            (Value::Float(number), _) => float(
                'g',
                *number,
                if f64::from(*number as f32) == *number && number.fract() != 0.0 { 7 } else { 16 },
            ),
            (Value::Boxed(inner), _) => self.describe(inner)?,
            (_, Some(Family::String)) => self.string(value)?,
            (_, Some(_)) => self.describe_contents(value)?,
            (Value::Object(_), None) if self.thread.class_of(value).is_some() => {
                self.string(&self.ask(value, "description", &[])?)?
            }
            (Value::Object(_), None) => self.default_description(value),
            _ => self.thread.name_of(value),
        })
    }

    /// `-[NSObject description]`.
    pub(super) fn default_description(&self, value: &Value) -> String {
        self.thread.is_guess(value);
        let class = self.thread.name_of(&super::super::object::class_of(self.thread, value));
        format!("<{class}: {:#x}>", self.address(value))
    }

    fn describe_contents(&self, this: &Value) -> Flow<String> {
        let indented = |open: &str, lines: String, close: &str| {
            let lines = lines.lines().map(|line| format!("    {line}\n")).join("");
            format!("{open}\n{lines}{close}")
        };
        Ok(match self.read(this, Contents::clone)? {
            Contents::String(text) => text,
            Contents::Data(bytes) => {
                format!("{{length = {}, bytes = 0x{:02x}}}", bytes.len(), bytes.iter().format(""))
            }
            Contents::Array(items) => indented("(", self.join(&items, ",\n")?, ")"),
            Contents::Set(entries) => indented(
                "{(",
                self.join(&entries.into_iter().map(|it| it.key).collect_vec(), ",\n")?,
                ")}",
            ),
            Contents::Dictionary(entries) => {
                let line =
                    |key, value| Ok(Value::Text((self.join(&[key, value], " = ")? + ";").into()));
                let mut lines = entries
                    .into_iter()
                    .map(|it| line(it.key, it.value))
                    .collect::<Flow<Vec<_>>>()?;
                lines.sort_by_cached_key(|line| self.thread.name_of(line));
                indented("{", self.join(&lines, "\n")?, "}")
            }
            Contents::Fields(_, fields) if !fields.is_empty() => self.join(
                &fields
                    .into_iter()
                    .map(|(_, value)| value)
                    .filter(|it| *it != Value::Nil)
                    .collect_vec(),
                " ",
            )?,
            Contents::Fields(..) => self.default_description(this),
        })
    }

    /// The descriptions of `values`, with `separator` between them.
    pub(super) fn join(&self, values: &[Value], separator: &str) -> Flow<String> {
        let mut text = String::new();
        for (index, value) in values.iter().enumerate() {
            self.thread.count_step()?;
            text.extend([if index > 0 { separator } else { "" }, &self.describe(value)?]);
            self.thread.check_length(text.len())?;
        }
        Ok(text)
    }
}
