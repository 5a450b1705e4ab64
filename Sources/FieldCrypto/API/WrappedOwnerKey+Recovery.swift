import Primitives

// A second wrap of the key, under a recovery code, as the member `recovery` of `wrapped_dek`.
extension WrappedOwnerKey {
  private static let member = "recovery"

  /// The row with a new recovery code in place of any earlier one. `key` is the one inside. Show the code once.
  public func addingRecoveryCode(for key: EncryptionKey) throws -> (row: WrappedOwnerKey, code: String) {
    guard key.id == keyID else {
      throw FieldCryptoError(.misuse, "that is not the key in this row, or the row is in another scheme")
    }
    return try FieldCryptoError.translating {
      let code = try RecoveryCode()
      let wrap = try OwnerKeyWrapper(Self.key(from: code)).wrap(key, for: owner)
      return (setting(recovery: ArraySlice(wrap.wrappedDEK.utf8)), code.grouped)
    }
  }

  /// The key of an owner who has forgotten their passphrase. Wrap it under a new one next.
  public func unwrap(recoveryCode: String) throws -> EncryptionKey {
    guard let code = try? RecoveryCode(parsing: recoveryCode) else {
      throw FieldCryptoError(.invalidKey, "the recovery code has a typo")
    }
    return try FieldCryptoError.translating { try unwrap(using: code) }
  }

  /// This row, with the recovery code of an earlier wrap of the same key.
  public func keepingRecoveryCode(of earlier: WrappedOwnerKey) -> WrappedOwnerKey {
    earlier.recovery.flatMap { earlier.keyID == keyID ? setting(recovery: $0) : nil } ?? self
  }

  package func unwrap(using code: RecoveryCode) throws -> EncryptionKey {
    guard let recovery else { throw CryptoError.wrongWrappingKey }
    return try OwnerKeyWrapper(Self.key(from: code)).unwrap(with(wrap: String(decoding: recovery, as: UTF8.self)))
  }

  private var recovery: ArraySlice<UInt8>? { JSONObject(ArraySlice(wrappedDEK.utf8))?[Self.member] }

  private func setting(recovery: ArraySlice<UInt8>) -> WrappedOwnerKey {
    var object = JSONObject(ArraySlice(wrappedDEK.utf8)) ?? JSONObject()
    object[Self.member] = recovery
    return with(wrap: String(decoding: object.text, as: UTF8.self))
  }

  private func with(wrap: String) -> WrappedOwnerKey {
    WrappedOwnerKey(
      owner: owner, wrappedDEK: wrap, kekKDF: kekKDF, kdfSalt: kdfSalt, kdfParams: kdfParams,
      schemeVersion: schemeVersion)
  }

  /// A code is drawn at random, and needs no slow derivation.
  private static func key(from code: RecoveryCode) throws -> EncryptionKey {
    try EncryptionKey { key in
      try code.passphrase.withBytes {
        try $0.withUnsafeBytes {
          try HKDF.derive(from: $0, salt: [], info: Array("migrator owner recovery".utf8), into: key)
        }
      }
    }
  }
}
