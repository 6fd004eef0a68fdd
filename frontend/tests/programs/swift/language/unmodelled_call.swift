// expect: inconclusive
import Foundation

final class Reporter {
    let started = Date()
    func report() { UserDefaults.standard.set(started.timeIntervalSince1970, forKey: "started") }
}
Reporter().report()
