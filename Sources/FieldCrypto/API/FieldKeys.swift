/// The keys that an application holds: one seals, and any of them opens.
public struct FieldKeys: Sendable {
  package let current: EncryptionKey
  package let others: [EncryptionKey]

  /// - Parameters:
  ///   - current: The key to seal under.
  ///   - others: Keys that stored values may be under: earlier ones, or the next one ahead of a change of key.
  public init(_ current: EncryptionKey, alsoOpening others: [EncryptionKey] = []) {
    self.current = current
    self.others = others + ([current] + others).flatMap(\.earlier)
  }
}
