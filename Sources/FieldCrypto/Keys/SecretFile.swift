import Primitives

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

/// Lends the contents of a small file that holds a secret, and wipes them afterwards.
package enum SecretFile {
  /// One byte more than this is lent of a file that is too long.
  package static let limit = 4096

  package static func withContents<R>(of path: String, _ body: (ArraySlice<UInt8>) throws -> R) throws -> R {
    let file = open(path, O_RDONLY | O_CLOEXEC)
    guard file >= 0 else { throw failure(path) }
    defer { close(file) }
    return try withContents(of: file, named: path, body)
  }

  /// Reads until the end, without asking for a size, so that the file may be a pipe.
  package static func withContents<R>(of file: Int32, named name: String, _ body: (ArraySlice<UInt8>) throws -> R)
    throws -> R
  {
    var text = [UInt8](repeating: 0, count: limit + 1)
    defer { text.wipe() }
    var count = 0
    while count < text.count {
      let received = text.withUnsafeMutableBytes { read(file, $0.baseAddress?.advanced(by: count), $0.count - count) }
      if received == 0 { break }
      guard received > 0 || errno == EINTR else { throw failure(name) }
      count += max(received, 0)
    }
    return try body(text[..<count])
  }

  private static func failure(_ path: String) -> CryptoError {
    .unreadableKeyFile(path: path, reason: String(cString: strerror(errno)))
  }
}
