//! Finds lifetime and locking bugs in property programs and their accessors.
