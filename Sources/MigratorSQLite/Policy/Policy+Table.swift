import MigrationPolicy

extension Migrator.Policy {
  /// One table's entry in a policy.
  public struct Table: Sendable {
    private var entry: TablePolicy
    private let fields: [Field]
    private let record: Field?

    /// Each parameter is the YAML setting of the same name.
    ///
    /// - Parameters:
    ///   - name: `table` or `schema.table`.
    ///   - fields: The columns to encrypt. A string literal is a field with no options.
    ///   - key: The columns to page by; nil takes the primary key.
    ///   - keyPer: The column that names the owner whose own key protects a row.
    ///   - versionColumn: Added if it is missing; nil adds none.
    ///   - when: An SQL condition that chooses the rows to encrypt.
    ///   - isGuarded: `guard`: whether the database refuses new plaintext in these fields. Nil guards a table whose
    ///     uniqueness rests on a blind index.
    ///   - renamedFrom: The table's name when it was encrypted.
    ///   - context: What its values and indexes are bound to, in place of its name.
    ///   - first: An SQL condition: these rows are encrypted before the others.
    ///   - record: The twin in which the fields are sealed together, as one JSON object, with its format.
    public init(
      _ name: String, fields: [Field], key: [String]? = nil, keyPer: String? = nil,
      versionColumn: String? = "encryption_version",
      when: String? = nil, isGuarded: Bool? = nil, renamedFrom: String? = nil, context: String? = nil,
      first: String? = nil, record: Field? = nil
    ) {
      self.fields = fields
      self.record = record
      entry = TablePolicy(name: Located(name), fields: [])
      entry.key = key?.map { Located($0) }
      entry.keyPer = keyPer.map { Located($0) }
      // As in YAML, where the word has no other way to be said.
      entry.versionColumn = versionColumn?.lowercased() == "none" ? nil : versionColumn.map { Located($0) }
      entry.when = when.map { Located($0) }
      entry.first = first.map { Located($0) }
      entry.isGuarded = isGuarded
      entry.renamedFrom = renamedFrom.map { Located($0) }
      entry.context = context.map { Located($0) }
    }

    func checked() throws -> TablePolicy {
      var entry = entry
      entry.fields = try fields.map { try $0.checked() }
      let names: KeyValuePairs<String, Located<String>?> = [
        "a table's name": entry.name, "`key_per`": entry.keyPer, "`version_column`": entry.versionColumn,
        "`renamed_from`": entry.renamedFrom, "`context`": entry.context,
      ]
      for (subject, name) in names { _ = try name?.checked(as: subject) }
      for column in entry.key ?? [] { _ = try column.checked(as: "a column of `key`") }
      _ = try entry.when?.checkedCondition(as: "`when`")
      _ = try entry.first?.checkedCondition(as: "`first`")
      if var whole = try record?.checked() {
        whole.into = whole.name
        try entry.setRecord(whole, at: nil)
      }
      try entry.check()
      return entry
    }
  }
}
