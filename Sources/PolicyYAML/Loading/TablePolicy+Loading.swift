import MigrationPolicy
import Wording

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
    case first
    case record
  }

  init(_ entry: YAMLNode.Entry, defaults: FormatChoice) throws(PolicyError) {
    let name = try entry.name("a table's name")
    let owner = "table \(name.value.quotedForMessage)"
    let settings = try Settings<Key>(entry.value, of: owner, example: "{\(Self.fieldsExample)}")
    self.init(
      name: name,
      fields: try Self.fields(in: settings[.fields], defaults: settings[.record] == nil ? defaults : FormatChoice()))

    if let node = settings[.key] { key = try Self.key(in: node) }
    if let node = settings[.versionColumn] { versionColumn = try Self.versionColumn(in: node) }
    keyPer = try settings.read(.keyPer, with: YAMLNode.nameSetting)

    when = try settings.read(.when, with: YAMLNode.condition)
    isGuarded = try settings.read(.isGuarded, with: YAMLNode.flag)
    renamedFrom = try settings.read(.renamedFrom, with: YAMLNode.nameSetting)
    context = try settings.read(.context, with: YAMLNode.nameSetting)
    first = try settings.read(.first, with: YAMLNode.condition)
    if let node = settings[.record] {
      var record = entry
      record.value = node
      try setRecord(FieldPolicy(record, defaults: defaults), at: node.location)
    }
    try check(fieldsAt: settings[.fields]?.location ?? entry.location, keyAt: settings[.key]?.location)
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

}
