import CSQLite
import FieldCrypto
import StoreAPI

/// A value inside SQLite, valid until its statement steps again.
struct StoredValue {
  private let handle: OpaquePointer?

  init(_ handle: OpaquePointer?) {
    self.handle = handle
  }

  /// Appends it as an envelope's plaintext would spell it, and returns its type; nil for NULL.
  func append(to bytes: inout [UInt8], isUTF16: Bool) throws -> ValueType? {
    switch sqlite3_value_type(handle) {
    case SQLITE_INTEGER:
      bytes += String(sqlite3_value_int64(handle)).utf8
      return .int
    case SQLITE_FLOAT:
      bytes.append(contentsOf: sqlite3_value_double(handle).description.utf8)
      return .real
    case SQLITE_TEXT where isUTF16:
      // SQLite's own conversion to UTF-8 loses a lone surrogate.
      guard let start = sqlite3_value_text16(handle) else { throw StoreError(SQLITE_NOMEM, "out of memory") }
      WTF8.append(UnsafeRawBufferPointer(start: start, count: Int(sqlite3_value_bytes16(handle))), to: &bytes)
      return .text
    case SQLITE_TEXT:
      try appendRawBytes(to: &bytes)
      return .text
    case SQLITE_BLOB:
      try appendRawBytes(to: &bytes)
      return .blob
    default:
      return nil
    }
  }

  private func appendRawBytes(to bytes: inout [UInt8]) throws {
    let start = sqlite3_value_blob(handle)?.assumingMemoryBound(to: UInt8.self)
    let count = Int(sqlite3_value_bytes(handle))
    guard start != nil || count == 0 else { throw StoreError(SQLITE_NOMEM, "out of memory") }
    bytes.append(contentsOf: UnsafeBufferPointer(start: start, count: count))
  }
}
