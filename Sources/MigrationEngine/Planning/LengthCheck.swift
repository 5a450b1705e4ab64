import FieldCrypto
import MigrationPolicy
import StoreAPI
import Wording

/// Judges whether the length of an envelope would give a field's value away.
struct LengthCheck {
  /// A field whose length is telling.
  struct Leak {
    var column: String
    var reason: String
    /// The padding that would make all the values that were seen equally long.
    var size: Int

    func blocker(in table: TableName) -> Finding {
      Finding(
        .lengthRevealsValue, table, column, "\(reason), so the length of its ciphertext would give its value away",
        remedy: "give the field `pad: \(FieldPolicy.Pad.multiple(of: size))`; or `pad: false`, to let lengths show")
    }
  }

  private static let sampledRows = 1000
  /// Up to so many different values, each of which comes up several times, are a list to choose from.
  private static let fewValues = 64
  private static let numberTypes = ["int", "real", "floa", "doub", "dec", "numeric", "number", "money"]

  private var count = 0
  private var distinct: Set<Value> = []
  private var lengths: Set<Int> = []
  private var amounts = 0

  /// Among the new envelope fields of which the policy does not say whether to pad them.
  static func leaks(in draft: TableDraft, tables: Tables) throws -> [Leak] {
    let fields = draft.newFields.compactMap(draft.field).filter {
      $0.library == nil && $0.paths == nil && draft.policy(of: $0.column, in: tables.catalog)?.pad == nil
    }
    var checks = fields.map { _ in LengthCheck() }
    try FieldValues(fields, of: draft.record, in: tables, opens: false).sample(rows: sampledRows) {
      checks[$0].add($1)
    }
    return zip(fields, checks).compactMap { field, check in
      let size = min(((check.lengths.max() ?? 0) / Padding.usualSize + 1) * Padding.usualSize, Padding.sizes.upperBound)
      return check.reason(for: field.originalType).map { Leak(column: field.column, reason: $0, size: size) }
    }
  }

  private mutating func add(_ value: Value) {
    count += 1
    lengths.insert(value.bytes.count)
    if distinct.count <= Self.fewValues { distinct.insert(Value(value.type, Array(value.bytes.prefix(256))[...])) }
    if Self.isAmount(value) { amounts += 1 }
  }

  private func reason(for type: ColumnType) -> String? {
    if Self.isNumeric(type) { return "is a number" }
    guard lengths.count > 1 else { return nil }
    if amounts == count { return "holds numbers" }
    return distinct.count <= Self.fewValues && count >= 3 * distinct.count
      ? "has few values, of different lengths" : nil
  }

  private static func isNumeric(_ type: ColumnType) -> Bool {
    // SQLite's affinity makes a number's of any type that it does not know, such as a date.
    if type.encoding == .number { return numberTypes.contains { SQLText.folded(type.sql).contains($0) } }
    return [.int, .real, .decimal].contains(type.encoding) || type.encoding.decimalPlaces != nil
  }

  /// Digits alone in text are more often a code than a quantity.
  private static func isAmount(_ value: Value) -> Bool {
    if value.type == .int || value.type == .real { return true }
    return value.bytes.count < 32 && value.bytes.contains(UInt8(ascii: "."))
      && Double(String(decoding: value.bytes, as: UTF8.self)) != nil
  }
}
