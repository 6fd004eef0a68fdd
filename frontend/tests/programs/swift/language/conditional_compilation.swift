// expect: safe
// flags: -DTRACE
// prints: traced
#if TRACE && !os(Linux)
print("traced")
#else
print("silent")
#endif
