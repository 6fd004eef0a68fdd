//! The fuzz targets without libFuzzer, and the reproducers that their crashes become.

mod corpus;
mod reproducers;
