// A weak load races with an assignment in Swift, unlike in Objective-C. The generator's hazards
// once took this program for a disciplined one.
// expect: data-race
// #pragma locktwo version 1
import Foundation

class Host {
    weak var a: Token?
}

class Token {
    var number = 0
}

let host = Host()
var seen1 = 0
var seen2 = 0

let group = DispatchGroup()
DispatchQueue.global().async(group: group) {
    seen1 = host.a?.number ?? 0
}
DispatchQueue.global().async(group: group) {
    host.a = host.a
}
group.wait()

print(seen1, seen2)
