import FieldCrypto

#if canImport(FoundationEssentials)
  import FoundationEssentials
#else
  import Foundation
#endif

/// Keeps short secrets outside the application's files, by service and account. Its calls block, and may ask the user.
public protocol SecretStore: Sendable {
  /// Nil only if there is none. One that is there, and locked, throws.
  func secret(service: String, account: String) throws -> String?
  /// Replaces any secret that the account has.
  func store(_ secret: String, service: String, account: String, label: String) throws
  /// One that is not there is no error.
  func remove(service: String, account: String) throws
}

extension SecretStore {
  /// The key that the account holds, as base64 or as a JSON string of it. If it holds nothing, one is made and stored.
  public func loadOrCreateKey(service: String, account: String) throws -> EncryptionKey {
    if try secret(service: service, account: account) == nil {
      let made = try EncryptionKey.generate().withBase64 { String(decoding: $0, as: UTF8.self) }
      try store(made, service: service, account: account, label: "Encryption key of \(service)")
    }
    // A new key, too, is read back, so that nothing is sealed under one that was not kept.
    guard let text = try secret(service: service, account: account) else {
      throw SecretStoreError("it did not keep the key")
    }
    return try text.hasPrefix("\"") ? EncryptionKey(json: Data(text.utf8)) : EncryptionKey(text: text)
  }
}

/// The keychain is out of reach, is locked, or has refused. It never holds a secret.
public struct SecretStoreError: LocalizedError, CustomStringConvertible {
  /// What a person should read.
  public let description: String

  package init(_ cause: String) { description = "the keychain cannot be used: \(cause)" }

  /// The description.
  public var errorDescription: String? { description }
}
