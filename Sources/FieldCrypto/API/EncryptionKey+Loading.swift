#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

extension EncryptionKey {
  /// Reads a key as `migrator keygen` prints it: base64, base64url or hex. White space around it is ignored.
  public convenience init(text: String) throws {
    try self.init(copying: FieldCryptoError.translating { try EncryptionKey(parsing: text.utf8) })
  }

  /// Reads a key file, as `migrator keygen --out` writes it.
  public convenience init(contentsOf file: URL) throws {
    try self.init(copying: FieldCryptoError.translating { try EncryptionKey(contentsOfFile: file.localPath()) })
  }

  /// Takes the key's 32 bytes, as a keychain or a key service returns them.
  public convenience init(rawBytes: Data) throws { try self.init(bytes: rawBytes) }

  /// Takes the bytes of a `SymmetricKey`. The other way is `SymmetricKey(data: key)`.
  public convenience init(bytes: some ContiguousBytes) throws {
    try self.init(
      copying: bytes.withUnsafeBytes { bytes in
        guard bytes.count == Self.size else {
          throw FieldCryptoError(.invalidKey, "a key is \(Self.size) bytes, not \(bytes.count)")
        }
        return try FieldCryptoError.translating { try EncryptionKey { $0.copyMemory(from: bytes) } }
      })
  }

  /// Reads a JSON string of base64, as `JSONEncoder` makes of a key's `Data`.
  public convenience init(json: Data) throws {
    guard let text = try? JSONDecoder().decode(String.self, from: json) else {
      throw FieldCryptoError(.invalidKey, "the key is not a JSON string")
    }
    try self.init(text: text)
  }

  /// A copy of the key's 32 bytes, to put in a keychain. Unlike the key, the copy is not wiped.
  public func exportRawBytes() -> Data { withBytes { Data($0) } }

  // A call to another initializer cannot stand in a closure or a `do` block, where its error could be translated.
  convenience init(copying key: EncryptionKey) throws {
    try self.init { bytes in key.withBytes { bytes.copyMemory(from: $0) } }
  }
}

extension EncryptionKey: ContiguousBytes {
  /// Lends the key's 32 bytes.
  public func withUnsafeBytes<R>(_ body: (UnsafeRawBufferPointer) throws -> R) rethrows -> R { try withBytes(body) }
}

extension FieldCryptoError: LocalizedError {
  /// The description.
  public var errorDescription: String? { description }
}

extension URL {
  package func localPath() throws -> String {
    guard isFileURL else { throw FieldCryptoError(.misuse, "the URL does not name a local file") }
    return path
  }
}
