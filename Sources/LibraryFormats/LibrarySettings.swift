import FieldCrypto

/// The choice of another library's format for a field. It is stored in the state.
package struct LibrarySettings: Sendable {
  package let format: any FormatDescriptor
  /// By the names of the format's options.
  package var options: [String: String]
  package var isDeterministic: Bool
  package var downcases: Bool

  package init(
    _ format: any FormatDescriptor, options: [String: String] = [:], isDeterministic: Bool = false,
    downcases: Bool = false
  ) {
    self.format = format
    self.options = options
    self.isDeterministic = isDeterministic
    self.downcases = downcases
  }

  /// Nil for a format that uses the main key.
  package var key: LibraryKey? { format.key(for: self) }

  package func coding(for shape: ValueShape) -> any PlaintextCoding { format.coding(for: self, shape: shape) }
}

extension LibrarySettings: Equatable {
  package static func == (left: Self, right: Self) -> Bool {
    left.format.name == right.format.name && left.options == right.options
      && left.isDeterministic == right.isDeterministic && left.downcases == right.downcases
  }
}

// One object, with a member for each option.
extension LibrarySettings: Codable {
  private struct Key: CodingKey {
    static let name = Key(stringValue: "name")
    static let isDeterministic = Key(stringValue: "isDeterministic")
    static let downcases = Key(stringValue: "downcases")

    var stringValue: String
    var intValue: Int? { nil }

    init(stringValue: String) { self.stringValue = stringValue }
    init?(intValue: Int) { nil }
  }

  package func encode(to encoder: any Encoder) throws {
    var members = encoder.container(keyedBy: Key.self)
    try members.encode(format.name, forKey: .name)
    try members.encode(isDeterministic, forKey: .isDeterministic)
    try members.encode(downcases, forKey: .downcases)
    for (name, word) in options { try members.encode(word, forKey: Key(stringValue: name)) }
  }

  package init(from decoder: any Decoder) throws {
    let members = try decoder.container(keyedBy: Key.self)
    guard let format = FormatRegistry.format(named: try members.decode(String.self, forKey: .name)) else {
      throw DecodingError.dataCorruptedError(forKey: .name, in: members, debugDescription: "a format")
    }
    self.init(
      format, isDeterministic: try members.decode(Bool.self, forKey: .isDeterministic),
      downcases: try members.decode(Bool.self, forKey: .downcases))
    for option in format.options {
      let key = Key(stringValue: option.name)
      guard let word = try members.decodeIfPresent(String.self, forKey: key) else { continue }
      guard option.choices.contains(word) else {
        throw DecodingError.dataCorruptedError(forKey: key, in: members, debugDescription: "an option")
      }
      options[option.name] = word
    }
  }
}
