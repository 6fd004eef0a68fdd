//! Draws an interleaving with a column a thread.
//!
//! One thread acts in each row, so its text may run on over the columns to its right. That keeps
//! steps readable in a fixed width, however many threads there are.

use textwrap::core::display_width;

use super::WIDTH;
use super::interleaving::{Interleaving, Role, Step};
use crate::terminal::{BAD, BOLD, DIM, plain};

const MARGIN: usize = 2;
/// What the last column keeps for its text.
const LAST_COLUMN: usize = 46;
/// Columns close up to this, before their text is wrapped.
const NARROW: usize = 18;
/// Past this many, threads share columns.
const MAX_COLUMNS: usize = 16;
/// Deeper calls are indented no further.
const MAX_DEPTH: usize = 6;

pub(super) fn draw(interleaving: &Interleaving) -> String {
    let Interleaving { threads, steps } = interleaving;
    let columns = threads.len().clamp(1, MAX_COLUMNS);
    let digits = steps.iter().filter_map(|step| step.line).max().unwrap_or(1).to_string().len();
    let widest = ((WIDTH - MARGIN - LAST_COLUMN) / (columns - 1).max(1)).min(LAST_COLUMN);
    let fitting = |step: &Step| {
        let used = MARGIN + display_width(&(prefix(step, digits) + &plain(&step.text))) + 2;
        WIDTH.saturating_sub(used).checked_div(step.column % columns)
    };
    let pitch = steps.iter().filter_map(fitting).min().unwrap_or(widest).max(NARROW).min(widest);
    let has_header = threads.len() == columns && threads.iter().all(|title| title.len() < pitch);

    let mut page = String::new();
    let mut row = |column: usize, text: &str| {
        page += &" ".repeat(MARGIN);
        page += &format!("{DIM}{}│{DIM:#} {text}", format!("{:pitch$}", "│").repeat(column));
        let mut end = column * pitch + 2 + display_width(text);
        for start in (column + 1..columns).map(|column| column * pitch) {
            if start > end {
                page += &format!("{}{DIM}│{DIM:#}", " ".repeat(start - end));
                end = start + 1;
            }
        }
        page.push('\n');
    };

    let mut running = None;
    for step in steps {
        let column = step.column % columns;
        if running.replace(step.column) != Some(step.column) && !has_header {
            row(column, &format!("{BOLD}{}:{BOLD:#}", threads[step.column]));
        }
        let style = match step.role {
            Role::Source => BOLD,
            Role::Detail => anstyle::Style::new(),
            Role::Failure => BAD,
        };
        let first = prefix(step, digits);
        let rest = " ".repeat(display_width(&first) + 2);
        let options = textwrap::Options::new(WIDTH - MARGIN - column * pitch - 2)
            .initial_indent(&first)
            .subsequent_indent(&rest)
            .word_separator(textwrap::WordSeparator::AsciiSpace)
            .wrap_algorithm(textwrap::WrapAlgorithm::FirstFit)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for line in textwrap::wrap(&plain(&step.text), options) {
            row(column, &format!("{style}{line}{style:#}"));
        }
    }

    if !has_header {
        return page;
    }
    let titles: String = threads.iter().map(|title| format!("{title:pitch$}")).collect();
    format!("{:MARGIN$}{BOLD}{}{BOLD:#}\n{page}", "", titles.trim_end())
}

/// What stands before a step's text: its line, its indentation and any mark.
fn prefix(step: &Step, digits: usize) -> String {
    let number = step.line.map(|line| line.to_string()).unwrap_or_default();
    let mark = if step.role == Role::Failure { "✗ " } else { "" };
    format!("{number:>digits$} {}{mark}", "  ".repeat(step.depth.min(MAX_DEPTH)))
}
