import MigrationPolicy

/// A value in a YAML document, with aliases and merge keys already resolved.
///
/// Scalars stay text. The setting that reads one decides what it means, so a column can be named `no` or `2024`.
struct YAMLNode {
  enum Content {
    /// `isPlain` is false for text in quotes or in a block.
    case scalar(String, isPlain: Bool)
    case list([YAMLNode])
    /// In the order written; no key appears twice.
    case mapping([Entry])
  }

  struct Entry {
    var key: String
    var location: SourceLocation
    var value: YAMLNode
  }

  var content: Content
  var location: SourceLocation

  var text: String? {
    if case .scalar(let text, _) = content { text } else { nil }
  }

  var plainText: String? {
    if case .scalar(let text, isPlain: true) = content { text } else { nil }
  }

  var isNull: Bool { ["", "~", "null", "Null", "NULL"].contains(plainText) }

  var boolean: Bool? {
    switch plainText?.lowercased() {
    case "true", "yes", "on": true
    case "false", "no", "off": false
    default: nil
    }
  }

  /// What kind of thing this is, for an error that must not repeat the thing itself.
  var shape: String {
    switch content {
    case .scalar: isNull ? "empty" : "a single value"
    case .list: "a list"
    case .mapping: "a mapping"
    }
  }
}
