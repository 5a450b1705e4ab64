import MigrationPolicy
import Wording

extension FieldPolicy {
  enum Key: String, CaseIterable {
    case sensitivity
    case bind
    case foreign
    case when
    case lookup
    case into
    case renamedFrom = "renamed_from"
    case context
    case pad
    case empty
    case checks
    case paths
    case format
    case keyFrom = "key_from"
    case source = "from"
    case member = "as"
  }

  static func isSetting(_ name: String) -> Bool {
    Key(rawValue: name) != nil || FormatChoice.fieldOptions.contains(name)
  }

  /// From `name: options`, where the options may be left out.
  init(_ entry: YAMLNode.Entry, defaults: FormatChoice) throws(PolicyError) {
    self.init(name: try entry.name("a field's name"))
    empty = defaults.empty
    guard !entry.value.isNull else {
      try readFormat(from: nil, defaults: defaults)
      return
    }
    if Self.isSetting(entry.key), entry.value.text != nil {
      throw PolicyError(
        "`\(entry.key)` is an option, but stands where a field's name should", hint: Self.indentationHint,
        at: entry.location)
    }
    let owner = "the options of field \(entry.key.quotedForMessage)"
    let settings = try Settings<Key>(
      entry.value, of: owner, example: "{bind: row}", formatOptions: FormatChoice.fieldOptions)
    sensitivity = try settings.read(.sensitivity, with: YAMLNode.choice) ?? sensitivity
    bind = try settings.read(.bind, with: YAMLNode.choice) ?? bind
    foreign = try settings.read(.foreign, with: YAMLNode.choice) ?? foreign
    empty = try settings.read(.empty, with: YAMLNode.choice) ?? empty
    checks = try settings.read(.checks, with: YAMLNode.choice) ?? checks
    when = try settings.read(.when, with: YAMLNode.condition)
    if let node = settings[.lookup] { lookup = try Lookup(node) }
    into = try settings.read(.into, with: YAMLNode.nameSetting)
    renamedFrom = try settings.read(.renamedFrom, with: YAMLNode.nameSetting)
    context = try settings.read(.context, with: YAMLNode.nameSetting)
    member = try settings.read(.member, with: YAMLNode.nameSetting)?.value
    try readFormat(from: settings, defaults: defaults)
    if let node = settings[.paths] {
      let written = try node.items.map { item throws(PolicyError) in try item.name("an item of `paths`") }
      try setPaths(written, at: node.location)
    }
    if let node = settings[.source] { try setSource(Source(node, defaults: defaults), at: node.location) }
  }

  /// From `- name` or `- name: options`.
  init(listItem item: YAMLNode, defaults: FormatChoice) throws(PolicyError) {
    guard case .mapping(let entries) = item.content, let entry = entries.first else {
      self.init(name: try item.name("a field's name"))
      empty = defaults.empty
      try readFormat(from: nil, defaults: defaults)
      return
    }
    if let extra = entries.dropFirst().first {
      throw PolicyError(
        "an item of `fields` names one field, but this one also has \(extra.key.quotedForMessage)",
        hint: Self.isSetting(extra.key) ? Self.indentationHint : "start each field with `- `", at: extra.location)
    }
    try self.init(entry, defaults: defaults)
  }

  private static let indentationHint: Advice =
    "indent options further than their field's name, or write `name: {bind: row}`"
}

extension FieldPolicy.Lookup {
  enum Key: String, CaseIterable {
    case normalize
  }

  /// Nil for `lookup: false`, which takes back a lookup that `<<` merged in.
  init?(_ node: YAMLNode) throws(PolicyError) {
    self.init()
    if let isWanted = node.boolean {
      if isWanted { return }
      return nil
    }
    let settings = try Settings<Key>(node, of: "`lookup`", example: "lookup: {}` or `lookup: {normalize: [lowercase]}")
    for item in settings[.normalize]?.items ?? [] { normalize.append(try item.choice("a step of `normalize`")) }
  }
}
