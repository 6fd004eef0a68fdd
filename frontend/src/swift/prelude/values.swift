// Numbers, optionals and the standard library's free functions.
//
// A `@builtin` type has no class: its values are the interpreter's own, and its methods are called
// directly. A function that is declared nowhere, such as `swift_count`, is in the interpreter's
// library. Nothing here is type-checked, so a type is written only where a caller needs to learn it.

typealias Void = ()
typealias CGFloat = Double
typealias TimeInterval = Double
typealias NSInteger = Int
typealias useconds_t = UInt32

protocol Any {}
protocol AnyObject {}
protocol NSObjectProtocol: AnyObject {}
protocol AnyHashable {}
protocol Equatable {}
protocol Hashable {}
protocol Comparable {}
protocol Identifiable {}
protocol Sendable {}
protocol Codable {}
protocol Decodable {}
protocol Encodable {}
protocol CaseIterable {}
protocol CustomStringConvertible {}
protocol CustomDebugStringConvertible {}
protocol ObservableObject: AnyObject {}
protocol Error {}
protocol LocalizedError: Error {}

extension Error { var localizedDescription: String { "\(self)" } }

@builtin struct MemoryLayout<T> {}

@builtin class NSObject {
    init() { self = objc_msgSend("NSObject", "new") }
}

@builtin struct ObjectIdentifier {
    init(_ object: AnyObject) { self = swift_identity(object) }
}

@builtin struct Bool {
    mutating func toggle() { self = !self }
    var description: String { "\(self)" }
}

protocol Numeric {}
protocol FloatingPoint: Numeric {}
protocol BinaryInteger: Numeric {}

// The caller converts the result of an initialiser to the type that it named.
extension Numeric {
    init() { self = 0 }
    init(truncatingIfNeeded value: Numeric) { self = value }
    static var zero: Self { 0 }
    var magnitude: Self { abs(self) }
    var description: String { "\(self)" }
    mutating func negate() { self = -self }

    // The call is an assumption, since only one of the numbers is tried.
    static func random(in range: Any) -> Self {
        Int.random()
        return swift_is(range, "Interval") ? range.lowerBound : swift_element(range, 0)
    }
}

extension BinaryInteger {
    init(_ value: Numeric) { self = value }
    init?(_ text: String) { self = swift_integer(text) }
    func isMultiple(of other: Self) -> Bool { other == 0 ? self == 0 : self % other == 0 }
}

extension FloatingPoint {
    init(_ value: Numeric) { self = value }
    init?(_ text: String) { self = swift_float(text) }
    static var pi: Self { 3.141592653589793 }
    static var infinity: Self { 1e999 }
    func rounded() -> Self { Double(Int(self < 0 ? self - 0.5 : self + 0.5)) }
}

@builtin struct Int: BinaryInteger {
    static var max: Int { 0x7fff_ffff_ffff_ffff }
    static var min: Int { ~max }
}

@builtin struct Int64: BinaryInteger {
    static var max: Int64 { Int.max }
    static var min: Int64 { Int.min }
}

@builtin struct Int32: BinaryInteger { static var max: Int32 { 0x7fff_ffff } }
@builtin struct Int16: BinaryInteger { static var max: Int16 { 0x7fff } }
@builtin struct Int8: BinaryInteger { static var max: Int8 { 0x7f } }
@builtin struct UInt: BinaryInteger {}
@builtin struct UInt64: BinaryInteger {}
@builtin struct UInt32: BinaryInteger { static var max: UInt32 { 0xffff_ffff } }
@builtin struct UInt16: BinaryInteger { static var max: UInt16 { 0xffff } }
@builtin struct UInt8: BinaryInteger { static var max: UInt8 { 0xff } }
@builtin struct Double: FloatingPoint {}
@builtin struct Float: FloatingPoint {}

// Its values are integers, and an array literal of them is their union.
protocol OptionSet {}

// A range whose bounds are no integers.
struct Interval<Bound> {
    let lowerBound: Bound
    let upperBound: Bound
    let isClosed: Bool

    func contains(_ value: Bound) -> Bool {
        lowerBound <= value && (isClosed ? value <= upperBound : value < upperBound)
    }
}

@builtin enum Optional<Wrapped> {
    init(_ value: Wrapped) { self = value }
    func map<U>(_ transform: (Wrapped) -> U) -> U? { self == nil ? nil : transform(self) }
    func flatMap<U>(_ transform: (Wrapped) -> U?) -> U? { self == nil ? nil : transform(self) }
}

enum Result<Success, Failure> {
    case success(Success)
    case failure(Failure)

    func map<U>(_ transform: (Success) -> U) -> Result<U, Failure> {
        switch self {
        case .success(let value): return .success(transform(value))
        case .failure(let error): return .failure(error)
        }
    }

    func get() throws -> Success {
        switch self {
        case .success(let value): return value
        case .failure(let error): throw error
        }
    }
}

// Room for one value, which is enough to give a C lock an address.
final class UnsafeMutablePointer<Pointee> {
    var pointee: Pointee
    static func allocate(capacity: Int) -> UnsafeMutablePointer<Pointee> { UnsafeMutablePointer() }
    func initialize(to value: Pointee) { pointee = value }
    func initialize(repeating value: Pointee, count: Int) { pointee = value }
    func deinitialize(count: Int) { pointee = nil }
    func deallocate() {}
}

// A pointer to a variable.
@builtin struct Address<Pointee> {
    var pointee: Pointee {
        get { swift_pointee(self) }
        nonmutating set { swift_pointee(self) = newValue }
    }
}

func withUnsafeMutablePointer<T, R>(to value: inout T, _ body: (Address<T>) -> R) -> R { body(&value) }

func abs<T>(_ value: T) -> T { value < 0 ? -value : value }
func min<T>(_ first: T, _ second: T) -> T { second < first ? second : first }
func max<T>(_ first: T, _ second: T) -> T { second < first ? first : second }
func min<T>(_ first: T, _ second: T, _ third: T) -> T { min(min(first, second), third) }
func max<T>(_ first: T, _ second: T, _ third: T) -> T { max(max(first, second), third) }

func swap<T>(_ first: inout T, _ second: inout T) {
    let old = first
    first = second
    second = old
}

func autoreleasepool<T>(invoking body: () -> T) -> T { swift_pool(body()) }
func withExtendedLifetime<T, R>(_ value: T, _ body: (T) -> R) -> R { body(value) }
