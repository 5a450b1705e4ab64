import FieldCrypto
import MigrationPolicy
import StoreAPI

package struct ProtectedField: Equatable, Codable, Sendable {
  /// How much of the plaintext is left beside a twin.
  package enum Plaintext: String, Codable, Sendable {
    case kept, emptied, dropped
  }

  package var column: String
  /// `table.column` at the first run. It is part of every value's associated data, so it never changes.
  package var context: String
  package var migration: Int
  package var bind: FieldPolicy.Binding
  /// The walk key at the first run, which `bind: row` and the snapshot go by. Empty for an implicit rowid.
  package var rowKey: [String]
  package var originalType: ColumnType
  package var library: LibraryRecord?
  /// The patterns of the values that are sealed inside its documents.
  package var paths: [String]?
  package var twin: String?
  package var plaintext = Plaintext.kept
  package var lookup: FieldPolicy.Lookup?
  package var indexColumn: String?
  package var condition: String?
  package var foreign = FieldPolicy.Foreign.report
  /// False once it is taken out of the policy. It stays encrypted, but new plaintext in it is left alone.
  package var isListed = true
  package var isRollingBack = false
  /// Whether `--assume-plaintext` may have sealed values that will look damaged once they are opened.
  package var holdsLookalikes = false

  /// The size that its plaintexts are padded to a multiple of.
  package var pad: Int?
  /// Whether the operator has said that the application writes the twin, so that NULL beside it is no difference.
  package var isSwitched: Bool?
  /// Whether a validation has found its twin filled in every row, so that NULL there may since have been the application's.
  package var isFilled: Bool?
  /// The type of the empty value that stood for "not filled" in the application's own twin column.
  package var blankTwin: ValueType?
  /// What its column was called before, any of which `renamed_from` may give.
  package var formerNames: [String]?
  /// Whether the empty string stays as it is.
  package var keepsEmpty: Bool?
  /// The CHECKs that read it before it was encrypted, and that ciphertext meets.
  package var keptChecks: [String]?
  /// The field as it was before a conversion: at most one, which may have one of its own.
  package var earlier: [ProtectedField]?
  /// Whether a validation has found nothing left in the earlier format.
  package var isConverted: Bool?
  /// For envelopes that a conversion starts from: where their key is, if they are not under the main key.
  package var keyVariable: String?
  /// Set if it is sealed together with its table's other fields, as one JSON object.
  package var member: Member?
  /// The tier whose key it is under, in place of the main key.
  package var tier: String?

  package struct Member: Equatable, Codable, Sendable {
    package var name: String
    /// What the whole record is bound to.
    package var context: String
  }

  /// Where its ciphertext is.
  package var storedColumn: String { twin ?? column }

  /// Every column that it occupies.
  package var columns: [String] { [plaintext == .dropped ? nil : column, twin, indexColumn].compactMap(\.self) }

  /// The rows that hold something to encrypt, if not all do, as a condition on its own column.
  var sealingCondition: String? {
    guard keepsEmpty == true, plaintext != .dropped else { return condition }
    let isFilled = "length(CAST(\(SQLText.quote(column)) AS text)) > 0"
    return condition.map { "\(SQLText.enclose($0)) AND \(isFilled)" } ?? isFilled
  }
}
