import Primitives

/// Decrypts Tink's AES-GCM-HKDF stream, holding one segment at a time.
///
/// Every segment that it returns is authentic, but the stream is known to be whole only once `read` returns nil.
package final class OpeningStream {
  private let source: (_ upTo: Int) throws -> [UInt8]
  private var cipher: SegmentCipher
  private var pending: [UInt8] = []
  private var isFinished = false

  /// Reads the stream's header at once. `source` may return fewer bytes than asked for, and none at the end.
  package init(key: EncryptionKey, associatedData: [UInt8], source: @escaping (_ upTo: Int) throws -> [UInt8]) throws {
    var header: [UInt8] = []
    try Self.fill(&header, to: SegmentCipher.headerSize, from: source)
    cipher = try SegmentCipher(key: key, header: header, associatedData: associatedData)
    self.source = source
  }

  /// The next segment's plaintext, or nil after the last.
  package func read() throws -> [UInt8]? {
    guard !isFinished else { return nil }
    // One byte past the segment tells whether it is the last.
    try Self.fill(&pending, to: cipher.sealedSize + 1, from: source)
    let isLast = pending.count <= cipher.sealedSize
    let count = min(pending.count, cipher.sealedSize)

    guard let plaintext = try cipher.open(pending[..<count], isLast: isLast) else {
      throw try isLast && endsEarly() ? CryptoError.streamTruncated : CryptoError.streamAltered
    }
    pending.removeFirst(count)
    if isLast { isFinished = true } else { try cipher.advance() }
    return plaintext
  }

  /// A cut shows only if it leaves less than a tag, or falls between segments. Any other looks like an alteration.
  private func endsEarly() throws -> Bool {
    try pending.count < AESGCM.tagSize || cipher.open(pending[...], isLast: false) != nil
  }

  static func fill(_ buffer: inout [UInt8], to count: Int, from source: (Int) throws -> [UInt8]) throws {
    while buffer.count < count {
      let bytes = try source(count - buffer.count)
      if bytes.isEmpty { return }
      buffer.append(contentsOf: bytes)
    }
  }
}
