extension TablePolicy {
  enum Key: String, CaseIterable {
    case fields
    case key
    case keyPer = "key_per"
    case versionColumn = "version_column"
    case when
    case isGuarded = "guard"
    case renamedFrom = "renamed_from"
    case context
  }

  private static let fieldsExample = "fields: [title, body]"

  init(_ entry: YAMLNode.Entry, defaults: FormatChoice) throws(PolicyError) {
    let name = try entry.name("a table's name")
    let owner = "table \(name.value.quotedForMessage)"
    let settings = try Settings<Key>(entry.value, of: owner, example: "{\(Self.fieldsExample)}")
    self.init(name: name, fields: try Self.fields(in: settings[.fields], defaults: defaults))
    guard !fields.isEmpty else {
      throw PolicyError(
        "\(owner) lists no `fields`", hint: "name the columns to encrypt, as in `\(Self.fieldsExample)`",
        at: settings[.fields]?.location ?? entry.location)
    }
    if let node = settings[.key] { key = try Self.key(in: node) }
    if let node = settings[.versionColumn] { versionColumn = try Self.versionColumn(in: node) }
    keyPer = try settings.read(.keyPer, with: YAMLNode.nameSetting)
    if keyPer != nil, let field = fields.first(where: { $0.library != nil }) {
      throw PolicyError(
        "`key_per` needs the envelope, which names its key", hint: "give this field `format: envelope`",
        at: field.name.location)
    }
    when = try settings.read(.when, with: YAMLNode.condition)
    isGuarded = try settings.read(.isGuarded, with: YAMLNode.flag) ?? isGuarded
    renamedFrom = try settings.read(.renamedFrom, with: YAMLNode.nameSetting)
    context = try settings.read(.context, with: YAMLNode.nameSetting)
    // Each of these columns is written to, so one that had two jobs would have its values overwritten.
    try Self.refuseRepeats(among: fields.map(\.name), in: "`fields`", hint: "list each field once")
    try Self.refuseRepeats(
      among: [versionColumn].compactMap(\.self) + fields.map(\.name) + fields.compactMap(\.into), in: owner,
      hint: "each field, each `into` and the version column needs a column of its own")
  }

  private static func fields(in node: YAMLNode?, defaults: FormatChoice) throws(PolicyError) -> [FieldPolicy] {
    guard let node, !node.isNull else { return [] }
    var fields: [FieldPolicy] = []
    switch node.content {
    case .mapping(let entries):
      for entry in entries { fields.append(try FieldPolicy(entry, defaults: defaults)) }
    case .list(let items):
      for item in items { fields.append(try FieldPolicy(listItem: item, defaults: defaults)) }
    case .scalar:
      throw node.wrongShape("`fields`", expected: "a list or a mapping", example: fieldsExample)
    }
    return fields
  }

  private static func key(in node: YAMLNode) throws(PolicyError) -> [Located<String>] {
    if node.text != nil { return [try node.nameSetting("`key`")] }
    var columns: [Located<String>] = []
    for item in node.items { columns.append(try item.name("a column of `key`")) }
    guard !columns.isEmpty else {
      throw PolicyError("`key` is empty", hint: "remove it to use the primary key", at: node.location)
    }
    try refuseRepeats(among: columns, in: "`key`", hint: "list each column once")
    return columns
  }

  private static func versionColumn(in node: YAMLNode) throws(PolicyError) -> Located<String>? {
    if node.text?.lowercased() == "none" { return nil }
    guard !node.isNull, node.boolean == nil else {
      throw PolicyError(
        "`version_column` takes a column's name, or `none`",
        hint: "write `none` to add no column; put quotes around a name such as \"no\"", at: node.location)
    }
    return try node.name("`version_column`")
  }

  private static func refuseRepeats(among names: [Located<String>], in owner: String, hint: String) throws(PolicyError)
  {
    var seen: Set<String> = []
    for name in names where !seen.insert(name.value).inserted {
      throw PolicyError("\(name.value.quotedForMessage) is repeated in \(owner)", hint: hint, at: name.location)
    }
  }
}
