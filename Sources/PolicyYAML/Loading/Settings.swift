import FieldCrypto
import MigrationPolicy
import Wording

/// A mapping whose keys are all cases of `Key`. To add a setting, add a case and read it.
struct Settings<Key: RawRepresentable<String> & CaseIterable & Hashable> {
  private var values: [Key: YAMLNode] = [:]

  /// Those that the registry's formats have brought.
  private(set) var formatOptions: [String: YAMLNode] = [:]

  /// `owner` names the mapping in errors, and `example` shows its shape.
  init(_ node: YAMLNode, of owner: String, example: String, formatOptions names: [String] = []) throws(PolicyError) {
    guard case .mapping(let entries) = node.content else {
      throw node.wrongShape(owner, expected: "a mapping", example: example)
    }
    for entry in entries {
      if names.contains(entry.key) {
        formatOptions[entry.key] = entry.value
        continue
      }
      guard let key = Key(rawValue: entry.key) else {
        throw PolicyError(
          "unknown key \(entry.key.quotedForMessage) in \(owner)", hint: Self.hint(for: entry.key, besides: names),
          at: entry.location)
      }
      values[key] = entry.value
    }
  }

  subscript(key: Key) -> YAMLNode? { values[key] }

  /// Nil if the key is absent. `reader` is given the value, and the key as errors should name it.
  func read<Value>(
    _ key: Key, with reader: (YAMLNode) -> (String) throws(PolicyError) -> Value
  ) throws(PolicyError) -> Value? {
    guard let node = values[key] else { return nil }
    return try reader(node)("`\(key.rawValue)`")
  }

  private static func hint(for key: String, besides names: [String]) -> Advice {
    if key.contains(":") { return "put a space after the colon" }
    // A valid key in the wrong place is most often wrongly indented.
    if Policy.Key(rawValue: key) != nil && !FieldPolicy.isSetting(key) {
      return "`\(key)` belongs at the top level; check the indentation"
    }
    if TablePolicy.Key(rawValue: key) != nil { return "`\(key)` belongs under a table; check the indentation" }
    if FieldPolicy.isSetting(key) { return "`\(key)` belongs under a field; check the indentation" }
    return Spelling.hint(for: key, among: Key.allCases.map(\.rawValue) + names)
  }
}
