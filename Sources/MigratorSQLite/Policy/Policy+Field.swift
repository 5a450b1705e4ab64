import FieldCrypto
import MigrationPolicy

extension Migrator.Policy {
  /// `pad`, written as in YAML: `true`, `false`, or a number of bytes.
  public struct Pad: Sendable, ExpressibleByBooleanLiteral, ExpressibleByIntegerLiteral {
    fileprivate let setting: FieldPolicy.Pad

    /// `true` pads to a multiple of 32 bytes.
    public init(booleanLiteral isPadded: Bool) { setting = isPadded ? .multiple(of: Padding.usualSize) : .off }

    /// Pads to a multiple of that many bytes.
    public init(integerLiteral size: Int) { setting = .multiple(of: size) }
  }

  /// One column's entry in a policy.
  public struct Field: Sendable, ExpressibleByStringLiteral {
    private var entry: FieldPolicy
    private let format: Format
    private let source: Format?
    private let paths: [String]?
    private let hasBinding: Bool

    /// Each parameter is the YAML setting of the same name.
    ///
    /// - Parameters:
    ///   - name: The column.
    ///   - format: How its values are stored.
    ///   - paths: The values to encrypt inside a JSON document; nil encrypts the whole value.
    ///   - bind: What a value is tied to; nil is the default, its column.
    ///   - when: An SQL condition that chooses the rows to encrypt.
    ///   - lookup: Keeps a blind index of the value after these steps, of which there may be none.
    ///   - into: A twin column that takes the ciphertext while the plaintext stays.
    ///   - keepsForeign: `foreign: keep`: whether values under another key are accepted.
    ///   - renamedFrom: The column's name when it was encrypted.
    ///   - context: What its values and indexes are bound to, in place of `table.column`.
    ///   - pad: Whether a value's length is hidden; nil leaves it unsaid, which blocks a field whose length is telling.
    ///   - keepsEmpty: `empty: keep`: whether the empty string stays as it is.
    ///   - dropsChecks: `checks: drop`: whether the CHECKs that read it are set aside until a rollback.
    ///   - source: `from`: the format of the ciphertext that the column holds already.
    ///   - member: `as`: its name in the table's record.
    ///   - tier: `sensitivity`, which chooses its key under `keyPerTier`.
    public init(
      _ name: String, format: Format = .envelope, paths: [String]? = nil, bind: EncryptedField.Binding? = nil,
      when: String? = nil,
      lookup: [LookupIndex.Normalization]? = nil, into: String? = nil,
      keepsForeign: Bool = false, renamedFrom: String? = nil, context: String? = nil, pad: Pad? = nil,
      keepsEmpty: Bool = false, dropsChecks: Bool = false, from source: Format? = nil, as member: String? = nil,
      tier: KeyTier = .high
    ) {
      self.format = format
      self.source = source
      self.paths = paths
      hasBinding = bind != nil
      entry = FieldPolicy(name: Located(name))
      entry.bind = bind.flatMap { FieldPolicy.Binding(rawValue: $0.name) } ?? .column
      entry.when = when.map { Located($0) }
      entry.lookup = lookup.map { FieldPolicy.Lookup(normalize: $0.map(\.rule)) }
      entry.into = into.map { Located($0) }
      entry.foreign = keepsForeign ? .keep : .report
      entry.renamedFrom = renamedFrom.map { Located($0) }
      entry.context = context.map { Located($0) }
      entry.pad = pad?.setting
      entry.empty = keepsEmpty ? .keep : .encrypt
      entry.checks = dropsChecks ? .drop : .keep
      entry.member = member
      entry.sensitivity = tier == .high ? .high : .medium
    }

    /// A column with no options.
    public init(stringLiteral name: String) { self.init(name) }

    func checked() throws -> FieldPolicy {
      var entry = entry
      let names: KeyValuePairs<String, Located<String>?> = [
        "a field's name": entry.name, "`into`": entry.into, "`renamed_from`": entry.renamedFrom,
        "`context`": entry.context,
      ]
      for (subject, name) in names { _ = try name?.checked(as: subject) }
      _ = try entry.when?.checkedCondition(as: "`when`")
      for case let size? in [entry.pad?.size, format.settings?.pad, source?.settings?.pad]
      where !Padding.sizes.contains(size) {
        throw PolicyError("`pad`", outside: Padding.sizes, at: nil)
      }
      if let library = format.settings { try entry.setFormat(library, beside: envelopeSetting.map { Located($0) }) }
      if let paths { try entry.setPaths(paths.map { Located($0) }, at: nil) }
      if let source { try entry.setSource(FieldPolicy.Source(library: source.settings), at: nil) }
      return entry
    }

    /// One that was given, and that only the envelope has.
    private var envelopeSetting: String? {
      if paths != nil { return "paths" }
      if hasBinding && entry.bind != .unbound { return "bind" }
      return entry.pad?.size == nil ? nil : "pad"
    }
  }
}
