import LibraryFormats
import MigrationPolicy
import Wording

/// `format` and the options that stand beside it. At the top of a policy, they are every field's defaults.
struct FormatChoice {
  private static let determinism = ["deterministic", "downcase"]
  private static let options = FormatRegistry.all.flatMap(\.options)

  /// The options that a field may have, and those that the top of a policy may.
  static let fieldOptions = options.map(\.name) + determinism
  static let inheritedOptions = options.filter(\.isInherited).map(\.name)

  /// Nil for the envelope.
  private(set) var format: (any FormatDescriptor)?
  private var words: [String: String] = [:]
  var pad: FieldPolicy.Pad?
  var empty = FieldPolicy.Empty.encrypt

  mutating func override(format node: YAMLNode?, options nodes: [String: YAMLNode]) throws(PolicyError) {
    if let name = try node?.word("`format`", among: FormatRegistry.names) {
      format = FormatRegistry.format(named: name)
    }
    for option in Self.options {
      guard let node = nodes[option.name] else { continue }
      words[option.name] = try node.word("`\(option.name)`", among: option.choices)
    }
  }

  /// A field's settings, given its own options. Nil for the envelope.
  func settings(with nodes: [String: YAMLNode]) throws(PolicyError) -> LibrarySettings? {
    for other in FormatRegistry.all {
      for name in Self.optionNames(of: other) where format.map(Self.optionNames)?.contains(name) != true {
        guard let node = nodes[name] else { continue }
        throw PolicyError(
          "`\(name)` is an option of `format: \(other.name)`", hint: "add that format, or remove the option",
          at: node.location)
      }
    }
    guard let format else { return nil }
    return LibrarySettings(
      format, options: words.filter { word in format.options.contains { $0.name == word.key } },
      isDeterministic: try nodes["deterministic"]?.flag("`deterministic`") ?? false,
      downcases: try nodes["downcase"]?.flag("`downcase`") ?? false)
  }

  private static func optionNames(of format: any FormatDescriptor) -> [String] {
    format.options.map(\.name) + (format.canBeDeterministic ? determinism : [])
  }
}

extension FieldPolicy {
  mutating func readFormat(from settings: Settings<Key>?, defaults: FormatChoice) throws(PolicyError) {
    // A document's values are envelopes, whatever the policy's default.
    var choice = settings?[.paths] == nil ? defaults : FormatChoice()
    let options = settings?.formatOptions ?? [:]
    try choice.override(format: settings?[.format], options: options)
    let ownPad = try settings?.read(.pad, with: YAMLNode.pad)
    pad = ownPad ?? defaults.pad
    guard let library = try choice.settings(with: options) else { return }

    let envelopeKeys: [Key] = [.paths] + (bind == .unbound ? [] : [.bind]) + (ownPad?.size == nil ? [] : [.pad])
    let given = envelopeKeys.compactMap { key in settings?[key].map { Located(key.rawValue, at: $0.location) } }
    try setFormat(library, beside: given.first)
  }
}
