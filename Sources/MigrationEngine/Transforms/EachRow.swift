import StoreAPI

/// A transform that needs nothing but a closure for each row.
package final class EachRow: RowTransform {
  private let body: (Int, RowBatch, inout Tally) throws -> Void

  package init(_ body: @escaping (Int, RowBatch, inout Tally) throws -> Void) {
    self.body = body
  }

  package func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count { try body(row, batch, &tally) }
  }
}
