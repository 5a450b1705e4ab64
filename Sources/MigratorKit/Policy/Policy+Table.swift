extension Migrator.Policy {
  /// One table's entry in a policy.
  public struct Table: Sendable {
    let name: String
    let settings: PolicyText

    /// Each parameter is the YAML setting of the same name.
    ///
    /// - Parameters:
    ///   - name: `table` or `schema.table`.
    ///   - fields: The columns to encrypt. A string literal is a field with no options.
    ///   - key: The columns to page by; nil takes the primary key.
    ///   - keyPer: The column that names the owner whose own key protects a row.
    ///   - versionColumn: Added if it is missing; nil adds none.
    ///   - when: An SQL condition that chooses the rows to encrypt.
    ///   - isGuarded: `guard`: whether the database refuses new plaintext in these fields.
    ///   - renamedFrom: The table's name when it was encrypted.
    ///   - context: What its values and indexes are bound to, in place of its name.
    public init(
      _ name: String, fields: [Field], key: [String]? = nil, keyPer: String? = nil,
      versionColumn: String? = "encryption_version",
      when: String? = nil, isGuarded: Bool = false, renamedFrom: String? = nil, context: String? = nil
    ) {
      self.name = name
      settings = PolicyText(settings: [
        "fields": PolicyText(entries: fields.map { ($0.name, $0.settings) }), "key": key.map(PolicyText.init),
        "key_per": keyPer.map(PolicyText.init),
        "version_column": PolicyText(versionColumn ?? "none"), "when": when.map(PolicyText.init),
        "guard": PolicyText(isGuarded), "renamed_from": renamedFrom.map(PolicyText.init),
        "context": context.map(PolicyText.init),
      ])
    }
  }
}
