import FieldCrypto
import LibraryFormats
import Wording

// The rules that hold between a field's settings, however the policy was made.
extension FieldPolicy {
  /// Gives it another library's format, with the options that `library` leaves out. `bind` and `pad` come first.
  /// `envelopeSetting` is one that was given, and that only the envelope has.
  package mutating func setFormat(_ library: LibrarySettings, beside envelopeSetting: Located<String>?)
    throws(PolicyError)
  {
    let format = library.format
    if let envelopeSetting {
      throw PolicyError(
        "\(envelopeSetting.value == "pad" ? "`pad` needs" : "`bind` and `paths` need") the envelope, and this field has `format: \(format.name)`",
        hint: "remove the option, or set `format: envelope`", at: envelopeSetting.location)
    }
    var library = library
    for option in format.options where library.options[option.name] == nil {
      switch option.fallback {
      case .word(let word): library.options[option.name] = word
      case .required(let hint):
        throw PolicyError("`format: \(format.name)` needs a `\(option.name)`", hint: Advice(hint), at: name.location)
      }
    }
    if library.downcases && !library.isDeterministic {
      throw PolicyError("`downcase` is for deterministic fields", hint: "add `deterministic: true`", at: name.location)
    }
    if into == nil, let suffix = format.twinSuffix { into = Located(name.value + suffix, at: name.location) }
    self.library = library
    bind = .unbound
    pad = nil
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
