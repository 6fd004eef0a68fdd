//! The scheduler and the search, on generated programs.

mod budgets;
mod plans;
mod scale;
mod schedules;
