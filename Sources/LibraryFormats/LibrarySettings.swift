import FieldCrypto

/// The choice of another library's format for a field. It is stored in the state.
package struct LibrarySettings: Sendable {
  package let format: any FormatDescriptor
  /// Those that were given, by the names of the format's options.
  package var options: [String: String]
  package var isDeterministic: Bool
  package var downcases: Bool
  package var pad: Int?
  /// `key_from`: the variables that hold its secrets, in place of the usual ones.
  package var keyVariables: [String]?

  package init(
    _ format: any FormatDescriptor, options: [String: String] = [:], isDeterministic: Bool = false,
    downcases: Bool = false
  ) {
    self.format = format
    self.options = options
    self.isDeterministic = isDeterministic
    self.downcases = downcases
  }

  /// What an option comes to.
  package subscript(option name: String) -> String? {
    options[name] ?? format.options.first { $0.name == name }?.usualWord
  }

  /// Nil for a format that uses the main key.
  package var key: LibraryKey? {
    let usual = format.key(for: self)
    return keyVariables.map((usual ?? .plain).reading) ?? usual
  }

  package func coding(for form: ColumnForm) -> any PlaintextCoding { format.coding(for: self, form: form) }

  /// The settings that differ in one choice under which other values open, each with that choice as a policy spells it.
  package var alternatives: [(setting: String, settings: LibrarySettings)] {
    var found: [(String, LibrarySettings)] = []
    for option in format.options where option.reach == .container {
      for word in option.choices where word != self[option: option.name] {
        var other = self
        other.options[option.name] = word
        found.append(("\(option.name): \(word)", other))
      }
    }
    guard format.canBeDeterministic else { return found }
    var other = self
    other.isDeterministic.toggle()
    return found + [("deterministic: \(other.isDeterministic)", other)]
  }

  /// The widest reach of what differs. Nil if nothing does.
  package func reach(ofChangeTo other: LibrarySettings) -> FormatOption.Reach? {
    if format.name != other.format.name || isDeterministic != other.isDeterministic { return .container }
    var reaches = format.options.filter { self[option: $0.name] != other[option: $0.name] }.map(\.reach)
    if downcases != other.downcases { reaches.append(.plaintext) }
    if pad != other.pad { reaches.append(pad == nil ? .spelling : .plaintext) }
    if keyVariables != other.keyVariables {
      reaches.append((key == nil) == (other.key == nil) ? .spelling : .container)
    }
    return [.container, .plaintext, .spelling].first(where: reaches.contains)
  }
}

extension LibrarySettings: Equatable {
  package static func == (left: Self, right: Self) -> Bool { left.reach(ofChangeTo: right) == nil }
}

// One object, with a member for each option.
extension LibrarySettings: Codable {
  private struct Key: CodingKey {
    static let name = Key(stringValue: "name")
    static let isDeterministic = Key(stringValue: "isDeterministic")
    static let downcases = Key(stringValue: "downcases")
    static let pad = Key(stringValue: "pad")
    static let keyVariables = Key(stringValue: "keyVariables")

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
    try members.encodeIfPresent(pad, forKey: .pad)
    try members.encodeIfPresent(keyVariables, forKey: .keyVariables)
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
    pad = try members.decodeIfPresent(Int.self, forKey: .pad)
    keyVariables = try members.decodeIfPresent([String].self, forKey: .keyVariables)
    for option in format.options {
      let key = Key(stringValue: option.name)
      guard let word = try members.decodeIfPresent(String.self, forKey: key) else { continue }
      guard option.accepts(word) else {
        throw DecodingError.dataCorruptedError(forKey: key, in: members, debugDescription: "an option")
      }
      options[option.name] = word
    }
  }
}
