// expect: data-race use-after-release
// allow: over-release leak
import Foundation

final class Image {}

final class ImageCache {
    static let shared = ImageCache()
    private var images: [String: Image] = [:]

    func image(for key: String) -> Image {
        if let cached = images[key] { return cached }
        let image = Image()
        images[key] = image
        return image
    }
}

let group = DispatchGroup()
for key in ["a", "b"] {
    DispatchQueue.global(qos: .userInitiated).async(group: group) { _ = ImageCache.shared.image(for: key) }
}
group.wait()
