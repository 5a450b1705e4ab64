import FieldCrypto
import LibraryFormats

/// One column's entry in a policy.
package struct FieldPolicy: Equatable, Sendable {
  /// What a value's authentication tag ties it to.
  package enum Binding: String, CaseIterable, Codable, Sendable {
    case column
    case row
    case unbound = "none"
  }

  /// What to do with a well-formed value under a key that we do not hold.
  package enum Foreign: String, CaseIterable, Codable, Sendable {
    case report
    case keep
  }

  /// What becomes of the empty string.
  package enum Empty: String, CaseIterable, Sendable {
    case encrypt
    case keep
  }

  /// What becomes of the CHECKs that read the field.
  package enum Checks: String, CaseIterable, Sendable {
    case keep
    case drop
  }

  /// A blind index, which keeps equality searches and uniqueness working.
  package struct Lookup: Equatable, Codable, Sendable {
    /// Applied in order before hashing.
    package var normalize: [BlindIndex.Normalization]

    package init(normalize: [BlindIndex.Normalization] = []) {
      self.normalize = normalize
    }
  }

  /// Whether a value's length is hidden.
  package enum Pad: Equatable, Sendable, CustomStringConvertible {
    case off
    case multiple(of: Int)

    package var size: Int? { if case .multiple(let size) = self { size } else { nil } }

    /// As a policy spells it.
    package var description: String { size.map { $0 == Padding.usualSize ? "true" : String($0) } ?? "false" }
  }

  /// `from`: the ciphertext that the column holds already.
  package struct Source: Equatable, Sendable {
    /// Nil for the envelope, which the next two are for.
    package var library: LibrarySettings?
    package var bind = Binding.column
    package var keyVariable: String?
    package var context: String?

    package init(library: LibrarySettings?) {
      self.library = library
    }
  }

  package var name: Located<String>
  package var sensitivity = Sensitivity.high
  package var bind = Binding.column
  package var foreign = Foreign.report
  /// An SQL condition that chooses the rows to encrypt.
  package var when: Located<String>?
  package var lookup: Lookup?
  /// The twin column that takes the ciphertext while the plaintext stays.
  package var into: Located<String>?
  package var renamedFrom: Located<String>?
  /// What its values and indexes are bound to, in place of `table.column`.
  package var context: Located<String>?
  /// Nil where the policy does not say.
  package var pad: Pad?
  package var empty = Empty.encrypt
  package var checks = Checks.keep
  /// Nil for the envelope.
  package var library: LibrarySettings?
  /// The values inside a JSON document to encrypt; with none, the whole value is.
  package var paths: [JSONPath] = []
  package var source: Source?
  /// `as`, or its own name, if it is sealed as a member of its table's `record`.
  package var member: String?
  /// What that record is bound to, if the policy says.
  package var recordContext: String?
  /// Set under `key_per_tier`.
  package var tier: KeyTier?

  package init(name: Located<String>) {
    self.name = name
  }
}
