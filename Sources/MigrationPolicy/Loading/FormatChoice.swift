import FieldCrypto

/// `format` and the options that may stand beside it at the top of a policy, where they are every field's defaults.
struct FormatChoice {
  enum Name: String, CaseIterable {
    case envelope, cryptokit, lockbox, rails, prisma
  }

  /// Nil for the envelope.
  private(set) var library: LibrarySettings.Name?
  private(set) var encoding: LibrarySettings.Encoding?
  private(set) var digest: LibrarySettings.KeyDigest?
  var pad: FieldPolicy.Pad?

  mutating func override(format: YAMLNode?, encoding: YAMLNode?, digest: YAMLNode?) throws(PolicyError) {
    if let name: Name = try format?.choice("`format`") { library = LibrarySettings.Name(rawValue: name.rawValue) }
    self.encoding = try encoding?.choice("`encoding`") ?? self.encoding
    self.digest = try digest?.choice("`digest`") ?? self.digest
  }
}

extension FieldPolicy {
  /// The options that belong to one format alone.
  private static let owners: [(Key, LibrarySettings.Name)] = [
    (.encoding, .cryptokit), (.type, .lockbox), (.digest, .rails), (.deterministic, .rails), (.downcase, .rails),
  ]

  mutating func readFormat(from settings: Settings<Key>?, defaults: FormatChoice) throws(PolicyError) {
    // A document's values are envelopes, whatever the policy's default.
    var choice = settings?[.paths] == nil ? defaults : FormatChoice()
    try choice.override(format: settings?[.format], encoding: settings?[.encoding], digest: settings?[.digest])
    for (key, owner) in Self.owners where choice.library != owner {
      guard let node = settings?[key] else { continue }
      throw PolicyError(
        "`\(key.rawValue)` is an option of `format: \(owner.rawValue)`", hint: "add that format, or remove the option",
        at: node.location)
    }
    let ownPad = try settings?.read(.pad, with: YAMLNode.pad)
    guard let name = choice.library else {
      pad = ownPad ?? defaults.pad
      return
    }
    var library = LibrarySettings(name)
    switch name {
    case .cryptokit: library.encoding = choice.encoding ?? .raw
    case .lockbox: library.type = try settings?.read(.type, with: YAMLNode.choice) ?? .string
    case .rails: library.digest = choice.digest
    case .prisma: break
    }
    library.isDeterministic = try settings?.read(.deterministic, with: YAMLNode.flag) ?? false
    library.downcases = try settings?.read(.downcase, with: YAMLNode.flag) ?? false
    if let node = settings?[.paths] ?? (bind == .unbound ? nil : settings?[.bind]) {
      throw PolicyError(
        "`bind` and `paths` need the envelope, and this field has `format: \(name.rawValue)`",
        hint: "remove the option, or set `format: envelope`", at: node.location)
    }
    if ownPad?.size != nil {
      throw PolicyError(
        "`pad` needs the envelope, and this field has `format: \(name.rawValue)`",
        hint: "remove the option, or set `format: envelope`", at: settings?[.pad]?.location)
    }
    try use(library)
  }

  private mutating func use(_ library: LibrarySettings) throws(PolicyError) {
    if library.name == .rails && library.digest == nil {
      throw PolicyError(
        "`format: rails` needs a `digest`",
        hint: "`digest: sha256` with the defaults of Rails 7.1 or later; `digest: sha1` with earlier ones",
        at: name.location)
    }
    if library.downcases && !library.isDeterministic {
      throw PolicyError("`downcase` is for deterministic fields", hint: "add `deterministic: true`", at: name.location)
    }
    if library.name == .lockbox && into == nil { into = Located(name.value + "_ciphertext", at: name.location) }
    (self.library, bind) = (library, .unbound)
  }
}
