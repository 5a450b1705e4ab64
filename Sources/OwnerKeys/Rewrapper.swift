import FieldCrypto
import MigrationEngine
import StoreAPI

/// Replaces rows of `user_keys`.
final class Rewrapper: RowTransform {
  private let table: TableCatalog
  private let cells: [Int]
  private let rewrap: (WrappedOwnerKey) throws -> WrappedOwnerKey?

  init(table: TableCatalog, cells: [Int], rewrap: @escaping (WrappedOwnerKey) throws -> WrappedOwnerKey?) {
    self.table = table
    self.cells = cells
    self.rewrap = rewrap
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count {
      do {
        guard let new = try rewrap(WrappedOwnerKey(cells: cells.map { batch[row, $0] })) else { continue }
        for (name, (cell, value)) in zip(OwnerKeyColumns.all, zip(cells, table.cells(of: new)))
        where name != "user_id" && name != "created_at" {
          batch.set(row, cell, to: value)
        }
        tally.count(.action(.rewrapped), field: 0)
      } catch CryptoError.damagedWrappedKey {
        let key = batch.key(ofRow: row).description
        tally.report(
          .status(.damaged), field: 0,
          RowProblem(kind: .status(.damaged), table: table.name.description, column: "wrapped_dek", row: key)
        )
      }
    }
  }
}
