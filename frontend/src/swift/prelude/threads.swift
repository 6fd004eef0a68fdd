// Locks and threads, over their C and Objective-C forms.

// Settings that change nothing in the model.
protocol Tunable: AnyObject {}

extension Tunable {
    var name: String? {
        get { nil }
        set {}
    }

    var qualityOfService: DispatchQoS {
        get { .default }
        set {}
    }
}

protocol NSLocking: Tunable {}

extension NSLocking {
    func lock() { objc_msgSend(self, "lock") }
    func unlock() { objc_msgSend(self, "unlock") }
    func `try`() -> Bool { objc_msgSend(self, "tryLock") }
    func lock(before limit: Date) -> Bool { objc_msgSend(self, "lockBeforeDate:", limit) }

    func withLock<T>(_ body: () -> T) -> T {
        lock()
        defer { unlock() }
        return body()
    }
}

@builtin final class NSLock: NSLocking {
    init() { self = objc_msgSend("NSLock", "new") }
}

@builtin final class NSRecursiveLock: NSLocking {
    init() { self = objc_msgSend("NSRecursiveLock", "new") }
}

@builtin final class NSCondition: NSLocking {
    init() { self = objc_msgSend("NSCondition", "new") }
    func wait() { objc_msgSend(self, "wait") }
    func signal() { objc_msgSend(self, "signal") }
    func broadcast() { objc_msgSend(self, "broadcast") }
}

// A C lock is known by its address. Its value says only whether a mutex is recursive.
@builtin struct os_unfair_lock { init() { self = 0 } }
@builtin struct pthread_mutex_t { init() { self = 0 } }
@builtin struct pthread_mutexattr_t { init() { self = 0 } }
@builtin struct pthread_rwlock_t { init() { self = 0 } }
@builtin struct pthread_cond_t { init() { self = 0 } }
typealias os_unfair_lock_s = os_unfair_lock
typealias os_unfair_lock_t = UnsafeMutablePointer<os_unfair_lock>

var PTHREAD_MUTEX_NORMAL: Int { 0 }
var PTHREAD_MUTEX_DEFAULT: Int { 0 }
var PTHREAD_MUTEX_ERRORCHECK: Int { 0 }
var PTHREAD_MUTEX_RECURSIVE: Int { 1 }
var NSEC_PER_SEC: Int { 1_000_000_000 }
var NSEC_PER_MSEC: Int { 1_000_000 }
var USEC_PER_SEC: Int { 1_000_000 }

final class OSAllocatedUnfairLock<State> {
    var word = os_unfair_lock()
    var state: State

    init() {}
    init(initialState: State) { state = initialState }
    init(uncheckedState: State) { state = uncheckedState }
    init(_ value: State) { state = value }

    func lock() { os_unfair_lock_lock(&word) }
    func unlock() { os_unfair_lock_unlock(&word) }
    func lockIfAvailable() -> Bool { os_unfair_lock_trylock(&word) }
    func withLockUnchecked<T>(_ body: (inout State) -> T) -> T { withLock(body) }

    func withLock<T>(_ body: (inout State) -> T) -> T {
        lock()
        defer { unlock() }
        return body(&state)
    }
}

typealias Mutex = OSAllocatedUnfairLock

@builtin class Thread: Tunable {
    static var isMainThread: Bool { objc_msgSend("NSThread", "isMainThread") }
    static var current: Thread { objc_msgSend("NSThread", "currentThread") }
    static func sleep(forTimeInterval: Double) { usleep(1) }
    static func sleep(until: Date) { usleep(1) }

    static func detachNewThread(_ block: () -> Void) {
        objc_msgSend("NSThread", "detachNewThreadWithBlock:", block)
    }

    init(block: () -> Void) {
        self = objc_msgSend(objc_msgSend("NSThread", "alloc"), "initWithBlock:", block)
    }

    var isMainThread: Bool { self === Thread.current && Thread.isMainThread }

    // Only an instance of a subclass passes the test.
    func start() {
        guard swift_is(self, "Thread") else { return objc_msgSend(self, "start") }
        Thread.detachNewThread { objc_msgSend(self, "main()") }
    }
}

@builtin class OperationQueue: Tunable {
    static var main: OperationQueue { objc_msgSend("NSOperationQueue", "mainQueue") }
    init() { self = objc_msgSend("NSOperationQueue", "new") }
    func addOperation(_ block: () -> Void) { objc_msgSend(self, "addOperationWithBlock:", block) }
    func waitUntilAllOperationsAreFinished() { objc_msgSend(self, "waitUntilAllOperationsAreFinished") }

    var maxConcurrentOperationCount: Int {
        get { objc_msgSend(self, "maxConcurrentOperationCount") }
        set { objc_msgSend(self, "setMaxConcurrentOperationCount:", newValue) }
    }
}

@builtin class RunLoop {
    static var main: RunLoop { objc_msgSend("NSRunLoop", "mainRunLoop") }
    static var current: RunLoop { objc_msgSend("NSRunLoop", "currentRunLoop") }
    func run() { objc_msgSend(self, "run") }
    func run(until limit: Date) { objc_msgSend(self, "runUntilDate:", limit) }
}
