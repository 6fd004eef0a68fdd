//! Reads Objective-C and Swift source into programs, and prints programs back.
