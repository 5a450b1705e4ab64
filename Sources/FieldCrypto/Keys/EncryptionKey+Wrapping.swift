import Primitives

// A wrapped key is an ordinary blob envelope, so whatever reads values can read it too.
extension EncryptionKey {
  /// Seals `key` for storage. `context` says what it is for, and must be given again to unwrap it.
  package func wrap(_ key: EncryptionKey, context: String) throws -> String {
    var bytes = key.withBytes { Array($0) }
    defer { bytes.wipe() }
    return try wrap(bytes: bytes, context: context)
  }

  package func unwrap(_ wrapped: String, context: String) throws -> EncryptionKey {
    try withUnwrapped(wrapped, context: context) { bytes in
      guard bytes.count == Self.size else { throw CryptoError.damagedWrappedKey }
      return try EncryptionKey { $0.copyBytes(from: bytes) }
    }
  }

  func wrap(bytes: [UInt8], context: String) throws -> String {
    var wrapped: [UInt8] = []
    _ = try wrappingFormat(context).seal(Value(.blob, bytes[...]), in: RowContext(), into: &wrapped)
    return String(decoding: wrapped, as: UTF8.self)
  }

  func withUnwrapped<R>(_ wrapped: String, context: String, _ body: ([UInt8]) throws -> R) throws -> R {
    var bytes: [UInt8] = []
    defer { bytes.wipe() }
    switch try wrappingFormat(context).open(Value(text: wrapped), in: RowContext(), into: &bytes) {
    case .sealed(.blob): return try body(bytes)
    case .foreign: throw CryptoError.wrongWrappingKey
    default: throw CryptoError.damagedWrappedKey
    }
  }

  private func wrappingFormat(_ context: String) throws -> EnvelopeFormat {
    try EnvelopeFormat(context: context, bindsRow: false, keyring: KeySet(current: wrappingKey()))
  }

  func wrappingKey() throws -> EncryptionKey { try derived("migrator key wrap") }
}
