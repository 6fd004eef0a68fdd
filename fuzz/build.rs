//! Tells the targets whether they have a sanitizer, which stable Rust cannot ask in source.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(sanitized)");
    if std::env::var_os("CARGO_CFG_SANITIZE").is_some() {
        println!("cargo::rustc-cfg=sanitized");
    }
}
