// Swift's spelling of Dispatch, over the C functions.

// The model has no clock. A time is either the distant future or some other.
@builtin struct DispatchTime {
    static func now() -> DispatchTime { 0 }
    static var distantFuture: DispatchTime { -1 }
    static func + (time: DispatchTime, interval: Any) -> DispatchTime { time == -1 ? -1 : 1 }
}

typealias DispatchWallTime = DispatchTime

@builtin struct DispatchTimeInterval {
    static func seconds(_ count: Int) -> DispatchTimeInterval { count }
    static func milliseconds(_ count: Int) -> DispatchTimeInterval { count }
    static func microseconds(_ count: Int) -> DispatchTimeInterval { count }
    static func nanoseconds(_ count: Int) -> DispatchTimeInterval { count }
}

enum DispatchTimeoutResult { case success, timedOut }

// Any thread may run at any time, whatever its priority.
enum DispatchQoS {
    typealias QoSClass = DispatchQoS
    case userInteractive, userInitiated, `default`, utility, background, unspecified
}

@builtin struct DispatchWorkItemFlags: OptionSet {
    static var barrier: DispatchWorkItemFlags { 1 }
    static var detached: DispatchWorkItemFlags { 0 }
    static var inheritQoS: DispatchWorkItemFlags { 0 }
    static var enforceQoS: DispatchWorkItemFlags { 0 }
    static var noQoS: DispatchWorkItemFlags { 0 }
}

@builtin final class DispatchQueue {
    @builtin struct Attributes: OptionSet {
        static var concurrent: Attributes { 1 }
    }

    enum AutoreleaseFrequency { case inherit, workItem, never }

    static var main: DispatchQueue { dispatch_get_main_queue() }
    static func global(qos: DispatchQoS = nil) -> DispatchQueue { dispatch_get_global_queue(0, 0) }

    static func concurrentPerform(iterations: Int, execute work: (Int) -> Void) {
        dispatch_apply(iterations, global(), work)
    }

    init(
        label: String, qos: DispatchQoS = nil, attributes: Attributes = 0,
        autoreleaseFrequency: AutoreleaseFrequency = nil, target: DispatchQueue? = nil
    ) {
        self = dispatch_queue_create(label, attributes == 0 ? nil : 1)
        if target != nil && target !== DispatchQueue.global() { dispatch_set_target_queue(self, target) }
    }

    func async(
        group: DispatchGroup? = nil, qos: DispatchQoS = nil, flags: DispatchWorkItemFlags = 0,
        execute work: () -> Void
    ) {
        guard let group else {
            if flags == 0 { dispatch_async(self, work) } else { dispatch_barrier_async(self, work) }
            return
        }
        if flags == 0 { return dispatch_group_async(group, self, work) }
        group.enter()
        dispatch_barrier_async(self) {
            work()
            group.leave()
        }
    }

    func async(group: DispatchGroup? = nil, execute item: DispatchWorkItem) {
        self.async(group: group, flags: item.flags) { item.perform() }
    }

    func asyncAfter(
        deadline: DispatchTime, qos: DispatchQoS = nil, flags: DispatchWorkItemFlags = 0,
        execute work: () -> Void
    ) {
        if flags == 0 { return dispatch_after(deadline, self, work) }
        dispatch_after(deadline, DispatchQueue.global()) { self.async(flags: flags, execute: work) }
    }

    func asyncAfter(deadline: DispatchTime, execute item: DispatchWorkItem) {
        asyncAfter(deadline: deadline, flags: item.flags) { item.perform() }
    }

    func sync<T>(flags: DispatchWorkItemFlags = 0, execute work: () -> T) -> T {
        flags == 0 ? dispatch_sync(self, work) : dispatch_barrier_sync(self, work)
    }

    func setSpecific<T>(key: DispatchSpecificKey<T>, value: T?) { key.entries.append((self, value)) }

    static func getSpecific<T>(key: DispatchSpecificKey<T>) -> T? {
        key.entries.last { swift_is_on($0.0) }?.1
    }

    func asyncAndWait<T>(execute work: () -> T) -> T { dispatch_sync(self, work) }
    func sync(execute item: DispatchWorkItem) { sync(flags: item.flags) { item.perform() } }
}

final class DispatchSpecificKey<T> { var entries: [(DispatchQueue, T?)] = [] }

enum DispatchPredicate {
    case onQueue(DispatchQueue)
    case onQueueAsBarrier(DispatchQueue)
    case notOnQueue(DispatchQueue)
}

func dispatchPrecondition(condition: DispatchPredicate) {
    switch condition {
    case .onQueue(let queue), .onQueueAsBarrier(let queue):
        precondition(swift_is_on(queue), "the code runs on its queue")
    case .notOnQueue(let queue):
        precondition(!swift_is_on(queue), "the code runs off the queue")
    }
}

func dispatchMain() { dispatch_main() }

@builtin final class DispatchGroup {
    init() { self = dispatch_group_create() }
    func enter() { dispatch_group_enter(self) }
    func leave() { dispatch_group_leave(self) }
    func wait() { dispatch_group_wait(self, -1) }

    func wait(timeout: DispatchTime) -> DispatchTimeoutResult {
        dispatch_group_wait(self, timeout) == 0 ? .success : .timedOut
    }

    func notify(qos: DispatchQoS = nil, queue: DispatchQueue, execute work: () -> Void) {
        dispatch_group_notify(self, queue, work)
    }

    func notify(queue: DispatchQueue, work item: DispatchWorkItem) {
        notify(queue: queue) { item.perform() }
    }
}

@builtin final class DispatchSemaphore {
    init(value: Int) { self = dispatch_semaphore_create(value) }
    func signal() -> Int { dispatch_semaphore_signal(self) }
    func wait() { dispatch_semaphore_wait(self, -1) }

    func wait(timeout: DispatchTime) -> DispatchTimeoutResult {
        dispatch_semaphore_wait(self, timeout) == 0 ? .success : .timedOut
    }
}

final class DispatchWorkItem {
    let flags: DispatchWorkItemFlags
    let block: () -> Void
    let lock = NSLock()
    let running = DispatchGroup()
    var wasCancelled = false
    var hasRun = false

    init(qos: DispatchQoS = nil, flags: DispatchWorkItemFlags = 0, block: () -> Void) {
        self.flags = flags
        self.block = block
        running.enter()
    }

    deinit {
        if !hasRun { running.leave() }
    }

    var isCancelled: Bool { lock.withLock { wasCancelled } }
    func cancel() { lock.withLock { wasCancelled = true } }
    func wait() { running.wait() }
    func wait(timeout: DispatchTime) -> DispatchTimeoutResult { running.wait(timeout: timeout) }
    func notify(queue: DispatchQueue, execute work: () -> Void) { running.notify(queue: queue, execute: work) }

    func perform() {
        if !isCancelled { block() }
        lock.withLock {
            if !hasRun { running.leave() }
            hasRun = true
        }
    }
}
