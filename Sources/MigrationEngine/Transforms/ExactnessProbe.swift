import FieldCrypto
import LibraryFormats
import StoreAPI

/// Finds the values that a format with no types could not give back as they are. It needs no key.
final class ExactnessProbe: RowTransform {
  private let table: String
  private let slots: [TableLayout.Slot]
  private let codings: [(any PlaintextCoding)?]

  init(_ layout: TableLayout) {
    table = layout.table.name.description
    slots = layout.slots
    codings = slots.map(\.field.coding)
  }

  func apply(to batch: RowBatch, tally: inout Tally) {
    for row in 0..<batch.count {
      for (position, slot) in slots.enumerated() where slot.condition.map({ batch[row, $0] != nil }) ?? true {
        guard let value = batch[row, slot.stored], codings[position]?.isExact(for: value) == false,
          !isLeftAlone(value, in: slot.field)
        else { continue }
        tally.report(
          .status(.inexact), field: position,
          RowProblem(
            kind: .status(.inexact), table: table, column: slot.field.column, row: batch.key(ofRow: row).description))
      }
    }
  }

  private func isLeftAlone(_ value: Value, in field: ProtectedField) -> Bool {
    if field.keepsEmpty == true && value.bytes.isEmpty { return true }
    if field.coding?.isExact(for: field.form.respelled(value)) == true && field.lookup != nil { return true }
    return field.twin == nil && field.library?.settings.format.resembles(value) == true
  }
}
