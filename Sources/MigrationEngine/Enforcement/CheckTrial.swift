import FieldCrypto
import Primitives
import StoreAPI
import Wording

/// Asks the database whether ciphertext meets the CHECKs that read a field. The values are sealed under a throwaway key.
struct CheckTrial {
  /// Ciphertext is random, so one that happens to pass proves little.
  private static let rounds = 6
  /// The length of a field's longest value, where nobody has measured it; and the most that is tried.
  private static let lengths = 100...(1 << 20)
  /// A check with no other words asks only what kind of JSON it has, which encrypting its parts does not change.
  private static let documentWords = [
    "json_valid", "json_type", "jsonb_typeof", "json_typeof", "is", "not", "null", "or", "and", "in", "text", "object",
    "array",
  ]

  private let draft: TableDraft
  private let tables: Tables
  private let measure: TableMeasure?

  init(of draft: TableDraft, in tables: Tables, measure: TableMeasure?) {
    self.draft = draft
    self.tables = tables
    self.measure = measure
  }

  func hazards() throws -> [Hazard] {
    let fields = draft.startingFields.compactMap(draft.field)
    return try fields.flatMap { field in
      try draft.checks(over: field, in: tables.catalog).map { check in
        guard try isMet(check) else {
          return Hazard.blocker(
            .checkConstraint, field.column, .inPlace, "is read by \(check.label), which ciphertext would not meet",
            remedy:
              "have the application check its values, and give the field `checks: drop`, which a rollback undoes"
          )
        }
        return .warning(
          .checkConstraint, field.column, .always,
          "is read by \(check.label), which ciphertext meets, and which will no longer test the value",
          remedy: "have the application check its values; `checks: drop` sets the constraint aside")
      }
    }
  }

  private func isMet(_ check: TableCheck) throws -> Bool {
    let fields = draft.record.listedFields.filter { $0.twin == nil && check.valueReads.contains($0.column) }
    if fields.allSatisfy({ $0.storage == .document }) { return asksOnlyForKind(check) }
    guard fields.allSatisfy({ $0.storage == .text && !check.pinnedColumns.contains($0.column) }) else { return false }
    do {
      return try (0..<Self.rounds).allSatisfy { try !isRefused(by: check, fields, atLongest: $0 % 2 == 0) }
    } catch let error as StoreError where !error.isTransient {
      return false
    }
  }

  private func asksOnlyForKind(_ check: TableCheck) -> Bool {
    SQLText.tokens(of: check.expression, bracketsQuote: draft.table.dialect.bracketsQuote).allSatisfy { token in
      token.kind == .symbol || Self.documentWords.contains(SQLText.folded(token.text))
        || check.columns.contains { tables.catalog.sameName($0, token.text) }
    }
  }

  /// The samples stand in for the fields under the table's own name. Any other column is that of a real row.
  private func isRefused(by check: TableCheck, _ fields: [ProtectedField], atLongest: Bool) throws -> Bool {
    let readsRows = check.columns.count > fields.count
    var cells: [String] = []
    for field in fields {
      guard let sample = try sample(of: field, atLongest: atLongest) else { return true }
      let name = SQLText.quote(field.column)
      let value = "CAST(\(SQLText.literal(sample)) AS text)"
      cells.append((readsRows ? "CASE WHEN \(name) IS NOT NULL THEN \(value) END" : value) + " AS \(name)")
    }
    let refusal =
      "EXISTS (SELECT 1 FROM (SELECT \(cells.joined(separator: ", "))) AS \(SQLText.quote(draft.record.name.name)) "
      + "WHERE NOT \(SQLText.enclose(check.expression)))"
    return try readsRows ? tables.store.hasRows(in: draft.table, where: refusal) : tables.store.holds(refusal)
  }

  private func sample(of field: ProtectedField, atLongest: Bool) throws -> String? {
    var field = field
    field.library?.keyID = nil
    let keys = KeySet(current: try EncryptionKey.generate())
    let format = try field.makeFormat(
      keyring: LibraryKeyring(adding: LibraryKeys(secrets: [:]), to: keys, improvises: true))
    let longest = min(measure?.columns[field.column]?.longest ?? Self.lengths.lowerBound, Self.lengths.upperBound)
    let filler = try Hex.string(RandomBytes.draw(longest / 2 + 1))
    let candidates = (atLongest ? [Value(text: filler)] : []) + [Value(text: "1"), Value(.int, [UInt8(ascii: "1")])]
    guard let plaintext = candidates.first(where: format.canSeal) else { return nil }
    var stored: [UInt8] = []
    _ = try format.seal(
      plaintext, in: RowContext(key: field.bind == .row ? Array(filler.utf8.prefix(36)) : []), into: &stored)
    return String(decoding: stored, as: UTF8.self)
  }
}
