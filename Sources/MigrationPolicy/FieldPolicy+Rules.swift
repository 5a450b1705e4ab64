import FieldCrypto
import LibraryFormats
import Wording

// The rules that hold between a field's settings, however the policy was made.
extension FieldPolicy {
  /// Gives it another library's format. `bind`, `into` and `lookup` come first. `envelopeSetting` is one that was given, and
  /// that the format does not have.
  package mutating func setFormat(_ library: LibrarySettings, beside envelopeSetting: Located<String>?)
    throws(PolicyError)
  {
    let format = library.format
    if let envelopeSetting {
      throw PolicyError(
        "\(envelopeSetting.value == "pad" ? "`pad` needs" : "`bind` and `paths` need") the envelope, and this field has `format: \(format.name)`",
        hint: "remove the option, or set `format: envelope`", at: envelopeSetting.location)
    }
    try library.check(at: name.location)
    if case .shared = format.lookup, lookup?.normalize.contains(.digits) == true {
      throw PolicyError(
        "the hash of `format: \(format.name)` has no step `digits`", hint: "take it out of `normalize`",
        at: name.location)
    }
    if into == nil, let suffix = format.twinSuffix { into = Located(name.value + suffix, at: name.location) }
    self.library = library
    bind = .unbound
    pad = nil
  }

  /// Its format and its paths come first.
  package mutating func setSource(_ source: Source, at location: SourceLocation?) throws(PolicyError) {
    try source.library?.check(at: location)
    guard paths.isEmpty else {
      throw PolicyError(
        "`from` cannot be used with `paths`",
        hint: "only whole values are converted; have the application decrypt the members first", at: location)
    }
    let isTold: Bool =
      switch (source.library, library) {
      case (nil, nil): source.keyVariable != nil || source.context != nil || source.bind != bind
      case (let old?, let new?): old.reach(ofChangeTo: new) == .container || old.key != new.key || source.context != nil
      default: true
      }
    guard isTold || into != nil else {
      throw PolicyError(
        "`from` names the field's own format and key, so nothing tells the two apart",
        hint: "name the variable that holds the old key, as in `key_from: OLD_KEY`", at: location)
    }
    self.source = source
  }

  /// Its other settings come first.
  package mutating func setPaths(_ written: [Located<String>], at location: SourceLocation?) throws(PolicyError) {
    for text in written {
      let path: JSONPath
      do {
        path = try JSONPath(text.value)
      } catch {
        throw PolicyError(error.message, hint: error.hint.map { Advice($0) }, at: text.location)
      }
      if let other = (paths + [path]).first(where: { $0.conflicts(with: path) || path.conflicts(with: $0) }) {
        throw PolicyError(
          "this path and \(other.text.quotedForMessage) get in each other's way",
          hint: "encrypt no member that a filter tests, and no value inside another", at: text.location)
      }
      if !paths.contains(path) { paths.append(path) }
    }
    guard !paths.isEmpty, into == nil, lookup == nil, foreign != .keep else {
      throw PolicyError(
        paths.isEmpty ? "`paths` is empty" : "`paths` cannot be used with `into`, `lookup` or `foreign: keep`",
        hint: "without `paths`, the whole value is encrypted", at: location)
    }
  }
}

extension LibrarySettings {
  fileprivate func check(at location: SourceLocation?) throws(PolicyError) {
    for option in format.options {
      if case .required(let hint) = option.fallback, options[option.name] == nil {
        throw PolicyError("`format: \(format.name)` needs a `\(option.name)`", hint: Advice(hint), at: location)
      }
      if case .text(let expectation, let isValid) = option.values, options[option.name].map(isValid) == false {
        throw PolicyError("`\(option.name)` must be \(expectation)", at: location)
      }
    }
    if downcases && !isDeterministic {
      throw PolicyError("`downcase` is for deterministic fields", hint: "add `deterministic: true`", at: location)
    }
  }
}
