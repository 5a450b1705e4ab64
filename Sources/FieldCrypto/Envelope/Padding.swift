/// Hides a value's length: the plaintext is followed by 0x80, and then by zeros up to a multiple of a size.
package struct Padding: Equatable, Sendable {
  /// What `pad: true` means. Every number of up to 64 bits fits in it.
  package static let usualSize = 32
  package static let sizes = 2...65_536
  private static let mark: UInt8 = 0x80

  private let size: Int

  /// Nil for a size that is not one of `sizes`.
  package init?(toMultipleOf size: Int?) {
    guard let size, Self.sizes.contains(size) else { return nil }
    self.size = size
  }

  package func paddedCount(of count: Int) -> Int { (count / size + 1) * size }

  func fits(_ count: Int) -> Bool { count.isMultiple(of: size) }

  func added(to plaintext: ArraySlice<UInt8>) -> ArraySlice<UInt8> {
    var padded = [UInt8](repeating: 0, count: paddedCount(of: plaintext.count))
    padded.replaceSubrange(0..<plaintext.count, with: plaintext)
    padded[plaintext.count] = Self.mark
    return padded[...]
  }

  /// Takes the padding off the bytes from `start` on. If they have none, it removes them all and returns false.
  static func remove(from bytes: inout [UInt8], after start: Int) -> Bool {
    guard let end = bytes[start...].lastIndex(where: { $0 != 0 }), bytes[end] == mark else {
      bytes.removeSubrange(start...)
      return false
    }
    bytes.removeSubrange(end...)
    return true
  }
}
