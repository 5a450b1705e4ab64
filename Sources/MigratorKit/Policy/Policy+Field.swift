import FieldCrypto

extension Migrator.Policy {
  /// `pad`, written as in YAML: `true`, `false`, or a number of bytes.
  public struct Pad: Sendable, ExpressibleByBooleanLiteral, ExpressibleByIntegerLiteral {
    fileprivate let setting: PolicyText

    /// `true` pads to a multiple of 32 bytes.
    public init(booleanLiteral isPadded: Bool) { setting = PolicyText(isPadded) }

    /// Pads to a multiple of that many bytes.
    public init(integerLiteral size: Int) { setting = PolicyText(size) }
  }

  /// One column's entry in a policy.
  public struct Field: Sendable, ExpressibleByStringLiteral {
    let name: String
    let settings: PolicyText

    /// Each parameter is the YAML setting of the same name.
    ///
    /// - Parameters:
    ///   - name: The column.
    ///   - format: How its values are stored.
    ///   - paths: The values to encrypt inside a JSON document; nil encrypts the whole value.
    ///   - bind: What a value is tied to; nil is the default, its column.
    ///   - when: An SQL condition that chooses the rows to encrypt.
    ///   - lookup: Keeps a blind index of the value after these steps, of which there may be none.
    ///   - into: A twin column that takes the ciphertext while the plaintext stays.
    ///   - keepsForeign: `foreign: keep`: whether values under another key are accepted.
    ///   - renamedFrom: The column's name when it was encrypted.
    ///   - context: What its values and indexes are bound to, in place of `table.column`.
    ///   - pad: Whether a value's length is hidden; nil leaves it unsaid, which blocks a field whose length is telling.
    public init(
      _ name: String, format: Format = .envelope, paths: [String]? = nil, bind: EncryptedField.Binding? = nil,
      when: String? = nil,
      lookup: [LookupIndex.Normalization]? = nil, into: String? = nil,
      keepsForeign: Bool = false, renamedFrom: String? = nil, context: String? = nil, pad: Pad? = nil
    ) {
      self.name = name
      settings = PolicyText(
        settings: [
          "bind": bind.map { PolicyText($0.name) }, "when": when.map(PolicyText.init),
          "lookup": lookup.map { PolicyText(settings: ["normalize": PolicyText($0.map(\.rule.rawValue))]) },
          "into": into.map(PolicyText.init), "foreign": keepsForeign ? PolicyText("keep") : nil,
          "renamed_from": renamedFrom.map(PolicyText.init), "paths": paths.map(PolicyText.init),
          "context": context.map(PolicyText.init), "pad": pad?.setting,
        ], and: format.settings)
    }

    /// A column with no options.
    public init(stringLiteral name: String) { self.init(name) }
  }
}
