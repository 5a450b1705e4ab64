import FieldCrypto
import KeySlots
import MigrationEngine
import OwnerKeys

// The ways to the key. With an owner, they are the ways to that owner's.
extension Migrator {
  /// The key that the credential opens, for reading and writing values. A new owner has none until their first `run`,
  /// `advance` or `seal`.
  public func unlockedKey() async throws -> EncryptionKey {
    try await cancellable {
      try await perform(.reading) { [owner] database in
        guard let owner else { return try database.runner.attempting(describesTables: false, database.vault.dataKey) }
        return try OwnRows(of: owner, in: database).reading { try KeyPerOwner(in: database).storedKey(ofOwner: owner) }
      }
    }
  }

  /// Keeps the key in the store, under a passphrase and a recovery code. With no credential, it makes the key.
  /// Returns the code, which is shown nowhere else.
  public func protectKey(withPassphrase passphrase: String) async throws -> String {
    try await change { try $0.initialize(label: nil) { Passphrase(passphrase) } }.recoveryCode ?? ""
  }

  /// Replaces the passphrase that is the credential. For an owner, the credential may be the main key, which then opens their rows no more.
  public func changePassphrase(to new: String) async throws {
    guard let owner else {
      _ = try await change { try $0.changePassphrase { Passphrase(new) } }
      return
    }
    _ = try await finish(.writing) { try Self.administration(of: owner, in: $0).handOver(kdf: nil) { Passphrase(new) } }
  }

  /// Returns a new code, which is shown nowhere else.
  public func addRecoveryCode() async throws -> String {
    guard let owner else { return try await change { try $0.addRecoveryCode(label: nil) }.recoveryCode ?? "" }
    return try await cancellable {
      let (summary, code) = try await perform(.writing) { try Self.administration(of: owner, in: $0).addRecoveryCode() }
      if let code { return code }
      throw MigratorError(summary, warnings: []) ?? .cancelled
    }
  }

  /// Sets a new passphrase by a recovery code. It needs no credential.
  public func recover(code: String, newPassphrase: String) async throws {
    let code = try Self.parse(code)
    guard let owner else {
      _ = try await change { try $0.recover(with: { code }, setting: { Passphrase(newPassphrase) }) }
      return
    }
    _ = try await finish(.writing) {
      try Self.administration(of: owner, in: $0).recover(with: code, kdf: nil) { Passphrase(newPassphrase) }
    }
  }

  /// Destroys one owner's key, for ever. It needs the main key.
  @discardableResult
  public func forget(owner: String) async throws -> Summary {
    try await finish(.writing) { try Self.administration(of: owner, in: $0).forget() }
  }

  static func parse(_ code: String) throws(MigratorError) -> RecoveryCode {
    do {
      return try RecoveryCode(parsing: code)
    } catch {
      throw MigratorError(MigrationError(.usage, "the recovery code has a typo: \(error)", reason: .wrongPassphrase))
    }
  }

  private static func administration(of owner: String, in database: OpenDatabase) -> OwnerAdministration {
    OwnerAdministration(owner: owner, consent: ErasureConsent(), in: database)
  }

  private func change(_ body: @escaping @Sendable (KeyAdministration) throws -> KeyChange) async throws -> KeyChange {
    try await cancellable { try await perform(.writing) { try body(KeyAdministration(in: $0)) } }
  }
}
