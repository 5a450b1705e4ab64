import FieldCrypto
import StoreAPI
import Wording

/// Runs the UPDATEs of a batch's edited rows. The caller holds the transaction.
final class BatchWriter {
  private let queries: RowQueries
  private let connection: Connection
  private let table: TableName
  private let update: Statement
  /// Nil unless plaintext is written.
  private let affinity: (check: AffinityCheck, readBack: Statement)?

  init(_ selection: RowSelection, queries: RowQueries, on connection: Connection, isUTF16: Bool) throws {
    self.queries = queries
    self.connection = connection
    table = selection.table.name
    update = try Statement(queries.update, on: connection, isUTF16: isUTF16)
    affinity =
      selection.writesPlaintext
      ? (AffinityCheck(selection), try Statement(queries.readBack, on: connection, isUTF16: isUTF16)) : nil
  }

  /// `rowids` are those of the batch's rows, if the queries go by them.
  func write(_ batch: RowBatch, rowids: [Int64]) throws {
    let edits = batch.edits
    let width = batch.width
    let cells = queries.writableCells
    try update.lending(batch.editedBytes) {
      for row in batch.editedRows {
        for (number, cell) in cells.enumerated() {
          let edit = edits[row * width + cell]
          try update.bind(edit == nil ? 0 : 1, at: 2 * number + 1)
          if let edit { try update.bind(lent: edit, at: 2 * number + 2) }
        }
        try bind(row: row, of: batch, rowids: rowids, to: update, at: 2 * cells.count + 1)
        try update.run()
        guard connection.changedRows == 1 else {
          throw StoreError(
            .other, "an update of \(table) changed \(connection.changedRows) rows for the key \(batch.key(ofRow: row))",
            hint: "see what `PRAGMA integrity_check` says")
        }
        try checkAffinity(row: row, of: batch, rowids: rowids)
      }
    }
  }

  private func checkAffinity(row: Int, of batch: RowBatch, rowids: [Int64]) throws {
    guard let (check, select) = affinity, check.mayChange(row: row, of: batch) else { return }
    try bind(row: row, of: batch, rowids: rowids, to: select, at: 1)
    // The row is found by the key that it has now.
    for (part, cell) in queries.rewrittenKeyCells {
      if let edit = batch.edits[row * batch.width + cell], let type = edit.type {
        try select.bind(Value(type, batch.editedBytes[edit.range]), at: 1 + part)
      }
    }
    _ = try select.rows { try check.compare(row: row, of: batch, with: $0) }
  }

  /// Names the row by its rowid or its key, in the parameters from `first` on.
  private func bind(row: Int, of batch: RowBatch, rowids: [Int64], to statement: Statement, at first: Int) throws {
    guard queries.rowid == nil else { return try statement.bind(rowids[row], at: first) }
    for part in 0..<batch.keyWidth { try batch[row, part].map { try statement.bind($0, at: first + part) } }
  }
}
