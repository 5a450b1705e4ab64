import CZlib
import Primitives

/// zlib's format at its default level, as Ruby writes it.
enum Deflate {
  /// No database holds a longer value.
  private static let longest = 1 << 30

  static func compress(_ bytes: [UInt8]) throws -> [UInt8] {
    var size = compressBound(uLong(bytes.count))
    var packed = [UInt8](repeating: 0, count: Int(size))
    guard CZlib.compress(&packed, &size, bytes, uLong(bytes.count)) == Z_OK else {
      throw PrimitiveError.messageTooLong(bytes: bytes.count)
    }
    return Array(packed.prefix(Int(size)))
  }

  /// Nil if `packed` is not a whole stream. It does not say how long its content is, so the room grows until it fits.
  static func expand(_ packed: [UInt8]) -> [UInt8]? {
    for room in sequence(first: 8 * packed.count + 256, next: { $0 < longest ? 4 * $0 : nil }) {
      var bytes = [UInt8](repeating: 0, count: room)
      var size = uLong(room)
      let status = uncompress(&bytes, &size, packed, uLong(packed.count))
      if status != Z_BUF_ERROR { return status == Z_OK ? Array(bytes.prefix(Int(size))) : nil }
    }
    return nil
  }
}
