import LibraryFormats
import StoreAPI

/// Finds the values that a format with no types could not give back as they are. It needs no key.
final class ExactnessProbe: RowTransform {
  private let table: String
  private let fields: [(column: String, cell: Int, coding: (any PlaintextCoding)?)]

  init(_ layout: TableLayout) {
    table = layout.table.name.description
    fields = layout.slots.map { ($0.field.column, $0.stored, $0.field.coding) }
  }

  func apply(to batch: RowBatch, tally: inout Tally) {
    for row in 0..<batch.count {
      for (position, field) in fields.enumerated() {
        guard let value = batch[row, field.cell], field.coding?.admits(value) == false else { continue }
        tally.report(
          .status(.inexact), field: position,
          RowProblem(
            kind: .status(.inexact), table: table, column: field.column, row: batch.key(ofRow: row).description))
      }
    }
  }
}
