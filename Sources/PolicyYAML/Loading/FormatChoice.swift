import LibraryFormats
import MigrationPolicy
import Wording

/// `format` and the options that stand beside it. At the top of a policy, they are every field's defaults.
struct FormatChoice {
  private static let determinism = ["deterministic", "downcase"]
  private static let options = FormatRegistry.all.flatMap(\.options)
  /// The options that a field may have, and those that the top of a policy may.
  static let fieldOptions = options.map(\.name).uniqued() + determinism
  static let inheritedOptions = options.filter(\.isInherited).map(\.name)

  /// Nil for the envelope.
  private(set) var format: (any FormatDescriptor)?
  private var inherited: [String: String] = [:]
  var pad: FieldPolicy.Pad?
  var empty = FieldPolicy.Empty.encrypt

  mutating func choose(_ node: YAMLNode?) throws(PolicyError) {
    if let name = try node?.word("`format`", among: FormatRegistry.names) {
      format = FormatRegistry.format(named: name)
    }
  }

  mutating func inherit(_ nodes: [String: YAMLNode]) throws(PolicyError) {
    for option in Self.options {
      inherited[option.name] = try nodes[option.name]?.value(of: option) ?? inherited[option.name]
    }
  }

  /// A field's settings, given its own options. Nil for the envelope.
  func settings(with nodes: [String: YAMLNode], pad: YAMLNode?, keyFrom: YAMLNode?) throws(PolicyError)
    -> LibrarySettings?
  {
    for other in FormatRegistry.all.reversed() {
      for name in Self.optionNames(of: other) where format.map(Self.optionNames)?.contains(name) != true {
        guard let node = nodes[name] else { continue }
        throw PolicyError(
          "`\(name)` is an option of `format: \(other.name)`", hint: "add that format, or remove the option",
          at: node.location)
      }
    }
    guard let format else { return nil }
    var settings = LibrarySettings(
      format, isDeterministic: try nodes["deterministic"]?.flag("`deterministic`") ?? false,
      downcases: try nodes["downcase"]?.flag("`downcase`") ?? false)
    for option in format.options {
      settings.options[option.name] = try nodes[option.name]?.value(of: option) ?? inherited[option.name]
    }
    if let usual = format.usualPadding { settings.pad = pad?.boolean == true ? usual : try pad?.pad("`pad`").size }
    settings.keyVariables = try keyFrom?.variables()
    return settings
  }

  private static func optionNames(of format: any FormatDescriptor) -> [String] {
    format.options.map(\.name) + (format.canBeDeterministic ? determinism : [])
  }
}

extension YAMLNode {
  fileprivate func value(of option: FormatOption) throws(PolicyError) -> String {
    let subject = "`\(option.name)`"
    if option.choices.contains("true") { return String(try flag(subject)) }
    return try option.choices.isEmpty ? name(subject).value : word(subject, among: option.choices)
  }

  /// What was written is not repeated: it may be the key itself.
  func variables() throws(PolicyError) -> [String] {
    let names = items.compactMap(\.text).filter { $0.wholeMatch(of: /[A-Z_][A-Z0-9_]{0,62}/) != nil }
    guard !names.isEmpty, names.count == items.count else {
      throw PolicyError(
        "`key_from` takes the name of a variable in capitals, or a list of them",
        hint: "for example `key_from: OLD_KEY`; never put a key in a policy", at: location)
    }
    return names
  }
}

extension FieldPolicy {
  mutating func readFormat(from settings: Settings<Key>?, defaults: FormatChoice) throws(PolicyError) {
    // A document's values are envelopes, whatever the policy's default.
    var choice = settings?[.paths] == nil ? defaults : FormatChoice()
    try choice.choose(settings?[.format])
    let ownPad = try settings?.read(.pad, with: YAMLNode.pad)
    pad = ownPad ?? defaults.pad
    guard
      let library = try choice.settings(
        with: settings?.formatOptions ?? [:], pad: settings?[.pad], keyFrom: settings?[.keyFrom])
    else {
      guard let node = settings?[.keyFrom] else { return }
      throw PolicyError(
        "an envelope is under the main key, and has no `key_from`", hint: "`\(command: .rotate)` changes that key",
        at: node.location)
    }
    let envelopeKeys: [Key] =
      [.paths] + (bind == .unbound ? [] : [.bind]) + (ownPad?.size == nil || library.pad != nil ? [] : [.pad])
    let given = envelopeKeys.compactMap { key in settings?[key].map { Located(key.rawValue, at: $0.location) } }
    try setFormat(library, beside: given.first)
  }
}

extension FieldPolicy.Source {
  enum Key: String, CaseIterable {
    case format, bind, context, pad
    case keyFrom = "key_from"
  }

  init(_ node: YAMLNode, defaults: FormatChoice) throws(PolicyError) {
    let settings = try Settings<Key>(
      node, of: "`from`", example: "from: {format: fernet}", formatOptions: FormatChoice.fieldOptions)
    guard settings[.format] != nil else {
      throw PolicyError("`from` names no `format`", hint: "for example `from: {format: fernet}`", at: node.location)
    }
    var choice = defaults
    try choice.choose(settings[.format])
    self.init(
      library: try choice.settings(with: settings.formatOptions, pad: settings[.pad], keyFrom: settings[.keyFrom]))
    context = try settings.read(.context, with: YAMLNode.nameSetting)?.value
    bind = library == nil ? try settings.read(.bind, with: YAMLNode.choice) ?? bind : .unbound
    if library == nil { keyVariable = try settings[.keyFrom]?.variables().first }
  }
}
