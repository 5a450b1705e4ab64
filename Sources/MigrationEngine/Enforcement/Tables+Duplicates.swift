import FieldCrypto
import LibraryFormats
import MigrationPolicy
import StoreAPI

extension Tables {
  /// Adds to each refused row the other rows that hold its value. While a table has both forms, its unique indexes
  /// cannot see a duplicate between them, and the walk that gives the two one form is the first to meet it.
  func namingDuplicates(in tally: Tally, of record: ProtectedTable) throws -> Tally {
    let refused = Set(tally.problems.filter { $0.kind == .action(.rejected) }.map(\.row))
    let unique = Set((record.uniqueIndexes ?? []).flatMap(\.fields))
    let fields = record.fields.filter { unique.contains($0.column) && catalog.absence(of: $0, in: record) == nil }
    guard !refused.isEmpty, !fields.isEmpty else { return tally }
    let layout = try layout(fields, of: record, for: .reading)
    var values: [FieldValue: [String]] = [:]
    try forEachValue(in: layout) { value, row in if refused.contains(row) { values[value] = [] } }
    try forEachValue(in: layout) { value, row in
      if values[value]?.count ?? .max < 5 || refused.contains(row) { values[value]?.append(row) }
    }
    var tally = tally
    for (index, problem) in tally.problems.enumerated() where problem.kind == .action(.rejected) {
      let notes = values.filter { $1.count > 1 && $1.contains(problem.row) }.map { value, rows in
        "row \(rows.filter { $0 != problem.row }.joined(separator: ", ")) has the same \(value.column)"
      }
      tally.problems[index].detail = ([problem.detail].compactMap(\.self) + notes.sorted()).joined(separator: "; ")
    }
    return tally
  }

  private struct FieldValue: Hashable {
    var column: String
    var normalized: [UInt8]
  }

  private func forEachValue(in layout: TableLayout, _ visit: @escaping (FieldValue, _ row: String) -> Void) throws {
    try walk(layout, in: .compare, mode: .transient, isSilent: true) { keyring in
      let codecs = try FieldCodec.all(in: layout, keyring: keyring)
      return EachRow { row, batch, _ in
        for codec in codecs {
          let status = try codec.examine(row, in: batch)
          guard let value = status == .sealed || status == .unconverted ? codec.opened : codec.ownValue(row, in: batch)
          else { continue }
          let field = codec.slot.field
          let normalized = BlindIndex.normalized(field.form.respelled(value).bytes, by: field.lookup?.normalize ?? [])
          visit(FieldValue(column: field.column, normalized: normalized), batch.key(ofRow: row).description)
        }
      }
    }
  }
}
