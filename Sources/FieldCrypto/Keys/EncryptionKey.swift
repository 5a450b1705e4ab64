import Primitives

/// A 256-bit key. Its bytes are lent to closures, wiped when it is released, and never printed.
public final class EncryptionKey: Sendable {
  static let size = 32

  /// Names the key in stored values and in messages. It is no secret.
  public let id: KeyID
  /// For an owner's key, those that rotations have replaced with it, newest first. They still open values.
  package let earlier: [EncryptionKey]
  /// Written only by the initializer.
  nonisolated(unsafe) let secret: SecretBytes

  /// `fill` writes the key straight into protected memory.
  package init(earlier: [EncryptionKey] = [], filledBy fill: (UnsafeMutableRawBufferPointer) throws -> Void) throws {
    let secret = SecretBytes(count: Self.size)
    var id: [UInt8] = []
    try secret.withBytes { key in
      try fill(key)
      try id.append(count: KeyID.digitCount / 2) {
        try HKDF.derive(from: UnsafeRawBufferPointer(key), salt: [], info: Array("migrator key id".utf8), into: $0)
      }
    }
    self.secret = secret
    self.earlier = earlier
    self.id = KeyID(bytes: id)
  }

  /// For a key whose id has been derived before.
  init(copying bytes: UnsafeRawBufferPointer, id: KeyID, earlier: [EncryptionKey]) {
    secret = SecretBytes(count: Self.size)
    secret.withBytes { $0.copyMemory(from: bytes) }
    self.id = id
    self.earlier = earlier
  }

  /// Makes a random key. Keep a copy: what it seals cannot be read without it.
  public static func generate() throws -> EncryptionKey {
    try FieldCryptoError.translating { try EncryptionKey(filledBy: RandomBytes.fill) }
  }

  /// A new key for this one's owner.
  package func successor() throws -> EncryptionKey {
    try EncryptionKey(earlier: [self] + earlier, filledBy: RandomBytes.fill)
  }

  /// This key or an earlier one.
  package func member(_ id: KeyID) -> EncryptionKey? { id == self.id ? self : earlier.first { $0.id == id } }

  /// The key for one use: HKDF-SHA256 with no salt, and `label` as its info.
  package func derived(_ label: String) throws -> EncryptionKey {
    try derived(salt: [], info: Array(label.utf8))
  }

  func derived(salt: [UInt8], info: [UInt8]) throws -> EncryptionKey {
    try EncryptionKey { output in try withBytes { try HKDF.derive(from: $0, salt: salt, info: info, into: output) } }
  }

  package func withBytes<R>(_ body: (UnsafeRawBufferPointer) throws -> R) rethrows -> R {
    try secret.withBytes { try body(UnsafeRawBufferPointer($0)) }
  }
}

extension EncryptionKey: CustomStringConvertible, CustomReflectable {
  /// The key's id.
  public var description: String { id.description }

  /// Shows `dump` and debuggers nothing but the id.
  public var customMirror: Mirror { Mirror(self, children: ["id": id.description]) }
}
