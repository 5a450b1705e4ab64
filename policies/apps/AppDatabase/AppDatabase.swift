internal import AppSQLite
import Foundation

/// Stands for an app's own way to its store, such as Core Data. It is open for one statement at a time.
public struct AppDatabase: Sendable {
  /// SQLite has refused.
  public struct Failure: Error {
    let message: String
  }

  /// The store's file.
  public let url: URL

  /// Opens nothing yet.
  public init(_ path: String) { url = URL(filePath: path) }

  /// Runs one statement with a blob for each `?`, and returns the bytes of each value in each row.
  @discardableResult
  public func query(_ sql: String, _ blobs: Data...) throws -> [[Data?]] {
    var connection: OpaquePointer?
    var statement: OpaquePointer?
    defer {
      sqlite3_finalize(statement)
      sqlite3_close(connection)
    }
    var failure: Failure { Failure(message: String(cString: sqlite3_errmsg(connection))) }
    guard sqlite3_open_v2(url.path, &connection, SQLITE_OPEN_READWRITE, nil) == SQLITE_OK,
      sqlite3_prepare_v2(connection, sql, -1, &statement, nil) == SQLITE_OK
    else { throw failure }
    let copies = unsafeBitCast(-1, to: sqlite3_destructor_type.self)
    for (place, blob) in zip(Int32(1)..., blobs) {
      sqlite3_bind_blob(statement, place, Array(blob), Int32(blob.count), copies)
    }
    var rows: [[Data?]] = []
    while case let status = sqlite3_step(statement), status != SQLITE_DONE {
      guard status == SQLITE_ROW else { throw failure }
      rows.append((0..<sqlite3_column_count(statement)).map { Self.value(at: $0, of: statement) })
    }
    return rows
  }

  private static func value(at column: Int32, of statement: OpaquePointer?) -> Data? {
    if sqlite3_column_type(statement, column) == SQLITE_NULL { return nil }
    guard let bytes = sqlite3_column_blob(statement, column) else { return Data() }
    return Data(bytes: bytes, count: Int(sqlite3_column_bytes(statement, column)))
  }
}
