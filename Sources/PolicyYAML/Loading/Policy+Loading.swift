import MigrationPolicy
import Wording

#if canImport(Glibc)
  import Glibc
#else
  import Darwin
#endif

extension Policy {
  enum Key: String, CaseIterable {
    case version
    case database
    case batchSize = "batch_size"
    case encrypt
    case tables
    case pad
    case empty
    case format
    case keyPerTier = "key_per_tier"
    case preferences
    case keychain
  }

  /// The `version` that this release reads.
  package static let formatVersion = 1
  static let maximumMegabytes = 1

  package init(contentsOfFile path: String) throws(PolicyError) {
    // One byte past the limit is enough to refuse a file, however large.
    try self.init(yaml: Self.bytes(ofFile: path, atMost: Self.maximumMegabytes << 20 + 1), file: path)
  }

  /// `file` names the policy in errors, and is where a relative `database` starts from.
  package init(yaml: [UInt8], file: String) throws(PolicyError) {
    let start = SourceLocation(file: file, line: 1, column: 1)
    guard yaml.count <= Self.maximumMegabytes << 20 else {
      throw PolicyError(
        "the policy is larger than \(Self.maximumMegabytes) MB",
        hint: "check that \(option: .policy) names the YAML file, and not a database or a dump", at: start)
    }
    let parser = try YAMLParser(yaml, file: file)
    guard let root = try YAMLComposer.document(from: parser) else {
      throw PolicyError("the policy is empty", hint: "it needs `version: 1` and `tables`", at: start)
    }
    try Self.checkVersion(of: root)
    let settings = try Settings<Key>(
      root, of: "the policy", example: "{version: 1, tables: {notes: {fields: [body]}}}",
      formatOptions: FormatChoice.inheritedOptions)
    guard settings[.version] != nil else {
      throw PolicyError("the policy has no `version`", hint: "add `version: 1` as its first line", at: root.location)
    }
    var defaults = FormatChoice()
    try defaults.choose(settings[.format])
    try defaults.inherit(settings.formatOptions)
    defaults.pad = try settings.read(.pad, with: YAMLNode.pad)
    defaults.empty = try settings.read(.empty, with: YAMLNode.choice) ?? defaults.empty
    self.init(
      database: try settings.read(.database, with: YAMLNode.database),
      batchSize: try settings[.batchSize]?.integer("`batch_size`", in: Self.batchSizes) ?? Self.defaultBatchSize,
      encrypt: try settings.read(.encrypt, with: YAMLNode.choice) ?? .medium,
      tables: settings[.preferences] != nil && settings[.tables] == nil
        ? [] : try Self.tables(in: settings[.tables], of: root, defaults: defaults))
    if try settings.read(.keyPerTier, with: YAMLNode.flag) == true { try giveEachTierAKey() }
    preferences = try PreferencesPolicy(settings)
    let mark = Self.blockedMark.asYAMLComment
    for line in parser.text.split(whereSeparator: \.isNewline) {
      if let found = line.firstRange(of: mark) { blockedNotes.insert(String(line[found.lowerBound...])) }
    }
  }

  /// Comes before the other keys are looked at: a later version may have some that this release does not know.
  private static func checkVersion(of root: YAMLNode) throws(PolicyError) {
    guard case .mapping(let entries) = root.content,
      let node = entries.first(where: { $0.key == Key.version.rawValue })?.value, node.integer != formatVersion
    else { return }
    if let version = node.integer, version > formatVersion {
      throw PolicyError(
        "the policy is version \(version), and this release reads version \(formatVersion)", hint: "upgrade migrator",
        at: node.location)
    }
    try node.refuseLookalikes()
    throw PolicyError(
      "`version` must be \(formatVersion)", hint: "write `version: \(formatVersion)`", at: node.location)
  }

  private static func tables(in node: YAMLNode?, of root: YAMLNode, defaults: FormatChoice) throws(PolicyError)
    -> [TablePolicy]
  {
    let example = "tables: {notes: {fields: [body]}}"
    // Only `{}` says "none" on purpose. Nothing at all is what a cut or wrongly indented file leaves.
    guard let node, !node.isNull else {
      throw PolicyError("the policy lists no `tables`", hint: "for example `\(example)`", at: (node ?? root).location)
    }
    guard case .mapping(let entries) = node.content else {
      throw node.wrongShape("`tables`", expected: "a mapping", example: example)
    }
    var tables: [TablePolicy] = []
    for entry in entries { tables.append(try TablePolicy(entry, defaults: defaults)) }
    return tables
  }

  private static func bytes(ofFile path: String, atMost limit: Int) throws(PolicyError) -> [UInt8] {
    func failure(_ code: Int32) -> PolicyError {
      PolicyError(
        "cannot read the policy \(path): \(String(cString: strerror(code)))",
        hint: code == EACCES
          ? "give this user permission to read it"
          : "name the policy's YAML file with \(option: .policy), or write one with `\(command: .initialize)`")
    }
    guard let stream = fopen(path, "rb") else { throw failure(errno) }
    defer { fclose(stream) }
    var bytes = [UInt8](repeating: 0, count: limit)
    let count = fread(&bytes, 1, limit, stream)
    guard ferror(stream) == 0 else { throw failure(errno) }
    bytes.removeLast(limit - count)
    return bytes
  }
}
