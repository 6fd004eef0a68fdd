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

final class NSMutableArray {
    var contents: [Any] = []
    var count: Int { contents.count }
    subscript(index: Int) -> Any { contents[index] }
    func object(at index: Int) -> Any { contents[index] }
    func add(_ object: Any) { contents.append(object) }
    func removeObject(at index: Int) { contents.remove(at: index) }
    func removeAllObjects() { contents = [] }
}

final class NSMutableDictionary {
    var contents: [Any: Any] = [:]
    var count: Int { contents.count }
    func object(forKey key: Any) -> Any? { contents[key] }
    func setObject(_ object: Any, forKey key: Any) { contents[key] = object }
    func removeObject(forKey key: Any) { contents[key] = nil }
    func removeAllObjects() { contents = [:] }

    subscript(key: Any) -> Any? {
        get { contents[key] }
        set { contents[key] = newValue }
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
