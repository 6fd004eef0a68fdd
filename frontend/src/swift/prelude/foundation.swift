// The few types of Foundation that turn up in code about threads.

typealias Data = [UInt8]
typealias NSString = String

@builtin struct URL {
    init?(string: String) { self = string }
    init(fileURLWithPath path: String) { self = "file://" + path }
    var absoluteString: String { self }
}

class NSError: Error {
    let domain: String
    let code: Int
    let userInfo: [String: Any]

    init(domain: String, code: Int, userInfo: [String: Any]? = nil) {
        self.domain = domain
        self.code = code
        self.userInfo = userInfo ?? [:]
    }
}

// It never evicts.
final class NSCache<Key, Value> {
    let lock = NSLock()
    var objects: [Key: Value] = [:]

    func object(forKey key: Key) -> Value? { lock.withLock { objects[key] } }
    func setObject(_ object: Value, forKey key: Key) { lock.withLock { objects[key] = object } }
    func removeObject(forKey key: Key) { lock.withLock { objects[key] = nil } }
    func removeAllObjects() { lock.withLock { objects = [:] } }
}

@builtin class NSMutableArray {
    init() { self = objc_msgSend("NSMutableArray", "new") }
    var count: Int { objc_msgSend(self, "count") }
    subscript(index: Int) -> Any { object(at: index) }
    func object(at index: Int) -> Any { objc_msgSend(self, "objectAtIndex:", index) }
    func add(_ object: Any) { objc_msgSend(self, "addObject:", object) }
    func removeObject(at index: Int) { objc_msgSend(self, "removeObjectAtIndex:", index) }
    func removeAllObjects() { objc_msgSend(self, "removeAllObjects") }
}

@builtin class NSMutableDictionary {
    init() { self = objc_msgSend("NSMutableDictionary", "new") }
    var count: Int { objc_msgSend(self, "count") }
    func object(forKey key: Any) -> Any? { self[key] }
    func setObject(_ object: Any, forKey key: Any) { self[key] = object }
    func removeObject(forKey key: Any) { self[key] = nil }
    func removeAllObjects() { objc_msgSend(self, "removeAllObjects") }

    subscript(key: Any) -> Any? {
        get { objc_msgSend(self, "objectForKey:", key) }
        set { objc_msgSend(self, "setObject:forKeyedSubscript:", newValue, key) }
    }
}

// Each is new, which is all that a program can rely on.
@builtin struct UUID {
    init() { self = swift_identity(NSObject()) }
    var uuidString: String { "\(self)" }
}

struct CGPoint {
    var x: Double = 0
    var y: Double = 0
    static var zero: CGPoint { CGPoint() }
}

struct CGSize {
    var width: Double = 0
    var height: Double = 0
    static var zero: CGSize { CGSize() }
}

struct CGRect {
    var origin = CGPoint()
    var size = CGSize()
    var width: Double { size.width }
    var height: Double { size.height }
    static var zero: CGRect { CGRect() }
}

extension CGRect {
    init(x: Double, y: Double, width: Double, height: Double) {
        self.init(origin: CGPoint(x: x, y: y), size: CGSize(width: width, height: height))
    }
}

// A date can serve as a deadline. To look inside one, or to compare two, is an assumption.
@builtin struct Date {
    static var distantFuture: Date { -1 }
    static var now: Date { 1 }
    init(timeIntervalSinceNow: Double = 0) { self = 1 }
    func addingTimeInterval(_ interval: Double) -> Date { self }
    static func + (date: Date, interval: Double) -> Date { date }
    static func == (first: Date, second: Date) -> Bool { Date.compare() }
    static func < (first: Date, second: Date) -> Bool { Date.compare() }
}
