import Wording

// The rules that hold between a table's settings, however the policy was made.
extension TablePolicy {
  package static let fieldsExample = "fields: [title, body]"

  /// Throws unless its settings fit together. The two places are those of `fields` and `key`.
  package func check(fieldsAt: SourceLocation? = nil, keyAt: SourceLocation? = nil) throws(PolicyError) {
    let owner = "table \(name.value.quotedForMessage)"
    guard !fields.isEmpty else {
      throw PolicyError(
        "\(owner) lists no `fields`", hint: "name the columns to encrypt, as in `\(Self.fieldsExample)`", at: fieldsAt)
    }
    guard key?.isEmpty != true else {
      throw PolicyError("`key` is empty", hint: "remove it to use the primary key", at: keyAt)
    }
    try key?.refuseRepeats(in: "`key`", hint: "list each column once")
    if keyPer != nil, let field = fields.first(where: { $0.library != nil }) {
      throw PolicyError(
        "`key_per` needs the envelope, which names its key", hint: "give this field `format: envelope`",
        at: field.name.location)
    }
    if let field = fields.first(where: { $0.member != nil && $0.into == nil }) {
      throw PolicyError(
        "`as` names a member of a `record`, and the table has none", hint: "add `record: {into: sealed}`",
        at: field.name.location)
    }
    // Each of these columns is written to, so one that had two jobs would have its values overwritten.
    try fields.map(\.name).refuseRepeats(in: "`fields`", hint: "list each field once")
    let written =
      [versionColumn].compactMap(\.self) + fields.map(\.name) + fields.filter { $0.member == nil }.compactMap(\.into)
      + fields.filter { $0.member != nil }.prefix(1).compactMap(\.into)
    try written.refuseRepeats(
      in: owner, hint: "each field, each `into` and the version column needs a column of its own")
  }
}
