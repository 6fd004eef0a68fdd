//! Runs `check`, `audit` and `triage` as a user would.

mod answers;
mod audit;
mod replay;
mod reports;
mod support;
mod triage;
mod usage;
