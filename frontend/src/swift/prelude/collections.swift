// Arrays, dictionaries, sets, ranges and strings.
//
// A collection is an immutable buffer. To change one is to load it, make another, and store that,
// so a method reads `self` once: a second read could see another thread's buffer.

typealias Sequence = Collection
typealias ArraySlice = Array
typealias ContiguousArray = Array
typealias ClosedRange = Range
typealias Substring = String

protocol Collection { associatedtype Element }

extension Collection {
    var count: Int { swift_count(self) }
    var isEmpty: Bool { count == 0 }
    var first: Element? { isEmpty ? nil : swift_element(self, 0) }
    var last: Element? { isEmpty ? nil : swift_element(self, count - 1) }
    var startIndex: Int { 0 }
    var endIndex: Int { count }
    var indices: Range<Int> { 0..<count }
    var lazy: Self { self }
    var description: String { "\(self)" }

    func forEach(_ body: (Element) -> Void) {
        for element in self { body(element) }
    }

    func map<T>(_ transform: (Element) -> T) -> [T] {
        var result: [T] = []
        for element in self { result.append(transform(element)) }
        return result
    }

    func compactMap<T>(_ transform: (Element) -> T?) -> [T] { map(transform).filter { $0 != nil } }
    func flatMap<T>(_ transform: (Element) -> Collection<T>) -> [T] {
        reduce([]) { $0 + Array(transform($1)) }
    }

    func filter(_ isIncluded: (Element) -> Bool) -> Self {
        var result = swift_slice(self, 0, 0)
        for element in self where isIncluded(element) { result = swift_append(result, element) }
        return result
    }

    func reduce<T>(_ initial: T, _ next: (T, Element) -> T) -> T {
        var result = initial
        for element in self { result = next(result, element) }
        return result
    }

    func reduce<T>(into initial: T, _ update: (inout T, Element) -> Void) -> T {
        var result = initial
        for element in self { update(&result, element) }
        return result
    }

    func firstIndex(where matches: (Element) -> Bool) -> Int? {
        for index in indices where matches(swift_element(self, index)) { return index }
        return nil
    }

    func first(where matches: (Element) -> Bool) -> Element? {
        for element in self where matches(element) { return element }
        return nil
    }

    func lastIndex(where matches: (Element) -> Bool) -> Int? {
        indices.last { matches(swift_element(self, $0)) }
    }

    func prefix(while holds: (Element) -> Bool) -> Self { prefix(firstIndex { !holds($0) } ?? count) }
    func drop(while holds: (Element) -> Bool) -> Self { dropFirst(prefix(while: holds).count) }
    func last(where matches: (Element) -> Bool) -> Element? { reversed().first(where: matches) }
    func firstIndex(of wanted: Element) -> Int? {
        swift_declares_equality() ? firstIndex { $0 == wanted } : swift_find(self, wanted)
    }

    func contains(_ wanted: Element) -> Bool { firstIndex(of: wanted) != nil }
    func contains(where matches: (Element) -> Bool) -> Bool { firstIndex(where: matches) != nil }
    func allSatisfy(_ holds: (Element) -> Bool) -> Bool { !contains { !holds($0) } }
    func count(where matches: (Element) -> Bool) -> Int { filter(matches).count }

    func enumerated() -> [(offset: Int, element: Element)] { zip(indices, self) }
    func reversed() -> [Element] { indices.map { swift_element(self, count - 1 - $0) } }
    func prefix(_ length: Int) -> Self { swift_slice(self, 0, Swift.min(length, count)) }
    func suffix(_ length: Int) -> Self { swift_slice(self, Swift.max(count - length, 0), count) }
    func dropFirst(_ length: Int = 1) -> Self { suffix(Swift.max(count - length, 0)) }
    func dropLast(_ length: Int = 1) -> Self { prefix(Swift.max(count - length, 0)) }

    func sorted() -> [Element] { sorted { $0 < $1 } }
    func sorted(by precedes: (Element, Element) -> Bool) -> [Element] {
        var result: [Element] = []
        for element in self {
            var index = result.count
            while index > 0 && precedes(element, result[index - 1]) { index -= 1 }
            result.insert(element, at: index)
        }
        return result
    }

    func min() -> Element? { self.min { $0 < $1 } }
    func max() -> Element? { self.max { $0 < $1 } }
    func max(by precedes: (Element, Element) -> Bool) -> Element? { self.min { precedes($1, $0) } }
    func min(by precedes: (Element, Element) -> Bool) -> Element? {
        reduce(first) { precedes($1, $0) ? $1 : $0 }
    }

    func joined(separator: String = "") -> String {
        isEmpty ? "" : Array(self).dropFirst().reduce(swift_element(self, 0)) { $0 + separator + $1 }
    }

    mutating func reserveCapacity(_ capacity: Int) { self = self }
    mutating func removeAll(keepingCapacity: Bool = false) { self = swift_slice(self, 0, 0) }
    mutating func removeAll(where matches: (Element) -> Bool) { self = filter { !matches($0) } }
    mutating func append(_ element: Element) { self = swift_append(self, element) }
    mutating func append(contentsOf elements: Collection<Element>) {
        self = elements.reduce(self) { swift_append($0, $1) }
    }

    mutating func insert(_ element: Element, at index: Int) {
        self = swift_splice(self, index, index, element)
    }

    mutating func remove(at index: Int) -> Element {
        let old = self
        self = swift_splice(old, index, index + 1)
        return swift_element(old, index)
    }

    mutating func removeFirst() -> Element { remove(at: 0) }
    mutating func removeFirst(_ length: Int) { self = swift_splice(self, 0, length) }
    mutating func removeLast(_ length: Int) {
        let old = self
        self = swift_slice(old, 0, old.count - length)
    }

    mutating func removeLast() -> Element {
        let old = self
        self = swift_splice(old, old.count - 1, old.count)
        return old.last
    }

    mutating func popLast() -> Element? { isEmpty ? nil : removeLast() }
    mutating func popFirst() -> Element? { isEmpty ? nil : removeFirst() }
}

@builtin struct Array<Element>: Collection {
    init() { self = [] }
    init(_ elements: Collection<Element>) { self = swift_elements(elements) }
    init(repeating element: Element, count: Int) { self = swift_repeat(element, count) }

    subscript(index: Int) -> Element {
        get { swift_element(self, index) }
        set { self = swift_splice(self, index, index + 1, newValue) }
    }

    subscript(range: Range<Int>) -> [Element] {
        let end = range.upperBound == Int.max ? count : range.upperBound
        return swift_slice(self, range.lowerBound == Int.min ? 0 : range.lowerBound, end)
    }

    mutating func insert(contentsOf elements: Collection<Element>, at index: Int) {
        let old = self
        self = old[..<index] + Array(elements) + old[index...]
    }

    mutating func removeSubrange(_ range: Range<Int>) {
        self = swift_splice(self, range.lowerBound, range.upperBound)
    }

    mutating func sort() { self = sorted() }
    mutating func sort(by precedes: (Element, Element) -> Bool) { self = sorted(by: precedes) }
    mutating func reverse() { self = reversed() }
    mutating func swapAt(_ first: Int, _ second: Int) {
        var new = self
        (new[first], new[second]) = (new[second], new[first])
        self = new
    }
}

@builtin struct Dictionary<Key, Value>: Collection {
    typealias Element = (key: Key, value: Value)

    init(minimumCapacity: Int = 0) { self = [:] }
    init(uniqueKeysWithValues pairs: Collection<(Key, Value)>) {
        self = [:]
        for pair in pairs { self[pair.0] = pair.1 }
    }

    init<T>(grouping elements: Collection<T>, by key: (T) -> Key) {
        self = [:]
        for element in elements { self[key(element), default: []].append(element) }
    }

    var keys: [Key] { map { $0.0 } }
    var values: [Value] { map { $0.1 } }

    func index(forKey key: Key) -> Int? {
        swift_declares_equality() ? firstIndex { $0.0 == key } : swift_find(self, key)
    }

    subscript(key: Key) -> Value? {
        get {
            guard let index = index(forKey: key) else { return nil }
            return swift_element(self, index).1
        }
        set {
            if newValue == nil { removeValue(forKey: key) } else { updateValue(newValue, forKey: key) }
        }
    }

    subscript(key: Key, default fallback: @autoclosure () -> Value) -> Value {
        get { self[key] ?? fallback() }
        set { self[key] = newValue }
    }

    mutating func updateValue(_ value: Value, forKey key: Key) -> Value? {
        let old = self
        let index = old.index(forKey: key)
        self = index == nil ? swift_append(old, (key, value)) : swift_splice(old, index, index + 1, (key, value))
        return old[key]
    }

    mutating func removeValue(forKey key: Key) -> Value? {
        let old = self
        let index = old.index(forKey: key)
        self = index == nil ? old : swift_splice(old, index, index + 1)
        return old[key]
    }

    func mapValues<T>(_ transform: (Value) -> T) -> [Key: T] {
        reduce([:]) { swift_append($0, ($1.0, transform($1.1))) }
    }

    func compactMapValues<T>(_ transform: (Value) -> T?) -> [Key: T] {
        mapValues(transform).filter { $0.1 != nil }
    }

    mutating func merge(_ other: [Key: Value], uniquingKeysWith combine: (Value, Value) -> Value) {
        self = merging(other, uniquingKeysWith: combine)
    }

    func merging(_ other: [Key: Value], uniquingKeysWith combine: (Value, Value) -> Value) -> [Key: Value] {
        var result = self
        for (key, value) in other { result[key] = result[key].map { combine($0, value) } ?? value }
        return result
    }
}

@builtin struct Set<Element>: Collection {
    init(minimumCapacity: Int = 0) { self = swift_set() }
    init(_ elements: Collection<Element>) {
        self = swift_set()
        for element in elements { insert(element) }
    }

    mutating func insert(_ element: Element) -> (inserted: Bool, memberAfterInsert: Element) {
        let old = self
        let isNew = !old.contains(element)
        self = isNew ? swift_append(old, element) : old
        return (isNew, element)
    }

    mutating func remove(_ element: Element) -> Element? {
        let old = self
        let index = old.firstIndex(of: element)
        self = index == nil ? old : swift_splice(old, index, index + 1)
        return index == nil ? nil : swift_element(old, index)
    }

    func union(_ other: Collection<Element>) -> Set<Element> { Set(Array(self) + Array(other)) }
    func intersection(_ other: Collection<Element>) -> Set<Element> { filter { other.contains($0) } }
    func subtracting(_ other: Collection<Element>) -> Set<Element> { filter { !other.contains($0) } }
    func isSubset(of other: Collection<Element>) -> Bool { allSatisfy { other.contains($0) } }
    mutating func formUnion(_ other: Collection<Element>) { self = union(other) }
    mutating func subtract(_ other: Collection<Element>) { self = subtracting(other) }
}

@builtin struct Range<Element>: Collection {
    var lowerBound: Int { swift_bounds(self).0 }
    var upperBound: Int { swift_bounds(self).1 }
    func contains(_ value: Int) -> Bool { lowerBound <= value && value < upperBound }
    func filter(_ isIncluded: (Int) -> Bool) -> [Int] { Array(self).filter(isIncluded) }
}

typealias Character = String

@builtin struct String: Collection {
    typealias Element = String

    init() { self = "" }
    init(_ value: Any) { self = swift_is(value, "Array") ? value.joined() : "\(value)" }
    init(format: String, _ arguments: Any...) { self = swift_format(format, arguments) }
    init(repeating text: String, count: Int) { self = Array(repeating: text, count: count).joined() }

    func uppercased() -> String { swift_uppercased(self) }
    func lowercased() -> String { swift_lowercased(self) }
    func hasPrefix(_ text: String) -> Bool { prefix(text.count) == text }
    func hasSuffix(_ text: String) -> Bool { suffix(text.count) == text }
    func contains(_ text: String) -> Bool { components(separatedBy: text).count > 1 }
    func components(separatedBy separator: String) -> [String] { swift_split(self, separator) }
    func split(separator: String) -> [String] { components(separatedBy: separator).filter { !$0.isEmpty } }
    func appending(_ text: String) -> String { self + text }
    func replacingOccurrences(of old: String, with new: String) -> String {
        components(separatedBy: old).joined(separator: new)
    }
}

func zip<A, B>(_ first: Collection<A>, _ second: Collection<B>) -> [(A, B)] {
    (0..<min(first.count, second.count)).map { (swift_element(first, $0), swift_element(second, $0)) }
}

func stride<T>(from start: T, to end: T, by step: T) -> [T] {
    stride(from: start, through: end, by: step).filter { $0 != end }
}

func stride<T>(from start: T, through end: T, by step: T) -> [T] {
    let isEmpty = step < 0 ? start < end : end < start
    return (0..<(isEmpty ? 0 : Int((end - start) / step) + 1)).map { start + $0 * step }
}
