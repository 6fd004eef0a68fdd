//! loom model checks of the runtime.
