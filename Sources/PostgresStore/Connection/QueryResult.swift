import CPostgres

/// The rows of one statement, as text.
final class QueryResult {
  private let handle: OpaquePointer

  init(owning handle: OpaquePointer) {
    self.handle = handle
  }

  deinit { PQclear(handle) }

  var count: Int { Int(PQntuples(handle)) }

  /// Lends a cell's bytes. The result is nil for NULL.
  func withBytes<Result>(_ row: Int, _ column: Int, _ body: (UnsafeRawBufferPointer) -> Result) -> Result? {
    let row = Int32(row)
    let column = Int32(column)
    let length = Int(PQgetlength(handle, row, column))
    if length == 0 && PQgetisnull(handle, row, column) == 1 { return nil }
    return body(UnsafeRawBufferPointer(start: PQgetvalue(handle, row, column), count: length))
  }

  func text(_ row: Int = 0, _ column: Int = 0) -> String? {
    withBytes(row, column) { String(decoding: $0, as: UTF8.self) }
  }

  func integer(_ row: Int = 0, _ column: Int = 0) -> Int { text(row, column).flatMap { Int($0) } ?? 0 }

  var isTrue: Bool { text() == "t" }

  /// What the server said of a failed statement; nil if the failure was libpq's own.
  var failure: ServerFailure? {
    func field(_ code: Unicode.Scalar) -> String? {
      PQresultErrorField(handle, Int32(code.value)).map { String(cString: $0) }
    }
    return field("C").map { ServerFailure(state: $0, message: field("M") ?? "", routine: field("R") ?? "") }
  }
}
