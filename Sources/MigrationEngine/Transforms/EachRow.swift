/// A transform that needs nothing but a closure for each row.
final class EachRow: RowTransform {
  private let body: (Int, RowBatch, inout Tally) throws -> Void

  init(_ body: @escaping (Int, RowBatch, inout Tally) throws -> Void) {
    self.body = body
  }

  func apply(to batch: RowBatch, tally: inout Tally) throws {
    for row in 0..<batch.count { try body(row, batch, &tally) }
  }
}
