import FieldCrypto
import StoreAPI

/// Tells damage from plaintext in a format with no marker, where a value that fails to open could be either.
struct UnmarkedValues {
  /// Whether a run has shown that the field holds no plaintext.
  private let isValidated: Bool
  /// The version's cell, where it is 1 in exactly the rows in which a column of blobs is encrypted.
  private let version: Int?
  /// Whether its plaintext is never a blob, and whether the column holds that plaintext as bytes all the same.
  private let holdsText: Bool
  private let isInBytes: Bool

  /// Nil for a format that has a marker.
  init?(of field: ProtectedField, in layout: TableLayout) {
    guard field.hasNoMarker else { return nil }
    isValidated = field.library?.isValidated == true
    version = field.isAmbiguous && layout.table.hasOneVersion ? layout.version : nil
    holdsText = field.originalType.encoding != .blob
    isInBytes = layout.selection.table[column: field.storedColumn]?.type.encoding == .blob
  }

  /// For a value that is long enough to be ciphertext.
  func wasSealed(_ row: Int, in batch: RowBatch, applies: Bool) -> Bool {
    (isValidated && applies) || isMarked(row, in: batch)
  }

  /// For a value that is too short to be ciphertext.
  func isCutOff(_ value: Value, _ row: Int, in batch: RowBatch) -> Bool {
    guard holdsText else { return isMarked(row, in: batch) }
    return value.type == .blob || (isInBytes && !JSONString.isUTF8(value.bytes))
  }

  private func isMarked(_ row: Int, in batch: RowBatch) -> Bool {
    version.map { batch.version(ofRow: row, at: $0) == 1 } ?? false
  }
}

extension ProtectedField {
  /// Whether nothing in a value tells its plaintext from its ciphertext: both are blobs, in one column.
  var isAmbiguous: Bool { hasNoMarker && twin == nil && originalType.encoding == .blob }
}

extension ProtectedTable {
  /// Whether all its fields are encrypted together, so that a row's version speaks for each.
  var hasOneVersion: Bool {
    versionColumn != nil
      && fields.allSatisfy { $0.migration == fields[0].migration && $0.condition == fields[0].condition }
  }
}
