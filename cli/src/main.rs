//! The `locktwo` command.

fn main() {}
