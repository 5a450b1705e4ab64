#if canImport(Security)
  import Foundation
  import Security

  /// The Keychain: generic passwords that stay on this device, and open only while it is unlocked.
  public struct SystemSecretStore: SecretStore {
    private let requiresBiometrics: Bool

    /// With `requiresBiometrics`, a secret that it stores opens only by Face ID or Touch ID.
    public init(requiresBiometrics: Bool = false) {
      self.requiresBiometrics = requiresBiometrics
    }

    /// Nil only if there is none.
    public func secret(service: String, account: String) throws -> String? {
      var found: CFTypeRef?
      let status = SecItemCopyMatching(item(service, account, with: [kSecReturnData: true]), &found)
      if status == errSecItemNotFound { return nil }
      try check(status)
      guard let text = (found as? Data).flatMap({ String(validating: $0, as: UTF8.self) }) else {
        throw SecretStoreError("the account holds no text")
      }
      return text
    }

    /// Replaces any secret that the account has.
    public func store(_ secret: String, service: String, account: String, label: String) throws {
      let content: [CFString: Any] = [kSecValueData: Data(secret.utf8), kSecAttrLabel: label]
      var new = content
      if requiresBiometrics {
        guard
          let control = SecAccessControlCreateWithFlags(
            nil, kSecAttrAccessibleWhenUnlockedThisDeviceOnly, .biometryAny, nil)
        else {
          throw SecretStoreError("this device has no biometrics")
        }
        new[kSecAttrAccessControl] = control
      } else {
        new[kSecAttrAccessible] = kSecAttrAccessibleWhenUnlockedThisDeviceOnly
      }
      let status = SecItemAdd(item(service, account, with: new), nil)
      try check(status == errSecDuplicateItem ? SecItemUpdate(item(service, account), content as CFDictionary) : status)
    }

    /// One that is not there is no error.
    public func remove(service: String, account: String) throws {
      if case let status = SecItemDelete(item(service, account)), status != errSecItemNotFound { try check(status) }
    }

    private func item(_ service: String, _ account: String, with others: [CFString: Any] = [:]) -> CFDictionary {
      let own: [CFString: Any] = [
        kSecClass: kSecClassGenericPassword, kSecAttrService: service, kSecAttrAccount: account,
      ]
      return own.merging(others) { _, other in other } as CFDictionary
    }

    private func check(_ status: OSStatus) throws {
      if status != errSecSuccess {
        throw SecretStoreError(SecCopyErrorMessageString(status, nil) as String? ?? "status \(status)")
      }
    }
  }
#endif
