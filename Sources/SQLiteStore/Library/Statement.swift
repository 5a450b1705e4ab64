import CSQLite
import FieldCrypto
import StoreAPI

/// Owns one prepared statement. Parameters count from 1 and columns from 0, as in SQLite.
final class Statement {
  private unowned let connection: Connection
  private var handle: OpaquePointer?
  private let isUTF16: Bool
  /// What `lending` has lent.
  private var lent = UnsafeRawBufferPointer(start: nil, count: 0)
  private var units: [UInt16] = []

  /// `isUTF16` matters only to a statement that carries an application's values.
  init(_ sql: String, on connection: Connection, isUTF16: Bool = false) throws {
    self.connection = connection
    self.isUTF16 = isUTF16
    try connection.check(sqlite3_prepare_v2(connection.handle, sql, -1, &handle, nil))
  }

  deinit { sqlite3_finalize(handle) }

  var parameterCount: Int { Int(sqlite3_bind_parameter_count(handle)) }

  /// One execution: `body` steps through the rows, and the statement is ready for another afterwards.
  func running<Result>(_ arguments: [Value] = [], _ body: () throws -> Result) throws -> Result {
    try FaultInjection.step()
    try connection.checkTransactionIsAlive()
    defer { sqlite3_reset(handle) }
    for (offset, argument) in arguments.enumerated() { try bind(argument, at: offset + 1) }
    return try body()
  }

  func run(_ arguments: [Value] = []) throws { try running(arguments) { while try step() {} } }

  func rows<Row>(_ arguments: [Value] = [], as read: (Statement) throws -> Row) throws -> [Row] {
    try running(arguments) {
      var rows: [Row] = []
      while try step() { rows.append(try read(self)) }
      return rows
    }
  }

  /// False after the last row.
  func step() throws -> Bool {
    let status = sqlite3_step(handle)
    if status == SQLITE_ROW || status == SQLITE_DONE { return status == SQLITE_ROW }
    throw StoreError(status, StoreError.withoutValues(String(cString: sqlite3_errmsg(connection.handle))))
  }

  // MARK: Columns

  func integer(_ column: Int) -> Int { Int(clamping: int64(column)) }

  func int64(_ column: Int) -> Int64 { sqlite3_column_int64(handle, Int32(column)) }

  /// For names and SQL; empty for NULL.
  func text(_ column: Int) -> String { sqlite3_column_text(handle, Int32(column)).map { String(cString: $0) } ?? "" }

  func append(_ column: Int, to bytes: inout [UInt8]) throws -> ValueType? {
    // A column's value is safe to read directly, since no other thread uses the connection.
    try StoredValue(sqlite3_column_value(handle, Int32(column))).append(to: &bytes, isUTF16: isUTF16)
  }

  func value(_ column: Int) throws -> Value? {
    var bytes: [UInt8] = []
    return try append(column, to: &bytes).map { Value($0, bytes[...]) }
  }

  // MARK: Parameters

  func bind(_ number: Int64, at index: Int) throws {
    try connection.check(sqlite3_bind_int64(handle, Int32(index), number))
  }

  func bindNull(at index: Int) throws { try connection.check(sqlite3_bind_null(handle, Int32(index))) }

  func bind(_ value: Value, at index: Int) throws {
    try value.bytes.withUnsafeBytes { try bind($0, as: value.type, at: Int32(index), copies: true) }
  }

  /// Lets `body` bind cells of `bytes` without copying them.
  func lending(_ bytes: [UInt8], to body: () throws -> Void) rethrows {
    try bytes.withUnsafeBytes { buffer in
      lent = buffer
      defer {
        sqlite3_clear_bindings(handle)
        lent = UnsafeRawBufferPointer(start: nil, count: 0)
      }
      try body()
    }
  }

  func bind(lent cell: RowBatch.Cell, at index: Int) throws {
    guard let type = cell.type else { return try bindNull(at: index) }
    precondition(cell.range.upperBound <= lent.count, "the cell is not in the lent bytes")
    try bind(UnsafeRawBufferPointer(rebasing: lent[cell.range]), as: type, at: Int32(index), copies: false)
  }

  private func bind(_ bytes: UnsafeRawBufferPointer, as type: ValueType, at index: Int32, copies: Bool) throws {
    let transient = migrator_sqlite3_transient()
    let lifetime = copies ? transient : nil
    let count = UInt64(bytes.count)
    let status: Int32
    switch type {
    case .int:
      guard let number = Int64(String(decoding: bytes, as: UTF8.self)) else { throw Self.misfit(type) }
      status = sqlite3_bind_int64(handle, index, number)
    case .real:
      // SQLite would store a NaN as NULL.
      guard let number = Double(String(decoding: bytes, as: UTF8.self)), !number.isNaN else { throw Self.misfit(type) }
      status = sqlite3_bind_double(handle, index, number)
    // An empty buffer may have no address, which would bind NULL.
    case .blob where count == 0:
      status = sqlite3_bind_zeroblob(handle, index, 0)
    case _ where count == 0:
      status = sqlite3_bind_text(handle, index, "", 0, transient)
    case .blob:
      status = sqlite3_bind_blob64(handle, index, bytes.baseAddress, count, lifetime)
    case _ where isUTF16:
      // SQLite strips one byte-order mark, which must not be the text's own.
      units.removeAll(keepingCapacity: true)
      units.append(0xFEFF)
      guard WTF8.decode(bytes, into: &units), let size = Int32(exactly: 2 * units.count) else {
        throw Self.misfit(type)
      }
      status = sqlite3_bind_text16(handle, index, units, size, transient)
    case .text, .json:
      let start = bytes.baseAddress?.assumingMemoryBound(to: CChar.self)
      status = sqlite3_bind_text64(handle, index, start, count, lifetime, UInt8(SQLITE_UTF8))
    }
    try connection.check(status)
  }

  private static func misfit(_ type: ValueType) -> StoreError {
    StoreError(.rejected, "a value of type \(type.name) is not one that this database can hold")
  }
}
