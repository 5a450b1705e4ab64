import Primitives

/// The header, key and nonces of Tink's AES-GCM-HKDF stream, which both directions share.
///
/// A nonce holds its segment's number and whether it is the last, so no segment can be moved or dropped unnoticed.
struct SegmentCipher {
  static let headerSize = 40
  private static let saltSize = 32
  private static let segmentSize = 65_536

  private let cipher: AESGCM
  private let noncePrefix: [UInt8]
  private var number: UInt32 = 0

  /// Its own length, then a random salt and nonce prefix.
  static func newHeader() throws -> [UInt8] {
    try [UInt8(headerSize)] + RandomBytes.draw(headerSize - 1)
  }

  init(key: EncryptionKey, header: [UInt8], associatedData: [UInt8]) throws {
    guard header.count == Self.headerSize else { throw CryptoError.streamTruncated }
    guard header[0] == Self.headerSize else { throw CryptoError.streamAltered }
    cipher = try AESGCM(key: key.derived(salt: Array(header[1...Self.saltSize]), info: associatedData))
    noncePrefix = Array(header[(1 + Self.saltSize)...])
  }

  /// The size of the current segment when full, with its tag. The first shares its room with the header.
  var sealedSize: Int { Self.segmentSize - (number == 0 ? Self.headerSize : 0) }

  var plaintextSize: Int { sealedSize - AESGCM.tagSize }

  func seal(_ plaintext: ArraySlice<UInt8>, isLast: Bool) throws -> [UInt8] {
    try cipher.seal(plaintext, nonce: nonce(isLast: isLast))
  }

  func open(_ sealed: ArraySlice<UInt8>, isLast: Bool) throws -> [UInt8]? {
    try cipher.open(sealed, nonce: nonce(isLast: isLast))
  }

  mutating func advance() throws {
    guard number < .max else { throw CryptoError.streamTooLong }
    number += 1
  }

  private func nonce(isLast: Bool) -> [UInt8] {
    noncePrefix + [24, 16, 8, 0].map { UInt8(truncatingIfNeeded: number >> $0) } + [isLast ? 1 : 0]
  }
}
